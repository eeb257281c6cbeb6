"""The queue, the budget, and how a run ends."""

import json

import pytest

from postroom.engine.failures import StepError
from postroom.errors import Conflict, Forbidden
from postroom.runs import manual_runs, queue
from postroom.runs.manifests import manifest_of
from postroom.teams.access import Principal
from tests.integration.pipeline import sample
from tests.scripted_model import HttpError


@pytest.fixture
def arrive(pipeline):
    pipeline.add_trigger()
    return lambda *names: pipeline.deliver(*(pipeline.upload(f"inbox/{name}") for name in names))


@pytest.fixture
def who(owner):
    return Principal.of(owner)


def statuses(pipeline):
    return [run.status for run in pipeline.runs]


def test_runs_start_oldest_first_and_never_over_the_cap(pipeline, arrive):
    pipeline.set_team(cap=2)
    arrive("a", "b", "c", "d")
    assert statuses(pipeline) == ["running", "running", "queued", "queued"]

    pipeline.running[1].finish()
    ended = pipeline.events[-1]
    pipeline.deliver(ended, ended)

    assert statuses(pipeline) == ["running", "succeeded", "running", "queued"]
    assert len(pipeline.running) == len(pipeline.team.running) == 2


def test_the_calls_for_a_run_do_not_grow_with_the_queue(pipeline, arrive):
    def calls_for_one_more():
        pipeline.calls.clear()
        arrive(f"{len(pipeline.runs)}")
        pipeline.running[0].finish()
        pipeline.deliver()
        return pipeline.calls.copy()

    pipeline.set_team(cap=1)
    arrive("first")
    short = calls_for_one_more()
    arrive(*"abcdef")

    assert calls_for_one_more() == short
    assert "Scan" not in short


def test_a_spent_budget_holds_even_a_run_that_needs_no_model_until_it_is_raised(pipeline, arrive):
    pipeline.set_team(daily_tokens=0)
    arrive("a")
    assert statuses(pipeline) == ["queued"]
    assert "budget of 0 tokens is spent" in queue.budget(pipeline.store, "acme").waiting

    pipeline.set_team(daily_tokens=1)
    queue.dispatch(pipeline.store, "acme")

    assert statuses(pipeline) == ["running"]


def test_every_reply_is_metered_and_the_queue_resumes_when_the_day_turns(
    pipeline, configured_model, clock, capsys
):
    configured_model.script("!")
    pipeline.add_trigger(input={"shout": {"questions": 2}})
    pipeline.set_team(cap=1, daily_tokens=200)
    pipeline.upload("inbox/a")
    pipeline.upload("inbox/b")
    pipeline.settle()
    assert [(run.status, run.tokens) for run in pipeline.runs] == [("succeeded", 240), ("queued", 0)]
    assert queue.budget(pipeline.store, "acme").used == 240

    clock.advance(minutes=10)
    capsys.readouterr()
    pipeline.sweep()
    assert 600 <= json.loads(capsys.readouterr().out.splitlines()[-1])["QueueAgeSeconds"][0] < 700

    clock.advance(days=1)
    pipeline.sweep()
    assert statuses(pipeline) == ["succeeded", "running"]


def test_a_run_stops_at_the_teams_token_ceiling(pipeline, configured_model):
    configured_model.script("!")
    pipeline.add_trigger(input={"shout": {"questions": 9}})
    pipeline.set_team(run_tokens=200)
    pipeline.upload("inbox/a")

    pipeline.settle()

    [run] = pipeline.runs
    assert (run.status, run.error_code, len(configured_model.requests)) == ("failed", "limit_exceeded", 2)


def test_a_spend_cap_pauses_the_queue_instead_of_failing_its_runs(pipeline, configured_model, clock):
    configured_model.script(HttpError(429, "enforced_spend_limit_reached"))
    pipeline.add_trigger(input={"shout": {"questions": 1}})
    pipeline.set_team(cap=1)
    pipeline.upload("inbox/a")
    pipeline.upload("inbox/b")
    pipeline.settle()
    assert statuses(pipeline) == ["queued", "queued"]
    assert "spend cap" in queue.budget(pipeline.store, "acme").waiting

    clock.advance(minutes=16)
    pipeline.sweep()
    pipeline.settle()
    assert (statuses(pipeline), len(configured_model.requests)) == (["queued", "queued"], 2)

    configured_model.script("!")
    queue.resume(pipeline.store, "acme")
    pipeline.settle()
    assert statuses(pipeline) == ["succeeded", "succeeded"]
    assert pipeline.runs[0].execution == f"{pipeline.runs[0].id}-3"


def test_an_interrupted_run_starts_over_without_publishing_twice(pipeline, arrive):
    arrive("a")
    [first] = pipeline.running
    first.finish()
    pipeline.events.pop()
    first.end("FAILED", "States.ServiceRestart")

    pipeline.settle()

    assert (statuses(pipeline), len(pipeline.executions)) == (["succeeded"], 2)
    assert pipeline.versions("inbox/a.loud.txt") == [b"HELLO"]


def test_a_run_whose_workflow_keeps_changing_fails_in_the_end(pipeline, arrive, clock, monkeypatch):
    monkeypatch.setattr("postroom.runs.completion.MAX_RESTARTS", 3)
    arrive("a")
    while pipeline.running:
        [execution] = pipeline.running
        execution.task["plan"] = "an older one"
        execution.advance()
        pipeline.deliver()
        clock.advance(minutes=1)
        pipeline.sweep()

    assert [(run.status, run.error_code, run.executions) for run in pipeline.runs] == [
        ("failed", "workflow_changed", 4)
    ]


def test_an_execution_whose_status_event_never_comes_is_closed_by_the_sweeper(pipeline, arrive):
    pipeline.set_team(cap=1)
    arrive("a", "b")
    pipeline.running[0].finish()
    pipeline.events.clear()

    pipeline.sweep()

    assert statuses(pipeline) == ["succeeded", "running"]
    assert pipeline.team.running == {pipeline.runs[1].id}


@pytest.mark.parametrize(
    ("ending", "status", "code"),
    [
        (("FAILED", "Sandbox.Timedout"), "failed", "timeout"),
        (("FAILED", "Runtime.ExitError"), "failed", "error"),
        (("TIMED_OUT",), "failed", "timeout"),
        (("ABORTED",), "cancelled", "stopped"),
        (("SUCCEEDED",), "failed", "error"),
    ],
)
def test_an_execution_that_ends_without_a_record_still_gives_its_run_a_reason(
    pipeline, arrive, ending, status, code
):
    arrive("a")
    pipeline.running[0].advance()
    pipeline.running[0].end(*ending)

    pipeline.deliver()

    [run] = pipeline.runs
    manifest = manifest_of(pipeline.store, run)
    assert (run.status, run.error_code, pipeline.team.running) == (status, code, set())
    assert (manifest.status, manifest.steps[-1].detail) == (status, run.error_message)


def test_a_second_copy_of_a_task_that_fails_does_not_fail_a_run_that_succeeded(pipeline, arrive):
    arrive("a")
    [execution] = pipeline.running
    execution.finish()
    pipeline.before("GetObject", lambda: 1 / 0)
    with pytest.raises(StepError):
        pipeline.call_tool(execution.task)

    pipeline.deliver()

    assert statuses(pipeline) == ["succeeded"]


def test_the_end_of_an_execution_that_is_no_runs_is_ignored(pipeline, arrive):
    arrive("a")
    pipeline.deliver(sample("sfn-execution-ended"))

    assert statuses(pipeline) == ["running"]


def test_a_queued_run_and_a_running_one_can_be_cancelled(pipeline, arrive, who, add_member):
    pipeline.set_team(cap=1)
    arrive("a", "b", "c")
    running, queued, _ = pipeline.runs
    [execution] = pipeline.running
    execution.advance()
    with pytest.raises(Forbidden):
        manual_runs.cancel(pipeline.store, Principal.of(add_member("Vic", "viewer")), running)

    for run in (queued, running, running):
        assert manual_runs.cancel(pipeline.store, who, run).status == "cancelled"
    assert execution.status == "ABORTED"
    execution.advance()  # a task that was already on its way
    pipeline.settle()

    assert statuses(pipeline) == ["cancelled", "cancelled", "succeeded"]
    assert pipeline.versions("inbox/a.loud.txt") == []
    with pytest.raises(Conflict):
        manual_runs.cancel(pipeline.store, who, pipeline.runs[2])


def test_a_request_repeated_with_its_idempotency_key_is_one_run(pipeline, who):
    pipeline.deliver(pipeline.upload("a"))

    def start(key, **options):
        return manual_runs.start_by_hand(pipeline.store, who, pipeline.document("a"), "loud", options, key).id

    assert start("monday") == start("monday")
    assert len({start("monday"), start(None), start(None)}) == len(pipeline.executions) == 3
    with pytest.raises(Conflict):
        start("monday", shout={"suffix": ".other"})


def test_an_execution_started_in_the_console_is_recorded_audited_and_metered(
    pipeline, configured_model, add_uploader
):
    configured_model.script("!")
    bea = add_uploader("Bea")
    pipeline.deliver(pipeline.upload("a", principal=bea.identity))
    execution = pipeline.start_in_console({"team": "acme", "key": "a", "input": {"shout": {"questions": 1}}})
    execution.advance()
    assert pipeline.team.running == {pipeline.runs[0].id}

    pipeline.settle()

    [run] = pipeline.runs
    assert (run.origin, run.status, run.principal, run.tokens) == ("console", "succeeded", bea.id, 120)
    assert "run.started_in_console" in pipeline.audit
    assert pipeline.team.running == set()


def test_a_new_execution_with_an_old_ones_input_is_a_re_run(pipeline, arrive):
    arrive("a")
    pipeline.settle()

    pipeline.start_in_console(next(iter(pipeline.executions.values())).input)
    pipeline.settle()

    assert [(run.origin, run.status) for run in pipeline.runs] == [
        ("trigger", "succeeded"),
        ("console", "succeeded"),
    ]


def test_a_wrong_input_in_the_console_is_explained_there(pipeline):
    pipeline.deliver(pipeline.upload("a"))
    inputs = {
        "the input must be": {"Comment": "Insert your JSON here"},
        "no document with that key": {"team": "acme", "key": "acme/a"},
        "no such member": {"team": "acme", "key": "a", "member": "nobody"},
    }
    executions = [pipeline.start_in_console(each, name=f"try-{n}") for n, each in enumerate(inputs.values())]

    pipeline.settle()

    assert [said in execution.cause for said, execution in zip(inputs, executions, strict=True)] == [True] * 3
    assert pipeline.runs == []


def test_a_redrive_reopens_its_run_and_a_late_event_does_not_close_it(pipeline, configured_model):
    configured_model.script(HttpError(403), "!")
    pipeline.add_trigger(input={"shout": {"questions": 1}})
    pipeline.deliver(pipeline.upload("inbox/a"))
    [execution] = pipeline.running
    execution.finish()
    failed = pipeline.events[-1]
    pipeline.deliver()
    assert "403" in pipeline.runs[0].error_message

    execution.redrive()
    execution.finish()
    pipeline.deliver(failed)
    assert (statuses(pipeline), len(pipeline.team.running)) == (["running"], 1)
    pipeline.deliver()

    [run] = pipeline.runs
    assert (run.status, run.error_code, run.tokens, pipeline.team.running) == ("succeeded", None, 120, set())
    assert manifest_of(pipeline.store, run).steps[-1].attempts[0].reason.startswith("the model answered 403")
    assert pipeline.audit.count("run.redriven") == 1


def test_a_redrive_does_not_undo_a_cancel(pipeline, arrive, who):
    arrive("a")
    [execution] = pipeline.running
    manual_runs.cancel(pipeline.store, who, pipeline.runs[0])

    execution.redrive()
    pipeline.settle()

    assert (statuses(pipeline), pipeline.keys) == (["cancelled"], ["inbox/a"])
