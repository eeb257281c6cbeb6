"""The audit log."""

from postroom.repository.access import Principal, require
from postroom.repository.items import AuditEntry
from postroom.repository.paging import Found, Window, gather
from postroom.repository.store import Store
from postroom.repository.table import Put


def audited(who: Principal, action: str, subject: str, **detail: object) -> Put:
    """Goes in the same write as the change that it tells of."""
    return Put(AuditEntry(team=who.team, actor=who.member_id, action=action, subject=subject, detail=detail))


def list_audit(store: Store, who: Principal, window: Window) -> Found[AuditEntry]:
    require(who, "team:manage", None, store.clock())
    return gather(store, AuditEntry.of(who.team), window)
