"""From a change to its receiver, and back into the log."""

import itertools
import threading
from contextlib import suppress
from datetime import datetime, timedelta

import pytest
import standardwebhooks
from botocore.exceptions import ClientError

from functions.webhooks.handler import handler
from postroom.storage.items import OutboxRow
from postroom.storage.items.webhooks import DueDelivery, Webhook
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.webhooks import deliveries, hooks, http_post, messages, sender
from tests.integration.office import FIELDS, VENDOR, invoice
from tests.integration.pipeline import CONTEXT, sample
from tests.integration.test_faults import Crash, crash, lose_the_reply
from tests.receiver import Receiver


@pytest.fixture
def receiver(pipeline, monkeypatch):
    monkeypatch.setattr(Store, "emulated", True)
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hook(olive, receiver):
    return olive.post("/webhooks", url=receiver.url)


def send():
    handler(sample("sweep"), CONTEXT)


def log(caller, hook, **query):
    """Oldest first."""
    return caller.items(f"/webhooks/{hook['id']}/deliveries", **query)[::-1]


def statuses(caller, hook):
    return [each["status"] for each in log(caller, hook)]


def ping(caller, hook):
    return caller.post(f"/webhooks/{hook['id']}/test")


def test_a_records_life_is_told_signed_and_as_it_was_at_each_event(office, olive, receiver, hook):
    record = office.receive("a.txt")
    office.correct("a.txt", buyer="Fenwick Joinery")
    office.decide("a.txt", "dismiss")
    send()

    bodies = [
        standardwebhooks.Webhook(hook["secret"]).verify(each.body, each.headers) for each in receiver.received
    ]
    told = {body["type"]: body["data"] for body in bodies}
    assert told.keys() - {"record.updated"} == {
        "record.created",
        "run.succeeded",
        "record.corrected",
        "record.dismissed",
    }
    created, corrected = told["record.created"], told["record.corrected"]
    assert (created["id"], created["key"], created["fields"]["vendor"]) == (
        record["id"],
        "inbox/a.txt",
        VENDOR,
    )
    assert (created["revision"], "buyer" in created["fields"]) == (1, False)
    assert (corrected["revision"], corrected["fields"]["buyer"]) == (2, "Fenwick Joinery")
    assert (told["record.dismissed"]["status"], told["run.succeeded"]["record_ids"]) == (
        "dismissed",
        [record["id"]],
    )
    assert [(each["id"], each["status"]) for each in log(olive, hook)] == [
        (each.id, "delivered") for each in receiver.received
    ]
    send()
    assert len(receiver.received) == len(bodies)
    assert hook["secret"] not in str([olive.items(path) for path in ("/webhooks", "/audit")])


def test_an_event_names_the_flags_that_held_its_record_then(office, receiver, hook):
    office.receive("a.txt"), office.receive("copy.txt")
    office.decide("copy.txt", "accept")
    send()

    told = [
        each.json for each in receiver.received if each.json["type"] in ("record.created", "record.accepted")
    ]
    assert [each["data"]["flags"] for each in told] == [[], ["duplicate"], []]


def test_every_end_of_a_run_is_told_with_its_cause(office, olive, receiver):
    olive.post("/webhooks", url=receiver.url, events=["run.*"])
    office.receive("sums.txt", invoice().replace(b"120.00", b"125.00"))
    office.receive("damaged.pdf", b"%PDF-1.7 and no more")
    olive.upload("later.txt")
    olive.post(f"/runs/{olive.post('/runs', key='later.txt', workflow='loud')['id']}/cancel")
    office.pipeline.settle()
    send()

    assert receiver.events == ["run.refused", "run.failed", "run.cancelled"]
    for each in receiver.received:
        assert each.json["data"]["error"] == olive.get(f"/runs/{each.json['data']['id']}")["error"] != {}


def test_a_deleted_documents_words_are_never_sent(office, olive, receiver, hook):
    record = office.receive("a.txt")
    olive.delete(f"/documents/{record['document_id']}")
    send()

    [deleted] = receiver.received
    assert deleted.json["data"] == {"id": record["id"], "document_id": record["document_id"]}
    assert set(statuses(olive, hook)[:-1]) == {"withheld"}


def test_fields_too_long_for_a_receiver_are_left_to_be_fetched(olive, receiver, hook, monkeypatch):
    monkeypatch.setattr(messages, "MAX_FIELDS_BYTES", 50)
    olive.post("/runs", document_id=olive.upload("a.txt"), fields=FIELDS)
    send()
    assert receiver.received[0].json["data"]["fields"] is None


def test_it_is_retried_for_over_a_day_under_one_id_and_can_then_be_resent(olive, receiver, hook, clock):
    receiver.answer, began = 500, clock()
    ping(olive, hook)
    while due := log(olive, hook)[0]["next_attempt_at"]:
        tried = len(receiver.received)
        clock.ahead += datetime.fromisoformat(due) - clock()
        send()
        assert len(receiver.received) == tried + 1
        if tried:
            send()
            assert len(receiver.received) == tried + 1, "not before its time"

    [failed] = log(olive, hook, status="failed")
    assert timedelta(days=1) < clock() - began < timedelta(days=2)
    assert [each["status_code"] for each in failed["attempts"]] == [500] * 9
    assert "answered 500" in olive.get(f"/webhooks/{hook['id']}")["problem"]

    receiver.answer = 200
    assert len(olive.post(f"/webhooks/{hook['id']}/resend")["items"]) == 1
    send()
    assert (statuses(olive, hook), olive.get(f"/webhooks/{hook['id']}")["problem"]) == (["delivered"], None)
    assert len({(each.id, each.body) for each in receiver.received}) == 1
    assert all(each.is_signed_with(hook["secret"]) for each in receiver.received)


def test_an_event_that_the_receiver_chokes_on_holds_back_no_other(olive, receiver, hook):
    receiver.answer = lambda _: 500 if len(receiver.received) == 1 else 200
    ping(olive, hook), ping(olive, hook)
    send()
    assert statuses(olive, hook) == ["pending", "delivered"]


def test_a_dead_receiver_delays_no_run_and_no_other_webhook(
    office, olive, receiver, hook, monkeypatch, clock
):
    with Receiver() as dead:
        silent = olive.post("/webhooks", url=dead.url)
        assert (office.receive("a.txt")["status"], dead.received) == ("ready", [])

        # It stays silent until the other has had everything, which it could not if they took turns.
        others_done = threading.Event()
        receiver.answer = lambda _: ("run.succeeded" in receiver.events and others_done.set()) or 200
        dead.answer = lambda _: others_done.wait(60) and 429
        send()
        assert (others_done.is_set(), len(dead.received)) == (True, 1)
        assert set(statuses(olive, hook)) == {"delivered"}

        monkeypatch.setattr(http_post, "SECONDS", 0.2)
        dead.answer = dead.hang
        clock.advance(minutes=1)
        send()
        assert "did not answer" in olive.get(f"/webhooks/{silent['id']}")["problem"]
        assert sum(len(each["attempts"]) for each in log(olive, silent)) == 2, "one try a sweep"


@pytest.mark.parametrize("loss", ["demoted", "removed", "sponsor removed"])
def test_nothing_is_sent_once_its_maker_may_not_read_it_until_an_admin_takes_over(olive, receiver, loss):
    ada = olive.add("Ada", "admin")
    maker = ada.add("Alias", "admin") if loss == "sponsor removed" else ada
    hook = maker.post("/webhooks", url=receiver.url)
    olive.post("/runs", document_id=olive.upload("a.txt", visibility="private"), fields=FIELDS)
    olive.patch(f"/members/{ada.id}", role="member") if loss == "demoted" else olive.delete(
        f"/members/{ada.id}"
    )
    send()
    assert (receiver.received, statuses(olive, hook)) == ([], ["pending"])
    assert "no longer manages" in olive.get(f"/webhooks/{hook['id']}")["problem"]

    assert olive.patch(f"/webhooks/{hook['id']}", enabled=True)["member_name"] == "Olive"
    send()
    assert statuses(olive, hook) == ["delivered"]


def test_gone_turns_it_off_and_its_events_wait(olive, receiver, hook, clock):
    receiver.answer = 410
    ping(olive, hook), ping(olive, hook)
    send()
    assert (len(receiver.received), olive.send("POST", f"/webhooks/{hook['id']}/test").status) == (1, 409)

    receiver.answer = 200
    olive.patch(f"/webhooks/{hook['id']}", enabled=True)
    clock.advance(minutes=1)
    send()
    assert statuses(olive, hook) == ["delivered"] * 2


def test_both_secrets_sign_for_a_day_after_a_rotation(olive, receiver, hook, clock):
    secrets = [hook["secret"], olive.post(f"/webhooks/{hook['id']}/rotate")["secret"]]
    for expected in ([True, True], [False, True]):
        ping(olive, hook)
        send()
        assert list(map(receiver.received[-1].is_signed_with, secrets)) == expected
        clock.advance(days=1)


def test_a_deleted_webhook_gets_no_more_and_frees_its_place(olive, pipeline, receiver, hook, monkeypatch):
    monkeypatch.setattr(hooks, "MAX_WEBHOOKS", 1)
    assert olive.send("POST", "/webhooks", {"url": receiver.url}).status == 409
    ping(olive, hook)
    olive.delete(f"/webhooks/{hook['id']}")
    send()
    assert (receiver.received, pipeline.team.webhooks) == ([], 0)
    assert olive.send("DELETE", f"/webhooks/{hook['id']}").status == 404


def test_on_aws_this_machine_and_unknown_events_are_refused(olive):
    for body, cause in [
        ({"url": "http://127.0.0.1:8000/"}, "must be public"),
        ({"url": "https://example.com/", "events": ["record.shredded"]}, "there are record.created"),
        ({"url": "https://example.com/", "events": []}, "at least one"),
    ]:
        reply = olive.send("POST", "/webhooks", body)
        assert reply.status == 400 and cause in reply.json["message"]


def test_two_senders_send_once_and_a_resend_in_between_stands(olive, pipeline, receiver, hook):
    delivery = ping(olive, hook)
    pipeline.before("TransactWriteItems", lambda: sender.deliver(pipeline.outside, "acme", 0))
    receiver.answer = lambda _: sender.deliver(pipeline.outside, "acme", 0) and 200
    send()
    assert len(receiver.received) == 1

    def resend():
        olive.post(f"/webhooks/{hook['id']}/deliveries/{delivery['id']}/resend")

    receiver.answer = lambda _: (len(receiver.received) == 2 and resend()) or 200
    resend()
    send()
    assert [(each["status"], len(each["attempts"])) for each in log(olive, hook)] == [("delivered", 3)]


def fail_at_each_call(olive, pipeline, receiver, hook, clock, moment, fault):
    olive.post("/runs", document_id=olive.upload("a.txt"), fields=FIELDS)
    [told] = pipeline.table.all(OutboxRow.of("acme", "webhooks"))
    send()
    calls, failing = [], None

    def count(model, **_):
        calls.append(model.name)
        if len(calls) == failing:
            fault(model.name)

    for service in ("dynamodb", "s3"):
        pipeline.store.client(service).meta.events.register(f"{moment}-call", count)
    for number in itertools.count(1):
        [row] = OutboxRow.telling(pipeline.team, told.event, told.document_id, **told.detail)[-1:]
        pipeline.table.write(Put(row))
        receiver.received.clear()
        calls.clear()
        failing = number
        with suppress(Crash, ClientError):
            sender.deliver(pipeline.store, "acme", float("inf"))
        made, failing = len(calls), None
        clock.ahead += sender.LEASE
        sender.deliver(pipeline.outside, "acme", float("inf"))

        assert len({each.id for each in receiver.received}) == 1, "it arrives, under one id"
        if made < number:
            break
    assert number > 10 and statuses(olive, hook) == ["delivered"] * (number + 1)
    stored = pipeline.table.get(Webhook.at("acme", hook["id"]))
    assert [
        *pipeline.table.all(OutboxRow.of("acme", "webhooks")),
        *pipeline.table.all(DueDelivery.of(stored)),
    ] == []


@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
def test_a_failure_before_or_after_any_call_loses_no_event(
    olive, pipeline, receiver, hook, clock, moment, fault
):
    fail_at_each_call(olive, pipeline, receiver, hook, clock, moment, fault)


def test_this_catches_an_id_that_does_not_follow_from_the_event(
    olive, pipeline, receiver, hook, clock, monkeypatch
):
    monkeypatch.setattr(deliveries, "digest", lambda *_: deliveries.new_id())
    with pytest.raises(AssertionError, match="under one id"):
        fail_at_each_call(olive, pipeline, receiver, hook, clock, "before", crash)


def test_the_command(postroom, receiver):
    made = postroom(
        f"webhooks create {receiver.url} --event run.failed,run.refused --description Chat --json"
    )
    id = made["id"]
    assert "run.failed, run.refused" in postroom("webhooks") and "record.approved" in postroom(
        "webhooks events"
    )
    assert made["secret"] not in postroom(f"webhooks rotate {id}")
    assert postroom(f"webhooks update {id} --event '*' --json")["description"] == "Chat"
    postroom(f"webhooks disable {id}")
    assert "turned off" in postroom("webhooks")
    postroom(f"webhooks enable {id}")
    assert "No delivery has failed" in postroom(f"webhooks resend {id}")
    postroom(f"webhooks delete {id}")
    assert "No webhooks" in postroom("webhooks")
