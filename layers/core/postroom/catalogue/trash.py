"""The trash: a document in it is nowhere to be seen, and can be brought back for 30 days."""

from datetime import datetime, timedelta
from pathlib import PurePosixPath

from postroom.catalogue.deletion import destroy, family_of
from postroom.catalogue.lookups import get_document, outputs_of, readable
from postroom.catalogue.retention import require_not_kept, why_kept
from postroom.errors import Conflict, NotFound
from postroom.storage.items import AuditEntry, DocumentRow, OutboxRow, Run
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Put, Write, revised, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited

KEPT_FOR = timedelta(days=30)


def throw_away(store: Store, who: Principal, id: str, *, with_outputs: bool) -> None:
    document = get_document(store, who, id, "files:delete")
    audit = audited(who, "document.trashed", id, key=document.key)
    throw_away_as_read(store, who, document, audit, with_outputs=with_outputs)


def throw_away_as_read(
    store: Store, who: Principal, document: DocumentRow, audit: Put, *, with_outputs: bool
) -> None:
    """Refuses a document that has got another version or owner since it was read."""
    if document.sealed:
        raise Conflict("it is a payment file; cancel the payment instead")
    family = [each for each in family_of(store, who, document, with_outputs) if not each.trashed_at]
    for each in family:
        require_not_kept(store, each)
    if any(
        run and not run.finished
        for run in store.table.get_many(Run.at(who.team, str(each.latest_run_id)) for each in family)
    ):
        raise Conflict("it is being processed; wait for that run to end, or cancel it")
    # The document goes last, so that a move that was cut short can be made again.
    for each in reversed(family):
        _move(store, each, store.clock(), document.id, *[audit] * (each is document))


def bring_back(store: Store, who: Principal, id: str) -> DocumentRow:
    document = store.table.get(DocumentRow.at(who.team, id))
    if not document or document.id != id or document.closed:
        raise NotFound("there is no such document in the trash")
    require(who, "files:delete", document, store.clock())
    if document.trashed_at:
        _bring_back(store, document, audited(who, "document.restored", id, key=document.key))
    return get_document(store, who, id, "files:delete")


def list_trash(store: Store, who: Principal, window: Window) -> Found[DocumentRow]:
    """A page of the trash, without the outputs that were trashed with their source."""
    require(who, "files:read", None, store.clock())
    own = DocumentRow.trashed_with == DocumentRow.id
    return gather(store, DocumentRow.in_trash(who.team), window, lambda rows: readable(store, who, rows), own)


def empty_expired(store: Store, team: str, limit: int = 50) -> None:
    """Deletes what has been in the trash for 30 days. What retention has come to cover is restored instead."""
    for listed in store.table.page(DocumentRow.in_trash(team), limit=limit).items:
        document, root = store.table.get_many(
            [listed.place(), DocumentRow.at(team, str(listed.trashed_with))]
        )
        if not document.trashed_at or store.clock() < document.trashed_at + KEPT_FOR:
            continue
        kept = next(
            (
                each
                for each in (root, document)
                if each.trashed_at and not each.closed and why_kept(store, each)
            ),
            None,
        )
        about = kept or document
        action = "document.restored" if kept else "document.deleted"
        audit = Put(AuditEntry(team=team, action=action, subject=about.id, detail={"key": about.key}))
        (_bring_back if kept else destroy)(store, about, audit)


def _bring_back(store: Store, document: DocumentRow, *also: Write) -> None:
    for output in outputs_of(store, document):
        if output.trashed_with == document.trashed_with:
            _bring_back(store, output)
    _move(store, document, None, None, *also)


def _move(store: Store, document: DocumentRow, at: datetime | None, root: str | None, *also: Write) -> None:
    for _ in tries():
        current = store.table.get(document.place())
        if not current or current.id != document.id or current.closed:
            return
        if at and (current.version_id, current.owner) != (document.version_id, document.owner):
            raise Conflict(f"{PurePosixPath(current.key).name} has just changed; look at it again")
        if at:
            require_not_kept(store, current)  # it may just have been paid
        current.trashed_at, current.trashed_with = at, root
        news = OutboxRow.for_search(current.team, "document.trashed", current.id)
        if store.table.write(revised(current), Put(news), *also):
            return
