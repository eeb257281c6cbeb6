"""Deciding on waiting mail, in a real browser. The emulator has no SES, so the test hands the mail in."""

import pytest
from playwright.sync_api import expect

from tests.e2e.harness import INBOX, INVOICE, eventually
from tests.integration.postbox import SENDER, UNPROVEN, deliver

pytestmark = pytest.mark.browser


def waiting_mail(team, count):
    def listed():
        items = team.api.get("/mail").json()["items"]
        return len(items) == count and items

    return eventually(listed, f"{count} waiting mails")


def test_an_admin_is_told_reads_and_decides(visit, team):
    markup = "<img src=x onerror=alert(1)>"
    deliver(team.store, team.name, INBOX, "HL-1", content=INVOICE)
    deliver(team.store, team.name, INBOX, "HL-2")
    deliver(team.store, team.name, INBOX, "HL-3", **UNPROVEN)
    deliver(team.store, team.name, INBOX, "HL-4", "a@mill.example", subject=markup, virus="GRAY")
    waiting_mail(team, 4)
    phone = visit(team, width=375)
    phone.sees("4 mails wait for an admin")
    assert phone.barriers() == []

    admin = visit(team)
    count = admin.page.get_by_role("link", name="Mail").locator(".count")
    expect(count).to_have_text("4")
    admin.follow("See what waits")
    expect(admin.row("HL-3")).to_contain_text("Not proven")
    assert admin.barriers() == []

    admin.follow("Invoice HL-1")
    expect(admin.page.get_by_role("img", name="Page 1")).to_be_visible()
    expect(admin.card("Text")).to_contain_text("Please find our invoice attached.")
    assert admin.barriers() == []
    admin.press("Let in this sender")
    expect(admin.dialog).to_contain_text("Any other still waits")
    admin.submit("Let in")
    admin.sees("Let in, with 1 other mail; 1 mail of this sender must be decided singly")
    expect(count).to_have_text("2")

    admin.follow(markup)
    admin.sees("It cannot be let in")
    expect(admin.button("Let in once")).to_have_count(0)
    admin.press("Turn away")
    admin.follow("Invoice HL-3")
    admin.sees("anyone can write any From")
    admin.press("Let in once")
    admin.sees("No mail waits")
    expect(count).to_be_hidden()
    team.succeeded_runs(3)

    admin.follow("Known senders")
    admin.press(f"Remove {SENDER}")
    admin.submit("Remove")
    expect(admin.page.get_by_role("main")).not_to_contain_text(SENDER)
