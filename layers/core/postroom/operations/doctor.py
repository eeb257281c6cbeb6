"""Checking a deployment with an operator's credentials, which cannot read any document."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from botocore.exceptions import ClientError

from postroom.records import outbox
from postroom.runs import queue
from postroom.runs.executions import describe
from postroom.search import indexer, vector_outbox
from postroom.storage import functions, setup
from postroom.storage.items import Identity, QueueEntry, Run, Trigger
from postroom.storage.items.search import EmbeddingTurn, IndexState
from postroom.storage.objects import code_of
from postroom.storage.store import Store

# The sweeper runs each minute, so what is older than this is not merely in flight.
OVERDUE = timedelta(minutes=5)

Outputs = Mapping[str, str]


@dataclass(frozen=True)
class Finding:
    check: str
    level: str  # ok, note or problem
    detail: str = ""


def examine(store: Store, outputs: Outputs, teams: list[str]) -> list[Finding]:
    findings = [
        *_checked("table", _table(store)),
        *_checked("bucket", _bucket(store, outputs)),
        *_checked("failure queue", _failure_queue(store, outputs)),
    ]
    if not teams:
        findings.append(Finding("teams", "problem", "there is none; run `postroom init`"))
    for team in teams:
        findings += _checked(f"{team}: triggers", _triggers(store, team))
        findings += _checked(f"{team}: queue", _queue(store, team))
        findings += _checked(f"{team}: search", _index(store, team))
        if (state := store.table.get(IndexState.at(team))) and state.of_vectors:
            findings += _checked(f"{team}: search by meaning", _vectors(store, team))
    return findings


def _checked(check: str, said: Iterator[tuple[str, str]]) -> list[Finding]:
    try:
        return [Finding(check, level, detail) for level, detail in said] or [Finding(check, "ok")]
    except (ClientError, functions.FunctionFailed) as error:
        return [Finding(check, "problem", f"could not be checked: {error}")]


def _table(store: Store) -> Iterator[tuple[str, str]]:
    for index in sorted({"gsi1", "gsi2"} - setup.active_indexes(store)):
        yield "problem", f"the index {index} is not active; deploy again"
    if not setup.items_expire(store):
        yield "note", "time to live is off, as it always is on ministack, so expired items are never removed"


def _bucket(store: Store, outputs: Outputs) -> Iterator[tuple[str, str]]:
    if not setup.is_versioned(store):
        yield (
            "problem",
            "versioning is off, so no upload can be handled; turn it on, and upload those files again",
        )
    heard = setup.events_sent_to(store, outputs["TriggerFunction"])
    for event in sorted({"s3:ObjectCreated:*", "s3:ObjectRemoved:*"} - heard):
        yield "problem", f"the trigger function is not notified of {event}; restore the bucket's notification"


def _failure_queue(store: Store, outputs: Outputs) -> Iterator[tuple[str, str]]:
    counts = store.client("sqs").get_queue_attributes(
        QueueUrl=outputs["FailureQueueUrl"],
        AttributeNames=["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"],
    )
    if waiting := sum(map(int, counts["Attributes"].values())):
        yield (
            "problem",
            f"events that could not be handled: {waiting}; fix the cause, then run `postroom replay`",
        )


def _triggers(store: Store, team: str) -> Iterator[tuple[str, str]]:
    enabled = [trigger for trigger in store.table.all(Trigger.of(team)) if trigger.enabled]
    for workflow in sorted({trigger.workflow for trigger in enabled}):
        try:
            store.step_functions.describe_state_machine(stateMachineArn=store.state_machine_prefix + workflow)
        except ClientError as error:
            if code_of(error) != "StateMachineDoesNotExist":
                raise
            yield "problem", f"a trigger names the workflow {workflow}, which is not deployed"
    if not enabled:
        yield "note", "no trigger is enabled, so uploads are only stored"
    elif not store.table.page(Identity.of(team), limit=1).items:
        yield "note", "no IAM identity is registered, so a direct upload to S3 starts nothing"


def _queue(store: Store, team: str) -> Iterator[tuple[str, str]]:
    state, sweeper = queue.budget(store, team), "see the dispatch function's log and its one-minute rule"
    for run in store.table.get_many(Run.at(team, id) for id in sorted(state.team.running)):
        if state.now - run.started_at > OVERDUE:
            execution = describe(store, store.execution_arn(run))
            if not execution or execution.status != "RUNNING":
                yield "problem", f"run {run.id} holds a slot with no running execution; {sweeper}"
    for oldest in store.table.page(QueueEntry.of(team), limit=1).items:
        if state.waiting:
            yield "note", f"runs are waiting: {state.waiting}"
        elif state.now - oldest.created_at > OVERDUE:
            yield "problem", f"run {oldest.run_id} could start and has not; {sweeper}"


def _index(store: Store, team: str) -> Iterator[tuple[str, str]]:
    health = functions.call(store, "search", {"action": "check", "team": team})
    mend = "run `postroom reindex`"
    if health["damage"]:
        yield "problem", f"{health['damage']}; {mend}"
    elif not health["complete"]:
        yield "note", "the index is being built, so search does not find everything yet"
    elif health["missing"] or health["surplus"]:
        yield (
            "problem",
            f"documents not in the index: {health['missing']}; in it but gone: {health['surplus']}; {mend}",
        )
    if (age := outbox.age(store, team, indexer.CONSUMER)) > OVERDUE.total_seconds():
        yield "problem", f"changes have waited {age // 60:.0f} minutes; see the search function's log"


def _vectors(store: Store, team: str) -> Iterator[tuple[str, str]]:
    # One that was killed keeps its turn for five minutes.
    if (age := outbox.age(store, team, vector_outbox.CHANGES)) > 2 * OVERDUE.total_seconds():
        yield "problem", f"changes have waited {age // 60:.0f} minutes; see the meanings function's log"
    if not (lacking := vector_outbox.count_lacking(store, team)):
        return
    minutes = outbox.age(store, team, vector_outbox.LACKING) // 60
    backlog = (
        f"documents found by their words that wait for vectors: {lacking}, for up to {minutes:.0f} minutes"
    )
    turn = store.table.get(EmbeddingTurn.at())
    if not (turn and turn.trouble):
        yield "note", backlog
    elif turn.is_refused:
        yield "problem", f"{backlog}; {turn.trouble}; check `embedding_model` and the account's access to it"
    else:
        yield "note", f"{backlog}; {turn.trouble}; hold `embedding_requests_per_minute` against your quota"
