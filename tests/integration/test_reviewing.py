"""The routes with which a person checks a record before saving it."""

from decimal import Decimal

from tests import samples
from tests.integration.office import FIELDS, invoice_lines


def test_fields_can_be_tried_without_being_saved(books, olive):
    record = books.enter("a.txt")
    lines = [{"description": "Ink", "amount": Decimal("60.10")}, {"description": "Nibs", "amount": 40}]
    tried = FIELDS | {"currency": "eur", "line_items": lines, "subtotal": Decimal("100.10"), "tax": 20}

    verdict = olive.post(f"/records/{record['id']}/check", fields=tried)

    assert verdict["problems"] == []
    assert [(each["path"], each["terms"], each["computed"], each["holds"]) for each in verdict["sums"]] == [
        ("$.subtotal", ["line_items[].amount"], Decimal("100.10"), True),
        ("$.total", ["subtotal", "tax"], Decimal("120.10"), False),
    ]
    assert books.record("a.txt") == record


def test_a_trial_names_each_cell_at_fault_and_works_out_a_missing_total(books, olive):
    tried = FIELDS | {"total": None, "subtotal": 100, "tax": 20, "line_items": [{"description": "Ink"}]}

    verdict = olive.post(f"/records/{books.enter('a.txt')['id']}/check", fields=tried)

    assert {each["path"] for each in verdict["problems"]} == {"$.total", "$.line_items[0].amount"}
    assert [(each["computed"], each["stated"]) for each in verdict["sums"]] == [(120, None)]


def test_a_pages_values_are_read_as_the_document_writes_them(olive):
    id = olive.upload("a.pdf", samples.pdf(["Datum\t3. März 2026", "Netto\t1.234", "Summe\t1.468,46 €"]))

    page = olive.get(f"/documents/{id}/pages/1/words")

    picks = {(each["kind"], each["quote"]): each for each in page["picks"]}
    assert picks["number", "1.234"]["readings"] == [1234]
    assert picks["currency", "€"]["readings"] == ["EUR"]
    assert picks["date", "3. März 2026"]["readings"] == ["2026-03-03"]
    (left, _, right, _), word = picks["date", "3. März 2026"]["box"], picks["word", "März"]["box"]
    assert left < word[0] < word[2] < right < page["width"]
    assert olive.send("GET", f"/documents/{id}/pages/2/words").status == 404


def test_a_drafts_values_have_their_places(office, olive):
    record = office.receive("a.pdf", samples.pdf([line for line in invoice_lines() if "date" not in line]))

    places = {each["path"]: each for each in olive.get(f"/records/{record['id']}")["evidence"]}

    assert record["draft"]
    assert (places["$.total"]["quote"], places["$.total"]["page"]) == ("120.00", 1)


def test_chosen_records_can_be_exported(books, olive):
    first, _, third = (books.enter(f"{n}.txt", f"HL-{n}")["id"] for n in (1, 2, 3))

    exported = olive.send("GET", "/records/export", ids=f"{first},{third}").content

    assert [f"HL-{n}".encode() in exported for n in (1, 2, 3)] == [True, False, True]


def test_what_a_colleague_has_dismissed_takes_no_correction_until_it_is_reopened(books, olive):
    record = books.enter("a.txt")
    books.decide("a.txt", "dismiss", olive.add("Mia"))
    path, seen = f"/records/{record['id']}", {"revision": record["revision"]}

    replies = [
        olive.send("PATCH", path, seen | {"fields": {"invoice_number": "HL-2"}}),
        olive.send("PATCH", path, seen | {"fields": {}}),
        olive.send("POST", f"{path}/accept", seen),
        olive.send("POST", "/runs", {"key": record["key"], "fields": FIELDS}),
    ]

    told = (409, "it was dismissed by Mia; reopen it to change it")
    assert [(reply.status, reply.json["message"]) for reply in replies] == [told] * 4
    assert books.record("a.txt")["revision"] == record["revision"]
    olive.post(f"{path}/reopen")
    assert books.correct("a.txt", invoice_number="HL-2")["status"] == "ready"


def test_lines_that_miss_the_subtotal_are_kept_for_the_person_who_reviews(office, olive):
    printed = [line.replace("2\t50.00\t100.00", "2\t45.00\t90.00") for line in invoice_lines()]

    record = olive.get(f"/records/{office.receive('a.pdf', samples.pdf(printed))['id']}")

    assert record["status"] == "needs_review" and "line_items" not in record["fields"]
    line = {"description": "Ruled notebooks", "quantity": 2, "unit_price": 45, "amount": 90}
    assert record["suggestions"] == {"line_items": [line]}


def test_pages_are_counted_though_they_hold_no_text(olive):
    files = {"blank.pdf": samples.pdf([], [], []), "note.txt": b"No pages."}
    ids = [olive.upload(name, content) for name, content in files.items()]
    assert [olive.get(f"/documents/{id}/pages")["count"] for id in ids] == [3, 0]
