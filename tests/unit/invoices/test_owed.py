"""What is owed, worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest

from postroom.invoices.owed import Bill, owed

DAY = date(2026, 11, 25)
OFFER = {"early_payment": {"due_date": "2026-11-25", "amount": 980}}


def bill(id, total, state="open", vendor="mill", used=0, **more):
    fields = {"invoice_number": id, "date": "2026-11-20", "currency": "EUR", "total": Decimal(total), **more}
    return Bill(id, fields, state, vendor, Decimal(used))


def credit(id, total, *named, **more):
    return bill(id, total, document_type="credit_note", refers_to=list(named), **more)


@pytest.mark.parametrize(
    ("more", "amount"),
    [
        ({"prepaid": 200, "withheld": 50}, 750),
        ({"withheld": 50, "amount_due": 1000}, 950),
        ({"amount_due": 10000}, 1000),
        ({"amount_due": 400}, 400),
        ({"prepaid": -500, "withheld": -5}, 1000),
        ({"prepaid": 1200}, 0),
        ({"payment_status": "paid"}, 0),
        (OFFER, 980),
        (OFFER | {"prepaid": 500}, 490),
        ({"early_payment": {"due_date": "2026-11-24", "amount": 980}}, 1000),
        ({"early_payment": {"due_date": "2026-11-25", "amount": 20}}, 1000),
        ({"early_payment": {"due_date": "2026-11-25", "amount": 1020}}, 1000),
        ({"early_payment": {"due_date": "2026-11-25"}}, 1000),
        ({"early_payment": {"amount": 980}}, 1000),
    ],
    ids=str,
)
def test_an_invoice_by_itself(more, amount):
    assert owed([bill("1", 1000, **more)], DAY)["1"].amount == amount


@pytest.mark.parametrize(
    ("first", "note", "amounts"),
    [
        (bill("1", 1000), credit("C", 300, "001"), [700, 500, 0]),
        (bill("1", 1000), credit("C", -300, "1"), [700, 500, 0]),
        (bill("1", 1000), credit("C", 1200, "1", "2"), [0, 300, 0]),
        (bill("1", 1000), credit("C", 300), [1000, 200, 0]),
        (bill("1", 1000), credit("C", 900, used=100), [1000, 0, -300]),
        (bill("1", 1000, **OFFER), credit("C", 1000, "1"), [0, 500, 0]),
        (bill("1", 1000, **OFFER), credit("C", 900, "1"), [98, 500, 0]),
        (bill("1", 1000), credit("C", 300, "1", amount_due=0), [700, 500, 0]),
        (bill("1", 1000, "paid"), credit("C", 300, "1", amount_due=0), [0, 500, 0]),
        (bill("1", 1000, withheld=50), credit("C", 1000, "1"), [0, 500, 0]),
        (bill("1", 1000, prepaid=200), credit("C", 1000, "1"), [0, 300, 0]),
        (bill("1", 1000, "paid"), credit("C", 300, "1"), [0, 200, 0]),
        (bill("1", 1000, "void"), credit("C", 300, "1"), [0, 200, 0]),
        (bill("1", 1000, "void"), credit("C", 1000, "1"), [0, 500, 0]),
        (bill("1", 1000), credit("C", 300, "1", vendor="other"), [1000, 500, -300]),
        (bill("1", 1000), credit("C", 300, "1", currency="USD"), [1000, 500, -300]),
        (bill("1", 1000), credit("C", 300, state="waiting"), [1000, 500, -300]),
        (bill("1", 1000), credit("C", 300, state="void"), [1000, 500, 0]),
        (bill("1", 1000), credit("C", 300, payment_status="paid"), [1000, 500, 0]),
    ],
)
def test_a_credit_note_when_the_second_invoice_is_paid(first, note, amounts):
    found = owed([first, bill("2", 500), note], DAY, paying=["2"])
    assert [found[id].amount for id in ("1", "2", "C")] == amounts


def test_a_dismissed_invoice_takes_up_the_credit_notes_that_cancel_it_unless_its_copy_was_paid():
    bills = [bill("1", 1000, "void"), bill("2", 5000), credit("C", 400, "1"), credit("D", 600, "1")]
    copy = bill("copy", 1000, "paid", invoice_number="01")
    assert [owed(each, DAY, ["2"])["2"].amount for each in (bills, [*bills, copy])] == [5000, 4000]
