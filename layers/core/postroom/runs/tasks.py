"""One task of a state machine: find its run, and do its stage or its batch of a Map."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from postroom.engine import Workflow
from postroom.engine.explain import Ceiling, explain
from postroom.engine.failures import StepFailed, WorkflowChanged
from postroom.engine.handoff import Progress
from postroom.engine.journal import Journal
from postroom.engine.manifest import PROBE
from postroom.engine.stages import Try, run_batch, run_stage
from postroom.errors import NonRetryableError
from postroom.formats.facts import Facts
from postroom.inference import Inference
from postroom.runs import executions, queue
from postroom.runs.host import StackHost, keys_at_start
from postroom.storage.items import Run
from postroom.storage.store import Store
from postroom.teams.run_access import RunEnded

Task = Mapping[str, Any]


class StagePaused(Exception):
    """No fault: the stage has more to do. An error takes the side path, and spares all other runs a Choice."""


def rows_for(store: Store, task: Task) -> list[Any]:
    """The rows at `keys_at_start` of the task's run, which is the first of them, and is running."""
    if task["action"] not in ("stage", "batch"):
        raise WorkflowChanged("the state machine is of an earlier release")
    match task["state"]:
        case {"team": str(team), "principal": str(principal), "document_id": str(document_id)} as state:
            id = executions.run_id(task["execution"], team, state.get("run"))
            rows = store.table.get_many(keys_at_start(team, id, principal, document_id))
            # Whoever starts an execution in the console may type any input.
            if rows[0] and _is_under_way(rows[0], task) and queue.input_of(rows[0]).items() <= state.items():
                return rows
    run = _run_for(store, task)
    return store.table.get_many(keys_at_start(run.team, run.id, run.principal, run.document_id))


def _run_for(store: Store, task: Task) -> Run:
    """A start or a redrive in the console is noticed here."""
    run = executions.find_run(store, task["execution"], task["state"])
    if not run and _progress_of(task) is None:
        try:
            run = executions.adopt(store, task["workflow"], task["execution"], task["state"])
        except NonRetryableError as error:
            raise StepFailed(f"{error.code}: {error}") from None
    if run and run.finished and store.execution_arn(run) == task["execution"]:
        execution = executions.describe(store, task["execution"])
        run = executions.reopen(store, run, execution) if execution and execution.status == "RUNNING" else run
    if not (run and _is_under_way(run, task)):
        raise StepFailed(RunEnded.code)
    return run


def _is_under_way(run: Run, task: Task) -> bool:
    return bool(run.status == "running" and run.execution == task["execution"].rpartition(":")[2])


def _progress_of(task: Task) -> Any:
    return task["state"].get("progress") if isinstance(task["state"], dict) else None


def run_task(
    store: Store,
    rows: Sequence[Any],
    task: Task,
    inference: Inference,
    find: Callable[[str], type[Workflow]],
    migrate: Callable[[Sequence[Any]], None],
) -> Any:
    """Does the task, and gives what the state machine gets back: references, counts and booleans."""
    run, team, *_ = rows
    # Migrating may make the record that the rows lack.
    host, stored = StackHost(store, run, inference, rows if team.is_migrated else ()), _progress_of(task)
    step, batch = task["step"] if stored else PROBE, task.get("batch", 0)
    with Journal(host) as journal, journal.entry(step, batch, only_failure=True):
        workflow = find(run.workflow).configure(run.input)
        if task["plan"] != workflow.plan.layout:
            raise WorkflowChanged("the state machine and the functions are of different deployments")
        progress = Progress.model_validate(stored) if stored else None
        migrate(rows)
    # With a model it always looks: Lambda may deliver a first try twice, and an answer costs more than a look.
    is_again = task["is_resumed"] or run.executions > 1 or run.redrives > 0
    this = Try(is_retry=task["retries"] > 0, looks_back=is_again or inference.configured)
    if progress and task["action"] == "batch":
        return run_batch(workflow, host, workflow.plan.step(step), batch, progress, this)
    stage = workflow.plan.stages[task["stage"]]
    progress = run_stage(workflow, host, stage, progress, this, partial(_admit, run, workflow, inference))
    if progress.steps_done and not task["is_resumed"]:
        raise StagePaused
    return queue.input_of(run) | {"progress": progress.model_dump(mode="json")}


def _admit(run: Run, workflow: Workflow, inference: Inference, facts: Facts) -> None:
    if run.max_tokens is not None or run.max_dollars is not None:
        Ceiling(run.max_tokens, run.max_dollars).enforce(explain(workflow, facts, inference).forecast)
