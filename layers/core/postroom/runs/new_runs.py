"""A trigger meets a version exactly once: the fire, the run and its place in the queue are one transaction."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from postroom import jsondata
from postroom.errors import LimitExceeded
from postroom.storage.items import AuditEntry, DocumentRow, Fire, QueueEntry, Run, Trigger, Version, digest
from postroom.storage.items.runs import MAX_INPUT_BYTES
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, Write
from postroom.teams.access import Principal, may_edit, refusal

DEFAULT_WORKFLOW = "process-upload"
MAX_LINEAGE = 4
# What the arriving document says for itself. No input can point a run at another one.
ARRIVAL = frozenset({"team", "bucket", "key", "object_id", "document_id", "version_id", "content_type"})
FIRST_FIRE = ABSENT


def options_of(input: Mapping[str, Any]) -> dict[str, Any]:
    """The workflow's options in a trigger's or request's input."""
    options = {name: value for name, value in input.items() if name not in ARRIVAL}
    if len(jsondata.pack(options)) > MAX_INPUT_BYTES:
        raise LimitExceeded(
            f"the input is over {MAX_INPUT_BYTES:,} bytes; upload a large schema and give its key"
        )
    return options


def repeatable(input: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a re-run inherits. Fields and `reread` were meant once, and would undo later corrections."""
    return {name: value for name, value in input.items() if name not in ("fields", "reread")}


def new_run(
    id: str, who: Principal, document: DocumentRow, version: Version, now: datetime, **fields: Any
) -> Run:
    at_least = document.removed_through if version.version_id == document.version_id else ""
    return Run(
        team=document.team,
        id=id,
        execution=id,
        created_at=now,
        principal=who.member_id,
        scopes=who.scope_list,
        guest=not may_edit(who, document, now),
        document_id=document.id,
        key=document.key,
        version_id=version.version_id,
        sequencer=max(version.sequencer or document.sequencer, at_least),
        **{"lineage": version.lineage, **fields},
    )


def enter_run(store: Store, document: DocumentRow, run: Run, guard: Put, *others: Write) -> bool:
    """Store a run with what goes with it. False means that the guard's item was there, and nothing else does."""
    if run.guest:
        return store.table.write(guard, *others)
    latest = Update(
        document.place(),
        [DocumentRow.latest_run_id.set(run.id), DocumentRow.revision.add(1)],
        DocumentRow.version_id == run.version_id,
    )
    unmet = store.table.unmet(guard, *others, latest)
    if unmet == [latest]:
        unmet = store.table.unmet(guard, *others)
    return not unmet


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
) -> Fire | None:
    """None if it has fired on this version before. A backfill may still start what could not start then."""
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
    guard = Put(record, Fire.run_id.does_not_exist() if origin == "backfill" else FIRST_FIRE)
    if record.reason or not who:
        return record if store.table.write(guard, Put(failure_audit(record, version.writer))) else None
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
    return record if enter_run(store, document, run, guard, Put(run), Put(QueueEntry.for_run(run))) else None


def failure_audit(record: Fire, actor: str) -> AuditEntry:
    detail = {"document_id": record.document_id, "version_id": record.version_id, "reason": record.reason}
    return AuditEntry(
        team=record.team, actor=actor, action="fire.failed", subject=record.trigger_id, detail=detail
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
