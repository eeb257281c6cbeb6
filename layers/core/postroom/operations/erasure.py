"""Taking a name out of all that outlives a deleted document or a former member: tombstones, runs and the audit log."""

from collections.abc import Callable
from typing import Any

from postroom.errors import Conflict, NotFound
from postroom.storage import bulk
from postroom.storage.items import AuditEntry, DocumentRow, Item, Member, OutboxRow
from postroom.storage.store import Store
from postroom.storage.table import PRESENT, Put, Update

ERASED = "(erased)"
_NAMING = ("key", "source_key", "name", "detail", "error_message", "reason", "input")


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
    return _erase(
        store,
        team,
        "document.erased",
        family[0].id,
        lambda row, text: any(_names(text, each) for each in keys),
    )


def erase_member(store: Store, team: str, name: str) -> int:
    """Erases the name and address of the former member with this name or id. Counts the changed rows."""
    entries = list(store.table.all(AuditEntry.of(team), AuditEntry.action.startswith("member.")))
    ids = {
        each.subject
        for each in entries
        if name.casefold() in (each.subject, str(each.detail.get("name")).casefold())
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
    names = {each.detail.get(field) for each in entries if each.subject == id for field in ("name", "email")}

    def is_theirs(row: Any, text: str) -> bool:
        about = [getattr(row, each, None) for each in ("id", "subject", "member_id")]
        about.append(getattr(row, "detail", {}).get("member_id"))
        return text in names and id in about

    return _erase(store, team, "member.erased", id, is_theirs)


def _names(text: str, key: str) -> bool:
    """Whether the text is the key, or has it between quotation marks or spaces."""
    return text == key or any(f"{mark}{key}{mark}" in f" {text} " for mark in "'\" ")


def _erase(store: Store, team: str, action: str, subject: str, is_it: Callable[[Any, str], bool]) -> int:
    changed, last = 0, list[Update]()
    for row in (bulk.item_of(raw) for raw in bulk.scan(store) if raw["team"]["S"] == team):
        own = {name: getattr(row, name) for name in _NAMING if name in row.get_attributes()}
        clean = {name: _without(value, row, is_it) for name, value in own.items()}
        if actions := [getattr(type(row), name).set(clean[name]) for name in own if clean[name] != own[name]]:
            changed += 1
            update = Update(row.place(), actions, PRESENT)
            # The rows by which the name is found go last, so that an erasure that was cut short can be repeated.
            if isinstance(row, DocumentRow) or (
                isinstance(row, AuditEntry) and row.action.startswith("member.")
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
