"""Working through the queue of invoices, in a real browser against the deployed stack."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.harness import eventually
from tests.e2e.ledger import LINES, enter, record
from tests.integration.office import LITHUANIAN

pytestmark = pytest.mark.browser


def field(visitor, label):
    return visitor.page.get_by_label(label, exact=True)


def at(visitor, number):
    expect(visitor.page.get_by_role("heading", level=1)).to_contain_text(number)


def keys(visitor, *pressed):
    for key in pressed:
        visitor.page.keyboard.press(key)


def test_one_doubt_takes_three_keys_and_the_queue_can_be_skipped_and_dismissed(visit, team):
    readings = [
        {"path": "$.date", "value": None, "runners_up": [{"value": "2026-01-02"}, {"value": "2026-02-01"}]}
    ]
    first = enter(team, "A-1", doubtful="date", date=None, evidence=readings)
    second, third = (enter(team, f"A-{n}", doubtful="total", date=f"2026-03-0{n}") for n in (2, 3))
    olive = visit(team)
    olive.follow("Harbour Lane")
    expect(field(olive, "Date")).to_be_focused()
    assert olive.barriers() == []

    keys(olive, "ArrowDown", "Enter", "Enter")

    at(olive, "A-2")
    assert (record(team, first)["status"], record(team, first)["fields"]["date"]) == ("ready", "2026-01-02")
    expect(field(olive, "Total")).to_be_focused()
    expect(olive.page.locator(".doubted")).to_have_count(1)
    keys(olive, "Escape", "s")
    at(olive, "A-3")
    keys(olive, "Escape", "d")
    olive.sees("You skipped 1 document")
    assert [record(team, id)["status"] for id in (second, third)] == ["needs_review", "dismissed"]
    olive.press("Undo")
    at(olive, "A-3")
    keys(olive, "Enter", "Enter")
    olive.press("Go through them again")
    at(olive, "A-2")
    olive.page.go_back()
    expect(olive.page.get_by_role("row")).to_contain_text(["Vendor", "Ready", "To review", "Ready"])


def test_typing_is_read_as_people_mean_it_and_outlasts_a_reload(visit, team):
    id = enter(team, "B-1", doubtful="date", printed=["Payable by\t13 April 2026", "Fenn & Daughters Ltd"])
    olive = visit(team, locale="en-GB")
    olive.follow("Review")
    field(olive, "Date").fill("03 04 26")
    olive.sees("3 April 2026")
    field(olive, "Currency").fill("eur")
    olive.page.reload()
    expect(field(olive, "Currency")).to_have_value("eur")

    words = olive.page.locator(".words span")
    field(olive, "Vendor").focus()
    words.nth(-4).click()
    words.last.click(modifiers=["Shift"])
    olive.page.get_by_text("More fields").click()
    field(olive, "Due date").focus()
    words.nth(-6).click()

    olive.button("Add a row").first.click()
    olive.page.keyboard.type("Postage\n")
    expect(field(olive, "Line items, row 2, Quantity")).to_be_focused()
    olive.press("Save and next")
    amount = field(olive, "Line items, row 2, Amount")
    expect(amount).to_have_accessible_description("This is missing.")
    amount.fill("7,5")
    olive.sees("Line items = €107.50, but Subtotal is €100.00")
    assert olive.barriers() == []
    keys(olive, "Control+Enter")
    expect(olive.dialog).to_contain_text("but Subtotal is €100.00")
    assert record(team, id)["revision"] == 1
    olive.submit("They are right")

    olive.sees("Nothing needs you")
    saved = record(team, id)
    assert saved["status"] == "ready"
    assert [saved["fields"][name] for name in ("vendor", "date", "due_date", "currency")] == [
        "Fenn & Daughters Ltd",
        "2026-04-03",
        "2026-04-13",
        "EUR",
    ]


def test_a_colleagues_change_is_shown_and_a_lost_answer_loses_nothing(visit, team):
    id = enter(team, "C-1")
    olive = visit(team)
    olive.go(f"/review/{id}?alone")
    field(olive, "Invoice number").fill("C-mine")
    theirs = {"invoice_number": "C-theirs", "date": "2026-05-06"}
    team.api.patch(f"/records/{id}", json={"revision": 1, "fields": theirs}).raise_for_status()

    olive.press("Save")
    olive.sees("Owner changed this while you had it open")
    olive.sees("Date: Mar 14, 2026 → May 6, 2026")
    expect(field(olive, "Date")).to_have_value("2026-05-06")
    expect(olive.button("C-theirs")).to_be_visible()
    olive.press("C-mine")
    expect(olive.card("History")).to_contain_text("C-1 → C-theirs")

    olive.page.route(f"**/records/{id}", lambda route: (route.fetch(), route.abort()), times=1)
    olive.press("Save")
    olive.sees("cannot be reached")
    field(olive, "Invoice number").fill("C-last")
    olive.press("Save")
    expect(olive.card("History")).to_contain_text(
        re.compile("C-mine → C-last.*C-theirs → C-mine.*C-1 → C-theirs")
    )
    assert record(team, id)["fields"]["date"] == "2026-05-06"
    assert olive.barriers() == []


def test_a_copy_and_a_new_account_are_accepted_only_in_so_many_words(visit, team):
    enter(team, "D-1")
    copy = enter(team, "D-again", invoice_number="D-1", date="2026-03-15")
    changed = enter(team, "D-2", iban=LITHUANIAN, date="2026-03-16")
    olive = visit(team, width=375, color_scheme="dark")
    olive.follow("Review")
    expect(olive.page.get_by_role("row", name="Date")).to_have_text("DateMar 15, 2026Mar 14, 2026")
    assert olive.barriers() == []
    olive.press("Compare the pages")
    expect(olive.dialog.get_by_role("img", name="Page 1 of D-1.pdf")).to_be_visible()
    olive.press("Close")

    olive.press("Save and next")
    expect(olive.dialog.get_by_role("button", name="Go back")).to_be_focused()
    keys(olive, "Enter")
    olive.press("Dismiss")
    at(olive, "D-2")
    olive.press("Save and next")
    olive.submit("I have asked the vendor")
    olive.sees("Nothing needs you")
    assert [record(team, id)["status"] for id in (copy, changed)] == ["dismissed", "ready"]


def test_what_was_left_out_is_put_back_with_a_click(visit, team):
    suggestions = {"buyer": "Tidewater Surveys", "line_items": LINES}
    id = enter(team, "S-1", line_items=None, suggestions=suggestions)
    olive = visit(team)
    olive.go(f"/invoices/{id}")
    olive.follow("Correct")
    olive.sees("Use “Tidewater Surveys”")
    assert olive.barriers() == []

    olive.press("Use the suggested rows")
    expect(olive.page.get_by_role("button", name="Use the suggested rows")).to_have_count(0)
    olive.press("Save")

    saved = eventually(lambda: "line_items" in (now := record(team, id))["fields"] and now)
    assert saved["fields"]["line_items"][0]["description"] == "Ruled notebooks"
    assert saved["suggestions"] == {"buyer": "Tidewater Surveys"}
