"""A plan as a Step Functions definition: one state for each stage, and one Map for each fan-out.

The state holds a reference to the run and its `Progress`, never a result. Stages pass those through S3.

A stage that pauses leaves by a Catch, so that one which does not pays for no Choice:

    fields ──────────────────────────────────────────────────┬─▶ form
       ╰─▶ fields, resumed ─▶ is fields done? ───────────────╯
                 ▲                  ├─▶ extract, spread (a Map) ─╮
                 ╰──────────────────┴────────────────────────────╯
"""

from collections.abc import Mapping
from typing import Any

from postroom.engine.plan import RETRIES, RETRY_ERROR, RETRY_TIMEOUT, Plan, Retry, Stage, Step

State = dict[str, Any]

# A step's name has no spaces, so the names that are made here cannot collide with one.
FINISHED = "all done"
PAUSED = "StagePaused"
LONGEST_RUN_SECONDS = 24 * 60 * 60
NEVER_RETRIED = ["StepFailed", "SpendCapReached", "WorkflowChanged", PAUSED]
LAMBDA_TIMEOUTS = ["Sandbox.Timedout", "Lambda.Unknown"]
LAMBDA_TROUBLE = [
    "Lambda.TooManyRequestsException",
    "Lambda.ServiceException",
    "Lambda.AWSLambdaException",
    "Lambda.SdkClientException",
    "Lambda.ClientExecutionTimeoutException",
]


def definition(plan: Plan, functions: Mapping[str, str]) -> State:
    """`functions` gives the ARN of each host."""
    states: dict[str, State] = {}
    for stage, following in zip(plan.stages, [*(each.name for each in plan.stages[1:]), None], strict=True):
        states |= _stage(plan, stage, functions, stage.then.name if stage.then else following)
        if stage.then:
            states[stage.then.name] = _map(plan, stage.then, functions) | _then(following)
    return {"StartAt": plan.stages[0].name, "TimeoutSeconds": LONGEST_RUN_SECONDS, "States": states}


def _stage(plan: Plan, stage: Stage, functions: Mapping[str, str], following: str | None) -> dict[str, State]:
    # Its `step` is the one that is blamed if the task fails before any has begun.
    payload = _payload(plan, "stage", (stage.steps or [stage.then or stage])[0].name) | {"state.$": "$"}
    payload["stage"] = plan.stages.index(stage)
    first = _task(functions[stage.host], payload) | _then(following)
    if not stage.may_pause:
        return {stage.name: first}
    resumed, question = f"{stage.name}, resumed", f"is {stage.name} done?"
    maps = {f"{step.name}, spread": step for step in stage.steps if step.fans_out}
    choices = [
        *({"Variable": "$.progress.waits_for", "StringEquals": s.name, "Next": n} for n, s in maps.items()),
        {"Variable": "$.progress.steps_done", "NumericGreaterThan": 0, "Next": resumed},
    ]
    return {
        stage.name: first
        | {
            "Comment": f"The steps {', '.join(step.name for step in stage.steps)}",
            "Catch": [{"ErrorEquals": [PAUSED], "ResultPath": None, "Next": resumed}],
        },
        resumed: _task(functions[stage.host], payload | {"is_resumed": True}) | _then(question),
        question: {"Type": "Choice", "Choices": choices, "Default": following or FINISHED},
        **{name: _map(plan, step, functions) | _then(resumed) for name, step in maps.items()},
        **({} if following else {FINISHED: {"Type": "Succeed"}}),
    }


def _map(plan: Plan, step: Step, functions: Mapping[str, str]) -> State:
    """It needs no Choice: a skipped step is given no batches."""
    item = f"batch of {step.name}"
    payload = _payload(plan, "batch", step.name) | {"batch.$": "$.batch", "state.$": "$.state"}
    # A Map collects its items' outputs even when it discards them, so each gives only its number.
    perform = _task(functions[step.host], payload) | {
        "ResultPath": None,
        "OutputPath": "$.batch",
        "End": True,
    }
    return {
        "Type": "Map",
        "ItemsPath": f"$.progress.batches.{step.name}",
        "ItemSelector": {"batch.$": "$$.Map.Item.Value", "state.$": "$"},
        "MaxConcurrency": step.width,
        "ItemProcessor": {"StartAt": item, "States": {item: perform}},
        "ResultPath": None,
    }


def _payload(plan: Plan, action: str, step: str) -> State:
    constant = {"action": action, "workflow": plan.workflow, "plan": plan.layout, "step": step}
    return constant | {
        "is_resumed": False,
        "execution.$": "$$.Execution.Id",
        "retries.$": "$$.State.RetryCount",
    }


def _task(function: str, payload: State) -> State:
    patiently = {"MaxAttempts": 10, "IntervalSeconds": 2, "BackoffRate": 2, "MaxDelaySeconds": 120}
    retries = [
        {"ErrorEquals": NEVER_RETRIED, "MaxAttempts": 0},
        *(
            _retrier(retry, retry.error, *(LAMBDA_TIMEOUTS if retry is RETRY_TIMEOUT else []))
            for retry in RETRIES
        ),
        {"ErrorEquals": LAMBDA_TROUBLE, **patiently, "JitterStrategy": "FULL"},
        _retrier(RETRY_ERROR, "States.ALL"),
    ]
    return {"Type": "Task", "Resource": function, "Parameters": payload, "Retry": retries}


def _retrier(retry: Retry, *errors: str) -> State:
    return {
        "ErrorEquals": list(errors),
        "MaxAttempts": retry.retries,
        "IntervalSeconds": retry.first_wait,
        "BackoffRate": retry.backoff,
    }


def _then(following: str | None) -> State:
    return {"Next": following} if following else {"End": True}
