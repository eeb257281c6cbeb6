"""Lists of records and of documents, in a real browser."""

import pytest
from playwright.sync_api import expect

from postroom.storage.items import DocumentRow
from tests.e2e.harness import eventually
from tests.e2e.ledger import enter

pytestmark = pytest.mark.browser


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

    olive.page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Hello."], "dropped.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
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


def test_a_document_is_found_deleted_and_restored(visit, team):
    enter(team, "A-1", printed=["Toner for the <b>laser</b> printer"])
    eventually(lambda: team.api.get("/search", params={"q": "toner"}).json()["items"], "the index")
    olive = visit(team)
    olive.page.keyboard.press("/")
    olive.page.keyboard.type("TONER\n")
    expect(olive.page.locator(".snippet mark")).to_have_text("Toner")
    expect(olive.page.locator(".snippet")).to_contain_text("<b>laser</b>")
    assert olive.barriers() == []
    olive.follow("A-1.pdf")
    olive.press("Delete")
    olive.submit("Delete")
    olive.sees("No documents yet")
    olive.follow("Trash")
    olive.press("Restore A-1.pdf")
    olive.sees("The trash is empty")
    olive.go("/settings/audit")
    olive.sees("Document restored: A-1.pdf")
