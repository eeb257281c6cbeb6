"""The host of a run on the stack: one team's storage, as the run's principal may see it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from postroom.catalogue import publisher, texts
from postroom.catalogue.tree_store import Tree
from postroom.engine.entity import Enrichment, File, Output, Part
from postroom.engine.host import NodeRow, Scope
from postroom.engine.manifest import Published, StepRecord
from postroom.engine.outcome import Outcome, pack_outcomes, unpack_outcomes
from postroom.errors import LimitExceeded, NotFound
from postroom.formats.text import Text
from postroom.inference import Inference, Usage
from postroom.runs import manifests, part_runs
from postroom.runs.host_records import RunRecords
from postroom.runs.translation_memory import StoredMemory
from postroom.storage import objects
from postroom.storage.items import DailyUsage, DocumentRow, Key, Pin, RecordRow, Run
from postroom.storage.items.base import FORMAT_VERSION
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, Write
from postroom.teams.access import capability, require
from postroom.teams.run_access import Standing, judged, keys_for, standing


def keys_at_start(team: str, run_id: str, principal: str, document_id: str) -> list[Key[Any]]:
    """The rows that say whether a run may go on, and its main record, which may hold a correction."""
    source = DocumentRow.at(team, document_id)
    return [*keys_for(team, run_id, principal, source), RecordRow.at(team, f"{document_id}-{MAIN}")]


class StackHost:
    """The engine's `Host` on a stack. An instance lasts for one try at a stage."""

    def __init__(self, store: Store, run: Run, inference: Inference, rows: Sequence[Any] = ()) -> None:
        """`rows` are what the task has just read at `keys_at_start`, if any. They answer the first `authorize`."""
        self._just_read = list(rows)
        self._last_seen: Standing | None = None
        self._uncommitted: list[publisher.Written] = []
        source = File(key=run.key, title=run.key.rpartition("/")[2])
        self.scope = Scope(run.id, run.workflow, run.team, run.principal, source, run.document_id)
        self.inference = inference
        self.memory = StoredMemory(store, run.team, self._admit_document, self._pinned_ids)
        self.records = RunRecords(store, run)
        self._store, self._run = store, run
        self._work, self._tree = objects.run_work(store, run), Tree(store, run)
        self._pins: dict[str, tuple[DocumentRow, Pin]] = {}
        self._readable = {run.document_id}

    def authorize(self) -> None:
        self._commit()
        rows, self._just_read = self._just_read, []
        if rows:
            self._last_seen = self.records.at_start = judged(self._store, self._run, rows)
        else:
            self._last_seen = standing(self._store, self._run)
        self.memory.is_empty = self._last_seen.team.has_translations is False

    @property
    def _seen(self) -> Standing:
        """The run's rows, as they were when it was last authorized."""
        return self._last_seen or standing(self._store, self._run)

    def read_source(self) -> bytes:
        return self._source

    @cached_property
    def _source(self) -> bytes:
        return objects.read(self._store, self._run.team, self._run.key, self._run.version_id)

    def read_file(self, path: str) -> bytes:
        _, pin = self._pinned(path)
        return objects.read(self._store, pin.team, pin.key, pin.version_id)

    def private_id(self, path: str) -> str | None:
        document, _ = self._pinned(path)
        return None if document.visibility == "team" else document.id

    def _pinned_ids(self) -> set[str]:
        return {document.id for document, _ in self._pins.values()}

    def _pinned(self, path: str) -> tuple[DocumentRow, Pin]:
        if path in self._pins:
            return self._pins[path]
        run, table, key = self._run, self._store.table, path.removeprefix("/")
        at = Pin.at(run.team, run.id, key)
        document, pin = self._readable_document(DocumentRow.at_key(run.team, key), f"document {path!r}", at)
        if not pin:
            pin = Pin(
                team=run.team, run_id=run.id, key=key, document_id=document.id, version_id=document.version_id
            )
            pin.ttl = self._store.clock() + manifests.WORK_LIFE
            if not table.write(Put(pin, ABSENT)):
                pin = table.get(at)
        if not pin or pin.document_id != document.id:
            raise NotFound(f"the document {path!r} was deleted while the run was using it")
        return self._pins.setdefault(path, (document, pin))

    def _readable_document(
        self, at: Key[DocumentRow], what: str, *pin: Key[Pin]
    ) -> tuple[DocumentRow, Pin | None]:
        state, now = standing(self._store, self._run, at, *pin), self._store.clock()
        document, *pins = state.others
        if not (document and document.is_listed and capability(state.who, document, now)):
            raise NotFound(f"there is no {what} that the member for whom this run acts may read")
        require(state.who, "files:read", document, now)
        self._readable.add(document.id)
        return document, next(iter(pins), None)

    def _admit_document(self, id: str) -> None:
        if id not in self._readable:
            self._readable_document(DocumentRow.at(self._run.team, id), "such document")
        if id not in self._readable:
            raise NotFound("the document was deleted")

    def put(self, name: str, outcomes: Mapping[str, Outcome]) -> bool:
        content = pack_outcomes(outcomes)
        return self._work.put_once(name, content) == content

    def get(self, name: str) -> Mapping[str, Outcome] | None:
        content = self._work.get(name)
        return None if content is None else unpack_outcomes(content, name)

    def keep(self, name: str, content: bytes) -> None:
        # Records do not expire, so none may be added to a source that was deleted while the step ran.
        self.authorize()
        objects.run_records(self._store, self._run).put(name, content)

    def save_text(self, text: Text) -> None:
        self.authorize()
        run = self._run
        texts.save(self._store, run.team, run.document_id, run.version_id, texts.Reading(text))

    def publish(self, step: str, output: Output) -> Published:
        """The commit waits for the next call here, so that a stage's last one can go with its records."""
        self._commit()
        published, written = publisher.write(self._store, self._run, step, output)
        self._uncommitted += filter(None, [written])
        return published

    def _commit(self, *also: Write) -> None:
        if self._uncommitted:
            publisher.commit(self._store, self._uncommitted.pop(), *also)
        elif also:
            self._store.table.write(*also)

    def page_ranges(self) -> str:
        return part_runs.page_ranges(self._seen.source, self._run)

    def divide(self, step: str, found: Sequence[Part]) -> list[Published]:
        if not (found or self._seen.source.divided_rank):
            return []  # it has no parts, and never had
        return part_runs.divide(self._store, self._run, step, found)

    def save_nodes(self, rows: Sequence[NodeRow]) -> None:
        self.authorize()
        self._tree.save_nodes(rows)

    def load_nodes(self, kind: str) -> Sequence[NodeRow]:
        return self._tree.load_nodes(kind)

    def save_enrichments(self, step: str, enrichments: Sequence[Enrichment]) -> None:
        self.authorize()
        self._tree.save_enrichments(step, enrichments)

    def load_enrichments(self, subject: str) -> Sequence[Enrichment]:
        return self._tree.load_enrichments(subject)

    def admit_model_call(self) -> None:
        state = standing(self._store, self._run)
        if state.run.tokens >= state.team.run_tokens:
            raise LimitExceeded(
                f"the run has reached the team's ceiling of {state.team.run_tokens:,} tokens a run"
            )

    def meter(self, model: str, usage: Usage) -> None:
        # Two plain updates: all of a team's runs share the day's row, where transactions would keep colliding.
        spend(self._store, self._run.team, usage)
        self._store.table.write(Update(self._run.place(), _counted(Run, usage), None))

    def record(self, records: Sequence[StepRecord]) -> None:
        self._commit(manifests.row_for(self._store, self._run, records))


def spend(store: Store, team: str, usage: Usage) -> None:
    """Counts a model's reply against the team's daily budget."""
    now = store.clock()
    day = [
        DailyUsage.kind.set(DailyUsage),
        DailyUsage.format_version.set(FORMAT_VERSION),
        DailyUsage.team.set(team),
        DailyUsage.day.set(now.date().isoformat()),
        DailyUsage.created_at.set(DailyUsage.created_at | now),
    ]
    store.table.write(Update(DailyUsage.at(team, now.date()), [*day, *_counted(DailyUsage, usage)], None))


def _counted(kind: type[Run | DailyUsage], usage: Usage) -> list[Any]:
    return [
        getattr(kind, name).add(getattr(usage, name)) for name in ("calls", "input_tokens", "output_tokens")
    ]
