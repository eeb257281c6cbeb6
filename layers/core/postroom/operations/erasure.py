"""Erasing what outlives a deleted document or a former member: in tombstones, runs, vendors and the audit log."""

from collections.abc import Callable
from typing import Any

from postroom.errors import Conflict, NotFound
from postroom.payables import handover_files, vendor_book
from postroom.records import lesson_book
from postroom.storage import bulk, objects
from postroom.storage.items import AuditEntry, DocumentRow, Item, Member, OutboxRow
from postroom.storage.items.lessons import VendorLessons
from postroom.storage.items.payments import Payment
from postroom.storage.items.records import MovedRecord, first_id
from postroom.storage.store import Store
from postroom.storage.table import PRESENT, Delete, Put, Update

ERASED = "(erased)"
_NAMING = (
    "key",
    "source_key",
    "name",
    "former_names",
    "detail",
    "error_message",
    "reason",
    "input",
    "subject",
    "unknown",
    "unknown_writer",
    "mail",
)
_QUOTING = ("audit", "payment", "lessons", "moved_record")


def erase_document(store: Store, team: str, key: str) -> int:
    """Erases a deleted document's name, and its outputs' and parts', which begin with it. Counts changed rows."""
    rows = (
        bulk.item_of(raw)
        for raw in bulk.scan(store)
        if (raw["kind"]["S"], raw["team"]["S"]) == ("document", team)
    )
    named = [row for row in rows if row.key.startswith(key)]
    keys = {key} & {row.key for row in named}
    for row in sorted(named, key=lambda row: row.key):
        keys |= {row.key} if row.source_key in keys else set()
    family = [row for row in named if row.key in keys]
    if not family:
        raise NotFound(f"the team {team} has never had a document {key!r}, or its name is erased already")
    if standing := next((row for row in family if row.has_bytes), None):
        raise Conflict(f"{standing.key!r} still exists; delete it first, with its outputs")
    # A delete through S3 leaves the old versions behind.
    bulk.delete_versions(
        store, [each for each in bulk.versions(store, f"{team}/{key}") if each[0][len(team) + 1 :] in keys]
    )
    store.table.put_many(OutboxRow.for_search(team, "document.deleted", row.id) for row in family)
    _erase_values(store, team, family)
    return _erase(
        store,
        team,
        "document.erased",
        family[0].id,
        lambda row, text: any(_names(text, each) for each in keys),
    )


def _erase_values(store: Store, team: str, family: list[DocumentRow]) -> None:
    """Erases what the documents' records said, and what people typed into them, from where it was copied to."""
    places = {row.place() for row in family}
    rows = [
        bulk.item_of(raw)
        for raw in bulk.scan(store)
        if raw["team"]["S"] == team and raw["kind"]["S"] in _QUOTING
    ]
    homes = {row.id: row.record_id for row in rows if isinstance(row, MovedRecord)}

    def is_erased(ref: str) -> bool:
        return DocumentRow.at(team, homes.get(ref, ref)) in places

    # A record that has moved was corrected under the id that it had then.
    former_ids = {first_id(ref) for ref in homes if is_erased(ref)}
    gone = vendor_book.forget(store, team, is_erased)
    lesson_book.erase(store, team, is_erased)
    handover_files.erase(store, team, is_erased, {row.key for row in family}, ERASED)
    for row in rows:
        if isinstance(row, VendorLessons) and is_erased(row.record_id):
            store.table.write(Delete(row.place()))
        elif isinstance(row, Payment) and any(map(is_erased, row.transfers)):
            blank = dict.fromkeys(("name", "iban", "reference"), ERASED)
            lines = {ref: each | blank if is_erased(ref) else each for ref, each in row.transfers.items()}
            store.table.write(Update(row.place(), [Payment.transfers.set(lines)]))
        elif isinstance(row, AuditEntry):
            about = row.detail.get("document_id") or row.subject
            is_theirs = about in former_ids or DocumentRow.at(team, about) in places
            detail = _without(
                _untyped(row.detail) if is_theirs else row.detail, row, lambda _, text: text in gone
            )
            if detail != row.detail:
                store.table.write(Update(row.place(), [AuditEntry.detail.set(detail)]))


def _untyped(detail: dict[str, Any]) -> dict[str, Any]:
    """An entry's detail without a correction's values or a dismissal's reason, and with no way to its name."""
    changes = (
        {"changes": [{"field": each["field"]} for each in detail["changes"]]} if "changes" in detail else {}
    )
    return detail | changes | {"key": ERASED} | ({"reason": ERASED} if detail.get("reason") else {})


def erase_member(store: Store, team: str, name: str) -> int:
    """Erases the name and address of the former member with this name or id. Counts the changed rows."""
    entries = list(store.table.all(AuditEntry.of(team), AuditEntry.action.startswith("member.")))
    senders = store.table.all(AuditEntry.of(team), AuditEntry.action == "identity.created")
    ids = {
        each.subject
        for each in entries
        if name.casefold() in (each.subject, *(str(each.detail.get(f)).casefold() for f in ("name", "was")))
    }
    former = sorted(id for id in ids if not store.table.get(Member.at(team, id)))
    if not former:
        raise (
            Conflict(f"{name} is still a member; remove them first")
            if ids
            else NotFound(f"no member was called {name!r}")
        )
    if len(former) > 1:
        raise Conflict(f"several former members were called {name!r}; give one of {', '.join(former)}")
    [id] = former
    names = {
        each.detail.get(field)
        for each in entries
        if each.subject == id
        for field in ("name", "was", "email", "account")
    }
    own = [*names, *(each.subject for each in senders if each.detail.get("member_id") == id)]
    # An address also stands in the reasons for which mail was refused.
    addresses = {each.lower() for each in own if each and "@" in each[1:]}

    def is_theirs(row: Any, text: str) -> bool:
        about = [getattr(row, each, None) for each in ("id", "subject", "member_id")]
        about.append(getattr(row, "detail", {}).get("member_id"))
        return (text in names and id in about) or any(_names(text.lower(), each) for each in addresses)

    return _erase(store, team, "member.erased", id, is_theirs)


def _names(text: str, key: str) -> bool:
    """Whether the text is the key, or has it between quotation marks or spaces."""
    return text == key or any(f"{mark}{key}{mark}" in f" {text} " for mark in "'\" ")


def _erase(store: Store, team: str, action: str, subject: str, is_it: Callable[[Any, str], bool]) -> int:
    objects.answers(store, team).erase()  # an export may hold anything
    changed, last = 0, list[Update]()
    for row in (bulk.item_of(raw) for raw in bulk.scan(store) if raw["team"]["S"] == team):
        own = {name: getattr(row, name) for name in _NAMING if name in row.get_attributes()}
        clean = {name: _without(value, row, is_it) for name, value in own.items()}
        if actions := [getattr(type(row), name).set(clean[name]) for name in own if clean[name] != own[name]]:
            changed += 1
            update = Update(row.place(), actions, PRESENT)
            # The rows by which the name is found go last, so that an erasure that was cut short can be repeated.
            if isinstance(row, DocumentRow) or (
                isinstance(row, AuditEntry) and row.action.startswith(("member.", "identity."))
            ):
                last.append(update)
            else:
                store.table.write(update)
    store.table.write(Put(AuditEntry(team=team, action=action, subject=subject)))
    for update in last:
        store.table.write(update)
    return changed


def _without(value: Any, row: Item, is_it: Callable[[Any, str], bool]) -> Any:
    if isinstance(value, dict):
        return {name: _without(each, row, is_it) for name, each in value.items()}
    if isinstance(value, list):
        return [_without(each, row, is_it) for each in value]
    return ERASED if isinstance(value, str) and is_it(row, value) else value
