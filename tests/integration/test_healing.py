"""What the stack mends with nobody asking: lost events, and runs that meet a deploy."""

import json

import pytest

from postroom.catalogue import uploads
from postroom.operations import healer
from postroom.storage import objects
from postroom.teams.access import Principal
from tests.integration.pipeline import CONTEXT, sample, trigger


@pytest.fixture
def failures(pipeline, monkeypatch):
    url = pipeline.outside.client("sqs").create_queue(QueueName="failures")["QueueUrl"]
    monkeypatch.setenv("POSTROOM_FAILURE_QUEUE", url)
    pipeline.add_trigger()
    return url


@pytest.fixture
def lose(pipeline, owner, failures):
    def upload_without_an_event(key, content=b"hello"):
        headers = uploads.issue_upload(pipeline.outside, Principal.of(owner), key, "text/plain")[1]
        pipeline.events.remove(pipeline.upload(key, content, ticket=headers[f"x-amz-meta-{objects.TICKET}"]))

    return upload_without_an_event


def patrol():
    return trigger(sample("sweep"), CONTEXT)


def test_lost_events_heal_in_order_once_they_are_overdue(pipeline, lose, clock):
    lose("inbox/a +", b"one")
    lose("inbox/a +", b"two")
    patrol()
    assert pipeline.runs == []

    clock.advance(minutes=6)
    assert patrol() == patrol() == {"ended": True, "left": 0}
    pipeline.settle()

    assert [run.status for run in pipeline.runs] == ["succeeded"] * 2
    assert pipeline.content("inbox/a +.loud.txt") == b"TWO"


def test_a_direct_upload_heals_only_if_its_writer_is_known(pipeline, failures, clock, monkeypatch):
    failed, _ = pipeline.upload("inbox/failed"), pipeline.upload("inbox/lost")
    pipeline.events.clear()
    message = json.dumps(sample("failure-queue-message") | {"requestPayload": failed})
    pipeline.outside.client("sqs").send_message(QueueUrl=failures, MessageBody=message)
    clock.advance(minutes=6)

    assert (patrol()["left"], [run.key for run in pipeline.runs]) == (1, ["inbox/failed"])
    monkeypatch.setenv("POSTROOM_DIRECT_WRITER", "AIDAEXAMPLEOWNER")
    assert (patrol()["left"], len(pipeline.runs)) == (0, 2)


def test_an_event_that_died_before_it_fired_is_finished(pipeline, failures, clock):
    def die():
        raise ConnectionError

    pipeline.before("TransactWriteItems", lambda: pipeline.before("Query", die))
    with pytest.raises(Exception, match="ConnectionError"):
        pipeline.deliver(pipeline.upload("inbox/a"))
    assert (pipeline.keys, pipeline.runs) == (["inbox/a"], [])

    clock.advance(minutes=6)
    patrol()

    assert len(pipeline.runs) == 1


def test_a_long_lap_goes_on_where_the_last_call_stopped(pipeline, lose, clock, monkeypatch):
    monkeypatch.setattr(healer, "KEYS_A_CALL", 2)
    for name in "abc":
        lose(f"inbox/{name}")
    clock.advance(minutes=6)

    assert (patrol()["ended"], len(pipeline.runs)) == (False, 2)
    assert (patrol()["ended"], len(pipeline.runs)) == (True, 3)


def test_a_run_outlasts_a_deploy_whose_state_machine_is_not_there_yet(pipeline, clock):
    pipeline.add_trigger()
    pipeline.deliver(pipeline.upload("inbox/a"))
    for _ in range(5):
        [execution] = pipeline.running
        execution.task["plan"] = "that of the release before"
        execution.finish()
        pipeline.deliver()
        clock.advance(minutes=1)
        pipeline.sweep()
    pipeline.settle()

    assert [(run.status, run.restarts) for run in pipeline.runs] == [("succeeded", 5)]
    assert pipeline.versions("inbox/a.loud.txt") == [b"HELLO"]
