"""The audit log."""

from typing import Any

from postroom.storage.items import AuditEntry, DocumentRow, Key, Member, Token, Trigger
from postroom.storage.items.teams import FormerMember
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams.access import Principal, require


def audited(who: Principal, action: str, subject: str, **detail: object) -> Put:
    """The write of an audit entry. Put it in the same transaction as the change that it records."""
    return Put(AuditEntry(team=who.team, actor=who.member_id, action=action, subject=subject, detail=detail))


def list_audit(store: Store, who: Principal, window: Window) -> Found[AuditEntry]:
    require(who, "books:read", None, store.clock())
    return gather(store, AuditEntry.of(who.team), window)


def names_in(store: Store, team: str, entries: list[AuditEntry]) -> dict[str, str]:
    """By id, what the members, triggers, tokens and documents in these entries are called."""
    people = {id for each in entries for id in (each.actor, each.subject, each.detail.get("member_id")) if id}
    keys: list[Key[Any]] = [kind.at(team, id) for id in people for kind in (Member, FormerMember)]
    kinds: dict[str, Any] = {"trigger": Trigger, "token": Token}
    keys += [kinds.get(each.action.partition(".")[0], DocumentRow).at(team, each.subject) for each in entries]
    rows = filter(None, store.table.get_many(keys))
    return {row.id: row.key if isinstance(row, DocumentRow) else row.name for row in rows}
