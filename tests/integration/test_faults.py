"""Exactly once under faults: each AWS call of each handler fails in turn, and then many things fail at random."""

import random
import secrets
from collections import Counter
from contextlib import suppress

import pytest
from botocore.exceptions import ClientError

from functions.runtime import Unhandled
from postroom.catalogue import publisher
from postroom.intake import fires
from postroom.storage.items import QueueEntry
from postroom.storage.table import Contended
from tests.integration.pipeline import sample

# A handler that runs in the middle of another flushes the metrics of both.
pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")

MOST_CALLS = 14  # that one handler makes for one upload
CAP = 2


class Crash(BaseException):
    """The worker is gone, so no `except Exception` of its own sees this."""


def crash(_):
    raise Crash


def lose_the_reply(operation):
    raise ClientError({"Error": {"Code": "InternalFailure"}}, operation)


def throttle(operation):
    raise ClientError({"Error": {"Code": "ThrottlingException"}}, operation)


def conflict(operation):
    if operation == "TransactWriteItems":
        reasons = [{"Code": "TransactionConflict"}, {"Code": "None"}]
        raise ClientError(
            {"Error": {"Code": "TransactionCanceledException"}, "CancellationReasons": reasons}, operation
        )
    if operation in ("UpdateItem", "PutItem"):
        raise ClientError({"Error": {"Code": "TransactionConflictException"}}, operation)


class World:
    """Recovers as AWS does: Lambda delivers a failed event again, and Step Functions retries a failed task."""

    def __init__(self, pipeline):
        self.pipeline, self.uploads = pipeline, {}
        self.before = self.after = lambda operation: None
        self.runs_made, self.most_running = Counter(), 0
        self.trigger = pipeline.add_trigger()
        pipeline.set_team(cap=CAP)
        for service in ("dynamodb", "s3", "stepfunctions"):
            events = pipeline.store.client(service).meta.events
            events.register("before-call", lambda model, **_: self.before(model.name))
            events.register("after-call", self._answered)

    def _answered(self, parsed, context, model, **_):
        for write in context["asked"].get("TransactItems", []) if "Error" not in parsed else []:
            item = write.get("Put", {}).get("Item", {})
            if item.get("kind") == {"S": "run"}:
                self.runs_made[item["key"]["S"], item["version_id"]["S"]] += 1
        self.most_running = max(self.most_running, len(self.pipeline.running))
        self.after(model.name)

    def upload(self, key):
        earlier = self.uploads.setdefault(key, [])
        earlier.append(f"{key} version {len(earlier) + 1}".encode())
        return self.pipeline.upload(key, earlier[-1])

    def deliver(self, event):
        try:
            self.pipeline.deliver(event)
        except (Crash, ClientError, Contended, Unhandled):
            self.pipeline.events.append(event)

    def advance(self, execution):
        execution.retries = 100
        with suppress(Crash):
            execution.advance()

    def recover(self):
        self.before = self.after = lambda operation: None
        self.pipeline.settle()
        while self.pipeline.team.running:
            self.pipeline.sweep()
            self.pipeline.settle()

    def check(self):
        pipeline, count = self.pipeline, sum(map(len, self.uploads.values()))
        assert list(self.runs_made.values()) == [1] * count, "one run for each version"
        assert len(pipeline.fires(self.trigger)) == len(pipeline.executions) == count, (
            "one execution for each run"
        )
        assert [run.error_code or run.status for run in pipeline.runs] == ["succeeded"] * count, (
            "every run succeeds"
        )
        assert self.most_running <= CAP, "never over the cap"
        assert (pipeline.team.running, list(pipeline.table.all(QueueEntry.of("acme")))) == (set(), []), (
            "no slot held"
        )
        for key, contents in self.uploads.items():
            output, newest = f"{key}.loud.txt", contents[-1]
            written = pipeline.versions(output)
            assert written == sorted(set(written)), "one version for each output, and none stale over a newer"
            assert (pipeline.content(key), pipeline.content(output)) == (newest, newest.upper()), (
                "the newest is current"
            )


@pytest.fixture
def world(pipeline):
    return World(pipeline)


def fail_each_handler_at(world, number, moment, fault):
    """One upload, during which every handler's first try fails at its call of this number."""
    lengths = []

    def faulty(work, *arguments):
        calls = []

        def count(operation):
            calls.append(operation)
            if len(calls) == number:
                fault(operation)

        setattr(world, moment, count)
        work(*arguments)
        lengths.append(len(calls))
        setattr(world, moment, lambda operation: None)

    pipeline = world.pipeline
    faulty(world.deliver, world.upload(f"inbox/{moment}-{number}"))
    pipeline.deliver()
    [execution] = pipeline.running
    while execution.status == "RUNNING":
        done = len(execution.states)
        faulty(world.advance, execution)
        if len(execution.states) == done and execution.status == "RUNNING":
            execution.advance()
    for event in list(pipeline.events):
        faulty(world.deliver, event)
    world.recover()
    world.check()
    return max(lengths)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, MOST_CALLS + 1))
@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
def test_a_failure_before_or_after_any_call_loses_and_repeats_nothing(world, moment, fault, number):
    fail_each_handler_at(world, number, moment, fault)


@pytest.mark.slow
def test_those_were_all_the_calls(world):
    assert fail_each_handler_at(world, MOST_CALLS + 1, "before", crash) <= MOST_CALLS


def test_the_sweeper_alone_starts_a_run_whose_trigger_died_before_start_execution(world, pipeline):
    world.before = lambda operation: crash(operation) if operation == "StartExecution" else None
    world.deliver(world.upload("inbox/a"))
    pipeline.events.clear()
    assert (len(pipeline.runs), pipeline.executions) == (1, {})

    world.recover()

    world.check()


def storm(world, seed):
    """Events come twice, late, out of order or never, calls fail, and handlers run in the middle of each other."""
    dice, pipeline = random.Random(seed), world.pipeline
    to_upload, delivered, busy = ["inbox/a", "inbox/b", "inbox/a"], [], []

    def deliver():
        event = pipeline.events.pop(dice.randrange(len(pipeline.events)))
        delivered.append(event)
        if "Records" in event or dice.random() < 0.7:  # status events are best effort
            world.deliver(event)

    def try_twice(execution):
        with suppress(Crash, Exception):
            pipeline.call_tool(execution.task)

    def act():
        moves = [lambda: world.upload(to_upload.pop())] * len(to_upload) * 2 + [deliver] * len(
            pipeline.events
        ) * 2
        moves += [lambda: pipeline.events.append(dice.choice(delivered))] * bool(delivered)
        moves += [lambda: world.deliver(sample("sweep"))]
        for each in pipeline.running:
            moves += [lambda each=each: step(each)] * 3
        dice.choice(moves)()

    def step(execution):
        if execution in busy:
            return try_twice(execution)
        busy.append(execution)
        world.advance(execution)
        return busy.remove(execution)

    def before(operation, depth=[]):  # noqa: B006
        if (roll := dice.random()) < 0.06:
            dice.choice([crash, throttle, conflict, conflict])(operation)
        elif roll < 0.2 and operation.startswith(("Put", "Transact", "Head", "Start")) and not depth:
            depth.append(operation)
            act()
            depth.pop()

    world.before = before
    world.after = lambda operation: (
        dice.choice([crash, lose_the_reply])(operation) if dice.random() < 0.03 else None
    )
    for _ in range(28):
        act()
    pipeline.events += dice.sample(delivered, min(2, len(delivered)))
    world.recover()
    world.check()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_storm_of_faults_ends_with_everything_done_once(world, seed):
    storm(world, seed)


def sweep_through_the_faults(world):
    for number in range(MOST_CALLS, 0, -1):
        fail_each_handler_at(world, number, "after", lose_the_reply)


@pytest.mark.slow
def test_this_catches_a_fire_without_its_conditional_put(world, monkeypatch):
    monkeypatch.setattr(fires, "FIRST_FIRE", None)

    with pytest.raises(AssertionError, match="one run for each version"):
        sweep_through_the_faults(world)


@pytest.mark.slow
def test_this_catches_a_publish_without_its_write_id(world, monkeypatch):
    monkeypatch.setattr(publisher, "write_id", lambda run, output: secrets.token_hex(16))

    with pytest.raises(AssertionError, match="every run succeeds"):
        sweep_through_the_faults(world)
