"""Moving a record to another document, and finding it there by its `ref`."""

from collections.abc import Iterable

from postroom.catalogue.lookups import documents_by_id, readable
from postroom.records.changes import Change, copy_of
from postroom.storage import objects
from postroom.storage.items import DocumentRow, RecordRow, RevisionRow, digest
from postroom.storage.items.records import MovedRecord, RecordPointer, first_id
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Write, next_edition
from postroom.teams.access import Principal


def rows_by_ref(store: Store, team: str, refs: Iterable[str]) -> dict[str, RecordRow]:
    """The rows that exist, wherever they are now, with no access check."""
    places = {ref: first_id(ref) for ref in refs}
    found: dict[str, RecordRow] = {}
    while places:
        rows = store.table.get_many(RecordRow.at(team, id) for id in places.values())
        found |= {ref: row for ref, row in zip(places, rows, strict=True) if row and row.ref == ref}
        moves = store.table.get_many(MovedRecord.at(team, ref) for ref in places if ref not in found)
        places = {each.id: each.record_id for each in moves if each and each.record_id != places[each.id]}
    return found


def sourced_by_ref(
    store: Store, team: str, refs: Iterable[str]
) -> dict[str, tuple[RecordRow, DocumentRow | None]]:
    """As `rows_by_ref`, each with its document. That is None if it is deleted or in the trash."""
    rows = rows_by_ref(store, team, refs)
    sources = documents_by_id(store, team, (row.document_id for row in rows.values()))
    return {ref: (row, sources.get(row.document_id)) for ref, row in rows.items()}


def readable_by_ref(store: Store, who: Principal, refs: Iterable[str]) -> dict[str, RecordRow]:
    """The rows whose documents are there, and that the member can read."""
    found = sourced_by_ref(store, who.team, refs)
    return {ref: row for ref, (row, source) in found.items() if source and readable(store, who, [source])}


def leave(source: DocumentRow, row: RecordRow) -> list[Write]:
    """The writes that take the record from its source, which the caller then stores."""
    source.revisions = {lane: number for lane, number in source.revisions.items() if lane != row.lane}
    pointer = RecordPointer(team=row.team, document_id=row.document_id, lane=row.lane)
    return [next_edition(row.vacated()), Delete(pointer.place())]


def arrive(change: Change, row: RecordRow) -> None:
    """Makes `row` the change's record, with its history, its decisions and its payment."""
    store, target = change.store, change.source
    numbers = range(row.first_revision, row.revision + 1)
    revisions = store.table.get_many(RevisionRow.at(row, number) for number in numbers)
    there, here = (objects.records(store, row.team, id) for id in (row.document_id, target.id))
    for name in {revision.content for revision in revisions}:
        here.put(name, there.get(name) or b"")
    for revision in revisions:
        revision.document_id, revision.version_id = target.id, target.version_id
    store.table.put_many(revisions)
    # A run by hand may have read the target meanwhile. What people decided outranks that.
    in_the_way = store.table.get(RecordRow.at(row.team, f"{target.id}-{row.lane}"))
    change.row = moved = copy_of(row)
    moved.moved_ref, moved.edition, moved.rank = row.ref, in_the_way.edition if in_the_way else 0, ""
    moved.document_id, moved.key, moved.version_id = target.id, target.key, str(target.version_id)
    moved.corrections = {moved.version_id: row.revision} if row.corrected_by else {}
    target.revisions = target.revisions | {row.lane: row.revision}


def to_husk(row: RecordRow) -> list[Write]:
    """The writes that keep enough of a paid record to know a copy, where it has no document to go to."""
    husk = row.husk()
    husk.document_id = digest(row.ref)
    return [Put(husk), forwarding(husk)]


def forwarding(moved: RecordRow) -> Put:
    return Put(MovedRecord(team=moved.team, id=moved.ref, record_id=moved.id))
