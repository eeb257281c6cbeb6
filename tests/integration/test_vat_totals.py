"""VAT by rate, through the API and the command."""

from decimal import Decimal

from postroom.storage.items import RecordRow
from postroom.storage.table import next_edition
from tests.integration.office import FIELDS, invoice_fields


def vat(caller, **filters):
    return caller.get("/records/totals", by="tax_rate", **filters)


def sums(answer):
    names = ("currency", "tax_rate", "base", "tax", "count", "held")
    return [tuple(each[name] for name in names) for each in answer["items"]]


def named(answer, name):
    return sorted((each["key"].removeprefix("inbox/"), each["code"]) for each in answer[name])


def test_a_period_counts_each_invoice_once_and_names_what_is_in_no_sum(books, olive, postroom):
    lines = [{"rate": Decimal("20.00"), "base": 100, "amount": 20}, {"rate": 5, "base": 200, "amount": 10}]
    books.enter("a.txt", "A-1")
    books.enter("copy.txt", "A-1")
    books.enter_with("two.txt", "B-22", 300, more={"tax_lines": lines, "tax": 30, "total": 330})
    books.enter("credit.txt", "C-333", 50, title="Credit note")
    books.enter("held.txt", "D-4444", 10, iban="NL91ABNA0417164300")
    books.enter("dollars.txt", "E-5", 70, currency="USD")
    books.enter("april.txt", "F-66", 80, date="2026-04-01")
    books.enter("dismissed.txt", "G-777", 90)
    books.decide("dismissed.txt", "dismiss")
    books.enter_file("bare.txt", b"bare", FIELDS | {"invoice_number": "H-8", "total": 11, "tax": 1})
    books.enter_file("draft.txt", b"draft", invoice_fields("J-99", 33), draft=True)

    march = vat(olive, **{"from": "2026-03-01", "to": "2026-03-31"})
    assert sums(march) == [("EUR", 20, 160, 32, 4, 2), ("EUR", 5, 200, 10, 1, 0), ("USD", 20, 70, 14, 1, 0)]
    assert [(each["number"], each["total"], each["tax"]) for each in march["unsplit"]] == [("H-8", 11, 1)]
    assert (named(march, "drafts"), march["to_check"]) == ([("draft.txt", "draft")], [])
    shown = postroom("records totals --by tax_rate --to 2026-03-31")
    assert all(each in shown for each in ("20%", "160.00 EUR", "inbox/bare.txt", "inbox/draft.txt"))
    assert postroom("records totals --by tax_rate --json")["unsplit"][0]["code"] == "no_rates"


def test_a_long_record_keeps_its_tax_lines(books, olive, store):
    rates = [{"rate": rate, "base": 100, "amount": rate} for rate in range(1, 11)]
    items = [{"description": "Ruled notebooks, in a box of ten", "amount": 2}] * 500
    more = {"line_items": items, "tax_lines": rates, "tax": 55, "total": 1055}
    record = books.enter_with("long.txt", net=1000, more=more)
    assert "tax_lines" not in store.table.get(RecordRow.at("acme", record["id"])).fields
    assert [each["tax"] for each in vat(olive)["items"]] == list(range(10, 0, -1))


def test_an_advance_a_discount_and_a_cancelled_invoice_are_named(books, olive, store):
    books.enter_with("final.txt", "A-1", more={"prepaid": 60, "amount_due": 60})
    row = store.table.get(RecordRow.at("acme", books.enter("early.txt", "B-22", 200)["id"]))
    row.paid = {"day": "2026-03-20", "source": "admin", "amount": 235, "discount": 5, "credits": {}}
    store.table.write(next_edition(row))
    books.enter("wrong.txt", "C-333", 300)
    books.enter_with("credit.txt", "D-4", 300, title="Credit note", more={"refers_to": ["C-333"]})
    assert named(vat(olive), "to_check") == [("early.txt", "discount"), ("final.txt", "prepaid")]
    assert vat(olive)["items"][0]["tax"] == 60

    books.decide("wrong.txt", "dismiss")
    assert ("credit.txt", "invoice_left_out") in named(vat(olive), "to_check")
    books.decide("credit.txt", "dismiss")
    assert (len(vat(olive)["to_check"]), vat(olive)["items"][0]["tax"]) == (2, 60)


def test_a_reissue_is_named_until_a_credit_note_cancels_the_paid_invoice(books, olive):
    books.enter("a.txt", "A-1")
    books.enter("other.txt", "B-22", 30, "Quarry Hill Roofing Ltd", None)
    books.mark_paid("a.txt")
    books.enter_with("reissue.txt", "R-333", 110, more={"refers_to": ["A-1"]})
    books.enter_with("unrelated.txt", "U-4444", 70, more={"refers_to": ["B-22"]})
    books.decide("reissue.txt", "accept")
    assert named(vat(olive), "to_check") == [("reissue.txt", "replaces")]

    books.enter_with("credit.txt", "C-5", title="Credit note", more={"refers_to": ["A-1"]})
    assert vat(olive)["to_check"] == []
    assert [each["amount"] for each in books.pay("reissue.txt").json["transfers"]] == [12]
    assert vat(olive)["to_check"] == []


def test_a_member_hears_nothing_of_an_invoice_that_is_hidden(books, olive):
    member = olive.add("Max")
    books.enter("hidden.txt", "A-1", visibility="private")
    books.enter_with("credit.txt", "C-22", 10, title="Credit note", more={"refers_to": ["A-1"]}, by=member)
    for remove in (
        lambda: books.decide("hidden.txt", "dismiss"),
        lambda: olive.delete(f"/documents/{books.record('hidden.txt')['document_id']}", outputs="true"),
    ):
        remove()
        assert named(vat(olive), "to_check") == [("credit.txt", "invoice_left_out")]
        assert vat(member)["to_check"] == []


def test_a_paid_record_that_is_not_split_says_that_it_cannot_be_corrected(books, olive):
    books.enter_with("a.txt", more={"tax_lines": []})
    assert "original" not in vat(olive)["unsplit"][0]["reason"]
    books.mark_paid("a.txt")
    assert "takes the tax from the original" in vat(olive)["unsplit"][0]["reason"]
