"""Telling that an invoice counts twice: once itself, and once as the invoice that replaces it."""

from postroom.invoices.amounts import ZERO, is_credit, signed
from postroom.invoices.fingerprints import Fingerprint
from postroom.invoices.numbering import referred_to
from postroom.payables import balances, claims
from postroom.records.queries import Pace, RecordFilter, every_record
from postroom.storage.items import RecordRow
from postroom.storage.store import Store
from postroom.teams.access import Principal

# It names no record, since a hand-over keeps it after that record is erased.
COUNTS_TWICE = "It replaces an invoice that still counts, and that no credit note has cancelled. Both count."


class Replacements:
    """Goes only by the records that the member can read."""

    def __init__(self, store: Store, who: Principal, pace: Pace) -> None:
        self._store, self._who, self._pace = store, who, pace
        self._credits: dict[str | None, list[RecordRow]] = {}  # by vendor

    def counts_twice(self, row: RecordRow) -> bool:
        """Whether it replaces a record that still counts, and no credit note has cancelled either."""
        if is_credit(row.as_invoice) or not referred_to(row.as_invoice):
            return False
        named = balances.named_by(self._store, row.team, [row])
        ids = ",".join(each.id for each in named if each.ref != row.ref and _refers_to(row, each))
        replaced = self._counting(RecordFilter(ids=ids)) if ids else []
        return not all(self._is_cancelled(each) or self._is_cancelled(row) for each in replaced)

    def _is_cancelled(self, invoice: RecordRow) -> bool:
        """Unlike `balances.is_cancelled`, it knows the credit notes that were refunded or spent on other invoices."""
        if invoice.vendor_id not in self._credits:
            only = RecordFilter(vendor_id=invoice.vendor_id, max_total=ZERO, lane=invoice.lane)
            self._credits[invoice.vendor_id] = self._counting(only)
        total = signed(invoice.as_invoice) or ZERO
        credits = self._credits[invoice.vendor_id]
        return any(signed(each.as_invoice) == -total and _refers_to(each, invoice) for each in credits)

    def _counting(self, only: RecordFilter) -> list[RecordRow]:
        return [each.row for each in every_record(self._store, self._who, only, self._pace) if each.counts]


def _refers_to(row: RecordRow, other: RecordRow) -> bool:
    """Whether it names a number that the other has had. Where either has no vendor, their marks decide."""
    pairs = (
        (named, own)
        for named in claims.hidden(row, Fingerprint.referred_to(row.as_invoice))
        for own in claims.fingerprints_of(other)
        if not own.is_replaced and named.number.equals(own.number)
    )
    if row.vendor_id and other.vendor_id:
        return row.vendor_id == other.vendor_id and any(pairs)
    return any(named.party.items() & own.party.items() for named, own in pairs)
