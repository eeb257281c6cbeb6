"""Firing a trigger on a version, exactly once: the fire, the run and its slot or queue entry are one transaction."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from postroom.runs.new_runs import enter_run, new_run, options_of, repeatable
from postroom.runs.queue import failure_audit, take_slot
from postroom.storage.items import DocumentRow, Fire, QueueEntry, Run, Team, Trigger, Version, digest
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, ConditionCheck, Contended, Put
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
        audit = failure_audit(record, version.writer, name=trigger.title)
        return Fired(record) if store.table.write(guard, Put(audit)) else None
    record.run_id = record.id
    run = _run_for(record, trigger, document, version, who, origin, [*version.lineage, trigger.id])
    if room_in:
        running = Run(**run.attribute_values)
        running.status, running.started_at = "running", now
        with suppress(Contended):
            if enter_run(store, document, running, guard, Put(running), take_slot(room_in, run.id)):
                return Fired(record, running)
    is_new = enter_run(store, document, run, guard, Put(run), Put(QueueEntry.for_run(run)))
    return Fired(record) if is_new else None


def retry(
    store: Store, trigger: Trigger, document: DocumentRow, version: Version, who: Principal
) -> Fire | None:
    """Gives the version's fire a new run, if its last one failed. A failed run is followed by one run at most."""
    record = fire_on(store, trigger, document, version.version_id)
    failed = store.table.get(Run.at(record.team, record.run_id)) if record and record.run_id else None
    if not (record and failed and failed.status == "failed"):
        return None
    by_hand = _made_good_by(store, trigger, failed)
    record.run_id = by_hand.id if by_hand else digest(record.id, "after", failed.id)
    record.created_at, record.reason = store.clock(), None
    guard = Put(record, Fire.run_id == failed.id)
    not_redriven = ConditionCheck(failed.place(), Run.status == "failed")
    if by_hand:
        store.table.write(guard, not_redriven)
        return None
    lineage = list(dict.fromkeys([*failed.lineage, trigger.id]))  # a run by hand lacks the trigger
    run = _run_for(record, trigger, document, version, who, "backfill", lineage)
    is_new = enter_run(store, document, run, guard, not_redriven, Put(run), Put(QueueEntry.for_run(run)))
    return record if is_new else None


def fire_on(store: Store, trigger: Trigger, document: DocumentRow, version_id: str) -> Fire | None:
    ids = [fire_id_of(trigger.team, trigger.id, document.key, version_id)]
    if document.is_part:  # its fire has the id of the run that its source's run began
        runs = store.table.all(Run.of_document(trigger.team, document.id), Run.trigger_id == trigger.id)
        ids += [run.id for run in runs if run.version_id == version_id]
    return next(filter(None, store.table.get_many(Fire.at(trigger.team, id) for id in ids)), None)


def _made_good_by(store: Store, trigger: Trigger, failed: Run) -> Run | None:
    """A later run by hand that does the trigger's work already."""
    later = (Run.created_at > failed.created_at) & Run.trigger_id.does_not_exist()
    work = (failed.version_id, trigger.workflow, options_of(trigger.input))
    for run in store.table.all(Run.of_document(failed.team, failed.document_id), later):
        stands = run.status not in ("failed", "cancelled") and not run.guest
        if stands and (run.version_id, run.workflow, repeatable(run.input)) == work:
            return run
    return None


def _run_for(
    record: Fire,
    trigger: Trigger,
    document: DocumentRow,
    version: Version,
    who: Principal,
    origin: str,
    lineage: list[str],
) -> Run:
    return new_run(
        str(record.run_id),
        who,
        document,
        version,
        record.created_at,
        origin=origin,
        trigger_id=trigger.id,
        lineage=lineage,
        workflow=trigger.workflow,
        input=options_of(trigger.input),
        max_tokens=trigger.max_tokens,
        max_dollars=trigger.max_dollars,
    )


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
