"""Deleting a document, and keeping the catalogue true when someone deletes in S3 itself."""

from datetime import datetime

from postroom.catalogue.retention import why_kept
from postroom.catalogue.writers import Change, by_identity
from postroom.storage import objects
from postroom.storage.items import (
    AuditEntry,
    DocumentRow,
    Item,
    Listing,
    MemoryEntry,
    Run,
    Team,
    Version,
    digest,
)
from postroom.storage.items.records import OutboxRow, RecordRow, records_of
from postroom.storage.items.tree import tree_of
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, Write, revised, tries
from postroom.teams.access import may


def forget(store: Store, document: DocumentRow, *also: Write) -> None:
    """Mark it deleted, with `also` in the same transaction, and erase what runs have kept of it."""
    for _ in tries():
        current = store.table.get(document.place())
        if not current or current.id != document.id or current.deleted:
            break
        if store.table.write(_buried(current, current.sequencer), *also):
            break
    _erase_records(store, document)


def receive_marker(store: Store, change: Change, at: datetime) -> str:
    """Handles a delete marker (`aws s3 rm`). The bytes remain, so a delete that is not allowed changes nothing."""
    if not store.table.get(Team.at(change.team)):
        return "ignored"
    who = by_identity(store, change).who
    for _ in tries():
        document = store.table.get(DocumentRow.at_key(change.team, change.key))
        existing = document if document and not document.deleted else None
        if existing and change.sequencer < existing.sequencer:
            return "ignored"  # it has been written again since
        # With no document yet, this event has overtaken the upload's, which the tombstone will turn away.
        document = document or DocumentRow.begin(change.team, change.key, None)
        allowed = who is not None and may(who, "files:delete", existing, store.clock())
        allowed = allowed and not (existing and why_kept(store, existing))
        audit = AuditEntry(
            team=change.team,
            id=digest(change.version_id)[:16],
            created_at=at,
            actor=who.member_id if who else "",
            action="document.deleted" if allowed else "delete.refused",
            subject=document.id,
            detail={"through": "s3"},
        )
        if not allowed:
            store.table.write(Put(audit))
            return "refused"
        if store.table.write(_buried(document, change.sequencer), *([Put(audit)] if existing else [])):
            break
    assert document
    _erase_records(store, document)
    return "deleted"


def receive_removal(store: Store, change: Change) -> str:
    """Handles a version's permanent removal, whoever did it. If it was current, the one before becomes current."""
    at = DocumentRow.at_key(change.team, change.key)
    for _ in tries():
        team, document, version = store.table.get_many(
            [Team.at(change.team), at, Version.at(at, change.version_id)]
        )
        if not team:
            return "ignored"
        writes: list[Write] = [_removed(change, version)]
        if document and document.version_id == change.version_id:
            if earlier := _newest_other(store, document):
                document.removed_through = max(document.removed_through, document.sequencer)
                document.show(earlier)
                document.sequencer = earlier.sequencer
            writes.append(revised(document) if earlier else _buried(document, document.sequencer))
            writes.append(Put(OutboxRow.for_search(change.team, "version.deleted", document.id)))
        elif document:
            # Another removal may be choosing this version to fall back on.
            writes.append(revised(document))
        if store.table.write(*writes):
            break
    if document and document.deleted:
        _erase_records(store, document)
    return "deleted"


def _removed(change: Change, version: Version | None) -> Put:
    if version:
        version.removed, version.sequencer = True, version.sequencer or change.sequencer
        return Put(version)
    # The upload's event may be on its way. This row tells it that there is nothing left to do.
    unseen = Version(
        team=change.team,
        document_id=digest(change.team, change.key),
        version_id=change.version_id,
        sequencer=change.sequencer,
        removed=True,
    )
    return Put(unseen, ABSENT)


def _newest_other(store: Store, document: DocumentRow) -> Version | None:
    others = [
        version
        for version in store.table.all(Version.of_key(document.place()), Version.document_id == document.id)
        if version.version_id != document.version_id and not (version.refusal or version.removed)
    ]
    return max(others, key=lambda version: version.sequencer, default=None)


def _buried(document: DocumentRow, sequencer: str) -> Put:
    document.deleted, document.version_id, document.grants = True, None, []
    document.mail = document.waits = None
    document.deleted_through = max(document.deleted_through, sequencer)
    return revised(document)


def _erase_rows(store: Store, document: DocumentRow) -> None:
    rows: list[Item] = list(store.table.all(Listing(records_of(document.team, document.id))))
    paid = [row for row in rows if isinstance(row, RecordRow) and row.has_money]
    team = store.table.get(Team.at(document.team))
    assert team
    ids = [row.id for row in rows if isinstance(row, RecordRow) and not row.is_vacant]
    store.table.put_many(OutboxRow.telling(team, "document.deleted", document.id, record_ids=ids))
    store.table.put_many(row.husk() for row in paid)
    store.table.delete_many(row for row in rows if row not in paid)


def _erase_records(store: Store, document: DocumentRow) -> None:
    _erase_rows(store, document)
    objects.records(store, document.team, document.id).erase()
    objects.work(store, document.team, document.id).erase()
    store.table.delete_all(MemoryEntry.of(document.team, document.id))
    wording = MemoryEntry.read_from.contains(document.id)
    store.table.delete_many(store.table.all(MemoryEntry.of(document.team), wording))
    for version in store.table.all(Version.of_key(document.place()), Version.document_id == document.id):
        store.table.delete_all(Listing(tree_of(document.team, document.id, version.version_id)))
    for run in store.table.all(Run.of_document(document.team, document.id)):
        # The row stays, so that a late event still finds its run. What may quote the document goes.
        store.table.write(Update(run.place(), [Run.input.set({}), Run.error_message.remove()]))
        store.table.delete_all(Listing(run.place().pk, "step#"))
