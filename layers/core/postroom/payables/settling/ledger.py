"""Some records with their payments and credit notes, and the sums of money that would settle them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from postroom.extraction.field_values import number_in, text_in
from postroom.invoices.amounts import ZERO, credit_of, is_credit
from postroom.invoices.owed import owed
from postroom.payables.balances import Balances, bearing_on
from postroom.payables.eligibility import why_not_settled
from postroom.records.moves import rows_by_ref
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Team
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.items.statements import SettlingTurn
from postroom.storage.store import Store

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
        self._bearing: dict[str | None, list[str]] = {}  # by vendor, its open credit notes and their invoices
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
        vendors = {None, *(record.row.vendor_id for record in new.values())} - self._bearing.keys()
        bearing = bearing_on(self.store, self.team, vendors) if new and vendors else {}
        self._bearing |= {id: [] for id in vendors if new}
        for ref, record in bearing.items():
            if record.row.vendor_id in vendors:
                self._bearing[record.row.vendor_id].append(ref)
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

    def why_not_settled(self, ref: str) -> str | None:
        payment, row = self.payment_of(ref), self.row(ref)
        if payment and payment.state != MADE:
            return "its payment file is being made or cancelled; try again"
        if is_credit(row.fields) and not row.paid and row.used >= credit_of(row.fields):
            return "nothing is left of this credit note"
        return why_not_settled(self.records[ref])

    def ways(self, refs: Sequence[str], day: str, quoted: Collection[str] = ()) -> Iterator[Way]:
        """How the records may have been paid together on that day. The first way is what was owed.

        In the others a discount or credit notes were not taken, or other credit notes were: all, or the `quoted`.
        """
        fixed = {ref: terms for ref in refs if (terms := self._fixed_terms(ref))}
        if not (rest := [ref for ref in refs if ref not in fixed]):
            yield fixed
            return
        vendors = {None, *(self.row(ref).vendor_id for ref in rest)}
        about = [*(ref for id in vendors for ref in self._bearing.get(id, ())), *rest]
        bills = Balances.of({ref: self.records[ref] for ref in about}).bills.values()
        invoices = [each for each in bills if not is_credit(each.fields)]
        credits = [each for each in bills if is_credit(each.fields) and each.state == "open"]
        issued = [each for each in credits if text_in(each.fields, "date") <= day]
        chosen = [each for each in credits if each.id in quoted]
        booked = date.fromisoformat(day)
        for taken, paying in [(issued, []), ([], []), (chosen, rest), (credits, []), (credits, rest)]:
            for when in (booked, booked - BOOKED_WITHIN, date.max):
                found = owed([*invoices, *taken], when, paying)
                yield fixed | {
                    ref: Terms(found[ref].amount, found[ref].discount, found[ref].credits) for ref in rest
                }

    def _fixed_terms(self, ref: str) -> Terms | None:
        """Where neither the day nor other records can change them."""
        row = self.row(ref)
        if row.paid:
            return Terms(row.paid["amount"], row.paid["discount"], row.paid["credits"])
        if payment := self.payment_of(ref):
            return terms_in(payment, ref)
        if is_credit(row.fields):
            left = credit_of(row.fields) - row.used
            return Terms(-left, credits={ref: left})
        if row.fields.get("payment_status") == "paid" or row.is_held_copy:
            return Terms(number_in(row.fields, "total") or ZERO)
        return None
