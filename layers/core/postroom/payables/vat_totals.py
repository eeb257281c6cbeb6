"""The VAT of many records, by rate, with each record that the sums leave out or may get wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.extraction.roles import as_invoice
from postroom.invoices import vat
from postroom.invoices.amounts import ZERO, is_credit, signed
from postroom.payables.replacements import COUNTS_TWICE, Replacements
from postroom.records.moves import readable_by_ref
from postroom.records.queries import Pace
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.items import RecordRow
from postroom.storage.store import Store
from postroom.teams.access import Principal, may

_REASONS = {
    "draft": "Its fields were not accepted.",
    "outdated": "Its document has a newer version, which has not been read yet.",
    "prepaid": "It counts in full, though {:,.2f} was prepaid. If an advance invoice had that, its VAT counts twice.",
    "discount": "It counts in full. The VAT in the cash discount of {:,.2f} is not subtracted.",
    "invoice_left_out": "It subtracts, though the invoice that it credits is dismissed or deleted, and does not count.",
    "replaces": COUNTS_TWICE,
}
_LOCKED = (
    " It is scheduled or paid, and so cannot be corrected: the accountant takes the tax from the original."
)


@dataclass
class RateTotal:
    tax_rate: Decimal
    currency: str
    base: Decimal = ZERO
    tax: Decimal = ZERO
    count: int = 0
    held_base: Decimal = ZERO  # these two are the parts that still need review
    held: Decimal = ZERO


@dataclass(frozen=True, slots=True)
class Named:
    """A record that a person should look at, and why."""

    record_id: str
    key: str
    vendor: str
    number: str
    date: str
    currency: str
    total: Decimal | None
    tax: Decimal | None
    code: str
    reason: str


@dataclass
class VatTotals:
    items: list[RateTotal] = field(default_factory=list)
    unsplit: list[Named] = field(default_factory=list)  # they count, but are in no rate's sum
    drafts: list[Named] = field(default_factory=list)  # they may come to count
    to_check: list[Named] = field(default_factory=list)


def vat_totals(store: Store, who: Principal, records: Iterable[Record], pace: Pace) -> VatTotals:
    """Different currencies are never added up."""
    found, sums = VatTotals(), dict[tuple[str, Decimal], RateTotal]()
    credits: list[tuple[str, Named]] = []
    replacements = Replacements(store, who, pace)
    for record in records:
        row = record.row
        if not record.counts:
            if row.is_payable and not (record.dismissed or row.is_held_copy):
                found.drafts.append(_named(row, row.as_invoice, "draft" if row.draft else "outdated"))
            continue
        fields = as_invoice(fields_of(store, row), row.roles)
        found.to_check += _to_check(row, fields)
        if replacements.counts_twice(row):
            found.to_check.append(_named(row, fields, "replaces"))
        if row.credited_ref and is_credit(fields):
            credits.append((row.credited_ref, _named(row, fields, "invoice_left_out")))
        rates, currency = vat.split(fields), text_in(fields, "currency")
        if isinstance(rates, vat.Unsplit):
            found.unsplit.append(
                _named(row, fields, rates.name.lower(), rates.value + _LOCKED * row.is_locked)
            )
            continue
        for each in rates:
            total = sums.setdefault((currency, -each.rate), RateTotal(each.rate, currency))
            total.base, total.tax, total.count = total.base + each.base, total.tax + each.tax, total.count + 1
            if record.status == "needs_review":
                total.held_base, total.held = total.held_base + each.base, total.held + each.tax
    left_out = _left_out(store, who, {ref for ref, _ in credits})
    found.to_check += [credit for ref, credit in credits if ref in left_out]
    found.items = [sums[key] for key in sorted(sums)]
    return found


def _to_check(row: RecordRow, fields: Fields) -> Iterator[Named]:
    prepaid = number_in(fields, "prepaid") or ZERO
    # A receipt is paid on the spot, and an earlier balance is negative.
    if prepaid > 0 and row.title.lower() != "receipt" and number_in(fields, "tax") != 0:
        yield _named(row, fields, "prepaid", _REASONS["prepaid"].format(prepaid))
    if row.paid and row.paid["discount"] and number_in(fields, "tax") != 0:
        yield _named(row, fields, "discount", _REASONS["discount"].format(row.paid["discount"]))


def _left_out(store: Store, who: Principal, refs: set[str]) -> set[str]:
    """Those of the records that are dismissed, in the trash or deleted, as far as the member may know."""
    rows = readable_by_ref(store, who, refs)
    # To one who cannot read all, a record that is gone must look like one that is hidden.
    gone = refs - rows.keys() if may(who, "books:read", None, store.clock()) else set()
    return gone | {ref for ref, row in rows.items() if row.dismissed_by}


def _named(row: RecordRow, fields: Fields, code: str, reason: str = "") -> Named:
    vendor, number, date, currency = (
        text_in(fields, name) for name in ("vendor", "invoice_number", "date", "currency")
    )
    total, tax = signed(fields), number_in(fields, "tax")
    tax = tax and (-abs(tax) if is_credit(fields) else tax)
    return Named(row.id, row.key, vendor, number, date, currency, total, tax, code, reason or _REASONS[code])
