"""Makes records for documents that were processed before there were records, from their runs.

The sweeper walks each team's runs once. A step or a correction that comes before then migrates its document first.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from postroom import jsondata
from postroom.catalogue.lookups import documents_by_id, outputs_of
from postroom.catalogue.publisher import rank_of
from postroom.errors import NotFound
from postroom.records.changes import Change
from postroom.records.revision_content import Content
from postroom.runs import manifests, record_outcomes
from postroom.runs.report import RunReport
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Member, RecordFlag, RecordRow, Run, Team, Version
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import Update, tries
from postroom.teams.access import Principal, may_edit

RUNS_A_PAGE = 20
MAX_REVISIONS = 30  # they are written in one transaction


@dataclass
class _Past:
    """A source's earlier runs on its current version, oldest first."""

    store: Store
    source: DocumentRow
    runs: list[RunReport]
    # Fields that were written for another version, and that the Step Functions console carried over.
    misplaced: list[Any]
    guests: set[str]
    shown: dict[str, int] = field(default_factory=dict)  # by run, in the lane at hand


def migrate_page(store: Store, team: Team) -> None:
    """Migrates the sources of the next runs. Oldest first, so that of two copies the later is the duplicate."""
    page = store.table.page(
        replace(Run.of(team.team), newest_first=False), team.migration_cursor, RUNS_A_PAGE
    )
    ids = list(dict.fromkeys(run.document_id for run in page.items))
    sources = documents_by_id(store, team.team, ids)
    for source in (sources[id] for id in ids if id in sources):
        _migrate(store, source)
    actions = [Team.migration_cursor.set(page.next or ""), Team.is_migrated.set(not page.next)]
    if team.policy_edition and not page.next:
        # The release before kept its walk for a new policy in these same attributes, and may not have finished it.
        actions.append(Team.policy_cursor.set(""))
    store.table.write(Update(team.place(), actions))


def migrate_document(store: Store, source: DocumentRow, team: Team | None = None) -> None:
    """Migrates one document ahead of the sweeper. Pass its team's row if that has just been read."""
    if (team := team or store.table.get(Team.at(source.team))) and not team.is_migrated:
        _migrate(store, source)


def _migrate(store: Store, source: DocumentRow) -> None:
    """Makes the source's records. Safe to repeat. A run that ends early may have left a draft, which gives way."""
    main = store.table.get(RecordRow.at(source.team, f"{source.id}-{MAIN}"))  # it is made last
    if (main and not main.draft) or source.closed or not source.has_bytes:
        return
    runs = store.table.all(Run.of_document(source.team, source.id), Run.revisions.does_not_exist())
    earlier = sorted((run for run in runs if run.finished), key=rank_of)
    current = [run for run in earlier if run.version_id == source.version_id]
    members = store.table.get_many(Member.at(source.team, run.principal) for run in current)
    past = _Past(
        store,
        source,
        [RunReport(run, manifests.manifest_of(store, run)) for run in current],
        [run.input.get("fields") for run in earlier if run not in current],
        {each.id for each in members if each and not may_edit(Principal.of(each), source, store.clock())},
    )
    past.runs = [report for report in past.runs if record_outcomes.extracts(report.run, report.manifest)]
    lanes = sorted({lane for report in past.runs for lane in report.lanes} - {MAIN})
    with suppress(NotFound):  # the source is being deleted
        for lane in [*lanes, MAIN] if past.runs else []:
            _migrate_lane(past, lane)


def _migrate_lane(past: _Past, lane: str) -> None:
    for _ in tries():
        change = Change.load(past.store, past.source.team, f"{past.source.id}-{lane}")
        before, is_done = change.row.revision, change.row.edition and not change.row.draft
        if is_done or change.source.version_id != past.source.version_id:
            break
        _replay(past, change)
        if change.row.revision == before:
            break
        _mark_outputs(past, change)
        if change.save("record.updated"):
            break


def _replay(past: _Past, change: Change) -> None:
    row, before, doubts = change.row, change.row.revision, []
    runs = [report for report in past.runs if row.lane == MAIN or row.lane in report.lanes]
    accepted = [report for report in runs if report.notes.get("lanes", {}).get(row.lane) == "accepted"]
    typed = [report for report in accepted if row.lane == MAIN and report.run.input.get("fields") is not None]
    past.shown = {report.run.id: 0 for report in accepted}
    for report in accepted:
        run, is_typed = report.run, report in typed
        if report not in (typed if is_typed else accepted)[-MAX_REVISIONS:]:
            continue
        if is_typed and (doubt := _doubt(past, run)):
            doubts.append(RecordFlag("correction_not_taken", doubt, origin="refusal"))
            continue
        fields = _published(past, run, row.lane) or (run.input["fields"] if is_typed else None)
        if fields is None:
            continue
        title, option = report.schema_of(row.lane)
        if row.revision > before and fields == row.fields and not (is_typed and not row.corrected_by):
            past.shown[run.id] = row.revision
        elif is_typed or not row.corrected_by:
            said = {
                "run_id": run.id,
                "reader": run.reader,
                "corrected_by": run.principal if is_typed else None,
            }
            change.revise(Content(fields, option), title, [], at=run.created_at, **said)  # type: ignore[arg-type]
            past.shown[run.id] = row.revision
        report.describe(row)
    if row.revision:  # a draft that was there before is not saved again
        row.flags = list(dict.fromkeys(doubts))
        return
    for report in runs[-MAX_REVISIONS:]:
        if report in accepted:
            gone = RecordFlag("not_read", "Its fields were not kept; run a workflow on it.", origin="refusal")
            title, option = report.schema_of(row.lane)
            change.revise(
                Content({}, option, []), title, doubts or [gone], at=report.run.created_at, draft=True
            )
        elif report.run.principal not in past.guests:
            record_outcomes.apply_outcome(change, report.run, report)


def _doubt(past: _Past, run: Run) -> str | None:
    when = f"{run.created_at:%Y-%m-%d}"
    if run.principal in past.guests:
        return f"On {when} a member who may not edit it gave other fields. They were not taken."
    if run.origin == "console" and run.input["fields"] in past.misplaced:
        return f"On {when} a run gave it an earlier version's fields. They were not taken."
    return None


def _published(past: _Past, run: Run, lane: str) -> dict[str, Any] | None:
    """The fields in the version that the run published, whatever was uploaded over it. None if it was deleted."""
    key = f"{run.key}.extracted{'' if lane == MAIN else f'.{lane}'}.json"
    versions = past.store.table.all(
        Version.of_key(DocumentRow.at_key(run.team, key)), Version.run_id == run.id
    )
    for version in versions:
        with suppress(NotFound):
            return dict(jsondata.loads(objects.read(past.store, run.team, key, version.version_id)))
    return None


def _mark_outputs(past: _Past, change: Change) -> None:
    """Notes which revision each output shows, so that outdated ones are stale and a correction remakes all."""
    for output in outputs_of(past.store, past.source):
        if output.run_id in past.shown:
            shown = output.source_revisions | {change.row.lane: past.shown[output.run_id]}
            actions = [DocumentRow.source_revisions.set(shown), DocumentRow.revision.add(1)]
            past.store.table.write(
                Update(output.place(), actions, DocumentRow.version_id == output.version_id)
            )
