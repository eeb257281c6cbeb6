"""Settings, automations and runs, in a real browser."""

import re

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
    olive.sees("has been used or has expired; ask an admin of your team for a new one")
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
    olive.page.get_by_label("More actions").click()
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
    olive.dialog.get_by_label("Language").select_option(label="Dutch")
    olive.submit("Add", Term="ledger", Translate_it_as="grootboek")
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
    olive.go("/payments")
    expect(olive.page.get_by_role("main")).to_contain_text("admin")
    expect(olive.page.get_by_role("main")).not_to_contain_text(re.compile("team:|books:"))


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

    team.api.post("/glossary", json={"source": "due date", "target": "termine", "locale": "it"})
    olive.press("Translate Due date")
    olive.submit("Save", In_Italian="Scadenza")
    olive.sees("The glossary has 'termine' for 'due date'")


def test_an_automation_is_made_with_pickers_and_run_again_where_it_failed(visit, team):
    team.put("templates/slip.md", b"Kindly pay\n\n{{vendor}}")
    template = eventually(lambda: team.api.get("/documents?key=templates/slip.md").json()["items"])[0]
    team.api.patch(f"/documents/{template['id']}", json={"visibility": "private"})
    olive = visit(team)
    olive.go("/automations")
    olive.press("New automation")
    olive.dialog.get_by_label("Kind of document").select_option(label="Receipt")
    olive.dialog.get_by_label("Form to fill").select_option(label="slip.md")
    for language in ("Japanese", "Dutch", "Spanish"):
        olive.press(f"Remove {language}")
    olive.dialog.get_by_label("Translate into").select_option(label="Italian")
    assert olive.barriers() == []
    olive.submit("Create", Name="Slips", Folder_to_watch="slips")
    olive.sees("“slip.md” is not open to the team")
    olive.press("Done")
    expect(olive.row("Slips")).to_contain_text("read as Receipt · fills slip.md · translated into Italian")
    olive.follow("Slips")
    olive.follow("Form wording")
    olive.press("Translate Kindly pay")
    olive.submit("Save", In_Italian="Si prega di pagare")
    olive.sees("Every line is translated")

    team.api.delete(f"/documents/{template['id']}")
    team.put("slips/a.pdf")
    olive.page.go_back()
    olive.sees("Failed")
    team.put("templates/slip.md", b"{{vendor}}")
    eventually(lambda: team.api.get("/documents?key=templates/slip.md").json()["items"])
    olive.press("Run on earlier files…")
    olive.submit("Run")
    expect(olive.card("History").get_by_role("listitem")).to_have_text([re.compile("a.pdf.*Done")])
    olive.go("/settings/audit")
    olive.sees("ran the automation “Slips” on 1 earlier file.")
    assert olive.barriers() == []


def test_a_new_role_says_what_it_needs_and_a_removal_whose_access_it_ends(visit, team, stack):
    ada = team.colleague("Ada").api
    mina = team.api.post("/members", json={"name": "Mina"}).json()
    code = ada.post("/sign-in-codes", json={"member_id": mina["id"]}).json()["code"]
    team.api.post("/sessions", json={"code": code})
    olive = visit(team, width=390)
    olive.go("/settings")
    groups = olive.page.get_by_role("navigation", name="Settings").get_by_role("link")
    expect(groups).to_have_text(["People", "Company", "Languages", "Connections", "Activity"])
    assert len({each.bounding_box()["y"] for each in groups.all()}) == 1
    olive.press("Remove Ada")
    expect(olive.dialog).to_contain_text("Mina's signed-in browser")
    olive.press("Cancel")
    olive.press("Edit Mina")
    olive.dialog.get_by_label("Role").select_option("admin")
    olive.sees("Mina will need a new sign-in link")
    assert olive.barriers() == []
    olive.submit("Save")
    olive.page.goto(olive.dialog.get_by_label("Link", exact=True).input_value())
    expect(olive.page.get_by_text(f"admin of {team.name}")).to_be_attached()


def test_a_message_that_an_earlier_release_stored_names_no_variable_or_permission(visit, team):
    stored = {
        "no model configured: set POSTROOM_MODEL to translate 'Total' to fr": "There is no wording in French for",
        "no model configured: set POSTROOM_MODEL, since only a model can read it": "This takes a model, since only",
        "It is a copy. That one is inbox/March 2026/a.pdf.": "That one is a.pdf.",
        "there is no document 'templates/2026/slip.md'": "There is no document “slip.md”.",
        "the role viewer does not allow workflows:run": "The role viewer does not give the right to run workflows.",
    }
    olive = visit(team)
    olive.go("/runs")
    for said, shown in stored.items():
        olive.page.route(
            "**/api/runs/x", lambda route, _, said=said: route.fulfill(status=400, json={"message": said})
        )
        olive.go(f"/runs/x?{len(said)}")
        olive.sees(shown)
