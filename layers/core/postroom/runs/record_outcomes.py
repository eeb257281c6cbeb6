"""What the end of a run leaves on its source's records: a draft where it gave no fields, and its later flags."""

import re
from contextlib import suppress
from typing import Any

from postroom import jsondata
from postroom.catalogue.publisher import rank_of
from postroom.engine.manifest import Manifest, Rejection, build_manifest
from postroom.errors import NotFound
from postroom.records.changes import MAX_FLAGS, Change
from postroom.records.revision_content import Content
from postroom.records.status import STILL_RUNNING
from postroom.runs import earlier_versions, part_runs
from postroom.runs.new_runs import DEFAULT_WORKFLOW
from postroom.runs.report import RunReport, on_record
from postroom.storage.items import RecordFlag, Run
from postroom.storage.items.records import MAIN
from postroom.storage.objects import run_records
from postroom.storage.store import Store
from postroom.storage.table import tries

_FIELD = re.compile(r"\$\.(\w+)")


def conclude(store: Store, run: Run, manifest: Manifest) -> None:
    """Writes the outcome of `run`, which has its final status, to its source's records. Safe to repeat."""
    report = RunReport(run, manifest)
    lanes = {*report.lanes, *(run.revisions or {}), *(flag.lane or MAIN for flag in manifest.flags)}
    if run.status != "succeeded" and extracts(run, manifest):
        lanes.add(MAIN)
    if run.guest or (run.workflow == DEFAULT_WORKFLOW and _has_nothing_to_add(run, report)):
        return
    if run.status != "succeeded" and MAIN in lanes:
        part_runs.undo_division(store, run)
    if (run.origin == "correction" or "fields" in run.input) and (source := store.table.get(run.source)):
        lanes |= source.revisions.keys()  # they may be waiting for it
    with suppress(NotFound):  # the source is being deleted
        for lane in sorted(lanes, key=lambda lane: (lane != MAIN, lane)):
            _conclude_lane(store, run, report, lane)


def _conclude_lane(store: Store, run: Run, report: RunReport, lane: str) -> None:
    for _ in tries():
        change = Change.load(store, run.team, f"{run.document_id}-{lane}")
        change.version_id = run.version_id
        is_unread = lane == MAIN and MAIN not in (run.revisions or {}) and _has_cause(run, report, MAIN)
        if is_unread and earlier_versions.make_way(change, run, None):
            continue
        if not apply_outcome(change, run, report) or change.save("record.updated"):
            break


def conclude_unstarted(store: Store, run: Run, status: str, code: str, message: str) -> None:
    ended = Run.from_raw_data(run.serialize())
    ended.status, ended.error_code, ended.error_message = status, code, message
    conclude(store, ended, build_manifest(run.id, run.workflow, run.key, []))


def extracts(run: Run, manifest: Manifest) -> bool:
    """Whether the run was meant to extract fields. If it ended before its probe, its workflow's name decides."""
    modules = [step.module for step in manifest.steps]
    return "write_fields" in modules if modules else run.workflow == DEFAULT_WORKFLOW


def _has_nothing_to_add(run: Run, report: RunReport) -> bool:
    """Whether the run's end leaves its records as they are. This is the usual case, and saves reading them."""
    return (
        run.status == "succeeded"
        and run.origin == "trigger"
        and bool(run.revisions)
        and not report.later_flags
    )


def apply_outcome(change: Change, run: Run, report: RunReport) -> bool:
    """Puts the run's later flags, or a draft, on the record's row. Gives whether the row changed."""
    row = change.row
    if not earlier_versions.has_its_turn(change, run) or row.is_locked:
        return False
    before = row.revision, row.flags
    if change.is_current and not row.draft:
        if (run.revisions or {}).get(row.lane, row.revision) == row.revision:
            row.flags = _later_flags(change, run, report)[:MAX_FLAGS]
    elif not change.is_current or rank_of(run) > row.rank:
        _leave_draft(change, run, report)
    return before[0] != row.revision or set(before[1]) != set(row.flags)


def _later_flags(change: Change, run: Run, report: RunReport) -> list[RecordFlag]:
    """The record's flags once the run has ended. Its accepted fields stay, whatever became of the run."""
    row, origin, kept = change.row, f"run:{run.workflow}", change.row.lane in (run.revisions or {})
    awaited = any(flag.code == STILL_RUNNING and flag.origin == origin for flag in row.flags)
    awaited &= kept or (row.revised_at is not None and row.revised_at <= run.created_at)
    flags = [
        flag for flag in row.flags if not (awaited and (flag.code, flag.origin) == (STILL_RUNNING, origin))
    ]
    later = on_record(report.later_flags, row.lane, origin)
    if run.status == "succeeded":
        lifted = ("failure", origin) if kept or row.lane not in report.lanes else ()
        return [flag for flag in flags if flag.origin not in lifted] + [each for each in later if lifted]
    if kept and not _rejections(report, row.lane) and any(_rejections(report, lane) for lane in report.lanes):
        return list(dict.fromkeys([*flags, *later]))  # another lane was refused, and its record says so
    holds = awaited or (kept and row.run_id == run.id)
    message = f"A run did not finish, so its outputs may be missing or old: {run.error_message}"
    flags = [flag for flag in flags if flag.origin != "failure" or flag.holds]
    return list(
        dict.fromkeys([*flags, *later, RecordFlag(f"run_{run.status}", message[:500], holds, "", "failure")])
    )


def _has_cause(run: Run, report: RunReport, lane: str) -> bool:
    """Whether a run that gave the lane no fields has something to tell a person."""
    return run.status != "succeeded" or bool(on_record(report.manifest.flags, lane, "reading"))


def _leave_draft(change: Change, run: Run, report: RunReport) -> None:
    if not _has_cause(run, report, change.row.lane):
        return
    row, rejections = change.row, _rejections(report, change.row.lane)
    flags = on_record(report.manifest.flags, row.lane, "reading")
    drafted = next((each for each in reversed(rejections) if each.answer), None)
    fields = _kept(change.store, run, drafted.answer if drafted else None)
    reader = report.notes.get("reader" if row.lane == MAIN else f"reader.{row.lane}")
    if not isinstance(fields, dict) or reader == "asserted":
        fields = {}
    if change.is_current and row.fields and not fields:
        return  # the earlier draft is worth more
    causes = [
        RecordFlag(
            "refused",
            str(problem).removeprefix("$."),
            True,
            "".join(_FIELD.findall(problem.path)[:1]),
            "refusal",
        )
        for rejection in rejections
        for problem in rejection.problems
    ]
    if run.error_code and not causes:
        causes = [RecordFlag(run.error_code, (run.error_message or "")[:500], origin="refusal")]
    title, option = report.schema_of(row.lane)
    evidence = _kept(change.store, run, drafted.evidence) if drafted and fields else None
    change.revise(
        Content(fields, option, evidence or []),
        title,
        dict.fromkeys([*flags, *causes]),
        at=change.store.clock(),
        draft=True,
        run_id=run.id,
        reader=reader,
        **report.rules_of(row.lane),
    )
    report.describe(row)


def _rejections(report: RunReport, lane: str) -> list[Rejection]:
    """The rejections that concern a lane: those whose label begins with it, and the chunk step's, with none."""
    lanes = report.lanes | {MAIN}
    refused = {step.name for step in report.manifest.steps if step.status == "refused"}
    return [
        rejection
        for rejection in report.manifest.rejections
        for name in [rejection.label.partition(",")[0]]
        if rejection.step in refused and (name == lane or name not in lanes)
    ]


def _kept(store: Store, run: Run, name: str | None) -> Any:
    packed = run_records(store, run).get(name) if name else None
    return packed and jsondata.unpack(packed)
