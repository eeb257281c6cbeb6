"""Settings, automations and runs, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.e2e.harness import INBOX, eventually
from tests.receiver import Receiver

pytestmark = pytest.mark.browser


def test_a_link_signs_in_once_and_signing_out_ends_the_session(visit, team, stack):
    olive = visit(team)
    assert olive.page.url == f"{olive.home}#/invoices"
    [session] = olive.page.evaluate("Object.values(localStorage)")
    olive.press("Sign out")
    expect(olive.button("Sign in")).to_be_visible()
    with stack.api(session) as api:
        assert api.get("/me").status_code == 401
    olive.page.goto(olive.link)
    olive.sees("has been used or has expired")
    olive.page.get_by_label("Or paste a link or a token").fill(team.token)
    olive.press("Sign in")
    olive.sees("No invoices yet")
    assert team.token not in olive.page.evaluate("JSON.stringify(localStorage)")


def test_a_spent_budget_is_explained_and_a_waiting_run_can_be_cancelled(visit, team):
    olive = visit(team)
    olive.go("/settings/budget")
    olive.press("Change")
    olive.submit("Save", Tokens_a_day="0", Tokens_for_one_run="20.000")
    olive.sees("New runs will wait")
    assert team.api.get("/usage").json()["run_tokens"] == 20_000
    team.put(f"{INBOX}invoice.pdf")
    [run] = eventually(team.runs)
    olive.follow("Automations")
    olive.sees("1 run is waiting")
    olive.page.get_by_role("switch", name="Invoices").click()
    expect(olive.page.get_by_role("switch", checked=False)).to_be_focused()
    olive.go(f"/runs/{run.id}")
    olive.press("Cancel run")
    olive.submit("Cancel the run")
    olive.press("Run again")
    olive.sees("Waiting to start")
    assert [run.status for run in team.runs()] == ["cancelled", "queued"]
    olive.follow("Open the document")
    olive.press("Delete")
    olive.submit("Delete")
    olive.sees("wait for that run to end, or cancel it")
    team.api.post(f"/runs/{team.runs()[-1].id}/cancel")
    olive.submit("Delete")
    olive.sees("This folder is empty")


def test_settings_are_changed_by_those_who_may_and_not_offered_to_others(visit, team, stack):
    olive = visit(team)
    olive.follow("Settings")
    olive.press("Add member")
    olive.submit("Add", Name="Mina")
    olive.row("Mina").get_by_role("button", name="Sign-in link").click()
    link = olive.dialog.get_by_label("Link", exact=True).input_value()
    olive.go("/settings/tokens")
    olive.press("New token")
    olive.dialog.get_by_label("Read documents").check()
    olive.submit("Create", What_it_is_for="Ledger")
    with stack.api(olive.dialog.get_by_label("Token", exact=True).input_value()) as api:
        assert api.get("/me").json()["permissions"] == ["files:read"]
    olive.go("/settings/glossary")
    olive.press("Add term")
    olive.submit("Add", Term="ledger", Translate_it_as="grootboek", Language="nl")
    olive.sees("grootboek")

    olive.page.goto(link)
    olive.sees(f"member of {team.name}")
    for route, shown in [
        ("/settings/glossary", "grootboek"),
        ("/settings/budget", "Limits"),
        ("/automations", "Invoices"),
    ]:
        olive.go(route)
        olive.sees(shown)
        expect(olive.page.get_by_role("main").locator("button:visible")).to_have_count(0)


def test_a_webhook_is_tried_and_a_forms_missing_line_is_translated(visit, team):
    olive = visit(team)
    olive.go("/settings/webhooks")
    with Receiver() as receiver:
        olive.press("Add webhook")
        olive.submit("Add", Address=receiver.url)
        secret = olive.dialog.get_by_label("Secret", exact=True).input_value()
        olive.press("Done")
        olive.follow(receiver.url)
        olive.press("Send a test")
        olive.sees("answered 204")
        assert olive.barriers() == []
        assert receiver.received[0].is_signed_with(secret)

    olive.go("/settings/wording?locale=it")
    olive.press("Translate Due date")
    olive.submit("Save", In_Italian="Scadenza")
    expect(olive.row("Due date")).to_contain_text("Scadenza")
    assert olive.barriers() == []
