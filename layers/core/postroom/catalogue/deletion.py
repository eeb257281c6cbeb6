"""Deleting a document for good, at a member's request.

1. Mark the row. From here no run publishes from it, and a new version of its key begins another document.
2. Delete its outputs, and then its bytes.
3. Bury the row. Until then the document is listed, so a delete that was cut short can be made again.
"""

from postroom.catalogue import tombstones
from postroom.catalogue.lookups import get_document, outputs_of
from postroom.catalogue.retention import require_not_kept
from postroom.catalogue.versions import DELETED
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Version
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, revised, tries
from postroom.teams.access import Principal, may
from postroom.teams.audit import audited


def delete_document(store: Store, who: Principal, id: str, *, with_outputs: bool) -> None:
    document = get_document(store, who, id, "files:delete")
    for each in family_of(store, who, document, with_outputs):
        require_not_kept(store, each)
    _delete(store, who, document, with_outputs)


def family_of(store: Store, who: Principal, document: DocumentRow, with_outputs: bool) -> list[DocumentRow]:
    """The document, then with `with_outputs` all that was derived from it and that the member may delete."""
    outputs = outputs_of(store, document) if with_outputs else []
    own = (each for each in outputs if may(who, "files:delete", each, store.clock()))
    return [document, *(each for output in own for each in family_of(store, who, output, with_outputs))]


def _delete(store: Store, who: Principal, document: DocumentRow, with_outputs: bool) -> None:
    _mark(store, document)
    for output in outputs_of(store, document) if with_outputs else []:
        if may(who, "files:delete", output, store.clock()):
            _delete(store, who, output, with_outputs)
    destroy(store, document, audited(who, "document.deleted", document.id, key=document.key))


def destroy(store: Store, document: DocumentRow, audit: Put) -> None:
    _mark(store, document)
    for version_id in _doomed_versions(store, document):
        objects.delete_version(store, document.team, document.key, version_id)
    tombstones.forget(store, document)
    store.table.write(audit)


def _mark(store: Store, document: DocumentRow) -> None:
    for _ in tries():
        current = store.table.get(document.place())
        if not current or current.id != document.id or current.closed:
            return
        require_not_kept(store, current)
        if store.table.write(marked(current)):
            return


def marked(document: DocumentRow) -> Put:
    """The write of step 1, whatever keeps the document."""
    document.deleting, document.deleted_through = True, max(document.deleted_through, document.sequencer)
    return revised(document)


def _doomed_versions(store: Store, document: DocumentRow) -> list[str]:
    """The key's version ids, except a later document's. Oldest first, so deleting makes no older one current."""
    at, ids = document.place(), objects.version_ids(store, document.team, document.key)
    rows = store.table.get_many(Version.at(at, id) for id in ids)
    versions = [row or _turn_away(store, document, id) for id, row in zip(ids, rows, strict=True)]
    current = store.table.get(at)
    later = current.id if current and current.id != document.id else None
    return [version.version_id for version in versions if version.document_id != later]


def _turn_away(store: Store, document: DocumentRow, version_id: str) -> Version:
    """Marks a version whose event has not come yet as deleted. If the event wins the race, gives its row."""
    version = Version(
        team=document.team, document_id=document.id, version_id=version_id, sequencer="0", refusal=DELETED
    )
    store.table.write(Put(version, ABSENT))
    return store.table.get(version.place()) or version
