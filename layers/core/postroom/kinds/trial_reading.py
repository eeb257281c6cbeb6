"""What the reading function does for a trial, and what it makes of the outcome, field by field."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at, documents_by_id
from postroom.engine.failures import RETRIED, StepFailed
from postroom.engine.folder_host import FolderHost
from postroom.engine.manifest import Manifest, Work
from postroom.engine.records import Answered, Records
from postroom.engine.runner import follow
from postroom.errors import LimitExceeded, Problem
from postroom.extraction.rule_readers import Known
from postroom.extraction.schema_walker import json_path
from postroom.inference import Inference, SpendCapReached, Usage
from postroom.kinds import trials
from postroom.kinds.fields import fields_of
from postroom.records import lessons
from postroom.runs import queue
from postroom.runs.host import spend
from postroom.storage.items import DocumentRow, Team
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.workflows.registry import DEFAULT_WORKFLOW, find_workflow


def carry_out(store: Store, team: str, sample_id: str, id: str, inference: Inference) -> None:
    folder = trials.folder_of(store, team, sample_id, id)
    packed, sample = folder.get("request"), documents_by_id(store, team, [sample_id]).get(sample_id)
    if not (packed and sample) or folder.get("result"):  # Lambda may deliver an event twice
        return
    request = jsondata.unpack(packed)
    scopes = None if request["scopes"] is None else frozenset(request["scopes"])
    who = Principal(team, request["member_id"], request["role"], scopes)
    input = request["input"]
    manifest, data, places = _read(store, who, sample, input, inference)
    if manifest.status == "refused" and manifest.reader == "builtin":
        # A refusal speaks of the required fields alone. With none, the reader says why it left out each other one.
        lenient = input | {"schema": input["schema"] | {"required": []}}
        manifest.warnings += _read(store, who, sample, lenient, Inference({}))[0].warnings
    if documents_by_id(store, team, [sample_id]):  # nothing may be added to one that was deleted meanwhile
        folder.put("result", jsondata.pack(_outcome(input["schema"], manifest, data, places)))


def _read(
    store: Store, who: Principal, sample: DocumentRow, input: dict[str, Any], inference: Inference
) -> tuple[Manifest, dict[str, Any], list[dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as scratch:
        host = _TrialHost(store, who, sample, Path(scratch), inference)
        with suppress(*RETRIED, StepFailed, SpendCapReached):  # each is in the manifest
            follow(find_workflow(DEFAULT_WORKFLOW).configure(input), host)
        manifest = host.close()
        return manifest, *host.answer(manifest)


class _TrialRecords(Records):
    """Uses what the team has learned, and teaches nothing."""

    def __init__(self, store: Store, team: Team, sample: DocumentRow) -> None:
        @cache
        def known(*marks: str) -> Known:
            return lessons.known(store, team, list(marks), str(sample.version_id))

        super().__init__(lambda marks: known(*marks))
        self.kept: dict[str, Any] | None = None

    def keep(self, answers: Mapping[str, Answered], so_far: Work) -> dict[str, dict[str, Any]]:
        self.kept = next((each.fields for each in answers.values()), None)
        return super().keep(answers, so_far)


class _TrialHost(FolderHost):
    records: _TrialRecords

    def __init__(
        self, store: Store, who: Principal, sample: DocumentRow, scratch: Path, inference: Inference
    ) -> None:
        team = queue.budget(store, who.team).team
        records = _TrialRecords(store, team, sample)
        super().__init__(
            scratch / "sample", scratch, DEFAULT_WORKFLOW, inference, None, team.run_tokens, "", records
        )
        self._store, self._who, self._content = store, who, cache(lambda: read_content(store, sample))

    def read_source(self) -> bytes:
        return self._content()

    def read_file(self, path: str) -> bytes:
        return read_content(self._store, document_at(self._store, self._who, path))

    def admit_model_call(self) -> None:
        super().admit_model_call()
        budget = queue.budget(self._store, self._who.team)
        if budget.paused or not budget.remaining:
            raise LimitExceeded(f"the model cannot be asked, since {budget.waiting}")

    def meter(self, model: str, usage: Usage) -> None:
        super().meter(model, usage)
        spend(self._store, self._who.team, usage)

    def answer(self, manifest: Manifest) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The values that were read, whether accepted or refused, and where they stand."""
        if self.records.kept is not None:
            return self.records.kept, next(
                (each.value for each in self.load_enrichments("") if each.name == "fields"), []
            )
        refused = next((each for each in reversed(manifest.rejections) if each.answer), None)
        names = (refused.answer, refused.evidence) if refused else (None, None)
        data, places = (name and jsondata.loads((self._out / name).read_bytes()) for name in names)
        return data if isinstance(data, dict) else {}, places if isinstance(places, list) else []


def _outcome(
    schema: dict[str, Any], manifest: Manifest, data: dict[str, Any], places: list[dict[str, Any]]
) -> dict[str, Any]:
    refusals = manifest.rejections if manifest.status == "refused" else []
    said = [problem for each in refusals for problem in each.problems]
    said += [Problem(flag.field and json_path((flag.field,)), flag.message) for flag in manifest.flags]
    for warning in manifest.warnings:
        path, is_about_field, why = warning.partition(" was left out: ")
        said.append(Problem(path, why) if is_about_field else Problem("", warning))
    if manifest.parts:
        said.append(
            Problem("", f"the sample holds {len(manifest.parts)} documents; try a file that holds one")
        )
    if manifest.status == "failed" and manifest.error:
        said.append(Problem("", manifest.error.message))
    values, rest = [], list(dict.fromkeys(said))
    for field in fields_of(schema):
        path = json_path((field.name,))
        own = [each for each in rest if _is_under(each.path, path)]
        rest = [each for each in rest if each not in own]
        values.append(
            {
                "name": field.name,
                "required": field.required,
                "value": data.get(field.name),
                "place": next((each for each in places if _is_under(each["path"], path)), None),
                "notes": [each.message if each.path == path else str(each) for each in own],
            }
        )
    is_held = manifest.status == "refused" or any(flag.holds for flag in manifest.flags)
    return {
        "status": "failed"
        if manifest.status == "failed" or manifest.parts
        else "held"
        if is_held
        else "read",
        "reader": manifest.reader,
        "tokens": manifest.tokens,
        "json_schema": schema,
        "values": values,
        "notes": [str(each) for each in rest],
    }


def _is_under(path: str, field: str) -> bool:
    return path == field or path.startswith((f"{field}.", f"{field}["))
