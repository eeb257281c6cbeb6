"""The audit log."""

from postroom.storage.items import AuditEntry
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams.access import Principal, require


def audited(who: Principal, action: str, subject: str, **detail: object) -> Put:
    """The write of an audit entry. Put it in the same transaction as the change that it records.

    Each action has a sentence in `audit_sentences`. Give the subject's `name`, unless it is a document or a member.
    """
    return Put(AuditEntry(team=who.team, actor=who.member_id, action=action, subject=subject, detail=detail))


def list_audit(store: Store, who: Principal, window: Window) -> Found[AuditEntry]:
    require(who, "books:read", None, store.clock())
    return gather(store, AuditEntry.of(who.team), window)
