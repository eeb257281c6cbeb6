"""The end of an execution. The status event closes a run quickly, and the sweeper makes sure that it is closed."""

from datetime import timedelta

from postroom.catalogue.tree_store import Tree
from postroom.engine.manifest import Failure, Manifest
from postroom.runs import manifests, queue, record_outcomes
from postroom.runs.executions import Execution, describe, reopen, run_of
from postroom.storage.items import AuditEntry, QueueEntry, Run, Team
from postroom.storage.store import Store
from postroom.storage.table import Put, Update, Write

MAX_RESTARTS = 20
DEPLOY_PAUSE = timedelta(seconds=45)
PAUSE = timedelta(minutes=15)
SPEND_CAP = "SpendCapReached"
# Nothing is wrong with the run itself.
RESTARTS = (
    # A deploy changes layers, code and state machines one after the other.
    "WorkflowChanged",
    "States.Runtime",
    "Runtime.ImportModuleError",
    "Lambda.ResourceConflictException",
    "Lambda.ResourceNotReadyException",
    # An emulator was stopped.
    "States.ServiceRestart",
    "EndpointConnectionError",
)
TIMEOUTS = ("States.Timeout", "Sandbox.Timedout", "Lambda.Unknown")
CANCELLED = Failure(code="cancelled", message="a member cancelled the run")


def execution_ended(store: Store, execution: Execution) -> Run | None:
    """Settles the execution's run and returns it. None if the event was late, repeated or not a run's."""
    run = run_of(store, execution)
    if not run:
        return None
    closed = settle(store, run, execution)
    if not queue.is_empty(store, run.team):
        queue.dispatch(store, run.team)
    return closed


def reconcile(store: Store, run: Run) -> Run | None:
    """Bring a running run into line with its execution."""
    if run.status != "running":
        return None
    arn = store.execution_arn(run)
    execution = describe(store, arn)
    if not execution and not run.cancelled_by:
        queue.start(store, run)
        return None
    return settle(store, run, execution or Execution(arn, "ABORTED", "", 0, None))


def settle(store: Store, run: Run, execution: Execution) -> Run | None:
    run = reopen(store, run, execution)
    if run.status != "running" or execution.status == "RUNNING" or execution.redrives < run.redrives:
        return None
    restart = execution.error in RESTARTS and run.restarts < MAX_RESTARTS
    if execution.status == "FAILED" and (restart or execution.error == SPEND_CAP) and not run.cancelled_by:
        return _put_back(store, run, restart)
    manifest = manifests.fold(store, run, execution_succeeded=execution.status == "SUCCEEDED")
    status, error = _verdict(run, execution, manifest)
    closed = Run.from_raw_data(run.serialize())
    closed.status, closed.reader = status, manifest.reader
    closed.error_code, closed.error_message = (error.code, error.message[:4000]) if error else (None, None)
    source, team = store.table.get_many([run.source, Team.at(run.team)])
    if source and source.id == run.document_id and not source.deleted:
        manifests.save_manifest(store, closed, manifest)
        record_outcomes.conclude(store, closed, manifest)
        if status == "succeeded" and not (run.is_first and run.origin == "trigger"):
            Tree(store, run).prune({step.name for step in manifest.steps})
    summary = [
        Run.error_code.set(closed.error_code),
        Run.error_message.set(closed.error_message),
        Run.reader.set(closed.reader),
    ]
    return closed if queue.finish(store, run, status, summary, team=team) else None


def _verdict(run: Run, execution: Execution, manifest: Manifest) -> tuple[str, Failure | None]:
    if manifest.status in ("succeeded", "refused"):
        return manifest.status, manifest.error
    if run.cancelled_by:
        return "cancelled", CANCELLED
    if execution.status == "ABORTED":
        return "cancelled", Failure(code="stopped", message="the execution was stopped in Step Functions")
    if execution.status == "TIMED_OUT" or execution.error in TIMEOUTS:
        return "failed", Failure(code="timeout", message="a step ran out of time or memory")
    if manifest.error:
        return "failed", manifest.error
    how = execution.error or execution.status
    return "failed", Failure(
        code="error", message=f"the execution ended with {how} before a step could say why"
    )


def _put_back(store: Store, run: Run, restart: bool) -> Run | None:
    """Requeues the run in its old place, for a new execution. Write ids keep it from publishing anything twice."""
    actions = [
        Run.status.set("queued"),
        Run.execution.set(f"{run.id}-{run.executions + 1}"),
        Run.executions.add(1),
        Run.restarts.add(int(restart)),
        Run.redrives.set(0),
    ]
    still_wanted = queue.unchanged(run) & Run.cancelled_by.does_not_exist()
    writes: list[Write] = [Update(run.place(), actions, still_wanted), Put(QueueEntry.for_run(run))]
    if restart and not run.restarts:
        writes.append(queue.free_slot(run))
    elif restart:
        # Starting over did not help, so the deploy is not over. The sweeper goes on after the pause.
        until, reason = store.clock() + DEPLOY_PAUSE, "a deploy is under way"
        writes.append(queue.free_slot(run, Team.paused_until.set(until), Team.pause_reason.set(reason)))
    else:
        reason = "the model provider's spend cap is reached"
        writes += [
            queue.free_slot(run, Team.paused_until.set(store.clock() + PAUSE), Team.pause_reason.set(reason)),
            Put(AuditEntry(team=run.team, action="queue.paused", subject=run.id, detail={"reason": reason})),
        ]
    return store.table.get(run.place()) if store.table.write(*writes) else None
