"""Plans as state machines. The deployed tests run them; these hold what an emulator would let pass."""

from collections import defaultdict

import pytest

from postroom.workflows.registry import available_workflows
from stacks.definition import definition

PLANS = {name: workflow.plan for name, workflow in available_workflows().items()}


def states_of(plan):
    return definition(plan, defaultdict(lambda: "function"))["States"]


def first_retrier(task, error):
    return next(each for each in task["Retry"] if {error, "States.ALL"} & set(each["ErrorEquals"]))


def main_path(states, name):
    return [name, *main_path(states, states[name]["Next"])] if "Next" in states[name] else [name]


def test_the_main_job_is_four_states():
    assert main_path(states_of(PLANS["process-upload"]), "text") == ["text", "fields", "form", "translate"]


@pytest.mark.parametrize("name", PLANS)
def test_every_step_is_in_one_stage_or_map_and_every_state_can_be_reached(name):
    plan, states = PLANS[name], states_of(PLANS[name])
    assert [step for stage in plan.stages for step in (*stage.steps, stage.then) if step] == list(plan.steps)
    ways = [
        way for state in states.values() for way in (state, *state.get("Catch", state.get("Choices", ())))
    ]
    assert {way.get("Next", way.get("Default")) for way in ways} - {None} == set(list(states)[1:])


@pytest.mark.parametrize(
    ("error", "retries"),
    [
        ("StepFailed", 0),
        ("SpendCapReached", 0),
        ("WorkflowChanged", 0),
        ("StagePaused", 0),
        ("StepTimeout", 1),
        ("Sandbox.Timedout", 1),
        ("Lambda.Unknown", 1),
        ("ModelBusy", 5),
        ("Lambda.TooManyRequestsException", 10),
        ("Runtime.OutOfMemory", 2),
    ],
)
def test_how_often_an_error_is_retried(error, retries):
    states = states_of(PLANS["process-upload"])
    [batch] = states["extract, spread"]["ItemProcessor"]["States"].values()
    for task in (states["text"], states["fields"], states["fields, resumed"], batch):
        assert first_retrier(task, error)["MaxAttempts"] == retries
