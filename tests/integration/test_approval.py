"""Which invoices take a second person, and who that may be."""

from decimal import Decimal

import pytest

from tests.api_caller import Caller
from tests.integration.office import DUTCH, invoice
from tests.packets import zipped


def test_a_large_amount_takes_a_second_person_for_each_revision(books, olive):
    mia, ada = olive.add("Mia"), olive.colleague("Ada")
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


def test_the_limit_itself_and_an_unstated_currency_need_nobody(books, olive):
    olive.patch("/policy", approval_above=120)
    assert books.enter("at.txt")["status"] == "ready"
    assert books.enter("plain.txt", "HL-2", 50, currency=None)["status"] == "ready"
    assert books.enter("above.txt", "HL-3", "100.05")["status"] == "awaiting_approval"


def test_a_held_record_cannot_be_approved_in_advance(books, olive):
    ada = olive.colleague("Ada")
    olive.patch("/policy", approval_above=5)
    books.enter("a.txt")
    books.enter("b.txt", "HL-2", 50, iban=DUTCH)

    assert books.decide("b.txt", "approve", ada).status == 409
    assert books.decide("b.txt", "accept").json["status"] == "awaiting_approval"


def test_nobody_approves_an_invoice_from_their_own_archive_whoever_unpacked_it(office, olive):
    ada, bea = olive.colleague("Ada"), olive.colleague("Bea")
    olive.patch("/policy", approval_above=5)
    olive.delete(f"/triggers/{office.trigger.id}")
    ada.upload("inbox/m.zip", zipped({"a.txt": invoice()}))
    office.run("m.zip", workflow="process-upload")

    assert [office.decide("m.zip.part-a.txt", "approve", by).status for by in (ada, bea)] == [403, 200]


def test_nobody_approves_their_own_upload_by_lifting_the_limit(books, olive, clock):
    ada, mia = olive.colleague("Ada"), olive.add("Mia")
    olive.patch("/policy", approval_above=5)
    books.enter("own.txt")
    books.enter("mias.txt", "HL-2", 50, by=mia)
    for change in ({"approval_above": 500}, {"approval_above": None}):
        olive.patch("/policy", **change)
        assert "awaits approval" in books.pay("own.txt").json["message"]
    books.enter("just-after.txt", "HL-3", 60)
    clock.advance(days=8)
    books.enter("later.txt", "HL-4", 70)

    assert books.keys(status="ready") == ["later.txt", "mias.txt"]
    assert books.decide("own.txt", "approve", ada).json["status"] == "ready"


def test_the_only_admin_can_take_a_limit_back(books, olive):
    olive.patch("/policy", approval_above=5)
    books.enter("a.txt")
    olive.patch("/policy", approval_above=None)
    assert books.record("a.txt")["status"] == "ready"


@pytest.mark.parametrize("role", ["admin", "owner"])
def test_a_token_that_the_uploader_made_is_no_second_person_and_nor_is_what_it_makes(
    books, olive, store, role
):
    olive.patch("/policy", approval_above=5)
    books.enter("own.txt")
    books.enter("mias.txt", "HL-2", 50, by=olive.add("Mia"))
    puppet = olive.add("Ada", role)
    renewed = Caller(store, puppet.post("/tokens")["token"])
    signed_in = Caller(
        store, Caller(store, None).post("/sessions", code=puppet.post("/sign-in-codes")["code"])["token"]
    )

    assert [books.decide("own.txt", "approve", by).status for by in (puppet, renewed, signed_in)] == [403] * 3
    assert books.decide("mias.txt", "approve", puppet).status == 200


def test_whoever_reads_a_waiting_record_is_told_the_limit_and_who_can_approve(books, olive):
    mia, ada = olive.add("Mia"), olive.colleague("Ada")
    olive.patch("/policy", approval_above=100)
    path = f"/records/{books.enter('a.txt')['id']}/approval"

    excess = {"amount": 120, "currency": "EUR", "limit": 100, "limit_currency": "EUR"}
    assert mia.get(path) == {"excess": excess, "approvers": ["Ada"]}
    books.correct("a.txt", ada, total=90, subtotal=None, tax=None, line_items=None, tax_lines=None)
    assert mia.get(path) == {"excess": excess, "approvers": []}
    books.decide("a.txt", "dismiss")
    assert mia.get(path)["excess"] is None
