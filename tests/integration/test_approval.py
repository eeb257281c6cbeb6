"""Which invoices take a second person, and who that may be."""

from decimal import Decimal

from tests.integration.office import DUTCH, invoice
from tests.packets import zipped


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


def test_the_limit_itself_and_an_unstated_currency_need_nobody(books, olive):
    olive.patch("/policy", approval_above=120)
    assert books.enter("at.txt")["status"] == "ready"
    assert books.enter("plain.txt", "HL-2", 50, currency=None)["status"] == "ready"
    assert books.enter("above.txt", "HL-3", "100.05")["status"] == "awaiting_approval"


def test_a_held_record_cannot_be_approved_in_advance(books, olive):
    ada = olive.add("Ada", "admin")
    olive.patch("/policy", approval_above=5)
    books.enter("a.txt")
    books.enter("b.txt", "HL-2", 50, iban=DUTCH)

    assert books.decide("b.txt", "approve", ada).status == 409
    assert books.decide("b.txt", "accept").json["status"] == "awaiting_approval"


def test_nobody_approves_an_invoice_from_their_own_archive_whoever_unpacked_it(office, olive):
    ada, bea = olive.add("Ada", "admin"), olive.add("Bea", "admin")
    olive.patch("/policy", approval_above=5)
    olive.delete(f"/triggers/{office.trigger.id}")
    ada.upload("inbox/m.zip", zipped({"a.txt": invoice()}))
    office.run("m.zip", workflow="process-upload")

    assert [office.decide("m.zip.part-a.txt", "approve", by).status for by in (ada, bea)] == [403, 200]
