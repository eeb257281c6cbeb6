"""Lists of records and of documents, in a real browser."""

import json
import re
from decimal import Decimal

import httpx2
import pytest
from playwright.sync_api import expect

from postroom.extraction.roles import roles_of
from postroom.records.changes import Change
from postroom.records.revision_content import Content
from postroom.storage.items import DocumentRow, Team
from postroom.storage.table import Update
from tests.e2e.harness import eventually
from tests.e2e.ledger import enter
from tests.integration.office import FIELDS, invoice

pytestmark = pytest.mark.browser

PERMIT = {
    "title": "mooring_permit",
    "type": "object",
    "x-record": {"party": "holder", "number": "permit", "date": "issued"},
    "properties": {
        "permit": {"type": "string", "title": "Permit no."},
        "holder": {"type": "string"},
        "issued": {"type": "string", "format": "date"},
        "metres": {"type": "number", "title": "Length"},
        "power": {"type": "boolean", "title": "Shore power"},
        "boats": {"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"}}}},
    },
}


def seed(team, key, fields, schema=None):
    """A record whose document has no bytes, which is enough for a list."""
    document = DocumentRow.begin(team.name, key, None)
    document.version_id, document.revision = "seeded", 1
    team.store.table.put_many([document])
    change = Change.load(team.store, team.name, f"{document.id}-main")
    own = {"payable": False, "roles": roles_of(schema)} if schema else {}
    content, title = Content(fields, schema or "invoice", [], {}), schema["title"] if schema else "invoice"
    change.revise(content, title, [], at=team.store.clock(), **own)
    change.row.sha256 = document.id
    assert change.save("record.updated")
    return document.id


def drop(visitor, files):
    script = """(files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    visitor.page.evaluate(script, [list(each) for each in files])


def come_back(visitor):
    """To the tab, which has it look at once rather than within 15 seconds."""
    visitor.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def add_permits(team, folder="permits/"):
    team.put("schemas/permit.json", json.dumps(PERMIT).encode())
    eventually(lambda: len(team.api.get("/documents", params={"prefix": "schemas/"}).json()["items"]))
    team.add_trigger(folder, input={"schema": "schemas/permit.json"})


def test_a_long_folder_is_paged_and_kept_current_without_disturbing_anyone(visit, team, tmp_path):
    rows = [DocumentRow.begin(team.name, f"{number:03}.pdf", None) for number in range(60)]
    for row in rows:
        row.version_id = "seeded"
    team.store.table.put_many(rows)
    olive = visit(team, width=375)
    olive.follow("Documents")
    olive.press("Next")
    expect(olive.page.get_by_role("main").get_by_role("listitem")).to_have_count(10)
    assert olive.page.evaluate("document.documentElement.scrollWidth") == 375

    (tmp_path / "May/week 1").mkdir(parents=True)
    (tmp_path / "May/week 1/note.txt").write_text("Paid.")
    (tmp_path / "May/.DS_Store").write_text("clutter")
    with olive.page.expect_file_chooser() as chooser:
        olive.press("Upload a folder")
    chooser.value.set_files(tmp_path / "May")
    olive.submit("Upload", Folder="post")
    expect(olive.dialog).to_have_count(0)
    find = olive.page.get_by_role("main").get_by_role("searchbox")
    find.fill("po")
    expect(olive.page.get_by_role("main").get_by_role("listitem")).to_have_text(["post"])
    expect(find).to_be_focused()
    expect(find).to_have_value("po")

    find.fill("NOTE")
    expect(olive.row("note.txt")).to_contain_text("in post/May/week 1")

    drop(olive, [("dropped.txt", "Hello.")])
    olive.submit("Upload")
    eventually(lambda: team.versions() == ["dropped.txt", "post/May/week 1/note.txt"], "both uploads", 30)


def test_invoices_are_filtered_sorted_added_up_and_exported(visit, team):
    enter(team, "E-1", total=1200, vendor="Quillon Freight", iban=None)
    enter(team, "E-2", total=30, date="2026-04-01")
    enter(team, "E-3", total=5, date="2026-04-02", document_type="credit_note")
    olive = visit(team, locale="de-DE")
    rows = olive.page.locator("tbody tr")
    expect(olive.card("Totals")).to_contain_text("1.225,00 €")
    assert olive.barriers() == []

    olive.press("Amount")
    expect(rows).to_contain_text(["-5,00 €", "30,00 €", "1.200,00 €"])
    olive.page.get_by_label("Vendor", exact=True).fill("harbour")
    expect(olive.card("Totals").locator("strong")).to_have_text("25,00 €")
    olive.page.reload()
    expect(rows).to_contain_text(["E-3", "E-2"])
    expect(rows).to_have_count(2)

    rows.last.get_by_role("checkbox").check()
    olive.sees("1 chosen · 30,00 €")
    olive.press("Export these")
    olive.dialog.get_by_label("Format").select_option("csv")
    exported = olive.download(olive.dialog.get_by_role("button", name="Export"))
    assert [number in exported for number in (b"E-1", b"E-2", b"E-3")] == [False, True, False]


def test_totals_and_the_selection_follow_what_changes_out_of_sight(visit, team):
    for number in range(52):
        fields = {"vendor": f"Vendor {'ABCDEFGH'[number % 8] * 4}", "invoice_number": f"N-{number}"}
        seed(team, f"{number}.pdf", FIELDS | fields | {"total": 100 + number})
    first = seed(team, "first.pdf", FIELDS | {"date": "2026-04-01"})
    seed(team, "copy.pdf", FIELDS | {"date": "2026-04-01"})
    olive = visit(team)
    total, rows = olive.card("Totals").locator("strong"), olive.page.locator("tbody tr")
    expect(total).to_have_text("€6,646.00")
    for row in rows.filter(has_text="HL-1").all():
        row.get_by_role("checkbox").check()
    olive.sees("2 chosen · €120.00 (1 not counted)")

    seed(team, "old.pdf", FIELDS | {"invoice_number": "OLD-1", "date": "2025-11-02", "total": 4})
    come_back(olive)
    expect(total).to_have_text("€6,650.00")
    expect(rows.filter(has_text="OLD-1")).to_have_count(0)
    months = olive.card("Totals").locator(".column")
    expect(months).to_contain_text(["May2025", "4Nov", "Jan2026", "6526Mar", "120Apr"])

    olive.press("Next")
    expect(rows).to_have_count(5)
    team.api.post(f"/documents/{first}/trash", json={}).raise_for_status()
    come_back(olive)
    olive.sees("1 chosen")
    expect(total).to_have_text("€6,530.00")

    olive.follow("March 2026")
    expect(olive.card("Totals").get_by_role("link", name="Vendor")).to_have_count(8)
    assert olive.barriers() == []


def test_totals_are_not_added_up_again_while_nothing_changes(visit, team):
    olive, asked = visit(team), []
    olive.sees("No invoices yet")
    expect(olive.page.locator("[aria-busy]")).to_have_count(0)
    olive.page.on("request", lambda sent: asked.append(sent.url))
    for _ in range(3):
        with olive.page.expect_request_finished(lambda sent: sent.url.endswith("/records/news")):
            come_back(olive)
    assert [url for url in asked if "/totals" in url] == []


def test_keeping_both_takes_no_name_that_is_still_being_sent(visit, team):
    olive, held = visit(team), []
    olive.upload("post/", {"a.xml": b"first"})
    expect(olive.row("a.xml")).to_be_visible()
    olive.page.route(lambda url: "a%20%282%29.xml" in url, lambda route: held.append(route))
    drop(olive, [("a (2).xml", "second"), ("a.xml", "third"), ("b.xml", "fourth"), ("b.xml", "fifth")])
    olive.submit("Upload")
    expect(olive.dialog.get_by_role("heading")).to_have_text("2 names already taken")
    olive.submit("Upload")
    expect(olive.card("Uploads").get_by_role("link")).to_have_count(3)
    [route] = held
    route.continue_()
    olive.sees("4 files uploaded")
    assert {key.removeprefix("post/"): team.read(key) for key in team.versions()} == {
        "a.xml": b"first",
        "a (2).xml": b"second",
        "a (3).xml": b"third",
        "b.xml": b"fourth",
        "b (2).xml": b"fifth",
    }


def test_two_people_who_find_one_name_free_are_told_that_it_holds_both_files(visit, team):
    olive, held = visit(team), []
    olive.go("/documents")
    olive.sees("No documents yet")
    olive.page.route(lambda url: "/a.txt?" in url, lambda route: held.append(route))
    drop(olive, [("a.txt", "Olive's")])
    olive.submit("Upload")
    eventually(lambda: olive.page.wait_for_timeout(50) or held)
    upload = team.colleague("Ada").api.post("/uploads", json={"key": "a.txt"}).json()
    httpx2.put(upload["url"], headers=upload["headers"], content=b"Ada's", trust_env=False).raise_for_status()
    eventually(lambda: team.api.get("/documents", params={"key": "a.txt"}).json()["items"])

    held[0].continue_()

    olive.sees("Ada has also uploaded a.txt")


def test_a_first_invoice_goes_where_invoices_are_read_and_has_a_row_meanwhile(visit, stack):
    team = stack.new_team(example_trigger=False)
    add_permits(team, "a-permits/")
    team.add_trigger("bills/")
    team.store.table.write(Update(Team.at(team.name), [Team.cap.set(0)]))
    olive = visit(team)
    olive.sees("No invoices yet")
    drop(olive, [("first.txt", invoice().decode())])
    expect(olive.dialog.get_by_label("Folder")).to_have_value("bills/")
    with olive.page.expect_request("**/api/uploads/*"):  # it is sent, and may not have arrived
        olive.submit("Upload")
    rows = olive.page.locator("tbody tr")
    expect(rows).to_contain_text(["first.txt"])
    olive.page.reload()
    expect(rows).to_have_text(["first.txtWaiting to be read"])
    expect(olive.page.get_by_text("No invoices yet")).to_be_hidden()
    assert olive.barriers() == []

    team.api.patch("/budget", json={"concurrency": 1}).raise_for_status()
    expect(rows).to_contain_text(["HL-1"])
    expect(rows).to_have_count(1)
    expect(olive.card("Totals").locator("strong")).to_have_text("€120.00")


def test_an_approver_sees_how_many_wait_for_them_and_approves_from_the_list(visit, team):
    team.api.patch("/policy", json={"approval_above": 50}).raise_for_status()
    enter(team, "A-1")
    ada = team.colleague("Ada")
    olive = visit(team)
    olive.follow("For my approval")
    olive.sees("Nothing waits for you")

    ada = visit(ada)
    approvals = ada.page.get_by_role("navigation", name="Sections").get_by_role("link", name="Approvals")
    expect(approvals).to_have_text("Approvals1")
    approvals.click()
    ada.page.get_by_role("button", name="Approve Harbour Lane").click()
    ada.sees("Nothing waits for you")
    ada.follow("Ready")
    expect(ada.page.locator("tbody tr")).to_contain_text(["A-1"])
    expect(approvals).to_be_hidden()


def test_another_kind_has_its_own_columns_filters_and_export(visit, team):
    add_permits(team)
    seed(team, "bill.pdf", FIELDS)
    seed(team, "stray.pdf", {"date": "2026-01-05"}, {"title": "memo", "properties": {"date": {}}})
    for number, metres, power in [(11, "7.5", True), (2, "12.25", False), (3, "9", True)]:
        fields = {"permit": f"P-{number}", "holder": "Tern Boats", "issued": f"2026-05-{number:02}"}
        fields |= {
            "metres": Decimal(metres),
            "power": power,
            "boats": [{"name": f"Gull {number}"}, {"name": "Skua"}],
        }
        seed(team, f"permits/{number}.pdf", fields, PERMIT)
    olive = visit(team)
    rows = olive.page.locator("tbody tr")
    expect(rows).to_contain_text(["HL-1"])
    expect(rows).to_have_count(1)
    olive.follow("Other kinds")
    expect(rows).to_contain_text(["P-11", "P-3", "P-2", "stray.pdfMemo"])
    expect(rows).to_have_count(4)

    olive.follow("Mooring permit")
    titles = ["", "Holder", "Permit no.", "Issued", "Length", "Shore power", "Status"]
    expect(olive.page.get_by_role("columnheader")).to_have_text(titles)
    olive.press("Permit no.")
    expect(rows).to_contain_text(["P-2May 2, 202612.25No", "P-3", "P-11"])
    olive.press("Length")
    expect(rows).to_contain_text(["P-11", "P-3", "P-2"])
    olive.page.get_by_label("Shore power").select_option("Yes")
    olive.page.get_by_label("Length, at least").fill("8,5")
    expect(rows).to_have_count(1)
    assert olive.barriers() == []
    olive.follow("Clear")
    olive.press("More filters")
    boats = olive.page.get_by_label("Boats: Name")
    boats.fill("gull 11")
    expect(rows).to_have_count(1)
    olive.page.reload()
    expect(boats).to_have_value("gull 11")

    rows.get_by_role("checkbox").check()
    chosen = olive.page.get_by_role("group", name="Chosen")
    expect(chosen).to_have_text("1 chosenDismiss 1Export theseChoose none")
    olive.press("Export these")
    olive.dialog.get_by_label("Format").select_option(label="CSV, a row for each of its “Boats”")
    _, gull, skua = olive.download(olive.dialog.get_by_role("button", name="Export")).splitlines()
    assert b"Gull 11" in gull and b"P-11" in skua
    drop(olive, [("new.txt", "A permit.")])
    expect(olive.dialog.get_by_label("Folder")).to_have_value("permits/")


def test_a_document_is_found_deleted_and_restored(visit, team):
    enter(team, "A-1", printed=["Toner for the <b>laser</b> printer"])
    eventually(lambda: team.api.get("/search", params={"q": "toner"}).json()["items"], "the index")
    olive = visit(team)
    olive.page.keyboard.press("/")
    olive.page.keyboard.type("TONER\n")
    expect(olive.page.locator(".snippet mark")).to_have_text("Toner")
    expect(olive.page.locator(".snippet")).to_contain_text("<b>laser</b>")
    assert olive.barriers() == []
    olive.follow("A-1")
    olive.press("More actions")
    olive.press("Delete")
    olive.submit("Delete")
    olive.sees("No documents yet")
    olive.follow("Trash")
    olive.press("Restore A-1.pdf")
    olive.sees("The trash is empty")
    olive.go("/settings/audit")
    olive.sees(re.compile("restored .*A-1.pdf"))
