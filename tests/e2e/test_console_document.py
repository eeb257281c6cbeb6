"""The one screen of a document, in a real browser against the deployed stack."""

import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.e2e.harness import eventually
from tests.e2e.ledger import enter, record
from tests.e2e.test_console import add_member, stored
from tests.e2e.test_console_review import field
from tests.integration.office import FIELDS, FORM, VENDOR, invoice_lines

pytestmark = pytest.mark.browser

DELIVERY_NOTE = {
    "title": "delivery_note",
    "type": "object",
    "x-record": {"party": "carrier", "number": "slip", "date": "delivered"},
    "properties": {
        "crates": {
            "type": "array",
            "title": "Crates delivered",
            "items": {
                "type": "object",
                "properties": {"goods": {"type": "string"}, "kg": {"type": "number", "title": "Weight"}},
            },
        },
        "seals": {"type": "array", "items": {"type": "string"}},
        "state": {"type": "string", "enum": ["as_ordered", "badly_dented"]},
        "slip": {"type": "string", "title": "Slip no."},
        "delivered": {"type": "string", "format": "date"},
        "carrier": {"type": "string", "title": "Haulier"},
    },
}
DELIVERED = {
    "crates": [{"goods": "Slate tiles", "kg": 410}],
    "state": "as_ordered",
    "slip": "LS-77",
    "delivered": "2026-03-09",
    "carrier": "Tern Haulage",
}


def open_document(visitor, record_id):
    visitor.go(f"/documents/{record_id.removesuffix('-main')}")


def status(visitor):
    return visitor.page.get_by_role("main").locator(".badge")


def section(visitor):
    return visitor.page.locator(".sections [aria-current]")


def read_by_rules(team, name, content):
    stored(team, "slip.md", FORM)
    team.add_trigger("post/", input={"template": "slip.md", "extract": {"readers": ["builtin"]}})
    id = stored(team, f"post/{name}", content)
    team.finished_runs()
    return id


def test_typing_that_was_given_up_is_not_saved_with_the_next_correction(visit, team):
    id = enter(team, "A-1")
    before, olive = record(team, id)["fields"], visit(team)
    open_document(olive, id)
    olive.follow("Correct")
    expect(olive.page.locator(".sums .good")).to_have_count(2)
    field(olive, "Total").fill("12o")
    expect(olive.page.locator(".sums li")).to_have_count(0)
    field(olive, "Total").fill("999")
    olive.press("Cancel")
    olive.follow("Correct")
    expect(field(olive, "Total")).to_have_value("120.00")

    field(olive, "Date").fill("2026-01-01")
    olive.follow("Invoices")
    olive.go(f"/review/{id}?alone")
    olive.sees("did not save itDate: Mar 14, 2026 → Jan 1, 2026")
    olive.press("Discard")
    field(olive, "Invoice number").fill("A-2")
    olive.press("Save")

    expect(olive.page.get_by_role("heading", level=1)).to_have_text(f"{VENDOR} · A-2")
    assert record(team, id)["fields"] == before | {"invoice_number": "A-2"}
    assert olive.page.url.endswith(f"#/documents/{id.removesuffix('-main')}")


def test_letters_typed_after_enter_neither_cancel_nor_dismiss(visit, team):
    id = enter(team, "A-1")
    olive = visit(team)
    open_document(olive, id)
    olive.follow("Correct")
    field(olive, "Invoice number").fill("A-2")
    olive.page.keyboard.type("\nsd")
    olive.press("Save")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text(f"{VENDOR} · A-2")
    expect(status(olive)).to_have_text("Ready")


def test_an_invoice_whose_name_is_taken_keeps_the_typing_and_its_old_address_says_so(visit, team):
    id = read_by_rules(team, "scan.pdf", samples.pdf(invoice_lines()))
    olive = visit(team)
    olive.go(f"/invoices/{id}-main")
    olive.follow("Correct")
    field(olive, "Vendor").fill("Quay Paper Ltd")
    team.put("post/scan.pdf", samples.pdf(invoice_lines("HL-2", 50)))
    team.finished_runs(3)
    olive.press("Save")
    olive.sees("Not saved, since the file has been replaced")
    olive.sees("Another document had this name before")
    olive.follow("scan.pdf.earlier-")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text(f"{VENDOR} · HL-1")
    olive.follow("Correct")
    expect(field(olive, "Vendor")).to_have_value("Quay Paper Ltd")

    team.api.delete(f"/documents/{id}").raise_for_status()
    olive.go(f"/invoices/{id}-main")
    olive.sees("This invoice has moved or is gone")
    assert olive.barriers() == []


def test_saving_what_a_colleague_has_dismissed_says_so_and_keeps_the_typing(visit, team):
    id = enter(team, "A-1")
    olive = visit(team)
    open_document(olive, id)
    olive.follow("Correct")
    field(olive, "Invoice number").fill("A-2")
    team.colleague("Ada").api.post(f"/records/{id}/dismiss", json={"reason": "Sent twice"}).raise_for_status()

    olive.press("Save")

    expect(olive.card("Fields").get_by_role("alert")).to_contain_text("Not saved. It was dismissed by Ada")
    olive.sees("Dismissed by AdaSent twice")
    assert record(team, id)["revision"] == 1 and olive.barriers() == []
    olive.page.reload()
    olive.press("Reopen")
    expect(field(olive, "Invoice number")).to_have_value("A-2")
    olive.press("Save")
    expect(olive.card("History")).to_contain_text(re.compile("A-1 → A-2.*Reopened.*Dismissed by Ada"))
    expect(status(olive)).to_have_text("Ready")


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_pdf_that_cannot_be_read_is_typed_in_and_gets_its_form(visit, team, is_locked):
    content = samples.pdf(invoice_lines(), encrypt="secret") if is_locked else samples.pdf([], [], [])
    id = read_by_rules(team, "scan.pdf", content)
    olive = visit(team)
    open_document(olive, id)
    expect(status(olive)).to_have_text("To review")
    if is_locked:
        expect(olive.card("Preview")).to_contain_text("password")
    for number in () if is_locked else (2, 3):
        olive.press("Next page")
        expect(olive.page.get_by_role("img", name=f"Page {number} of scan.pdf")).to_be_in_viewport()
        olive.sees(f"Page {number} of 3")

    olive.follow("Enter by hand")
    for name, value in FIELDS.items():
        field(olive, name.replace("_", " ").capitalize()).fill(str(value))
    olive.press("Save")

    assert olive.download(olive.button("Download scan.pdf.form.md")).startswith(f"Pay {VENDOR}".encode())
    expect(status(olive)).to_have_text("Ready")
    expect(olive.page.locator(".notice.bad, .message.bad")).to_have_count(0)
    assert olive.barriers() == []


def test_lines_that_miss_the_subtotal_are_shown_under_a_sum_that_fails(visit, team):
    printed = [line.replace("50.00\t100.00", "45.00\t90.00") for line in invoice_lines()]
    id = read_by_rules(team, "short.pdf", samples.pdf(printed))
    olive = visit(team)
    open_document(olive, id)
    expect(olive.card("Fields")).to_contain_text("Ruled notebooks2€45.00€90.00")
    olive.follow("post")
    expect(olive.row("short.pdf").locator(".badge")).to_have_text("To review")
    olive.go("/review")
    expect(olive.page.locator(".sums .warn")).to_have_text("Line items = €90.00, but Subtotal is €100.00")
    expect(olive.card("Fields")).to_contain_text("Ruled notebooks2€45.00€90.00")
    assert olive.barriers() == []

    olive.press("Use the suggested rows")
    field(olive, "Line items, row 1, Amount").fill("100")
    expect(olive.page.locator(".sums .warn")).to_have_count(0)
    olive.press("Save and next")
    olive.sees("Nothing needs you")
    assert record(team, f"{id}-main")["fields"]["line_items"][0]["amount"] == 100


def test_an_invoice_has_one_screen_with_what_matters_first_as_people_write_it(visit, team):
    rates = [{"rate": Decimal("20.0000"), "amount": Decimal("20.0000")}]
    id = enter(team, "A-1", tax_lines=rates, due_date="2026-04-13", document_type="invoice")
    olive = visit(team)
    olive.go(f"/invoices/{id}")

    fields = olive.card("Fields")
    expect(fields).to_contain_text(
        f"Vendor{VENDOR}Invoice numberA-1DateMar 14, 2026Due dateApr 13, 2026Total€120.00Document typeInvoice"
    )
    expect(fields).to_contain_text(re.compile("DE89 3704 0044.*Ruled notebooks.*20%€20.00"))
    expect(status(olive)).to_have_text("Ready")
    expect(olive.card("Payment")).to_contain_text("€120.00 owed · due Apr 13, 2026")
    expect(olive.card("Sharing")).to_contain_text("Everyone in the team")
    assert olive.download(olive.button("Download")) == team.read("A-1.pdf")
    assert "#/documents/" in olive.page.url and olive.barriers() == []
    expect(section(olive)).to_have_text("Invoices")
    olive.follow("Correct")
    expect(field(olive, "Tax lines, row 1, Rate")).to_have_value("20")
    expect(field(olive, "Tax lines, row 1, Amount")).to_have_value("20.00")
    olive.press("Cancel")

    olive.press("More actions")
    olive.press("Put under a legal hold")
    expect(olive.card("Sharing")).to_contain_text("Legal hold")
    olive.follow("About this vendor")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text(VENDOR)


def test_whoever_waits_for_an_approval_is_told_why_and_by_whom(visit, team):
    team.api.patch("/policy", json={"approval_above": 100}).raise_for_status()
    team.colleague("Ada")
    id = enter(team, "A-1")
    mia = visit(team, add_member(team, "Mia", "member"))
    open_document(mia, id)
    mia.sees("€120.00 is above the limit of €100.00. Ada can approve it.")


def test_another_kind_is_corrected_by_its_own_schema_and_is_never_called_an_invoice(visit, team):
    id = stored(team, "slip.pdf", samples.pdf(["Tern Haulage", "Slip LS-77", "Seal 4471"]))
    run = {"document_id": id, "input": {"schema": DELIVERY_NOTE}, "fields": DELIVERED}
    team.api.post("/runs", json=run).raise_for_status()
    team.finished_runs()
    olive = visit(team, width=390, color_scheme="dark")
    open_document(olive, id)
    expect(olive.card("Fields")).to_contain_text(
        "HaulierTern HaulageSlip no.LS-77DeliveredMar 9, 2026StateAs orderedCrates deliveredGoodsWeight"
    )
    expect(olive.page.get_by_role("main")).not_to_contain_text(
        re.compile("invoice|vendor|pa(y|id)|coding", re.I)
    )
    trail = olive.page.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="Delivery note")
    expect(trail).to_have_attribute("href", "#/records?kind=delivery_note")
    expect(section(olive)).to_have_text("Other kinds")

    olive.follow("Correct")
    field(olive, "Crates delivered, row 1, Weight").fill("412,5")
    field(olive, "State").select_option("Badly dented")
    olive.page.get_by_text("Seals ·").click()
    olive.button("Add a row").last.click()
    olive.page.locator(".words span").last.click()
    assert olive.barriers() == []
    olive.press("Save")

    for told in ["Crates delivered, row 1, Weight: 410 → 412.5", "State: As ordered → Badly dented"]:
        expect(olive.card("History")).to_contain_text(told)
    assert record(team, f"{id}-main")["fields"]["seals"] == ["4471"]


def test_each_lane_of_a_document_can_be_chosen(visit, team):
    id = stored(team, "a.pdf", samples.pdf(invoice_lines()))
    options = {"lanes": {"till": "receipt"}, "extract": {"readers": ["builtin"]}}
    team.api.post("/runs", json={"document_id": id, "input": options}).raise_for_status()
    team.finished_runs()
    olive = visit(team)
    open_document(olive, id)
    olive.page.get_by_role("navigation", name="Read as").get_by_role("link", name="Till").click()
    expect(olive.page.get_by_role("link", name="Till", exact=True)).to_have_attribute("aria-current", "page")
    olive.follow("Correct")
    field(olive, "Invoice number").fill("T-1")
    olive.press("Save")
    eventually(lambda: record(team, f"{id}-till")["fields"]["invoice_number"] == "T-1")
    assert record(team, f"{id}-main")["fields"]["invoice_number"] == "HL-1"


def test_a_new_version_can_be_seen_beside_the_one_that_was_read(visit, team):
    olive = visit(team)
    open_document(olive, enter(team, "A-1"))
    olive.press("More actions")
    with olive.page.expect_file_chooser() as chooser:
        olive.press("Upload a new version…")
    chooser.value.set_files({"name": "new.pdf", "mimeType": "", "buffer": samples.pdf(["One"], ["Two"])})
    olive.submit("Replace")

    expect(olive.card("Preview")).to_contain_text(re.compile("Earlier version.*1 page"))
    expect(olive.button("Run workflow…")).to_be_visible()
    olive.press("Show the newest")
    expect(olive.card("Preview")).to_contain_text(re.compile("Newest version.*Page 1 of 2"))
    assert olive.barriers() == []
    olive.press("Total: €120.00")
    expect(olive.card("Preview").locator("mark")).to_be_visible()
