"""Very many records and vendors, in small: pages of two rows, no time for a request, and no room for a file."""

import csv
import io
import json
from contextlib import suppress
from functools import partial
from itertools import count
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import openpyxl
import pytest

from functions.jobs.handler import handler
from postroom.api import app, files, jobs
from postroom.cli.remote import client
from postroom.invoices import workbook
from postroom.operations import sweeper
from postroom.payables import vendor_book
from postroom.records import queries
from postroom.storage import bulk, functions, objects
from postroom.storage.glances import glance
from postroom.storage.items import RecordRow, Team, Vendor
from postroom.storage.table import Put, Table, Update
from postroom.teams.access import Principal
from tests import api_caller
from tests.integration.office import DUTCH, VENDOR
from tests.integration.pipeline import CONTEXT
from tests.integration.test_faults import Crash
from tests.integration.test_register import sheets

ASYNC = {"Prefer": "respond-async"}
JOB_CONTEXT = SimpleNamespace(**vars(CONTEXT), get_remaining_time_in_millis=lambda: 900_000)


@pytest.fixture
def max(olive):
    return olive.add("Max")


@pytest.fixture
def year(books, max, monkeypatch):
    """Seven invoices of 120, 240 and so on, of which the last is private, and a credit note of 60 on the first."""
    for number in range(1, 8):
        private = "private" if number == 7 else None
        books.enter(
            f"{number}.txt", f"HL-{number}", 100 * number, date=f"2026-0{number}-01", visibility=private
        )
    more = {"refers_to": ["HL-1"]}
    books.enter_with("credit.txt", "C-1", 50, title="Credit note", date="2026-09-01", more=more)
    page = Table.page
    monkeypatch.setattr(
        Table,
        "page",
        lambda self, listing, cursor=None, limit=None, where=None: page(
            self, listing, cursor, limit or 2, where
        ),
    )
    monkeypatch.setattr(queries, "PAGES_AHEAD", 2)
    return books


@pytest.fixture
def hurry(pipeline, monkeypatch):
    """Calling it leaves requests no time. It gives the list of the jobs that are then sent off."""

    def hurry():
        sent = []
        monkeypatch.setattr(api_caller, "handle", partial(app.handle, seconds=0))
        monkeypatch.setattr(functions, "send", lambda store, name, event: sent.append(json.dumps(event)))
        monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
        return sent

    return hurry


def work(sent):
    handler(json.loads(sent[-1]), JOB_CONTEXT)


def owed_by_month(totals):
    return {each["month"][-1]: each["owed"] for each in totals}


def test_totals_over_many_pages_count_what_the_caller_may_read(year, olive, max):
    owed = {"1": 60, "2": 240, "3": 360, "4": 480, "5": 600, "6": 720, "9": 0}
    assert owed_by_month(max.items("/records/totals", by="month")) == owed
    assert owed_by_month(olive.items("/records/totals", by="month")) == owed | {"7": 840}
    assert owed_by_month(olive.items("/records/totals", by="month", to="2026-01-31")) == {"1": 60}
    ids = ",".join(year.record(name)["id"] for name in ("7.txt", "2.txt"))
    assert [each["total"] for each in max.items("/records/totals", ids=f"{ids},{ids},unknown")] == [240]


def test_a_record_whose_date_moves_on_meanwhile_counts_once(year, owner, store):
    records = queries.every_record(store, Principal.of(owner), queries.RecordFilter(), queries.unhurried)
    assert next(records).row.key == "inbox/1.txt"
    year.correct("1.txt", date="2026-12-01")
    assert [each.row.key for each in records] == [f"inbox/{name}.txt" for name in (*"234567", "credit")]


def test_only_totals_by_status_wait_for_a_new_policy(year, olive, monkeypatch):
    whole = olive.get("/records/totals")
    monkeypatch.setattr(sweeper, "catch_up", partial(sweeper.catch_up, seconds=-1))
    olive.patch("/policy", approval_above=500)
    assert olive.get("/records/totals") == whole
    assert olive.send("GET", "/records/totals", status="ready").status == 409


def test_too_many_records_are_refused(year, olive, monkeypatch):
    monkeypatch.setattr(queries, "MAX_AT_ONCE", 7)
    for path in ("/records/totals", "/records/export", "/records"):
        reply = olive.send("GET", path, sort="total") if path == "/records" else olive.send("GET", path)
        assert (reply.status, "over 7 records" in reply.json["message"]) == (413, True)
    assert olive.items("/records/totals", to="2026-07-31")[0]["count"] == 7


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/records/totals", {"by": "month", "min_total": 200}),
        ("/records/export", {"rows": "line_items"}),
        ("/records", {"sort": "-total"}),
        ("/vendors", {}),
    ],
)
def test_a_job_gives_the_answer_that_the_request_would_have(year, max, hurry, path, query):
    whole, sent = max.send("GET", path, **query), hurry()
    begun = max.send("GET", path, **query)
    job = begun.json["job"]
    assert (begun.status, begun.headers["Location"]) == (303, f"?job={job}")
    assert max.send("GET", path, headers=ASYNC, job=job).status == 202
    assert max.token not in sent[0]
    work(sent)
    assert max.send("GET", path, job=job) == whole and whole.status == 200


def test_a_job_is_for_the_member_who_asked_while_they_are_as_they_were(year, olive, max, hurry, clock):
    olive.patch(f"/members/{max.id}", role="admin")
    sent = hurry()
    job = max.send("GET", "/records/totals").json["job"]
    work(sent)

    def status(caller, path="/records/totals"):
        return caller.send("GET", path, job=job).status

    stranger = api_caller.Caller(olive.store, None)
    assert [status(each) for each in (max, olive, max.narrowed("workflows:read"), stranger)] == [
        200,
        404,
        403,
        401,
    ]
    assert status(max, "/vendors") == 404
    olive.patch(f"/members/{max.id}", role="member")
    assert status(max) == 404
    olive.patch(f"/members/{max.id}", role="admin")
    clock.advance(minutes=16)
    assert status(max) == 404


def test_a_job_reports_its_progress_and_says_when_it_has_no_more_time(year, olive, store, hurry, monkeypatch):
    sent, seen = hurry(), []
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 0)
    job = olive.send("GET", "/records/totals").json["job"]
    store.client("dynamodb").meta.events.register(
        "after-call.dynamodb.UpdateItem",
        lambda **_: seen.append(store.table.get(jobs.Job.at("acme", job)).records),
    )
    work(sent)
    assert sorted(set(seen)) == [2, 4, 6, 8]
    job = olive.send("GET", "/records/totals").json["job"]
    jobs.work(store, json.loads(sent[-1]), 0, app.reply_to)
    assert olive.send("GET", "/records/totals", job=job).status == 413


@pytest.mark.parametrize("moment", ["before-call", "after-call"])
def test_a_failure_at_each_write_of_a_job_never_gives_a_wrong_answer(year, olive, store, hurry, moment):
    whole, sent, left = olive.get("/records/totals"), hurry(), [0]

    def fail(model, **_):
        if model.name.startswith(("Put", "Update")):
            left[0] -= 1
            if left[0] == 0:
                raise Crash

    for service in ("dynamodb", "s3"):
        store.client(service).meta.events.register_first(moment, fail)
    for number in count(1):
        job = olive.send("GET", "/records/totals").json["job"]
        left[0] = number
        with suppress(Crash):
            work(sent)
        if left[0] > 0:
            break
        reply = olive.send("GET", "/records/totals", job=job)
        assert reply.status == 303 or reply.json == whole
        work(sent)  # as Lambda does
        assert olive.get("/records/totals", job=job) == whole
    assert number > 2


def test_the_command_follows_a_job(year, postroom, hurry, monkeypatch):
    whole, sent = postroom("records totals"), hurry()
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=lambda _: work(sent)))
    assert postroom("records totals") == f"0 records so far…\n{whole}"


def test_a_large_file_is_fetched_from_the_bucket(year, olive, store, monkeypatch):
    whole = olive.send("GET", "/records/export").content
    monkeypatch.setattr(files, "MAX_ANSWER_BYTES", len(whole) - 1)
    sent_on = olive.send("GET", "/records/export")
    assert sent_on.status == 303
    for url in (sent_on.headers["Location"], olive.get("/records/export", redirect=False)["url"]):
        name = unquote(urlsplit(url).path).partition("answers/acme/")[2]
        assert objects.answers(store, "acme").get(name) == whole
    assert (
        sum(float(row["_amount"]) for row in csv.DictReader(io.StringIO(whole.decode("utf-8-sig")))) == 3300
    )


def test_rows_that_do_not_fit_a_sheet_go_on_in_another(year, olive, monkeypatch):
    whole = sheets(olive.send("GET", "/records/export", format="xlsx").content)
    monkeypatch.setattr(workbook, "MAX_ROWS", 5)
    parts = sheets(olive.send("GET", "/records/export", format="xlsx").content)
    assert "Lines" not in parts and len(parts["Lines 1 of 2"]) == 5
    assert parts["Lines 1 of 2"] + parts["Lines 2 of 2"] == whole["Lines"]


def test_markup_in_a_workbook_stays_text(books, olive):
    vendor = "<r><t>a</t></r></is><f>1+1</f><is><r><t> b</t></r>"
    books.enter("a.txt", vendor=vendor)
    book = openpyxl.load_workbook(io.BytesIO(olive.send("GET", "/records/export", format="xlsx").content))
    assert (book["Documents"]["B2"].value, book["Documents"]["B2"].data_type) == (vendor, "s")


def test_a_sorted_list_keeps_its_order_and_asks_the_access_rule_for_each_page(
    year, olive, max, store, monkeypatch
):
    def amounts(items):
        return [each["amount"] for each in items]

    assert amounts(max.items("/records", sort="total", limit=2)) == [-60, 120, 240, 360, 480, 600, 720]
    query = {"sort": "-total", "limit": 3}
    query["cursor"] = max.get("/records", **query)["next"]
    olive.patch(f"/documents/{year.record('2.txt')['document_id']}", visibility="private")
    monkeypatch.setattr(queries, "MAX_AT_ONCE", 0)  # a later page does not read them all
    assert amounts(max.items("/records", **query)) == [360, 120, -60]
    objects.answers(store, "acme").erase()
    assert max.send("GET", "/records", **query).status == 400


def test_a_glance_shows_what_the_item_holds_and_cannot_be_stored(year, store):
    for raw in bulk.scan(store):
        item, seen = bulk.item_of(raw), glance(raw)
        for name in item.get_attributes().keys() - {"kind"}:
            assert getattr(seen, name) == getattr(item, name), (raw["kind"], name)
    [row, *_] = store.glancing.table.page(RecordRow.of("acme")).items
    with pytest.raises(TypeError, match="cannot be stored"):
        store.table.write(Put(row))


def names(caller, **query):
    return [each["name"] for each in caller.items("/vendors", **query)]


def test_a_page_of_vendors_reads_the_same_however_many_there_are(books, olive, store):
    def read_for_a_page():
        read, events = [], store.client("dynamodb").meta.events
        events.register("after-call", note := lambda parsed, **_: read.append(parsed.get("Count", 1)))
        assert [each["name"] for each in olive.get("/vendors", limit=2)["items"]] == ["Ábel 1", "abel 2"]
        events.unregister("after-call", note)
        return sorted(read)

    books.import_vendors(("Zed", "", ""), ("abel 2", "", ""), ("Ábel 1", "", ""), ("Moss", "", ""))
    olive.get("/vendors")
    few = read_for_a_page()
    books.import_vendors(*((f"Mill {number}", "", "") for number in range(30)))
    assert read_for_a_page() == few
    assert names(olive, limit=7) == [
        "Ábel 1",
        "abel 2",
        *sorted(f"Mill {n}" for n in range(30)),
        "Moss",
        "Zed",
    ]


def test_a_page_of_vendors_ends_once_it_has_read_enough_records(year, olive, monkeypatch):
    year.enter("mill.txt", "M-1", 10, "Mill Ltd", DUTCH)
    whole = olive.get("/vendors")["items"]
    assert [(each["name"], each["totals"][0]["owed"]) for each in whole] == [(VENDOR, 3300), ("Mill Ltd", 12)]
    monkeypatch.setattr(vendor_book, "AT_ONCE", 1)
    monkeypatch.setattr(vendor_book, "RECORDS_A_PAGE", 8)
    assert (olive.get("/vendors")["items"], olive.items("/vendors")) == (whole[:1], whole)


def test_vendors_from_before_the_index_are_all_listed_or_none(books, olive, store, monkeypatch):
    books.import_vendors(*((name, "", "") for name in ("Cole", "Abel", "Bell")))
    for vendor in store.table.all(Vendor.of("acme")):
        store.table.write(Update(vendor.place(), [Vendor.gsi1pk.remove(), Vendor.gsi1sk.remove()]))
    store.table.write(Update(Team.at("acme"), [Team.has_vendor_order.remove()]))
    monkeypatch.setattr(sweeper.vendor_order, "VENDORS_A_PAGE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(sweeper, "catch_up", partial(sweeper.catch_up, seconds=-1))
        assert olive.send("GET", "/vendors").status == 409
    assert names(olive) == ["Abel", "Bell", "Cole"]
