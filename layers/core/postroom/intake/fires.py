"""Firing a trigger on a version, exactly once: the fire, the run and its slot or queue entry are one transaction."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from postroom.runs.new_runs import enter_run, new_run, options_of
from postroom.runs.queue import failure_audit, take_slot
from postroom.storage.items import DocumentRow, Fire, QueueEntry, Run, Team, Trigger, Version, digest
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Contended, Put
from postroom.teams.access import Principal, refusal

MAX_LINEAGE = 4
FIRST_FIRE = ABSENT


class Fired(NamedTuple):
    record: Fire
    admitted: Run | None = None


def fire_id(trigger: Trigger, document: DocumentRow, version: Version) -> str:
    return fire_id_of(trigger.team, trigger.id, document.key, version.version_id)


def fire_id_of(team: str, trigger_id: str, key: str, version_id: str) -> str:
    return digest(team, trigger_id, key, version_id)


def fire(
    store: Store,
    trigger: Trigger,
    document: DocumentRow,
    version: Version,
    who: Principal | None,
    origin: str = "trigger",
    room_in: Team | None = None,
    *,
    again: bool = False,
) -> Fired | None:
    """Stores the fire and its run. None if it fired before; with `again`, only if that started a run.

    The run is queued, unless it can take a slot of the team that it has `room_in`. Then the caller starts it.
    """
    now = store.clock()
    record = Fire(
        team=trigger.team,
        id=fire_id(trigger, document, version),
        created_at=now,
        trigger_id=trigger.id,
        document_id=document.id,
        key=document.key,
        version_id=version.version_id,
        reason=_hindrance(document, version, who, now),
    )
    guard = Put(record, Fire.run_id.does_not_exist() if again else FIRST_FIRE)
    if record.reason or not who:
        return Fired(record) if store.table.write(guard, Put(failure_audit(record, version.writer))) else None
    record.run_id = record.id
    run = new_run(
        record.id,
        who,
        document,
        version,
        now,
        origin=origin,
        trigger_id=trigger.id,
        lineage=[*version.lineage, trigger.id],
        workflow=trigger.workflow,
        input=options_of(trigger.input),
        max_tokens=trigger.max_tokens,
        max_dollars=trigger.max_dollars,
    )
    if room_in:
        running = Run(**run.attribute_values)
        running.status, running.started_at = "running", now
        with suppress(Contended):
            if enter_run(store, document, running, guard, Put(running), take_slot(room_in, run.id)):
                return Fired(record, running)
    is_new = enter_run(store, document, run, guard, Put(run), Put(QueueEntry.for_run(run)))
    return Fired(record) if is_new else None


def _hindrance(document: DocumentRow, version: Version, who: Principal | None, now: datetime) -> str | None:
    if version.refusal:
        return version.refusal
    if not who:
        return f"unknown writer: {version.unknown_writer or 'the member who wrote it was removed'}"
    if refused := refusal(who, "workflows:run", document, now):
        return f"the uploader may not run a workflow on it: {refused}"
    if len(version.lineage) >= MAX_LINEAGE:
        return f"{MAX_LINEAGE} triggers have already led to this output, which is the most that may"
    return None
