"""Whether a record can go into a payment file."""

from collections.abc import Sequence

from postroom.invoices.owed import Owed
from postroom.invoices.transfers import NotPayable, Transfer
from postroom.payables.accounts import usual_account
from postroom.records.status import Record
from postroom.storage.items.records import MAIN

_NOT_READY = {
    "scheduled": "it is in a payment file already",
    "dismissed": "it is dismissed",
    "needs_review": "it needs review",
    "awaiting_approval": "it awaits approval",
}


def require_ready(record: Record, owed: Owed) -> None:
    """Raises `NotPayable` unless a payment may settle the record, by a transfer or by credit notes."""
    if not record.row.is_payable:
        raise NotPayable('its schema does not say "x-payable": true')
    if record.status != "ready":
        raise NotPayable(
            " ".join([_NOT_READY[record.status], *(f"({flag.code})" for flag in record.holding[:1])])
        )
    if record.row.lane != MAIN:
        # Copies are looked for within a lane, so another lane could pay an invoice again.
        raise NotPayable(f"only a document's {MAIN} record is paid")
    if owed.awaits_credit:
        raise NotPayable("a credit note that names it still needs review or approval")


def transfer_for(record: Record, owed: Owed, accounts: Sequence[str]) -> Transfer:
    """The transfer that pays the record, whose vendor has `accounts`. Raises `NotPayable` if there can be none."""
    require_ready(record, owed)
    if is_covered(owed):
        raise NotPayable("nothing is left to pay: credit notes cover it")
    return Transfer.of(record.row.fields, owed.amount, usual_account(record.row, accounts))


def is_covered(owed: Owed) -> bool:
    return bool(owed.credits) and not owed.amount


def why_not_payable(record: Record, owed: Owed, accounts: Sequence[str]) -> str | None:
    try:
        transfer_for(record, owed, accounts)
    except NotPayable as reason:
        return str(reason)
    return None
