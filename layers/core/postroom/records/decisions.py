"""What people decide about a record, without changing its fields."""

from collections.abc import Callable

from postroom.errors import Conflict
from postroom.records.changes import Change
from postroom.records.queries import get_record
from postroom.records.status import OUTDATED, STILL_RUNNING, Record
from postroom.storage.items import RecordRow
from postroom.storage.items.records import AS_A_REPEAT
from postroom.storage.store import Store
from postroom.storage.table import tries
from postroom.teams.access import Principal
from postroom.teams.audit import audited
from postroom.teams.people import names_of

# It changes the row and returns what to note of that, or None if there is nothing to do.
Decision = Callable[[Record], dict[str, object] | None]


def dismiss(store: Store, who: Principal, id: str, revision: int | None = None, reason: str = "") -> Record:
    def decision(record: Record) -> dict[str, object] | None:
        if not (record.row.is_locked and can_be_dismissed(record.row)):
            require_open(record)
        if record.dismissed:
            return None
        record.row.dismissed_by = who.member_id
        return {"reason": reason}

    return decide(store, who, id, revision, "dismissed", decision)


def reopen(store: Store, who: Principal, id: str) -> Record:
    def decision(record: Record) -> dict[str, object] | None:
        _require_standing(record)
        if not record.dismissed:
            return None
        record.row.dismissed_by = None
        return {}

    return decide(store, who, id, None, "reopened", decision)


def accept(store: Store, who: Principal, id: str, revision: int) -> Record:
    """Overrule the flags that hold this revision now. One that comes later holds it again."""

    def decision(record: Record) -> dict[str, object] | None:
        require_undismissed(store, record)
        if record.row.draft:
            raise Conflict("its fields were not accepted; correct them, or save them as they are")
        if waiting := next((flag for flag in record.holding if flag.code in (OUTDATED, STILL_RUNNING)), None):
            raise Conflict(waiting.message)
        if not (flags := record.holding):
            return None
        record.row.accepted = [*record.row.accepted, *(flag.id for flag in flags)]
        return {"flags": sorted({flag.code for flag in flags})}

    return decide(store, who, id, revision, "accepted", decision)


def can_be_dismissed(row: RecordRow) -> bool:
    """What payments have left of a credit note can still be set aside."""
    return not row.is_locked or (bool(row.set_off or row.applied) and not row.paid)


def require_unlocked(row: RecordRow) -> None:
    if row.payment_id and not row.paid:
        raise Conflict("it is in a payment file, and stays as it was paid; cancel that file to change it")
    if row.is_locked:
        raise Conflict("it is paid, and stays as it was paid; if that is a mistake, undo it first")


def require_open(record: Record) -> None:
    require_unlocked(record.row)
    _require_standing(record)
    if record.outdated:
        raise Conflict("the document has a newer version, which has not been read yet; run a workflow on it")


def require_undismissed(store: Store, record: Record) -> None:
    """A dismissal makes no revision, so whoever had the record open learns of it here."""
    if record.status == "dismissed" and (by := record.row.dismissed_by):
        name = names_of(store, record.row.team, [by]).get(by, "a former member")
        how = "it was dismissed as a repeat" if by == AS_A_REPEAT else f"it was dismissed by {name}"
        raise Conflict(f"{how}; reopen it to change it")


def _require_standing(record: Record) -> None:
    if record.source.has_yielded:
        raise Conflict("other records stand for its pages; change those, or divide the file again")


def require_revision(store: Store, record: Record, revision: int | None) -> None:
    row = record.row
    if revision not in (None, row.revision):
        name = names_of(store, row.team, [row.corrected_by or ""]).get(row.corrected_by or "")
        who = name or ("a former member" if row.corrected_by else "a run")
        raise Conflict(
            f"the record has been changed: it is at revision {row.revision}, by {who}; look at it again"
        )


def decide(
    store: Store, who: Principal, id: str, revision: int | None, action: str, decision: Decision
) -> Record:
    get_record(store, who, id, "files:write")
    for _ in tries():
        change = Change.load(store, who.team, id)
        require_revision(store, change.record, revision)
        if (detail := decision(change.record)) is None:
            break
        change.decide(action, who.member_id, **detail)
        audit = audited(who, f"record.{action}", id, revision=change.row.revision, **detail)
        if change.save(f"record.{action}", audit):
            break
    return change.record
