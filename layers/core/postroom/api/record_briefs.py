"""A record in a few words, for the answers that name many."""

from decimal import Decimal

from pydantic import Field

from postroom.api.shapes import Answer
from postroom.records.kind import kind
from postroom.records.status import Record, Status


class Brief(Answer):
    id: str
    key: str
    status: Status
    vendor: str
    vendor_id: str | None
    number: str
    date: str
    total: Decimal | None = Field(description="Negative for a credit note.")
    currency: str


def brief(record: Record) -> Brief:
    row, summary = record.row, kind().summary(record.row)
    return Brief(
        id=row.id,
        key=row.key,
        status=record.status,
        vendor=summary.party,
        vendor_id=row.vendor_id,
        number=summary.number,
        date=row.date,
        total=summary.amount,
        currency=summary.currency,
    )
