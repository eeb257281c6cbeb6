"""Copies, changed accounts, other addressees and approval."""

from decimal import Decimal

import pytest

from tests import samples
from tests.integration.office import DUTCH, LITHUANIAN, VENDOR, holding, invoice, invoice_lines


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


def test_a_large_amount_takes_a_second_person_for_each_revision(books, olive):
    mia, ada = olive.add("Mia"), olive.add("Ada", "admin")
    olive.patch("/policy", approval_above=Decimal(5000))
    assert books.enter("small.txt", "HL-0")["status"] == "ready"
    assert books.enter("dollars.txt", "HL-9", currency="USD")["status"] == "awaiting_approval"
    assert books.enter("a.txt", net=8000)["status"] == "awaiting_approval"
    assert [books.decide("a.txt", "approve", by).status for by in (olive, mia)] == [403, 403]
    assert books.decide("a.txt", "approve", ada).json["status"] == "ready"
    lowered = books.correct(
        "a.txt", ada, total=4999, subtotal=None, tax=None, line_items=None, tax_lines=None
    )
    assert lowered["status"] == "awaiting_approval"
    assert books.decide("a.txt", "approve", ada).status == 403
    assert {"record.approved", "policy.changed"} <= {each["action"] for each in olive.items("/audit")}
