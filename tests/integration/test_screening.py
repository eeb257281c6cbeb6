"""Copies, changed accounts and other addressees."""

import pytest

from tests import samples
from tests.integration.office import (
    DUTCH,
    GERMAN,
    LITHUANIAN,
    VENDOR,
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
        while execution.task.get("step") != "fields":
            execution.advance()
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


def test_a_new_account_is_trusted_only_once_a_person_accepts_it(books):
    assert books.enter("a.txt")["status"] == "ready"
    changed = [books.enter(f"{n}.txt", f"HL-{n}", iban=LITHUANIAN) for n in (2, 3)]
    assert [holding(each) for each in changed] == [["bank_account_changed"]] * 2
    assert holding(books.correct("2.txt", buyer="Acme")) == ["bank_account_changed"]
    assert books.decide("2.txt", "accept").json["status"] == "ready"
    assert books.enter("4.txt", "HL-4", iban=LITHUANIAN)["status"] == "ready"
    assert holding(books.correct("4.txt", iban=DUTCH)) == ["bank_account_changed"]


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


def test_a_first_account_for_a_vendor_that_had_none_is_held(books):
    books.enter("a.txt", iban=None)
    assert holding(books.enter("b.txt", "HL-2", 50)) == ["bank_account_changed"]


def test_one_vendors_account_does_not_vouch_for_anothers_name(books):
    books.enter("a.txt")
    books.enter("mill.txt", "M-1", 70, "Mill Ltd", DUTCH)
    assert holding(books.enter("b.txt", "HL-2", 50, iban=DUTCH)) == ["bank_account_changed"]


def test_a_misread_account_loses_its_trust_when_it_is_corrected(books, olive):
    books.enter("a.txt", iban=LITHUANIAN)
    books.correct("a.txt", iban=GERMAN)
    books.decide("a.txt", "accept")
    assert [each["accounts"] for each in olive.items("/vendors")] == [[GERMAN]]


def test_two_companies_that_share_an_account_stay_two_vendors(books):
    def enter(number, vendor, vat_id):
        fields = invoice_fields(number, vendor=vendor) | {"vendor_vat_id": vat_id}
        return books.enter_file(f"{number}.txt", number.encode(), fields)

    first, second = enter("HL-1", VENDOR, "DE136695976"), enter("M-1", "Mill GmbH", "ATU13585627")
    assert len({first["vendor_id"], second["vendor_id"]} - {None}) == 2
