"""Backing up a stack and restoring it into a new one, whose bucket gives other version ids and lower sequencers."""

import itertools
from dataclasses import replace
from datetime import timedelta

import pytest

from postroom.errors import Conflict, InvalidInput
from postroom.operations import replay
from postroom.operations.backup import restorer
from postroom.operations.backup.folder import Damaged
from postroom.operations.backup.snapshot import back_up
from postroom.storage import bulk, objects
from postroom.storage.items import OutboxRow, Team
from postroom.storage.table import Update
from postroom.teams import bootstrap
from tests.api_caller import Caller
from tests.bank_statements import camt, debits_for, entry, one_line_for
from tests.integration.conftest import create_state_machine
from tests.integration.office import COMPANY, amounts, invoice
from tests.integration.pipeline import OWNER_IDENTITY

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backup"


@pytest.fixture
def anew(pipeline):
    """Makes the stack a new one, as `postroom init` leaves it, and gives its owner."""

    def anew():
        store = pipeline.outside
        store.table.delete_many(list(map(bulk.item_of, bulk.scan(store))))
        bulk.delete_versions(store, list(bulk.versions(store)))
        objects.Folder(store, "").erase()
        store.step_functions.delete_state_machine(
            stateMachineArn=f"{store.state_machine_prefix}process-upload"
        )
        create_state_machine(store, "process-upload")
        pipeline.events, pipeline.executions, pipeline._sequencers = [], {}, itertools.count(1)
        owner = bootstrap.create_team(store, "acme", "Newcomer")
        bootstrap.create_example_trigger(store, owner)
        (newcomer := Caller.of(pipeline.store, owner)).post("/sign-in-codes")
        return newcomer

    return anew


def restore(pipeline, folder):
    """With the events that S3 sends for it, as late as they could come."""
    restorer.restore(pipeline.outside, folder, restorer.check(pipeline.outside, folder))
    for key, version_id in list(bulk.versions(pipeline.outside))[::-1]:
        pipeline.notify(key, version_id, principal=OWNER_IDENTITY)
    pipeline.deliver()
    pipeline.sweep()
    pipeline.settle()


def seen_by(caller, pipeline):
    def without_versions(value):
        if isinstance(value, dict):
            return {name: without_versions(each) for name, each in value.items() if "version_id" not in name}
        return list(map(without_versions, value)) if isinstance(value, list) else value

    documents, records = caller.items("/documents"), caller.items("/records")
    paths = ["/runs", "/triggers", "/members", "/vendors", "/payments"]
    paths += [f"/documents/{each['id']}/{what}" for each in documents for what in ("grants", "evidence")]
    paths += [f"/records/{each['id']}/history" for each in records]
    contents = [(pipeline.content(each["key"]), pipeline.versions(each["key"])) for each in documents]
    return without_versions([documents, records, *map(caller.items, paths)]), contents


def test_all_comes_back_and_nothing_runs_or_is_sent_again(office, olive, pipeline, folder, anew):
    olive.patch("/policy", company=COMPANY)
    olive.post("/webhooks", url="https://example.com/")
    office.receive("a.txt", invoice("A-0"))
    office.receive("a.txt", invoice("A-1"))
    office.receive("credit.txt", invoice("C-1", 10, title="Credit note"))
    assert office.pay("a.txt").json["total"] == 108
    private = office.receive("b+ ü.txt", invoice("B-7"), visibility="private")
    olive.post(
        f"/documents/{private['document_id']}/grants", member_id=olive.add("Mia").id, capability="view"
    )
    office.correct("b+ ü.txt", buyer=COMPANY["name"])
    pipeline.settle()
    before, audit = seen_by(olive, pipeline), pipeline.audit

    back_up(pipeline.outside, "old", folder)
    newcomer = anew()
    restore(pipeline, folder)

    assert seen_by(olive, pipeline) == seen_by(newcomer, pipeline) == before
    assert (pipeline.executions, pipeline.audit) == ({}, ["team.restored", *audit])
    assert list(pipeline.table.all(OutboxRow.of("acme", "webhooks"))) == []
    assert list(replay.missed_versions(pipeline.outside, "acme", timedelta())) == []
    olive.items(f"/triggers/{office.trigger.id}/fires")
    olive.post(f"/triggers/{office.trigger.id}/backfill")
    assert pipeline.executions == {}

    office.run("b+ ü.txt")
    assert office.extracted("b+ ü.txt")["buyer"] == COMPANY["name"]
    assert office.receive("b+ ü.txt", invoice("B-2"))["fields"]["invoice_number"] == "B-2"
    assert (office.extracted("b+ ü.txt")["invoice_number"], office.stale("b+ ü.txt")) == ("B-2", [])
    assert office.receive("copy.txt", invoice("A-1"))["flags"][0]["code"] == "duplicate"


@pytest.mark.parametrize("pass_number", [1, 2])
def test_what_changes_during_a_backup_is_made_whole(
    office, olive, pipeline, folder, anew, monkeypatch, pass_number
):
    olive.patch("/policy", company=COMPANY)
    office.receive("paid.txt", invoice("P-1"))
    doomed = office.receive("doomed.txt", invoice("D-2"))
    olive.upload("inbox/running.txt", invoice("R-3"))
    passes, scan = itertools.count(), bulk.scan

    def interrupted(store):
        if next(passes) == pass_number:
            office.receive("late.txt", invoice("L-4"))
            office.pay("paid.txt")
            olive.delete(f"/documents/{doomed['document_id']}", outputs=True)
        return scan(store)

    with monkeypatch.context() as patch:
        patch.setattr(bulk, "scan", interrupted)
        back_up(pipeline.outside, "old", folder)
    anew()
    restore(pipeline, folder)

    statuses = {each["key"].removeprefix("inbox/"): each["status"] for each in olive.items("/records")}
    assert statuses == {"paid.txt": "scheduled", "running.txt": "ready", "late.txt": "ready"}
    assert office.keys(status="scheduled") == ["paid.txt"]
    assert [(run.key, run.status) for run in pipeline.runs if "doomed" not in run.key] == [
        (f"inbox/{name}.txt", "succeeded") for name in ("paid", "running", "late")
    ]
    assert [each["key"] for each in olive.items("/documents") if each["stale"]] == []


def test_after_a_restore_nothing_is_paid_until_an_admin_has_compared(
    books, olive, pipeline, folder, anew, postroom
):
    books.enter("a.txt")
    books.enter("b.txt", "HL-2", 50)
    mia = olive.add("Mia")
    back_up(pipeline.outside, "old", folder)
    assert books.pay("a.txt").status == 201
    olive.delete(f"/members/{mia.id}")
    anew()
    restore(pipeline, folder)

    refused = books.pay()
    assert refused.status == 409 and "compare with the bank" in refused.json["message"]
    assert any(
        each.startswith("Mia (member), tokens: 1") for each in restorer.ways_in(pipeline.outside, "acme")
    )
    assert mia.send("POST", "/payments/resume").status == 403
    books.mark_paid("a.txt")
    postroom("payments resume --yes")
    assert amounts(books.pay()) == {"HL-2": 60} and "payments.resumed" in pipeline.audit


def test_a_statement_that_accounts_for_the_time_since_the_backup_ends_the_wait(books, pipeline, folder, anew):
    for number in (1, 2, 3):
        books.enter(f"{number}.txt", f"HL-{number}", 100 * number)
    [returned] = debits_for(books.pay_into_file("3.txt").content)
    books.import_statement(camt(returned, replace(returned, amount=-returned.amount, returned="AC04")))
    back_up(pipeline.outside, "old", folder)
    file = books.pay_into_file("1.txt").content
    anew()
    restore(pipeline, folder)
    assert books.record("3.txt")["status"] == "needs_review"

    def still_open(statement, **more):
        return books.import_statement(statement, **more)["restore"]["still_open"]

    [debit] = debits_for(file)
    assert "waits" in still_open(camt(replace(one_line_for(file), count=0)), resume=True)
    assert books.pay("2.txt").status == 409
    books.match(*books.lines("waiting"), "1.txt")
    assert still_open(camt(debit, kind="054")) is None
    assert books.pay("2.txt").status == 409
    assert books.import_statement(camt(debit, kind="054"), resume=True)["restore"]["resumed"]
    assert amounts(books.pay()) == {"HL-2": 240}


@pytest.mark.parametrize(
    ("line", "days", "why"),
    [
        ({"name": "Town Bank"}, (-9, -5), "no statement covers"),
        ({"name": "Town Bank"}, (3, 9), "no statement covers"),
        ({"name": "Town Bank"}, (0, 2), "no statement covers"),
        ({"name": "SEPA batch"}, (0, 9), "a lost file"),
    ],
)
def test_a_statement_that_leaves_something_open_does_not(books, store, clock, line, days, why):
    books.olive.patch("/policy", company=COMPANY)
    store.table.write(Update(Team.at("acme"), [Team.restored_from.set(clock())]))
    first, last = ((clock() + timedelta(each)).date().isoformat() for each in days)
    clock.advance(days=9)
    answer = books.import_statement(camt(entry(-9, last, **line), first_day=first), resume=True)["restore"]
    assert why in answer["still_open"] and not answer["resumed"]


def test_a_backup_fetches_only_what_it_lacks_even_after_being_cut_short(
    office, olive, pipeline, folder, monkeypatch
):
    first = office.receive("a.txt")
    fetched, fetch = [], bulk.fetch

    def failing(store, bucket, *place):
        if bucket == store.work_bucket:
            raise OSError("the network is down")
        return fetched.append(place) or fetch(store, bucket, *place)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="down"):
        patch.setattr(bulk, "fetch", failing)
        back_up(pipeline.outside, "old", folder)
    made = back_up(pipeline.outside, "old", folder)
    assert made["fetched"] == made["counts"]["objects"] - len(fetched) > 0 < len(fetched)

    olive.upload("note.txt")
    olive.delete(f"/documents/{first['document_id']}", outputs=True)
    assert back_up(pipeline.outside, "old", folder)["fetched"] == 1
    assert not any(b"Harbour" in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_any_damage_and_a_stack_in_use_are_refused_before_anything_changes(office, pipeline, folder, anew):
    office.receive("a.txt")
    back_up(pipeline.outside, "old", folder)
    with pytest.raises(Conflict, match="in use"):
        restorer.check(pipeline.outside, folder)
    anew()
    with pytest.raises(Conflict, match="other teams"):
        back_up(pipeline.outside, "new", folder)
    with pytest.raises(InvalidInput, match="other files"):
        back_up(pipeline.outside, "new", folder.parent)

    files = [file for file in folder.rglob("*") if file.is_file()]
    assert len(files) > 5
    for file in files:
        content = bytearray(file.read_bytes())
        file.write_bytes(content[:60] + bytes([content[60] ^ 1]) + content[61:])
        with pytest.raises(Damaged):
            restorer.check(pipeline.outside, folder)
        file.write_bytes(content)


def test_a_restore_that_was_cut_short_starts_over(office, olive, pipeline, folder, anew, monkeypatch):
    office.receive("a.txt")
    before = seen_by(olive, pipeline)
    back_up(pipeline.outside, "old", folder)
    newcomer = anew()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(restorer, "_keep_ways_in", lambda *_: 1 / 0)
        restore(pipeline, folder)
    since = Caller.of(pipeline.store, bootstrap.create_team(pipeline.outside, "acme"))
    restore(pipeline, folder)
    assert seen_by(newcomer, pipeline) == seen_by(since, pipeline) == before
