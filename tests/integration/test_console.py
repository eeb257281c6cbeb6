"""The console's files as the API's function serves them, and the routes that exist for it."""

import posixpath
import re

import pytest

from postroom import console
from postroom.runs import queue
from postroom.storage.items import Run
from tests.api_caller import Caller, Reply, event_for


@pytest.fixture
def fetch(store):
    return lambda path, method="GET": Reply.of(console.serve(event_for(method, path, {}), store))


def addresses_in(page):
    return re.findall(r'(?:href|src)="(.*?)"', page.content.decode())


def test_the_page_may_reach_only_itself_and_the_bucket(fetch):
    headers = fetch("/").headers
    policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))

    assert policy["default-src"] == policy["frame-ancestors"] == policy["trusted-types"] == "'none'"
    assert policy["style-src"] == "'self'"
    assert re.fullmatch(r"'self' 'sha256-\S+'", policy["script-src"])
    assert policy["connect-src"] == "'self' https://postroom-documents.s3.amazonaws.com"
    assert headers["Cache-Control"] == "no-store"


def test_every_file_that_the_page_or_a_module_names_is_served_and_may_be_kept(fetch):
    wanted = addresses_in(fetch("/"))
    folder = posixpath.dirname(wanted[0])
    wanted += [f"{folder}/main.js"] + [
        f"{folder}/{path.relative_to(console.STATIC)}" for path in console.STATIC.glob("screens/**/*.js")
    ]
    served = set()
    while wanted:
        reply = fetch(f"/{(path := wanted.pop())}")
        assert reply.status == 200, path
        assert "immutable" in reply.headers["Cache-Control"]
        served.add(path)
        named = re.findall(r'(?:from |import\()"(\..*?)"', reply.content.decode())
        wanted += {posixpath.normpath(f"{posixpath.dirname(path)}/{name}") for name in named} - served

    assert len(served) == len(list(console.STATIC.rglob("*.*"))) - len(["index.html", "boot.js"])


def test_nothing_else_is_served(fetch):
    folder = posixpath.dirname(addresses_in(fetch("/"))[0])

    for path in ["/main.js", "/static-0/main.js", f"/{folder}/../__init__.py", f"/{folder}/index.html"]:
        assert fetch(path).status == 404
    assert fetch("/", "POST").status == 405


def test_a_run_gives_the_schema_of_its_fields_to_those_who_can_read_that(store, owner):
    olive = Caller.of(store, owner)
    mina, source = olive.add("Mina"), olive.upload("note.txt")
    schema = b'{"type": "object", "properties": {"room": {"type": "string"}}}'
    olive.upload("schemas/booking.json", schema, visibility="private")
    usual = olive.post("/runs", document_id=source)["id"]
    own = olive.post("/runs", document_id=source, input={"schema": "schemas/booking.json"})["id"]

    assert "total" in mina.get(f"/runs/{usual}/schema")["properties"]
    assert list(olive.get(f"/runs/{own}/schema")["properties"]) == ["room"]
    assert mina.send("GET", f"/runs/{own}/schema").status == 404


def test_a_failed_run_needs_attention_until_another_follows_it(store, owner):
    olive = Caller.of(store, owner)
    id = olive.post("/runs", document_id=olive.upload("note.txt"))["id"]
    queue.finish(store, store.table.get(Run.at("acme", id)), "failed", [])

    assert [run["id"] for run in olive.items("/runs", attention="true", status="failed")] == [id]
    olive.post(f"/runs/{id}/rerun")
    assert olive.items("/runs", attention="true", status="failed") == []
