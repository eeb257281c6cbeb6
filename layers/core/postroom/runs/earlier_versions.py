"""A name that is used again. A new version takes a record's place only if it is the same document.

Otherwise the earlier version is set apart:

1. Its bytes are copied to a document of their own, beside the name.
2. In one transaction its records move there, and a run is queued that makes its outputs.

Versions may be read in any order. One that is read before a later one has the record meanwhile. One that is read
after a later one is set apart at once.
"""

from postroom.catalogue.downloads import have_same_bytes
from postroom.catalogue.lookups import get_version
from postroom.catalogue.publisher import rank_of
from postroom.catalogue.version_copies import copy_beside
from postroom.extraction.field_values import Fields
from postroom.records import moves
from postroom.records.changes import Change
from postroom.records.kind import kind
from postroom.runs import new_runs
from postroom.storage.items import DocumentRow, Member, QueueEntry, RecordRow, Run, digest
from postroom.storage.items.records import AS_A_REPEAT, MAIN
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Write, revised, tries
from postroom.teams.access import Principal, may_edit


def has_its_turn(change: Change, run: Run) -> bool:
    """Whether the run's version is the one that the record is to be of."""
    row, source = change.row, change.source
    if run.version_id == source.version_id:
        return True
    is_next = row.version_id == run.version_id or rank_of(run) > row.rank
    return _came_with_it(run) and is_next and row.version_id != source.version_id and not source.has_yielded


def make_way(change: Change, run: Run, fields: Fields | None) -> bool:
    """Sees that neither the main record's version nor the run's is lost. True if the record must be loaded again.

    `fields` are what the run has read, or None if it could not.
    """
    row, store = change.row, change.store
    if row.version_id == run.version_id:
        return False
    is_same = not row.is_vacant and fields is not None and kind().is_same(store, row, fields)
    if not has_its_turn(change, run):
        if not is_same:
            keep_overtaken(store, run)
        return False
    if row.is_vacant:
        return False
    if change.follow_same_bytes():
        change.save("record.updated")
        return True
    if not is_same:
        set_apart(store, change.source, row.version_id, run)
        return True
    if row.is_locked and row.replaced_at != change.source.updated_at:
        row.replaced_at = change.source.updated_at
        change.save("record.updated")
        return True
    return False


def make_way_for_parts(store: Store, run: Run) -> None:
    for _ in tries():
        change = Change.load(store, run.team, f"{run.document_id}-{MAIN}")
        if run.version_id != change.source.version_id or not make_way(change, run, None):
            break


def keep_overtaken(store: Store, run: Run) -> None:
    """Sets the run's version apart, if another file took its name before it could be read."""
    source = store.table.get(run.source) if _came_with_it(run) and not (run.revisions or run.guest) else None
    if (
        source
        and source.has_bytes
        and not have_same_bytes(store, source, run.version_id, str(source.version_id))
    ):
        set_apart(store, source, run.version_id, run)


def set_apart(store: Store, source: DocumentRow, version_id: str, cause: Run) -> None:
    """The steps above. Safe to repeat. A record whose bytes were deleted goes too, as a deleted document's does."""
    for _ in tries():
        change = Change.load(store, source.team, f"{source.id}-{MAIN}")
        rows = [
            row
            for row in store.table.all(RecordRow.of_document(source.team, source.id))
            if row.version_id == version_id
        ]
        copy = None if _is_spare(rows) else copy_beside(store, change.source, version_id, cause)
        if copy and not (copy.trashed_at or store.table.get(Run.at(copy.team, _run_id(copy)))):
            writes = _moved_in(change, copy, version_id, rows, cause)
        else:
            writes = [write for row in rows if row.has_money for write in moves.to_husk(row)]
        writes += [write for row in rows for write in moves.leave(change.source, row)]
        if not writes or store.table.write(*writes, revised(change.source)):
            break


def _came_with_it(run: Run) -> bool:
    """Whether the run is there to read its version for the first time."""
    return run.is_first or run.origin in ("trigger", "backfill", "part")


def _is_spare(rows: list[RecordRow]) -> bool:
    """Whether other records stand for the version already."""
    return any(row.lane == MAIN and (row.has_yielded or row.dismissed_by == AS_A_REPEAT) for row in rows)


def _moved_in(
    old: Change, copy: DocumentRow, version_id: str, rows: list[RecordRow], cause: Run
) -> list[Write]:
    store, source = old.store, old.source
    writes: list[Write] = []
    if rows and (source.trashed_at or source.trashed_version_id == version_id):
        copy.trashed_at, copy.trashed_with = store.clock(), copy.id
    else:
        run = _run_for(store, copy, next((row.last_run_id for row in rows if row.lane == MAIN), None), cause)
        copy.latest_run_id = run.id
        writes += [Put(run, ABSENT), Put(QueueEntry.for_run(run))]
    for row in rows:
        moves.arrive(change := Change(store, old.team, copy, row), row)
        change.row.last_run_id = copy.latest_run_id
        writes += [*change.own_writes("record.updated"), moves.forwarding(change.row)]
    return [*writes, revised(copy)]


def _run_id(copy: DocumentRow) -> str:
    return digest(copy.team, "earlier", copy.id)


def _run_for(store: Store, copy: DocumentRow, last_run_id: str | None, cause: Run) -> Run:
    """The version's last run again, as its member if they may still edit it. Else a run like `cause`."""
    last = store.table.get(Run.at(copy.team, last_run_id or "")) or cause
    member = store.table.get(Member.at(copy.team, last.principal))
    who = member and Principal.of(member, last.scopes)
    if not (who and may_edit(who, copy, store.clock())):
        who = Principal(copy.team, cause.principal, "admin")  # each step asks what they really may
    return new_runs.new_run(
        _run_id(copy),
        who,
        copy,
        get_version(store, copy, None),
        store.clock(),
        origin="earlier",
        input=new_runs.repeatable(last.input),
        **{name: getattr(last, name) for name in ("workflow", "lineage", "max_tokens", "max_dollars")},
    )
