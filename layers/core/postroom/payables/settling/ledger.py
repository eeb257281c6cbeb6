"""Some records with their payments and credit notes, and the sums of money that would settle them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from postroom.extraction.field_values import number_in, text_in
from postroom.invoices.amounts import ZERO, credit_of, is_credit
from postroom.invoices.numbering import Number, referred_to
from postroom.invoices.owed import Bill, Owed, owed
from postroom.payables.balances import Balances, bearing_on
from postroom.payables.eligibility import why_not_settled
from postroom.records.moves import rows_by_ref
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Team
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.items.statements import SettlingTurn
from postroom.storage.store import Store

MOST_CREDITS = 12  # that fit in one transaction with their invoice
BOOKED_WITHIN = timedelta(days=3)  # so a discount's last day may be a Friday


@dataclass(frozen=True)
class Terms:
    """What settles one record. A refund's amount is negative, and it uses up its own credit note."""

    amount: Decimal
    discount: Decimal = ZERO
    credits: dict[str, Decimal] = field(default_factory=dict)  # by `ref`


Way = dict[str, Terms]  # by `ref`


def sum_of(way: Way) -> Decimal:
    return sum((each.amount for each in way.values()), ZERO)


def terms_in(payment: Payment, ref: str) -> Terms:
    transfer = payment.transfers[ref]
    credits = {each["ref"]: each["amount"] for each in transfer.get("credits", [])}
    return Terms(transfer["amount"], transfer.get("discount", ZERO), credits)


def current_turn(store: Store, team: str) -> SettlingTurn:
    """Read it before anything that a settlement will rely on."""
    return store.table.get(SettlingTurn.at(team)) or SettlingTurn(team=team)


class Ledger:
    def __init__(self, store: Store, team: Team, records: Iterable[Record]) -> None:
        self.store, self.team = store, team
        self.records: dict[str, Record] = {}
        self._vendors: set[str | None] = set()  # whose open credit notes it has
        self._numbered: dict[tuple[str, ...], set[str]] = defaultdict(
            set
        )  # those and their invoices, by number
        self._payments: dict[str, Payment | None] = {}
        self._take(records)

    def fetch(self, refs: Iterable[str]) -> list[str]:
        """Reads the records that it lacks. Gives the refs of those that exist outside the trash."""
        refs = list(refs)
        if missing := {ref for ref in refs if ref not in self.records}:
            rows = rows_by_ref(self.store, self.team.team, missing).values()
            self._take(records_by_id(self.store, self.team.team, (row.id for row in rows)).values())
        return [ref for ref in refs if ref in self.records and not self.records[ref].source.trashed_at]

    def _take(self, records: Iterable[Record]) -> None:
        new = {record.row.ref: record for record in records}
        vendors = {record.row.vendor_id for record in new.values()} - self._vendors
        bearing = bearing_on(self.store, self.team, vendors) if vendors else {}
        self._vendors |= vendors
        for ref, record in bearing.items():
            for number in _numbers_of(record.row):
                self._numbered[number].add(ref)
        for ref, record in (bearing | new).items():
            self.records.setdefault(ref, record)

    def row(self, ref: str) -> RecordRow:
        return self.records[ref].row

    def fetch_payments(self, ids: Iterable[str]) -> None:
        missing = list(set(ids) - self._payments.keys())
        found = self.store.table.get_many(Payment.at(self.team.team, id) for id in missing)
        self._payments |= zip(missing, found, strict=True)

    def payment(self, id: str) -> Payment | None:
        if id not in self._payments:
            self.fetch_payments([id])
        return self._payments[id]

    def payment_of(self, ref: str) -> Payment | None:
        """The one that holds this invoice."""
        payment_id = self.row(ref).payment_id
        payment = self.payment(payment_id) if payment_id else None
        return payment if payment and ref in payment.transfers else None

    def payments_since(self, day: date) -> list[Payment]:
        """Those that were made on that day or later, cancelled ones too."""
        for each in self.store.table.all(replace(Payment.of(self.team.team), start=day.isoformat())):
            self._payments.setdefault(each.id, each)
        return [each for each in self._payments.values() if each]

    def is_on_a_word(self, ref: str) -> bool:
        paid = self.row(ref).paid
        return paid is not None and paid["source"] == "admin"

    def is_outside_its_file(self, ref: str, day: str, other_id: str = "") -> bool:
        """Whether a payment of that day, or under an id that is not ours, is another than its transfer."""
        payment = self.payment_of(ref)
        # A day's grace, for time zones.
        return payment is not None and bool(
            other_id or day < f"{payment.created_at - timedelta(days=1):%Y-%m-%d}"
        )

    def credit_notes(self) -> list[str]:
        return [ref for ref, record in self.records.items() if is_credit(record.row.as_invoice)]

    def why_not_settled(self, ref: str) -> str | None:
        payment, row = self.payment_of(ref), self.row(ref)
        if payment and payment.state != MADE:
            return "its payment file is being made or cancelled; try again"
        if is_credit(row.as_invoice) and not row.paid and row.used >= credit_of(row.as_invoice):
            return "nothing is left of this credit note"
        return why_not_settled(self.records[ref])

    def ways(self, refs: Sequence[str], day: str, quoted: Collection[str] = ()) -> Iterator[Way]:
        """How the records may have been paid together on that day. The first way is what was owed.

        In the others the discount or its credit notes were not taken, or the `quoted` credit notes were.
        """
        fixed = {ref: terms for ref in refs if (terms := self._fixed_terms(ref))}
        if not (rest := [ref for ref in refs if ref not in fixed]):
            yield fixed
            return
        chosen = {ref for ref in quoted if is_credit(self.row(ref).as_invoice)}
        bills = Balances.of(self._linked([*rest, *chosen])).bills.values()
        invoices = [each for each in bills if not is_credit(each.fields)]
        credits = [each for each in bills if is_credit(each.fields) and each.state == "open"]
        issued = [each for each in credits if text_in(each.fields, "date") <= day]
        choices: list[tuple[list[Bill], list[str]]] = [(issued, [])]
        choices += [([], []), (credits, [])] if credits else []
        choices += [([each for each in credits if each.id in chosen], rest)] if chosen else []
        booked = date.fromisoformat(day)
        has_discount = any("early_payment" in self.row(ref).as_invoice for ref in rest)
        for taken, paying in choices:
            for when in (booked, booked - BOOKED_WITHIN, date.max) if has_discount else (booked,):
                found = owed([*invoices, *taken], when, paying)
                its = ((ref, found.get(ref, Owed())) for ref in rest)  # a copy, say, is no bill
                yield fixed | {ref: Terms(each.amount, each.discount, each.credits) for ref, each in its}

    def _linked(self, refs: list[str]) -> dict[str, Record]:
        """The records, the credit notes that name them, the invoices that those name, and so on."""
        found, seen = dict[str, Record](), set[tuple[str, ...]]()
        while refs:
            record = self.records[refs.pop()]
            found[record.row.ref] = record
            numbers = _numbers_of(record.row) - seen if self._numbered else set()
            seen |= numbers
            refs += [ref for number in numbers for ref in self._numbered.get(number, ()) if ref not in found]
        return found

    def _fixed_terms(self, ref: str) -> Terms | None:
        """Where neither the day nor other records can change them."""
        row = self.row(ref)
        if row.paid:
            return Terms(row.paid["amount"], row.paid["discount"], row.paid["credits"])
        if payment := self.payment_of(ref):
            return terms_in(payment, ref)
        if is_credit(row.as_invoice):
            left = credit_of(row.as_invoice) - row.used
            return Terms(-left, credits={ref: left})
        if row.as_invoice.get("payment_status") == "paid":
            return Terms(number_in(row.as_invoice, "total") or ZERO)
        return None


def _numbers_of(row: RecordRow) -> set[tuple[str, ...]]:
    """An invoice's own, or those that a credit note names."""
    printed = (
        referred_to(row.as_invoice)
        if is_credit(row.as_invoice)
        else [text_in(row.as_invoice, "invoice_number")]
    )
    return {Number.of(each).groups for each in printed}
