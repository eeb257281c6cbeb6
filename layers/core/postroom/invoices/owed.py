"""What is owed: the one function that payments, totals and exports use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.invoices.amounts import CENT, ZERO, amount_due, credit_of, discount_on, is_credit
from postroom.invoices.identity import Party
from postroom.invoices.numbering import Number, referred_to

# `waiting` is for a person; `void` was set aside by one. A copy is no bill at all.
State = Literal["open", "waiting", "paid", "void"]


@dataclass(frozen=True)
class Bill:
    """An invoice or a credit note."""

    id: str
    fields: Fields
    state: State = "open"
    vendor_id: str = ""
    used: Decimal = ZERO  # what is set off of a credit note, or paid of an invoice
    is_orphan: bool = False  # a credit note whose invoice was deleted unpaid


@dataclass
class Owed:
    due: Decimal = ZERO  # by its own figures; for a credit note, what is left of it, as a negative amount
    credits: dict[str, Decimal] = field(default_factory=dict)  # by the credit note's id
    discount: Decimal = ZERO
    awaits_credit: bool = False  # one of its credit notes is still waiting

    @property
    def amount(self) -> Decimal:
        return self.due if self.due < 0 else max(ZERO, self.due - sum(self.credits.values()) - self.discount)


def owed(bills: Iterable[Bill], day: date, paying: Sequence[str] = ()) -> dict[str, Owed]:
    """What is owed on each bill on that day, by id.

    1. A credit note is set off against the invoices that it names.
    2. An invoice's discount is taken off the rest, while it lasts.
    3. What is left of a credit note is set off against its vendor's invoices in `paying`, in that order.
    """
    by_id = {
        bill.id: bill for bill in sorted(bills, key=lambda bill: (text_in(bill.fields, "date"), bill.id))
    }
    result = {id: Owed(_due(bill)) for id, bill in by_id.items()}
    credits = [bill for bill in by_id.values() if result[bill.id].due < 0]
    numbered: dict[tuple[str, ...], list[Bill]] = defaultdict(list)
    for bill in by_id.values():
        if credits and not is_credit(bill.fields):
            numbered[_number(bill).groups].append(bill)
    named = {credit.id: _named_by(credit, numbered) for credit in credits}
    asked_back: dict[str, Decimal] = defaultdict(Decimal)
    for credit in credits:
        for invoice in named[credit.id]:
            asked_back[invoice.id] += _total(credit)
    for credit in credits:
        _set_off_named(credit, named[credit.id], asked_back, result)
    for id, each in result.items():
        if each.amount > 0:
            each.discount = (discount_on(by_id[id].fields, day) * each.amount / each.due).quantize(CENT)
    free: dict[str, list[Bill]] = defaultdict(list)
    for credit in credits:
        if credit.state == "open" and not _is_spent(credit):
            free[credit.vendor_id].append(credit)
    for invoice in (by_id[id] for id in paying):
        for credit in free[invoice.vendor_id]:
            if _belong_together(credit, invoice):
                _set_off(credit, invoice, result[invoice.id].amount, result)
    return result | {credit.id: Owed() for credit in credits if _is_spent(credit)}


def _due(bill: Bill) -> Decimal:
    due = amount_due(bill.fields) or ZERO
    if bill.state in ("paid", "void"):
        return ZERO
    if is_credit(bill.fields):
        return min(ZERO, bill.used - credit_of(bill.fields))
    return ZERO if bill.fields.get("payment_status") == "paid" else max(due - bill.used, ZERO)


def _named_by(credit: Bill, numbered: dict[tuple[str, ...], list[Bill]]) -> list[Bill]:
    """Of an invoice and its reissue under the same number, the earlier comes first."""
    numbers = map(Number.of, referred_to(credit.fields))
    found = {
        each.id: each
        for number in numbers
        for each in numbered[number.groups]
        if number.equals(_number(each)) and _belong_together(credit, each)
    }
    return sorted(found.values(), key=lambda each: (text_in(each.fields, "date"), each.state == "void"))


def _set_off_named(
    credit: Bill, named: list[Bill], asked_back: dict[str, Decimal], result: dict[str, Owed]
) -> None:
    paid = {_total(each) for each in named if each.state == "paid"}
    for invoice in named:
        its = result[invoice.id]
        if (
            invoice.state == "void"
            and asked_back[invoice.id] >= _total(invoice)
            and _total(invoice) not in paid
        ):
            room = _total(invoice)  # it was dismissed because it is cancelled, so nothing comes back
        else:
            # What was withheld is cancelled too, and does not come back either.
            room = its.due and its.due + abs(number_in(invoice.fields, "withheld") or ZERO)
        if _set_off(credit, invoice, room - sum(its.credits.values()), result):
            its.awaits_credit |= credit.state == "waiting"


def _set_off(credit: Bill, invoice: Bill, room: Decimal, result: dict[str, Owed]) -> bool:
    amount, credits = min(-result[credit.id].due, room), result[invoice.id].credits
    if amount > 0:
        credits[credit.id] = credits.get(credit.id, ZERO) + amount
        result[credit.id].due += amount
    return amount > 0


def _belong_together(credit: Bill, invoice: Bill) -> bool:
    if text_in(credit.fields, "currency") != text_in(invoice.fields, "currency"):
        return False
    if credit.vendor_id and invoice.vendor_id:
        return credit.vendor_id == invoice.vendor_id
    ours, theirs = (Party.vendor_of(each.fields).marks.items() for each in (credit, invoice))
    return bool(ours & theirs)


def _is_spent(credit: Bill) -> bool:
    """Whether it is worth nothing but against its own invoice: it is refunded or applied, or that one is gone."""
    is_refunded = credit.fields.get("payment_status") in ("paid", "direct_debit")
    return is_refunded or credit.is_orphan or not amount_due(credit.fields)


def _number(bill: Bill) -> Number:
    return Number.of(text_in(bill.fields, "invoice_number"))


def _total(bill: Bill) -> Decimal:
    return abs(number_in(bill.fields, "total") or ZERO)
