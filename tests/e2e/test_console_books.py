"""Approving, vendors, sharing and splitting, in a real browser against the deployed stack."""

import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.bank import read_payment_file
from tests.e2e.ledger import enter, record
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR, invoice_lines

pytestmark = pytest.mark.browser


def test_invoices_are_approved_paid_and_freed_again(visit, team):
    olive = visit(team)
    olive.go("/settings/policy")
    olive.press("Change")
    assert olive.barriers() == []
    olive.submit("Save", Company=COMPANY["name"], IBAN=COMPANY["iban"], Approval_above="5.000,00")
    olive.sees("Above €5,000.00")
    small, large = enter(team, "A-1"), enter(team, "A-2", total=9000)

    colleague = team.colleague("Ada")
    by_olives_link = visit(team, colleague.owner.id)
    by_olives_link.go(f"/invoices/{large}")
    by_olives_link.sees("Another admin must approve this")
    expect(by_olives_link.button("Approve")).to_have_count(0)

    ada = visit(colleague)
    ada.follow("To approve")
    expect(ada.page.get_by_role("cell", name="A-1")).to_have_count(0)
    ada.page.get_by_role("row").filter(has_text="A-2").get_by_role("link").click()
    ada.press("Approve")
    ada.sees("1 invoice approved")
    ada.follow("Payments")
    assert ada.barriers() == []
    ada.press("Pay 2 invoices…")
    ada.dialog.get_by_label("each first account").check()
    ada.submit("Make the file")
    expect(ada.card("Transfers").get_by_role("listitem")).to_have_count(2)
    assert ada.barriers() == []
    assert read_payment_file(ada.download(ada.button("Download"))).total == 9120
    ada.press("Cancel the file")
    ada.submit("Cancel the file")
    ada.sees("This file was cancelled")
    assert [record(team, id)["status"] for id in (small, large)] == ["ready", "ready"]


def test_vendors_are_imported_and_merged_and_a_new_account_stands_beside_the_known(visit, team):
    olive = visit(team)
    olive.follow("Vendors")
    olive.press("Import a list")
    listed = f"Name;IBAN\nHarbour Lane Stationers Ltd;{GERMAN}\nHafenweg Bürobedarf;{DUTCH}\n".encode(
        "cp1252"
    )
    olive.dialog.get_by_label("List").set_input_files({"name": "v.csv", "mimeType": "", "buffer": listed})
    olive.submit("Import")
    olive.sees("2 vendors added")
    assert olive.barriers() == []
    olive.page.get_by_label("Find a vendor").fill("buerobedarf")
    expect(olive.page.get_by_role("link", name="Harbour Lane")).to_have_count(0)
    olive.follow("Hafenweg Bürobedarf")
    olive.press("Merge")
    olive.submit("Merge")
    olive.sees("Choose the vendor")
    olive.dialog.get_by_label("Harbour Lane").check()
    assert olive.barriers() == []
    olive.submit("Merge")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text(VENDOR)
    expect(olive.row("NL91 ABNA 0417 1643 00")).to_contain_text("Confirmed")

    olive.go(f"/invoices/{enter(team, 'A-1', iban=LITHUANIAN)}")
    expect(olive.page.locator(".compared")).to_contain_text(
        re.compile("On this invoiceLT12.*Confirmed.*Confirmed")
    )


def test_a_vendors_page_has_its_invoices_and_accounts_and_renames_it(visit, team):
    misread = enter(team, "A-1", vendor="Page One")
    fixed = {"revision": 1, "fields": {"vendor": VENDOR}}
    team.api.patch(f"/records/{misread}", json=fixed).raise_for_status()
    team.api.post(f"/records/{enter(team, 'A-2', total=7)}/dismiss", json={"revision": 1}).raise_for_status()
    olive = visit(team, width=390, color_scheme="dark")
    olive.go("/vendors")
    expect(olive.row(VENDOR)).to_contain_text(re.compile("1 invoice.*€120.00 owed"))
    olive.follow(VENDOR)
    expect(olive.card("Details")).to_contain_text("Page One")
    expect(olive.row("A-2")).to_contain_text("Dismissed")
    assert olive.barriers() == []

    olive.press("Rename")
    olive.submit("Rename", Name="Harbour <b>Lane</b>")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text("Harbour <b>Lane</b>")
    olive.page.get_by_role("button", name="Withdraw DE89").click()
    olive.submit("Withdraw")
    expect(olive.row("DE89")).to_contain_text("Withdrawn")
    expect(olive.row("A-1")).to_contain_text("New account")


def test_share_says_on_opening_that_the_whole_team_can_edit(visit, team):
    id = record(team, enter(team, "A-1"))["document_id"]
    mia = team.api.post("/members", json={"name": "Mia", "role": "member"}).json()
    grant = {"member_id": mia["id"], "capability": "view"}
    team.api.post(f"/documents/{id}/grants", json=grant).raise_for_status()
    olive = visit(team)
    olive.go(f"/documents/{id}")
    olive.press("Share")
    olive.sees("Everyone in the team can still edit it")
    olive.submit("Share with these alone")
    expect(olive.dialog).not_to_contain_text("can still edit")
    assert team.api.get(f"/documents/{id}").json()["visibility"] == "shared"


def test_a_batch_is_cut_between_thumbnails_and_a_taken_name_is_asked_about(visit, team):
    team.add_trigger("post/", input={"extract": {"readers": ["builtin"]}})
    olive = visit(team)
    olive.upload("post/", {"scan.pdf": samples.pdf(*(invoice_lines(f"A-{n}") for n in (1, 2, 3)))})
    olive.follow("scan.pdf")
    parts, summary = olive.card("Documents in this file"), olive.dialog.get_by_role("status")
    expect(parts.get_by_role("link")).to_have_count(3)
    assert olive.barriers() == []
    olive.press("Split or join")
    expect(olive.dialog.locator("img")).to_have_count(3)
    expect(summary).to_have_text("3 documents")
    for key in ("ArrowRight", "Space", "ArrowLeft", "Space"):
        olive.page.keyboard.press(key)
    olive.press("Set aside page 2")
    expect(summary).to_have_text("1 document, 1 page set aside")
    assert olive.barriers() == []

    path = re.sub(r".*#([^?]*).*", r"\1/parts", olive.page.url)
    team.api.put(path, json={"pages": "1-2, 3"}).raise_for_status()
    olive.submit("Save")
    olive.sees("Someone has divided this file meanwhile")
    assert team.api.get(path).json()["pages"] == "1-2, 3"
    olive.submit("Save")
    expect(parts).to_contain_text("a person set it aside")
    assert team.api.get(path).json()["pages"] == "1+3, (2)"
    olive.press("Split or join")
    expect(summary).to_have_text("1 document, 1 page set aside")
    olive.press("Cancel")

    olive.go("/documents?prefix=post/")
    with olive.page.expect_file_chooser() as chooser:
        olive.press("Upload files")
    files = {"scan.pdf": b"Another.", "empty.txt": b""}
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": files[name]} for name in files])
    olive.submit("Upload")
    olive.sees("1 name already taken")
    olive.sees("the earlier one is kept beside it")
    olive.submit("Upload")
    expect(olive.card("Uploads")).to_contain_text(re.compile(r"The file is empty.*scan \(2\)\.pdf"))
