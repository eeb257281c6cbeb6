"""What a payment takes off: credit notes, once, and discounts. What it never pays."""

from datetime import timedelta
from decimal import Decimal

import pytest

from tests.integration.office import DUTCH, GERMAN, VENDOR, amounts, holding, invoice


def credit(books, number, net, *named, **options):
    more = {"refers_to": list(named)} if named else {}
    return books.enter_with(
        f"{number}.txt", number, net, title="Credit note", iban=None, more=more, **options
    )


def test_a_credit_note_is_set_off_against_its_invoice_once(books, olive):
    credit(books, "C-7", 30, "HL-002")
    books.enter("a.txt"), books.enter("b.txt", "HL-2", 50)
    assert [
        each["owed"]
        for each in (*map(books.record, ("a.txt", "b.txt", "C-7.txt")), *olive.items("/records/totals"))
    ] == [120, 24, 0, 144]

    assert amounts(books.pay("a.txt")) == {"HL-1": 120}, "it waits for its own"
    made = books.pay("b.txt", "C-7.txt")
    assert amounts(made) == {"HL-2": 24}
    assert made.json["transfers"][0]["credits"] == [
        {"record_id": books.record("C-7.txt")["id"], "number": "C-7", "amount": 36}
    ]
    books.enter("c.txt", "HL-3", 60)
    assert amounts(books.pay()) == {"HL-3": 72}


def test_a_credit_note_for_what_is_paid_goes_to_that_vendors_next_payments(books, olive):
    books.enter("a.txt"), books.pay()
    credit(books, "C-7", 80, "HL-1")
    books.enter("b.txt", "HL-2", 50)
    assert "nothing is left" in books.pay().json["message"]
    books.enter("mill.txt", "M-3", 10, "Mill Ltd", DUTCH)

    first = books.pay()
    assert (amounts(first), [each["reference"] for each in first.json["covered"]]) == ({"M-3": 12}, ["HL-2"])
    books.enter("c.txt", "HL-4", 200)
    assert amounts(books.pay()) == {"HL-4": 204}

    olive.post(f"/payments/{first.json['id']}/cancel")
    assert (books.record("C-7.txt")["owed"], amounts(books.pay())) == (-60, {"M-3": 12})
    assert books.record("C-7.txt")["owed"] == 0


@pytest.mark.parametrize("tidied", [None, "dismiss", "trash"])
def test_an_invoice_with_its_cancellation_and_its_reissue_is_paid_once(books, olive, tidied):
    first = books.enter("a.txt")
    credit(books, "C-7", 100, "HL-1")
    books.enter("b.txt", "HL-2")
    if tidied:
        books.decide("a.txt", "dismiss") if tidied == "dismiss" else olive.post(
            f"/documents/{first['document_id']}/trash"
        )

    assert amounts(books.pay()) == {"HL-2": 120}


@pytest.mark.parametrize("credit_first", [False, True])
def test_a_cancellation_takes_nothing_off_another_once_its_invoice_is_deleted(books, olive, credit_first):
    steps = [lambda: books.enter("a.txt"), lambda: credit(books, "C-7", 100, "HL-1")]
    for step in steps[:: -1 if credit_first else 1]:
        step()
    books.decide("a.txt", "dismiss")
    olive.delete(f"/documents/{books.record('a.txt')['document_id']}")

    books.enter("b.txt", "HL-2", 200)
    assert amounts(books.pay()) == {"HL-2": 240}


def test_the_rest_of_a_credit_note_can_be_dismissed(books):
    credit(books, "C-7", 150), books.enter("a.txt"), books.enter("mill.txt", "M-3", 10, "Mill Ltd", DUTCH)
    books.pay()
    assert books.decide("C-7.txt", "dismiss").json["owed"] == 0

    books.enter("b.txt", "HL-2")
    assert amounts(books.pay()) == {"HL-2": 120}


def test_an_invoice_waits_for_a_credit_note_that_is_held_and_a_copy_of_one_takes_nothing(books, olive):
    olive.patch("/policy", company={"name": "Acme Works GmbH"})
    books.enter_with(
        "c.txt", "C-7", 30, title="Credit note", more={"refers_to": ["HL-1"], "buyer": "Zenith Ltd"}
    )
    books.enter("a.txt")
    assert "credit note that names it" in books.pay("a.txt").json["message"]

    books.decide("c.txt", "accept")
    assert holding(credit(books, "C-07", 30, "HL-1")) == ["duplicate"]
    assert amounts(books.pay("a.txt")) == {"HL-1": 84}


def test_a_discount_is_taken_while_it_lasts(books, olive, clock):
    last_day = clock().date() + timedelta(days=3)
    books.enter_with(
        "a.txt", more={"early_payment": {"due_date": str(last_day), "amount": Decimal("117.60")}}
    )

    late = books.pay(execution_date=str(last_day + timedelta(days=1)))
    olive.post(f"/payments/{late.json['id']}/cancel")
    early = books.pay(execution_date=str(last_day))

    assert (amounts(late), amounts(early)) == ({"HL-1": 120}, {"HL-1": Decimal("117.60")})
    assert early.json["transfers"][0]["discount"] == Decimal("2.40")


@pytest.mark.parametrize(
    "typed", [{"amount_due": 1200}, {"prepaid": -500}, {"prepaid": -500, "amount_due": 620}]
)
def test_more_than_the_total_is_held_and_never_paid(books, typed):
    books.enter("a.txt")
    assert holding(books.correct("a.txt", **typed)) == ["sums"]
    books.decide("a.txt", "accept")
    assert amounts(books.pay()) == {"HL-1": 120}


def test_terms_in_days_leave_an_invoice_out_until_it_is_due(office, postroom):
    office.import_vendors((VENDOR, "", GERMAN))
    office.receive("a.txt", invoice(date="2026-11-20", iban=None) + b"\nPayable within 14 days.")

    assert "no record is ready" in postroom("pay --dry-run --due-by 2026-11-25", code=1)
    assert GERMAN in postroom("pay --dry-run --due-by 2026-12-04")


@pytest.mark.parametrize("is_payable", [False, True])
def test_only_a_schema_that_says_so_is_payable(office, olive, is_payable):
    fields = {"vendor": VENDOR, "invoice_number": "K-1", "currency": "EUR", "total": 9000, "iban": GERMAN}
    schema = {"title": "contract", "properties": {name: {} for name in fields}} | (
        {"x-payable": True} if is_payable else {}
    )
    olive.patch(f"/triggers/{office.trigger.id}", enabled=False)
    olive.upload("inbox/a.txt", b"A lease.")
    office.run("a.txt", input={"schema": schema}, fields=fields)

    assert office.record("a.txt")["status"] == "ready"
    assert [len(olive.items(path)) for path in ("/vendors", "/records/totals")] == [is_payable] * 2
    assert office.pay("a.txt").status == (201 if is_payable else 409)
