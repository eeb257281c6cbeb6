"""The API and its commands on the deployed stack."""

import csv
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import httpx2

from tests.e2e.harness import FAMILY, INBOX, INVOICE, eventually


def upload(team, key, content):
    ticket = team.api.post("/uploads", json={"key": key, "content_type": "text/plain"}).json()
    httpx2.put(
        ticket["url"], headers=ticket["headers"], content=content, trust_env=False, timeout=60
    ).raise_for_status()


def test_from_init_to_export_with_the_commands(stack, postroom, tmp_path):
    scans, name = tmp_path / "scans", "May/請求書 c++ 50%.pdf"
    (scans / "May").mkdir(parents=True)
    for file, content in ((name, INVOICE), ("empty.pdf", b""), (".DS_Store", b"junk")):
        (scans / file).write_bytes(content)
    postroom("init", "--state", stack.state, "--team", f"init-{os.urandom(4).hex()}")
    assert stat.S_IMODE((tmp_path / "config/postroom/config.json").stat().st_mode) == 0o600

    put = postroom("put", "scans", "--wait", "--visibility", "private", code=1)
    assert f"{name}: succeeded" in put.stdout and "empty.pdf: failed: The file is empty" in put.stderr

    postroom("member", "add", "Vic", "--role", "viewer")
    as_vic = {"POSTROOM_TOKEN": postroom("token", "create", "--member", "vic").stdout.strip()}
    assert "no document" in postroom("get", INBOX + name, code=1, **as_vic).stderr
    postroom("share", INBOX + name, "Vic", "--expires", "1d")
    postroom("get", INBOX, "--out", "out", **as_vic)
    saved = sorted(str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*.*"))
    assert saved == [name + suffix for suffix in ("", *FAMILY)]
    assert (tmp_path / "out" / name).read_bytes() == INVOICE

    assert "empty.pdf is left out" in postroom("export", INBOX, "--out", "all.csv").stderr
    [row] = csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines())
    assert (row["_source"], row["total"]) == (INBOX + name, "7163.68")

    postroom("rm", INBOX + name, "--outputs")
    assert [each["key"] for each in json.loads(postroom("ls", "--json").stdout)] == [f"{INBOX}empty.pdf"]


def test_a_client_that_follows_the_redirect_gets_an_attachment(team):
    upload(team, "page.html", b"<script>alert(1)</script>")
    [document] = eventually(lambda: team.api.get("/documents", params={"prefix": "page"}).json()["items"])
    download = team.api.get(f"/documents/{document['id']}/content", follow_redirects=True)
    assert download.content == b"<script>alert(1)</script>"
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert download.headers["Content-Type"] == "application/octet-stream"


def test_fifty_uploads_under_a_cap_of_three_never_run_more_than_three_at_once(stack, team):
    team.add_trigger("notes/", workflow="word-count")
    team.api.patch("/budget", json={"concurrency": 3}).raise_for_status()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: upload(team, f"notes/{number}.txt", b"three small words"), range(50)))
    runs = team.succeeded_runs(50, seconds=400)
    # Step Functions' own times, not ours.
    executions = [
        stack.store.step_functions.describe_execution(executionArn=stack.store.execution_arn(run))
        for run in runs
    ]
    changes = sorted(
        (each[moment], step) for each in executions for moment, step in (("startDate", 1), ("stopDate", -1))
    )
    assert max(accumulate(step for _, step in changes)) == 3


def test_a_spent_budget_stalls_the_queue_and_raising_it_drains_the_queue(team, model):
    model.script('{"colour": "green"}')
    team.add_trigger(
        "notes/", input={"schema": {"type": "object", "properties": {"colour": {"type": "string"}}}}
    )
    team.api.patch("/budget", json={"concurrency": 1, "daily_tokens": 1}).raise_for_status()
    for number in range(3):
        upload(team, f"notes/{number}.txt", b"The door is green.")

    def stalled():
        budget = team.api.get("/triggers").json()["budget"]
        return (budget["running"], budget["queued"], budget["remaining_tokens"]) == (0, 2, 0)

    eventually(stalled, "the queue to stall")
    waiting = team.api.get("/runs", params={"status": "queued"}).json()["items"]
    assert ["budget" in run["waiting"] for run in waiting] == [True, True]
    team.api.patch("/budget", json={"daily_tokens": 1_000_000}).raise_for_status()
    runs = team.succeeded_runs(3)
    assert team.api.get("/usage").json()["used_tokens"] == sum(run.tokens for run in runs)
