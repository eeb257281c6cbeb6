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


@pytest.mark.parametrize("name", PLANS)
def test_a_run_that_skips_nothing_passes_every_step_in_order(name):
    states, passed = states_of(PLANS[name]), ["probe"]
    while following := states[passed[-1]].get("Choices", [states[passed[-1]]])[0].get("Next"):
        passed.append(following)

    assert [state for state in passed if " " not in state] == [
        "probe",
        *(step.name for step in PLANS[name].steps),
    ]
    assert all(state["Default"] in states for state in states.values() if state["Type"] == "Choice")


def test_a_skipped_step_leads_on_to_the_next():
    choice = states_of(PLANS["process-upload"])["form needed?"]
    assert choice["Choices"][0]["Variable"] == "$.progress.runs.form"
    assert choice["Default"] == "split translate"


@pytest.mark.parametrize(
    ("error", "retries"),
    [
        ("StepFailed", 0),
        ("SpendCapReached", 0),
        ("WorkflowChanged", 0),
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
    [batch] = states["extract"]["ItemProcessor"]["States"].values()
    for task in (states["probe"], states["text"], batch):
        assert first_retrier(task, error)["MaxAttempts"] == retries
