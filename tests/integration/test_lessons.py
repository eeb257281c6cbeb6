"""Lessons on the stack: which records teach, how a lesson is mended and forgotten, and what else a team knows."""

import pytest

from postroom.formats.readers import read
from postroom.invoices.reader import examine
from postroom.operations import erasure
from postroom.storage import bulk
from tests import samples
from tests.integration.office import COMPANY, GERMAN, VENDOR, holding, invoice, invoice_fields, invoice_lines
from tests.unit.invoices.taught import SELLER, fields, pdf

SECOND, THIRD = ("OM-52", "2026-04-20", 5), ("OM-63", "2026-05-25", 3)


def five(record):
    return {name: record["fields"].get(name) for name in fields()}


@pytest.fixture
def taught(office):
    assert office.receive("a.pdf", pdf(), visibility="private")["status"] == "needs_review"
    assert office.correct("a.pdf", **fields())["status"] == "ready"
    return office


def test_one_correction_teaches_a_layout_until_it_is_forgotten(taught, olive):
    mia = olive.add("Mia")
    second = taught.receive("b.pdf", pdf(*SECOND), by=mia)
    assert (second["status"], five(second)) == ("ready", fields(*SECOND))
    assert [(flag["code"], flag["field"]) for flag in second["flags"]][-1] == ("settled", "currency")
    [lesson] = olive.items("/lessons")
    assert (lesson["vendor"], lesson["kind"], mia.items("/lessons")) == (SELLER, "invoice", [])

    olive.delete(f"/lessons/{lesson['id']}")
    assert olive.items("/audit")[0]["sentence"].endswith("what it had learned from “a.pdf”.")
    assert taught.receive("c.pdf", pdf(*THIRD))["status"] == "needs_review"


def test_a_dismissed_record_takes_its_lesson_back_and_a_reopened_one_teaches_again(taught, olive):
    taught.decide("a.pdf", "dismiss")
    assert (olive.items("/lessons"), taught.receive("b.pdf", pdf(*SECOND))["status"]) == ([], "needs_review")
    taught.decide("a.pdf", "reopen")
    assert taught.receive("c.pdf", pdf(*THIRD))["status"] == "ready"


def test_a_held_record_teaches_nothing(taught, olive):
    olive.delete(f"/lessons/{olive.items('/lessons')[0]['id']}")
    taught.receive("copy.pdf", pdf(more=["Zolb"]))
    assert holding(taught.correct("copy.pdf", **fields())) == ["duplicate"]
    assert olive.items("/lessons") == []


@pytest.mark.parametrize("mended", ["a.pdf", "b.pdf"])
def test_a_later_correction_mends_a_lesson(taught, mended):
    taught.correct("a.pdf", date="2026-02-27")
    assert taught.receive("b.pdf", pdf(*SECOND))["fields"]["date"] == "2026-02-27"
    taught.correct(mended, date=SECOND[1] if mended == "b.pdf" else fields()["date"])
    assert five(taught.receive("c.pdf", pdf(*THIRD))) == fields(*THIRD)


def test_two_people_who_teach_one_vendor_at_once_both_do(office, olive, pipeline):
    office.receive("a.pdf", pdf()), office.receive("b.pdf", pdf(*SECOND, title="Tolbri"))
    pipeline.before("TransactWriteItems", lambda: office.correct("b.pdf", **fields(*SECOND)))
    office.correct("a.pdf", **fields())
    office.decide("b.pdf", "dismiss")
    assert office.receive("c.pdf", pdf(*THIRD))["status"] == "ready"


def test_a_models_accepted_answer_teaches_the_built_in_reader(office, olive, configured_model):
    def page(number):
        return samples.pdf(
            [each.replace("Invoice number", "Kwilo\t77\t\tPexo") for each in invoice_lines(number)]
        )

    assert "invoice_number" in examine(read(page("HL-2"))).problems
    olive.patch(f"/triggers/{office.trigger.id}", input={"extract": {"readers": ["builtin", "model"]}})
    configured_model.script(invoice_fields("HL-1"))
    first, second = office.receive("a.pdf", page("HL-1")), office.receive("b.pdf", page("HL-2"))
    assert (first["reader"], second["reader"], len(configured_model.requests)) == ("model", "builtin", 1)
    assert second["fields"]["invoice_number"] == "HL-2"


def test_a_lesson_serves_a_schema_of_the_teams_own(office, olive):
    def note(number, berth, *parts):
        head = ["Dock note", f"Kwilo:\t{number}", f"Pexo:\t{berth}", "Wuzim:\tEastmere", "Brixa\tNuk"]
        return samples.pdf([*head, *(f"{part}\t{count}" for part, count in parts)])

    string = {"type": "string"}
    parts = {"type": "array", "items": {"properties": {"part": string, "count": {"type": "integer"}}}}
    schema = {"title": "Dock note", "type": "object", "required": ["ticket", "berth"]}
    schema["properties"] = {"ticket": string, "berth": string, "parts": parts}
    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": schema})
    assert office.receive("a.pdf", note("D-1", "North 4", ("Rope", 12)))["status"] == "needs_review"
    office.correct("a.pdf", ticket="D-1", berth="North 4", parts=[{"part": "Rope", "count": 12}])

    second = office.receive("b.pdf", note("D-2", "South 1", ("Tar", 3), ("Oars", 8)))
    listed = [{"part": "Tar", "count": 3}, {"part": "Oars", "count": 8}]
    assert (second["status"], second["fields"]) == (
        "ready",
        {"ticket": "D-2", "berth": "South 1", "parts": listed},
    )


def test_a_supplier_that_a_page_labels_is_not_replaced_by_the_last_ones_name(office, olive):
    def note(supplier, number):
        return samples.pdf(
            ["Goods received", "Phone 0555 014 222", f"Supplier:\t{supplier}", f"Kwilo:\t{number}"]
        )

    schema = {"title": "Goods", "type": "object", "required": ["supplier", "bay"]}
    schema["properties"] = {"supplier": {"type": "string"}, "bay": {"type": "string"}}
    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": schema})
    office.receive("a.pdf", note("LKT", "B-1"))
    office.correct("a.pdf", supplier="Larkspur Tooling Ltd", bay="B-1")
    assert office.receive("b.pdf", note("LKT", "B-2"))["fields"]["supplier"] == "Larkspur Tooling Ltd"
    assert office.receive("c.pdf", note(VENDOR, "B-3"))["fields"]["supplier"] == VENDOR


def test_the_companys_own_invoice_is_held_and_a_listed_account_names_a_vendor(office, olive):
    olive.patch("/policy", company=COMPANY)
    outgoing = office.receive("out.txt", invoice(vendor=COMPANY["name"]))
    assert (outgoing["status"], "vendor" in outgoing["fields"]) == ("needs_review", False)

    office.import_vendors((VENDOR, "", GERMAN))
    record = office.receive("logo.txt", "\n".join(invoice_lines()[1:]).encode())
    assert (record["status"], record["fields"]["vendor"]) == ("ready", VENDOR)
    assert [flag["message"] for flag in record["flags"]] == [
        f"The page leaves vendor open. {VENDOR} was settled by the team's vendors."
    ]


def test_a_draft_has_a_guess_and_its_place_and_is_confirmed_without_typing(office, olive):
    head = [
        "Larkspur Tooling Ltd\t\tBrindle Foods Ltd",
        "4 Foundry Road\t\t9 Linnet Street",
        "Eastmere 40213\t\tWexcombe 45402",
    ]
    draft = office.receive("a.pdf", samples.pdf([*head, *invoice_lines()[1:]]))
    guess = draft["fields"]["vendor"]
    assert draft["draft"] and guess in head[0] and "buyer" not in draft["fields"]
    assert olive.items("/records/totals") == olive.items("/lessons") == []
    [place] = [
        each for each in olive.get(f"/records/{draft['id']}")["evidence"] if each["path"] == "$.vendor"
    ]
    assert (place["quote"], place["page"], len(place["box"]), len(place["runners_up"])) == (guess, 1, 4, 1)
    confirmed = office.correct("a.pdf")
    assert (confirmed["status"], confirmed["fields"]) == ("ready", draft["fields"])


@pytest.mark.parametrize(
    ("typed", "held"),
    [({"total": 85}, []), ({"total": 86}, ["sums"]), ({"total": 85, "tax": 9, "subtotal": 9}, ["sums"])],
)
def test_a_drafts_amounts_follow_the_total_that_a_person_gives_if_the_page_bears_it_out(office, typed, held):
    sums = ["Total EUR\t\t\t100.00", "Okwit\t\t\t15.00", "Net total\t\t\t85.00"]
    draft = office.receive("a.pdf", samples.pdf([*invoice_lines()[:6], *sums]))
    assert (draft["draft"], draft["fields"]["total"], len(draft["fields"]["line_items"])) == (True, 100, 1)

    record = office.correct("a.pdf", **typed)
    assert (sorted(set(holding(record))), "line_items" in record["fields"]) == (held, bool(held))
    assert record["fields"].items() >= typed.items()


def test_erasing_a_document_takes_its_lesson_away(taught, olive, pipeline):
    olive.delete(f"/documents/{taught.record('a.pdf')['document_id']}")
    erasure.erase_document(pipeline.outside, "acme", "inbox/a.pdf")
    assert (olive.items("/lessons"), SELLER in str(list(bulk.scan(pipeline.outside)))) == ([], False)
