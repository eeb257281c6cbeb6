"""Whether a record can go into a payment file, or be called paid."""

from collections.abc import Sequence

from postroom.invoices.owed import Owed
from postroom.invoices.transfers import NotPayable, Transfer
from postroom.payables.accounts import usual_account
from postroom.payables.flags import RETURNED
from postroom.records.status import Record
from postroom.storage.items.records import MAIN

_NOT_READY = {
    "scheduled": "it is in a payment file already",
    "paid": "it is paid",
    "dismissed": "it is dismissed",
    "needs_review": "it needs review",
    "awaiting_approval": "it awaits approval",
}


def require_ready(record: Record, owed: Owed) -> None:
    """Raises `NotPayable` unless a payment may settle the record, by a transfer or by credit notes."""
    if not record.row.is_payable:
        raise NotPayable("documents of its kind are not paid")
    if record.status != "ready":
        raise NotPayable(
            " ".join([_NOT_READY[record.status], *(f"({flag.code})" for flag in record.holding[:1])])
        )
    if record.row.lane != MAIN:
        # Copies are looked for within a lane, so another lane could pay an invoice again.
        raise NotPayable(f"only a document's {MAIN} record is paid")
    if owed.awaits_credit:
        raise NotPayable("a credit note that names it still needs review or approval, or may be refunded")


def transfer_for(record: Record, owed: Owed, accounts: Sequence[str]) -> Transfer:
    """The transfer that pays the record, whose vendor has `accounts`. Raises `NotPayable` if there can be none."""
    require_ready(record, owed)
    if is_covered(owed):
        raise NotPayable("nothing is left to pay: credit notes cover it")
    return Transfer.of(record.row.as_invoice, owed.amount, usual_account(record.row, accounts))


def is_covered(owed: Owed) -> bool:
    return bool(owed.credits) and not owed.amount


def why_not_payable(record: Record, owed: Owed, accounts: Sequence[str]) -> str | None:
    try:
        transfer_for(record, owed, accounts)
    except NotPayable as reason:
        return str(reason)
    return None


def why_not_settled(record: Record) -> str | None:
    """Why it cannot be called paid. That fixes its fields, so whatever is in doubt about them comes first."""
    row = record.row
    if row.paid:
        return f"it was paid on {row.paid['day']}"
    if not row.is_payable or row.lane != MAIN:
        return "it is no invoice or credit note"
    if record.dismissed and not row.payment_id:
        return "it is dismissed; reopen it first"
    if not row.is_locked and (row.draft or any(flag.code != RETURNED for flag in record.holding)):
        return "it needs review; correct or accept it first"
    return None
