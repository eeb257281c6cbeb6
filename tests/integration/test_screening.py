"""Copies and other addressees."""

import pytest

from postroom.payables import claims
from tests import samples
from tests.integration.office import (
    DUTCH,
    VENDOR,
    amounts,
    holding,
    invoice,
    invoice_fields,
    invoice_lines,
)


@pytest.mark.parametrize("options", [{}, {"title": "Credit note", "net": 50, "iban": None}], ids=str)
def test_the_books_enter_the_record_that_a_run_would_make(office, books, options):
    def essence(record):
        return record["fields"], record["kind"], record["status"], record["amount"], record["vendor_id"]

    made = office.receive("a.txt", invoice(**options))
    office.olive.delete(f"/triggers/{office.trigger.id}")
    office.olive.delete(f"/documents/{made['document_id']}", outputs=True)
    assert essence(books.enter("b.txt", **options)) == essence(made)


def test_a_copy_is_held_in_any_format_and_a_monthly_invoice_or_new_version_is_not(office, olive):
    first = office.receive("a.txt")
    copies = [
        office.receive("b.txt"),
        office.receive("c.pdf", samples.pdf(invoice_lines("HL 1", vendor=VENDOR.upper()))),
    ]
    others = [
        office.receive("april.txt", invoice("HL-2", date="2026-04-14")),
        office.receive("other.txt", invoice(net=70, vendor="Quill and Barrow Ltd", iban=DUTCH)),
        office.receive("a.txt", invoice() + b"\nThank you."),
    ]
    assert [holding(each) for each in copies] == [["duplicate"]] * 2
    assert {each["flags"][0]["record_id"] for each in copies} == {first["id"]}
    assert [each["status"] for each in others] == ["ready"] * 3
    assert [(each["total"], each["count"]) for each in olive.items("/records/totals")] == [(240, 2), (84, 1)]


def test_of_two_copies_that_arrive_at_once_exactly_one_passes(office, olive, pipeline):
    olive.upload("inbox/a.txt", invoice()), olive.upload("inbox/b.txt", invoice() + b"\n")
    one, other = pipeline.running
    for execution in (one, other):
        execution.advance_to("fields")
    pipeline.before("TransactWriteItems", other.finish)
    one.finish()
    pipeline.settle()
    assert (office.keys(status="ready"), office.keys(flag="duplicate")) == (["b.txt"], ["a.txt"])


def test_a_flag_does_not_name_a_document_that_its_reader_may_not_see(books, olive):
    secret, mia = books.enter("secret.txt", visibility="private"), olive.add("Mia")
    books.enter("b.txt", by=mia)
    [theirs] = mia.items("/records")
    assert holding(theirs) == ["duplicate"]
    assert "secret" not in str(theirs) and secret["document_id"] not in str(theirs)


def test_the_policy_flags_our_own_invoices_and_those_for_others(books, olive):
    books.enter("ours.txt", vendor="Acme Widgets Ltd", iban=DUTCH)
    books.enter("a.txt", net=50)
    olive.patch("/policy", company={"name": "ACME Widgets Limited"})
    assert books.keys(status="needs_review") == books.keys(flag="not_addressed_to_us") == ["ours.txt"]
    assert holding(books.correct("a.txt", buyer="Acme Widgets Ltd, Accounts Payable")) == []
    assert holding(books.correct("a.txt", buyer="Zenith Tools Ltd")) == ["not_addressed_to_us"]


def test_the_buyers_vat_id_decides_where_both_are_known(books, olive):
    olive.patch("/policy", company={"name": "Acme Works GmbH", "vat_id": "DE136695976"})
    books.enter("a.txt")
    assert holding(books.correct("a.txt", buyer="Head Office", buyer_vat_id="DE136695976")) == []
    sister = books.correct("a.txt", buyer="Acme Works GmbH", buyer_vat_id="ATU13585627")
    assert holding(sister) == ["not_addressed_to_us"]


def test_the_same_file_is_a_copy_however_it_was_read(books):
    books.enter("a.txt")
    misread = invoice_fields("7", 70, "Mill Ltd", DUTCH)
    assert holding(books.enter_file("b.txt", invoice(), misread)) == ["duplicate"]


@pytest.mark.parametrize(
    ("number", "other", "is_held"),
    [
        ("RE-2026-42", {}, True),
        ("2026-0042", {}, True),
        ("INV 2026/42", {}, True),
        ("RE-2026-0042-1", {}, True),
        ("RE-2026-42", {"net": 90, "date": "2026-04-01"}, True),
        ("RE-2026-0042", {"date": "2027-01-02"}, True),
        ("RE-2026-0043", {}, False),
        ("WS-2026-0042", {"date": "2026-04-14"}, False),
        ("RE-2026-0042", {"net": 90, "date": "2027-03-14"}, False),
    ],
)
def test_padding_and_prefixes_hide_no_copy_and_a_series_is_none(books, number, other, is_held):
    books.enter("a.txt", "RE-2026-0042")
    payment = books.pay().json

    later = books.enter("b.txt", number, **other)
    assert holding(later) == ["duplicate"] * is_held
    assert all(
        f"Paid on {payment['execution_date']} in payment {payment['id']}" in each["message"]
        for each in later["flags"]
    )


def test_a_record_is_known_under_the_number_that_it_was_read_with(books):
    books.enter("a.txt", "RP-4")
    books.correct("a.txt", invoice_number="7730")
    books.pay()
    assert holding(books.enter("again.txt", "RP-4", date="2026-04-01")) == ["duplicate"]


def test_two_invoices_that_were_misread_alike_pass_once_both_are_corrected(books):
    books.enter("a.txt", "5501")
    books.correct("a.txt", invoice_number="HL-1")
    assert holding(books.enter("b.txt", "5501", date="2026-04-14")) == ["duplicate"]
    assert holding(books.correct("b.txt", invoice_number="HL-2")) == []


@pytest.mark.parametrize("paid", [True, False])
@pytest.mark.parametrize("away", ["trash", "dismiss"])
def test_an_invoice_that_comes_back_is_held_by_the_copy_that_took_its_place(books, olive, away, paid):
    path = f"/documents/{books.enter('a.txt')['document_id']}"
    olive.post(f"{path}/trash") if away == "trash" else books.decide("a.txt", "dismiss")
    books.enter("b.txt", "HL-01")
    books.decide("b.txt", "accept")
    assert not paid or books.pay("b.txt").status == 201

    olive.post(f"{path}/restore") if away == "trash" else books.decide("a.txt", "reopen")

    assert holding(books.record("a.txt")) == ["duplicate"] and books.pay("a.txt").status == 409
    assert books.record("b.txt")["status"] == ("scheduled" if paid else "ready")


@pytest.mark.parametrize("way", ["correction", "merge"])
def test_an_earlier_record_that_turns_out_to_be_a_paid_ones_twin_is_held(books, olive, way):
    first = (
        books.enter("a.txt", "7", 90, "HLS Trading", DUTCH) if way == "merge" else books.enter("a.txt", "8")
    )
    paid = books.enter("b.txt", "7")
    books.pay("b.txt")
    if way == "merge":
        olive.post(f"/vendors/{first['vendor_id']}/merge", vendor_id=paid["vendor_id"])
    else:
        books.correct("a.txt", invoice_number="007")

    assert "duplicate" in holding(books.record("a.txt"))


def test_accepting_a_copy_outlasts_dismissing_its_twin_but_not_paying_it(books, olive):
    books.enter("a.txt"), books.enter("b.txt", "HL-01")
    books.decide("b.txt", "accept")
    payment = books.pay("a.txt").json
    assert holding(books.record("b.txt")) == ["duplicate"]

    olive.post(f"/payments/{payment['id']}/cancel")
    books.decide("b.txt", "accept"), books.decide("a.txt", "dismiss")
    assert books.pay("b.txt").status == 201


def test_an_invoice_that_replaces_another_is_held_and_then_the_other(books):
    books.enter("a.txt")
    assert holding(books.enter_with("b.txt", "HL-2", 90, more={"refers_to": ["HL-1"]})) == ["duplicate"]

    books.decide("b.txt", "accept")
    assert (holding(books.record("a.txt")), amounts(books.pay())) == (["duplicate"], {"HL-2": 108})


def test_a_cancellation_in_the_trash_frees_no_reissue(books, olive):
    named = {"refers_to": ["HL-1"]}
    books.enter("a.txt"), books.pay()
    olive.post(
        f"/documents/{books.enter_with('c.txt', 'C-5', title='Credit note', more=named)['document_id']}/trash"
    )
    assert holding(books.enter_with("b.txt", "HL-2", more=named)) == ["duplicate"]


@pytest.mark.parametrize("order", ["abc", "acb", "cba", "bca", "abPc"])
def test_a_reissue_that_names_what_was_cancelled_is_paid_in_whatever_order_they_come(books, order):
    named = {"refers_to": ["HL-1"]}
    steps = {
        "a": lambda: books.enter("a.txt"),
        "b": lambda: books.enter_with("b.txt", "C-5", title="Credit note", more=named),
        "c": lambda: books.enter_with("c.txt", "HL-1-2", more=named),
        "P": lambda: (books.enter("other.txt", "HL-9", 10), books.pay()),
    }
    for step in order:
        steps[step]()

    assert amounts(books.pay()) == {"HL-1-2": 120}
    assert holding(books.enter("copy.txt", "HL-1/2026")) != []


def test_a_crowd_of_copies_is_not_read_for_each_and_one_that_is_let_go_still_holds_the_next(
    books, olive, pipeline, monkeypatch
):
    monkeypatch.setattr(claims, "CROWD", 3)
    first, read = books.enter("0.txt"), []
    pipeline.store.client("dynamodb").meta.events.register(
        "before-parameter-build.dynamodb.BatchGetItem",
        lambda params, **_: read.append(len(params["RequestItems"]["postroom"]["Keys"])),
    )

    def items_read_for(name):
        read.clear()
        assert holding(books.enter(name)) == ["duplicate"]
        return sum(read)

    counts = [items_read_for(f"{number}.txt") for number in range(1, 7)]
    assert counts[-1] == counts[-3]

    olive.delete(f"/documents/{first['document_id']}")
    books.decide("6.txt", "accept")
    assert (books.record("6.txt")["status"], holding(books.enter("7.txt"))) == ("ready", ["duplicate"])
