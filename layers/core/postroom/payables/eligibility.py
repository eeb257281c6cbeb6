"""Whether a record can go into a payment file."""

from postroom.invoices.transfers import NotPayable, Transfer
from postroom.records.status import Record
from postroom.storage.items.records import MAIN

_NOT_READY = {
    "scheduled": "it is in a payment file already",
    "dismissed": "it is dismissed",
    "needs_review": "it needs review",
    "awaiting_approval": "it awaits approval",
}


def transfer_for(record: Record) -> Transfer:
    """The bank transfer that pays the record. Raises `NotPayable` with the reason if there can be none."""
    if record.status != "ready":
        raise NotPayable(
            " ".join([_NOT_READY[record.status], *(f"({flag.code})" for flag in record.holding[:1])])
        )
    if record.row.lane != MAIN:
        # Copies are looked for within a lane, so another lane could pay an invoice again.
        raise NotPayable(f"only a document's {MAIN} record is paid")
    return Transfer.of(record.row.fields)


def why_not_payable(record: Record) -> str | None:
    try:
        transfer_for(record)
    except NotPayable as reason:
        return str(reason)
    return None
