"""Payments, vendors, search, the policy, packets and the trash, in a real browser against the deployed stack."""

import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.bank import read_payment_file
from tests.e2e.ledger import enter, record
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, invoice_lines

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
    ada.press("Pay 2")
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
    olive.press("Merge Hafenweg Bürobedarf")
    olive.dialog.get_by_label("It is the same as").select_option("Harbour Lane Stationers Ltd")
    olive.submit("Merge")
    expect(olive.row("Harbour Lane")).to_contain_text("NL91 ABNA 0417 1643 00Confirmed")

    olive.go(f"/invoices/{enter(team, 'A-1', iban=LITHUANIAN)}")
    expect(olive.page.locator(".compared")).to_contain_text(
        re.compile("On this invoiceLT12.*Confirmed.*Confirmed")
    )


def test_a_batch_is_joined_and_a_taken_name_is_asked_about(visit, team):
    team.add_trigger("post/", input={"extract": {"readers": ["builtin"]}})
    olive = visit(team)
    olive.upload("post/", {"scan.pdf": samples.pdf(invoice_lines("A-1"), invoice_lines("A-2"))})
    olive.follow("scan.pdf")
    expect(olive.card("Documents in this file").get_by_role("link", name="Its invoice")).to_have_count(2)
    assert olive.barriers() == []
    olive.press("Split or join")
    olive.submit("Divide", Pages="1, (2)")
    expect(olive.card("Documents in this file")).to_contain_text("a person set it aside")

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
