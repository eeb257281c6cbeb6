"""Runs wait in the table until the team has a free slot and unspent tokens.

Whoever adds a run or frees a slot calls `dispatch` afterwards, and it reads consistently, so the last of them
sees both. The team holds the set of running ids, so freeing a slot twice is harmless.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from botocore.exceptions import ClientError
from pynamodb.expressions.condition import Condition, size
from pynamodb.expressions.update import Action

from postroom.errors import NotFound
from postroom.storage.items import AuditEntry, DailyUsage, Fire, OutboxRow, QueueEntry, Run, Team
from postroom.storage.objects import code_of
from postroom.storage.store import Store
from postroom.storage.table import Contended, Delete, Put, Update, Write

# A round is lost only to another dispatcher, who carries on, or to a run that cannot start.
MAX_ROUNDS = 50
MAX_AT_ONCE = 100


@dataclass(frozen=True)
class Budget:
    team: Team
    usage: DailyUsage | None  # today's, by UTC
    now: datetime

    @property
    def used(self) -> int:
        return self.usage.tokens if self.usage else 0

    @property
    def remaining(self) -> int:
        return max(0, self.team.daily_tokens - self.used)

    @property
    def paused(self) -> bool:
        return self.team.paused_until is not None and self.now < self.team.paused_until

    @property
    def waiting(self) -> str | None:
        """Why a queued run does not start now."""
        if self.paused:
            return f"the queue is paused until {self.team.paused_until:%H:%M} UTC: {self.team.pause_reason}"
        if not self.remaining:
            return (
                f"the daily budget of {self.team.daily_tokens:,} tokens is spent; "
                "runs resume when it is raised, or at midnight UTC"
            )
        if len(self.team.running) >= self.team.cap:
            return f"the team's cap of {self.team.cap} runs at once is reached"
        return None


def budget(store: Store, team: str) -> Budget:
    now = store.clock()
    found, usage = store.table.get_many([Team.at(team), DailyUsage.at(team, now.date())])
    if not found:
        raise NotFound(f"there is no team {team}")
    return Budget(found, usage, now)


def dispatch(store: Store, team: str) -> None:
    """Start as many of the oldest runs as may start."""
    # If the team's row is too busy, those who keep it busy are dispatching too.
    with suppress(Contended):
        for _ in range(MAX_ROUNDS):
            state = budget(store, team)
            if state.waiting:
                return
            free = state.team.cap - len(state.team.running)
            entries = store.table.page(QueueEntry.of(team), limit=min(free, MAX_AT_ONCE)).items
            if all(_admit(store, state.team, entry) for entry in entries) and len(entries) < MAX_AT_ONCE:
                return


def is_empty(store: Store, team: str) -> bool:
    return not store.table.page(QueueEntry.of(team), limit=1).items


def has_room(store: Store, state: Budget) -> bool:
    """Whether a new run may start at once: the team has a free slot, and no earlier run waits for it."""
    return not state.waiting and is_empty(store, state.team.team)


def take_slot(team: Team, run_id: str) -> Update:
    below_cap = Team.running.does_not_exist() | (size(Team.running) < team.cap)  # type: ignore[no-untyped-call]
    return Update(team.place(), [Team.running.add({run_id})], below_cap & (Team.cap == team.cap))


def resume(store: Store, team: str) -> None:
    store.table.write(Update(Team.at(team), [Team.paused_until.remove(), Team.pause_reason.remove()]))
    dispatch(store, team)


def _admit(store: Store, team: Team, entry: QueueEntry) -> bool:
    at = Run.at(team.team, entry.run_id)
    admitted = store.table.write(
        take_slot(team, entry.run_id),
        Delete(entry.place(), QueueEntry.pk.exists()),
        Update(at, [Run.status.set("running"), Run.started_at.set(store.clock())], Run.status == "queued"),
    )
    run = store.table.get(at) if admitted else None
    return run is not None and run.status == "running" and start(store, run)


def input_of(run: Run) -> dict[str, str]:
    """What its execution is given: enough to read, in one call, whether it may go on."""
    return {"team": run.team, "run": run.id, "principal": run.principal, "document_id": run.document_id}


def start(store: Store, run: Run) -> bool:
    """Starts the run's execution. Safe to repeat: name and input are constant. False if it never can, and failed."""
    try:
        store.step_functions.start_execution(
            stateMachineArn=store.state_machine_prefix + run.workflow,
            name=run.execution,
            input=json.dumps(input_of(run)),
        )
    except ClientError as error:
        if code_of(error) in ("StateMachineDoesNotExist", "StateMachineDeleting"):
            _cannot_start(store, run, f"the workflow {run.workflow} is not deployed")
            return False
        if code_of(error) != "ExecutionAlreadyExists":
            raise
    return True


def _cannot_start(store: Store, run: Run, reason: str) -> None:
    from postroom.runs.record_outcomes import conclude_unstarted

    conclude_unstarted(store, run, "failed", "not_deployed", reason)
    also: list[Write] = []
    if record := store.table.get(Fire.at(run.team, run.id)):
        record.reason = reason
        also = [Put(record), Put(failure_audit(record, run.principal))]
    finish(store, run, "failed", [Run.error_code.set("not_deployed"), Run.error_message.set(reason)], *also)


def finish(
    store: Store, run: Run, status: str, summary: Sequence[Action], *also: Write, team: Team | None = None
) -> bool:
    """Give a run its final status, and free its slot or its place in the queue. False if it has moved on."""
    actions = [Run.status.set(status), Run.finished_at.set(store.clock()), *summary]
    freed = Delete(QueueEntry.for_run(run).place()) if run.status == "queued" else free_slot(run)
    team = team or store.table.get(Team.at(run.team))
    assert team
    events = OutboxRow.telling(team, f"run.{status}", run.document_id, run_id=run.id, status=status)
    return store.table.write(Update(run.place(), actions, unchanged(run)), freed, *map(Put, events), *also)


def free_slot(run: Run, *actions: Action) -> Update:
    return Update(Team.at(run.team), [Team.running.delete({run.id}), *actions])


def unchanged(run: Run) -> Condition:
    same: Condition = (Run.status == run.status) & (Run.execution == run.execution)
    same &= Run.redrives == run.redrives
    return same


def failure_audit(record: Fire, actor: str, **more: str) -> AuditEntry:
    """The audit entry of a fire whose run cannot start."""
    detail = {"document_id": record.document_id, "version_id": record.version_id, "reason": record.reason}
    return AuditEntry(
        team=record.team, actor=actor, action="fire.failed", subject=record.trigger_id, detail=detail | more
    )
