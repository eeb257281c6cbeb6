"""The deployed function that answers long requests, and the console's part in them."""

import json

from postroom.api import files
from postroom.api.app import handle
from tests.api_caller import Reply, event_for
from tests.e2e.ledger import enter


def answered_here(team, target, seconds, body=None):
    """The API's reply, made in this process so that its limits can be small."""
    headers = {"Authorization": f"Bearer {team.token}", "Prefer": "respond-async"}
    event = event_for("POST" if body else "GET", f"/api{target}", headers, json.dumps(body or {}).encode())
    return Reply.of(handle(event, team.store, seconds))


def test_a_client_that_follows_redirects_gets_a_jobs_answer(team):
    enter(team, "J-1")
    begun = answered_here(team, "/records/totals", seconds=0)
    found = team.api.get(f"/records/totals{begun.headers['Location']}", follow_redirects=True)
    assert (begun.status, found.json()) == (202, team.api.get("/records/totals").json())


def test_the_console_follows_a_job_and_fetches_a_large_file(visit, team, monkeypatch):
    def export(reply):
        said = {"status": reply.status, "content_type": "application/json", "body": reply.content}
        olive.page.route("**/records/export?*", lambda route: route.fulfill(**said), times=1)
        olive.press("Export")
        with olive.page.expect_download() as saved:
            olive.submit("Export")
            if reply.status == 202:
                olive.sees("records so far")
        return saved.value.path().read_bytes()

    enter(team, "J-2")
    olive = visit(team)
    olive.go("/invoices")
    whole = team.api.get("/records/export").content
    assert b"J-2" in whole and export(answered_here(team, "/records/export", seconds=0)) == whole
    monkeypatch.setattr(files, "MAX_ANSWER_BYTES", 10)
    assert export(answered_here(team, "/records/export?redirect=false", seconds=60)) == whole
