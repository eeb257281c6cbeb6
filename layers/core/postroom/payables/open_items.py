"""What was owed at the end of a day, invoice by invoice.

A record counts from its own date until the day on which it was paid. One in a payment file is still open, with the
amount that the file has. For any other, `invoices.owed` is asked, with the credit notes as they stood on that day.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from postroom.extraction.field_values import day_in, text_in
from postroom.invoices.amounts import ZERO, is_credit
from postroom.invoices.identity import name_words
from postroom.invoices.owed import Bill, owed
from postroom.payables.balances import Balances, can_be_owed
from postroom.payables.settling.ledger import Ledger, Terms, terms_in
from postroom.records.queries import Pace, RecordFilter, every_record
from postroom.records.status import UNPAID, Record
from postroom.storage.items import RecordRow
from postroom.storage.items.records import MAIN
from postroom.storage.items.settlements import Settlement
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.teams.policy import get_policy

SOON = timedelta(days=7)
AGES = {"not_due": 0, "days_1_30": 30, "days_31_60": 60, "days_61_90": 90}  # the most days overdue of each
OLDEST, CREDITS = "over_90", "credits"


@dataclass(frozen=True)
class OpenItem:
    record: Record
    owed: Decimal  # negative for a credit note
    discount: Decimal  # that is taken off already
    day: date
    is_scheduled: bool = False

    @property
    def due(self) -> date:
        """With no due date it is due at once."""
        return day_in(text_in(self.record.row.as_invoice, "due_date")) or self.record.day

    @property
    def days_overdue(self) -> int:
        return max(0, (self.day - self.due).days) if self.owed > 0 else 0

    @property
    def age(self) -> str:
        if self.owed < 0:
            return CREDITS
        return next((name for name, most in AGES.items() if self.days_overdue <= most), OLDEST)

    @property
    def is_due_soon(self) -> bool:
        return self.owed > 0 and self.day <= self.due <= self.day + SOON

    @property
    def discount_until(self) -> date | None:
        """The last day of a discount that is still to be taken."""
        offer = self.record.row.as_invoice.get("early_payment")
        is_offered = self.discount and not self.is_scheduled and isinstance(offer, dict)
        return day_in(text_in(offer, "due_date")) if is_offered else None  # type: ignore[arg-type]

    @property
    def is_lapsing(self) -> bool:
        return bool(self.discount_until and self.discount_until <= self.day + SOON)


@dataclass
class Aging:
    """One vendor's items in one currency, or all vendors'."""

    vendor: str | None
    vendor_id: str | None
    currency: str
    sums: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    def add(self, item: OpenItem) -> None:
        for name in ("owed", item.age, *["due_soon"] * item.is_due_soon, *["scheduled"] * item.is_scheduled):
            self.sums[name] += item.owed
        self.sums["lapsing"] += item.discount if item.is_lapsing else ZERO


def open_items(
    store: Store, who: Principal, day: date, vendor: str | None, pace: Pace
) -> tuple[list[OpenItem], list[Record]]:
    """The items; and the drafts and outdated records, whose amounts are not known."""
    statuses = [None] if day <= store.clock().date() - timedelta(days=1) else UNPAID
    lists = (every_record(store, who, RecordFilter(status=each, lane=MAIN), pace) for each in statuses)
    shown = {each.row.ref: each for records in lists for each in records if each.row.is_payable}
    ledger = Ledger(store.glancing, get_policy(store, who), filter(can_be_owed, shown.values()))
    ledger.fetch_payments(
        each.row.payment_id for each in shown.values() if each.row.payment_id and not each.row.paid
    )
    scheduled = {ref: terms for ref in ledger.records if (terms := _scheduled_on(ledger, ref, day))}
    found = owed(_bills_on(ledger, day, scheduled), day)
    only = RecordFilter(vendor=vendor, until=day.isoformat())
    wanted = {ref: each for ref, each in shown.items() if only.admits(store, each)}
    items = [
        OpenItem(record, its.amount, its.discount, day, ref in scheduled)
        for ref, record in wanted.items()
        if can_be_owed(record) and (its := scheduled.get(ref) or found.get(ref)) and its.amount
    ]
    drafts = [
        each
        for each in wanted.values()
        if each.status == "needs_review" and (each.row.draft or each.outdated)
    ]
    return items, drafts


def by_vendor(items: Iterable[OpenItem], given_names: Mapping[str | None, str]) -> list[Aging]:
    found: dict[tuple[str, str], Aging] = {}
    for item in items:
        row = item.record.row
        name, currency = text_in(row.as_invoice, "vendor"), text_in(row.as_invoice, "currency")
        group = row.vendor_id or "".join(name_words(name)), currency
        found.setdefault(group, Aging(given_names.get(row.vendor_id, name), row.vendor_id, currency)).add(
            item
        )
    return sorted(found.values(), key=lambda each: (str(each.vendor).casefold(), each.currency))


def by_currency(items: Iterable[OpenItem]) -> list[Aging]:
    found: dict[str, Aging] = {}
    for item in items:
        currency = text_in(item.record.row.as_invoice, "currency")
        found.setdefault(currency, Aging(None, None, currency)).add(item)
    return [found[currency] for currency in sorted(found)]


def _paid_on(row: RecordRow, day: date) -> Settlement | None:
    """A payment that has come back since was one on that day."""
    undone = (each["undone"] for each in row.returns if day.isoformat() < each["day"])
    return next((each for each in (row.paid, *undone) if each and each["day"] <= day.isoformat()), None)


def _scheduled_on(ledger: Ledger, ref: str, day: date) -> Terms | None:
    row = ledger.row(ref)
    payment = None if _paid_on(row, day) else ledger.payment_of(ref)
    return terms_in(payment, ref) if payment and payment.created_at.date() <= day else None


def _bills_on(ledger: Ledger, day: date, scheduled: dict[str, Terms]) -> Iterator[Bill]:
    freed: dict[str, Decimal] = defaultdict(Decimal)  # what was not yet used of each credit note
    for ref, record in ledger.records.items():
        row, then = record.row, _paid_on(record.row, day)
        if row.paid or ledger.payment_of(ref):
            for credit, amount in next(ledger.ways([ref], day.isoformat()))[ref].credits.items():
                freed[credit] += amount
        for credit, amount in (then["credits"] if then else scheduled.get(ref, Terms(ZERO)).credits).items():
            freed[credit] -= amount
    for ref, bill in Balances.of(ledger.records).bills.items():
        row = ledger.row(ref)
        if row.date > day.isoformat():
            continue
        if is_credit(row.as_invoice):
            yield replace(bill, used=bill.used - freed[ref])
        elif _paid_on(row, day) or ref in scheduled:
            yield replace(bill, state="paid")
        else:
            parts = (each["amount"] for each in row.part_payments.values() if each["day"] <= day.isoformat())
            yield replace(bill, state="open" if row.is_locked else bill.state, used=sum(parts, ZERO))
