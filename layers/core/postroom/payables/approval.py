"""Which invoices need a second person's approval, and giving it."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from postroom.errors import Conflict, Forbidden
from postroom.extraction.field_values import number_in, text_in
from postroom.invoices.amounts import amount_due
from postroom.records.decisions import decide
from postroom.records.status import Record
from postroom.storage.items import Member, RecordRow
from postroom.storage.store import Store
from postroom.teams.access import Principal, require
from postroom.teams.people import ADMINS, STILL_BINDS


def note_peak(row: RecordRow) -> None:
    """Records the highest amount of any revision, so that a correction cannot lower it to avoid approval."""
    if amount := max(
        abs(each or Decimal()) for each in (number_in(row.as_invoice, "total"), amount_due(row.as_invoice))
    ):
        currency = text_in(row.as_invoice, "currency")
        row.peaks = row.peaks | {currency: max(amount, row.peaks.get(currency, amount))}


class Excess(NamedTuple):
    """An amount that a record has had, and the limit that it is above."""

    amount: Decimal
    currency: str
    limit: Decimal
    limit_currency: str


def excess_of(record: Record) -> Excess | None:
    """The first of any revision above the limit, or above one that its own uploader or corrector has lifted."""
    row, team = record.row, record.team
    limits = [(team.approval_above, team.currency)] + [
        (each["limit"], each["currency"])
        for each in team.lifted_limits
        if set(each["by"]) & set(row.hands)
        and row.created_at < datetime.fromisoformat(each["at"]) + STILL_BINDS
    ]
    # Another currency is always above: no exchange rates are known.
    found = (
        Excess(peak, currency, limit, own)
        for limit, own in limits
        for currency, peak in row.peaks.items()
        if limit is not None and (peak > limit or currency not in (own, ""))
    )
    return next(found, None)


def needs_approval(record: Record) -> bool:
    return record.row.is_payable and excess_of(record) is not None


def approvers(store: Store, record: Record) -> list[Member]:
    """The admins and owners who can be its second person."""
    admins = store.table.all(Member.of(record.row.team), Member.role.is_in(*ADMINS))
    return [each for each in admins if each.id not in record.row.hands]


def approve(store: Store, who: Principal, id: str, revision: int) -> Record:
    def decision(record: Record) -> dict[str, object] | None:
        require(who, "team:manage", None, store.clock())
        if who.member_id in record.row.hands:
            raise Forbidden("you uploaded or corrected this one, so another admin or owner must approve it")
        if who.makers & set(record.row.hands):
            raise Forbidden(
                "this token was made by someone who uploaded or corrected this one, so it is no second person's; "
                "sign in with your own account, or with a token from the stack's operator"
            )
        if record.status not in ("awaiting_approval", "ready"):
            raise Conflict(f"a record that is {record.status.replace('_', ' ')} cannot be approved")
        if record.row.approved_by:
            return None
        record.row.approved_by = who.member_id
        return {}

    return decide(store, who, id, revision, "approved", decision)
