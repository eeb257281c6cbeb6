"""One task of a state machine: find its run, and hand it to the step wrapper."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from postroom.engine import Workflow, steps
from postroom.engine.explain import Ceiling
from postroom.engine.handoff import Progress
from postroom.engine.manifest import PROBE
from postroom.errors import NonRetryableError
from postroom.inference import Inference
from postroom.runs import executions
from postroom.runs.host import StackHost
from postroom.storage.items import DocumentRow, Run
from postroom.storage.store import Store
from postroom.teams.run_access import RunEnded, keys_for

Task = Mapping[str, Any]


def rows_for(store: Store, task: Task) -> list[Any]:
    """The run's row and those that say whether it may go on, in one call. Empty if the task does not name them."""
    named = task.get("state", {}).get("run", {})
    if "principal" not in named:
        return []
    source = DocumentRow.at(named["team"], named["document_id"])
    return store.table.get_many(keys_for(named["team"], named["id"], named["principal"], source))


def run_for(store: Store, task: Task, rows: Sequence[Any] = ()) -> Run:
    """The running run that a task is part of. A start or a redrive in the console is noticed here."""
    if task["action"] == "probe":
        name = task["execution"].rpartition(":")[2]
        run = executions.find_run(store, task["execution"], task["input"]) or _adopt(store, task)
    else:
        reference = task["state"]["run"]
        name = reference["execution"]
        run = rows[0] if rows else store.table.get(Run.at(reference["team"], reference["id"]))  # type: ignore[assignment]
    if run and run.execution == name and run.finished:
        execution = executions.describe(store, store.execution_arn(run))
        run = executions.reopen(store, run, execution) if execution and execution.status == "RUNNING" else run
    if not run or run.execution != name or run.status != "running":
        raise steps.StepFailed(RunEnded.code)
    return run


def _adopt(store: Store, task: Task) -> Run:
    try:
        return executions.adopt(store, task["workflow"], task["execution"], task["input"])
    except NonRetryableError as error:
        raise steps.StepFailed(f"{error.code}: {error}") from None


def run_task(
    store: Store,
    run: Run,
    task: Task,
    inference: Inference,
    find: Callable[[str], type[Workflow]],
    migrate: Callable[[Run, Progress, Sequence[Any]], None],
    rows: Sequence[Any] = (),
) -> Any:
    """Does the task, and gives what the state machine gets back: references, counts and booleans."""
    host = StackHost(store, run, inference, rows if rows and rows[0] is run else ())
    step, batch = task.get("step", PROBE), task.get("batch", 0)
    with steps.recorded(host, step, batch, only_failure=True):
        workflow = find(run.workflow).configure(run.input)
        if task.get("plan", workflow.plan.id) != workflow.plan.id:
            raise steps.WorkflowChanged("the state machine and the functions are of different deployments")
        progress = None if task["action"] == "probe" else Progress.model_validate(task["state"]["progress"])
        if progress:
            migrate(run, progress, rows)
    if progress is None:
        limited = run.max_tokens is not None or run.max_dollars is not None
        progress = steps.probe(workflow, host, Ceiling(run.max_tokens, run.max_dollars) if limited else None)
        reference = {"team": run.team, "id": run.id, "execution": run.execution}
        reference |= {"principal": run.principal, "document_id": run.document_id}
        return {"run": reference, "progress": progress.model_dump(mode="json")}
    if task["action"] == "split":
        return steps.split(workflow, host, progress, step)
    steps.perform(workflow, host, progress, step, batch)
    return None
