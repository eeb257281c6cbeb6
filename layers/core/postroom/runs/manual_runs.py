"""What a member does with runs: start one by hand, or cancel one."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from botocore.exceptions import ClientError

from postroom.catalogue.lookups import get_version
from postroom.errors import Conflict, Forbidden, NotFound
from postroom.runs import completion, new_runs, queue, record_outcomes, remakes
from postroom.runs.executions import Execution
from postroom.storage.items import DocumentRow, Fire, QueueEntry, Run, digest, new_id
from postroom.storage.objects import code_of
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def start_by_hand(
    store: Store,
    who: Principal,
    document: DocumentRow,
    workflow: str,
    input: Mapping[str, Any],
    idempotency_key: str | None = None,
    version_id: str | None = None,
    max_tokens: int | None = None,
    max_dollars: Decimal | None = None,
    schema: Any = None,
    repeats: Run | None = None,
    fire: Fire | None = None,
) -> Run:
    """Queue a run as a trigger would. The same member and idempotency key give the same run, for good.

    With the `schema` that its `fields` must meet, those are a correction, made now to what `repeats` showed.
    If `repeats` is the `fire`'s run, and came to nothing, the same work takes its place in the trigger's history.
    """
    require(who, "workflows:run", document, store.clock())
    run = new_runs.new_run(
        digest(who.team, "hand", who.member_id, idempotency_key or new_id()),
        who,
        document,
        get_version(store, document, version_id),
        store.clock(),
        origin="hand",
        workflow=workflow,
        input=new_runs.options_of(input),
        max_tokens=max_tokens,
        max_dollars=max_dollars,
    )
    corrects = schema is not None and input.get("fields") is not None
    if corrects and run.guest:
        raise Forbidden("giving a document its fields takes the right to edit it")
    if not (corrects and remakes.correct_by_run(store, who, run, schema, repeats)):
        audit = audited(who, "run.started", run.id, workflow=workflow)
        in_history = _succeeding(fire, repeats, run) if fire and repeats else []
        queued = Put(QueueEntry.for_run(run))
        is_new = new_runs.enter_run(store, document, run, Put(run, ABSENT), queued, audit, *in_history)
        if not (is_new or store.table.get(run.place())):
            raise Conflict("someone else has just run it again")
    queue.dispatch(store, who.team)
    stored = _fresh(store, run)
    same_version = version_id in (None, stored.version_id)
    if not same_version or (stored.document_id, stored.workflow, stored.input) != (
        document.id,
        workflow,
        run.input,
    ):
        raise Conflict("this idempotency key was already used for another request")
    return stored


def _succeeding(fire: Fire, earlier: Run, run: Run) -> list[Put]:
    """Makes the run the trigger's, and gives the write that puts it in the history."""
    came_to_nothing = fire.run_id == earlier.id and earlier.status in ("failed", "cancelled")
    if not came_to_nothing or run.guest or run.input != new_runs.repeatable(earlier.input):
        return []
    run.trigger_id, run.lineage = fire.trigger_id, earlier.lineage
    fire.run_id, fire.created_at, fire.reason = run.id, run.created_at, None
    return [Put(fire, Fire.run_id == earlier.id)]


def cancel(store: Store, who: Principal, run: Run) -> Run:
    """Cancels the member's own run, or any run on a document that they may edit. What it published stays."""
    source = store.table.get(run.source)
    if not source or source.id != run.document_id:
        raise NotFound("there is no such run")
    require(who, "workflows:run", source, store.clock())
    if run.principal != who.member_id:
        require(Principal(who.team, who.member_id, who.role), "files:write", source, store.clock())
    for _ in tries():
        run = _fresh(store, run)
        if run.status == "cancelled":
            return run
        if run.finished:
            raise Conflict(f"the run has already ended, as {run.status}")
        if _mark_cancelled(store, who, run):
            break
    if run.status == "running":
        _stop(store, _fresh(store, run))
    return _fresh(store, run)


def _mark_cancelled(store: Store, who: Principal, run: Run) -> bool:
    mark = Run.cancelled_by.set(who.member_id)
    audit = audited(who, "run.cancelled", run.id)
    if run.status == "queued":
        reason = [Run.error_code.set("cancelled"), Run.error_message.set(completion.CANCELLED.message)]
        record_outcomes.conclude_unstarted(
            store, run, "cancelled", completion.CANCELLED.code, completion.CANCELLED.message
        )
        return queue.finish(store, run, "cancelled", [mark, *reason], audit)
    # From here on every step refuses to go on, even if stopping the execution should fail.
    return store.table.write(Update(run.place(), [mark], queue.unchanged(run)), audit)


def _stop(store: Store, run: Run) -> None:
    arn = store.execution_arn(run)
    try:
        store.step_functions.stop_execution(executionArn=arn, error="Cancelled")
    except ClientError as error:
        # It has not been started yet or, on the emulator, it has just ended.
        if code_of(error) not in ("ExecutionDoesNotExist", "ValidationException"):
            raise
    completion.settle(store, run, Execution(arn, "ABORTED", "", run.redrives, None))
    queue.dispatch(store, run.team)


def _fresh(store: Store, run: Run) -> Run:
    return store.table.get(run.place()) or run
