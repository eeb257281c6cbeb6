"""Documents and runs as the API shows them. A list costs a few batched reads, however long it is."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from postroom.api.router import Call
from postroom.api.shapes import Answer, Capability, RunStatus, Visibility
from postroom.catalogue.lookups import documents_by_id
from postroom.records.queries import records_by_id
from postroom.records.status import Status
from postroom.runs import queue
from postroom.runs.history import runs_by_id
from postroom.storage import items
from postroom.storage.items.records import MAIN
from postroom.teams.access import Action, capability, may
from postroom.teams.people import names_of

DOCUMENT_ACTIONS: tuple[Action, ...] = (
    "files:read",
    "files:write",
    "files:delete",
    "files:manage",
    "workflows:run",
)


class RunError(Answer):
    code: str
    message: str


class Run(Answer):
    id: str
    workflow: str
    status: RunStatus
    waiting: str | None = Field(description="Why a queued run has not started.")
    error: RunError | None = Field(description="Why it was refused or failed.")
    document_id: str
    key: str
    version_id: str
    origin: str = Field(
        description="trigger, backfill, hand, correction, part, earlier or console (that of Step Functions)."
    )
    trigger_id: str | None
    member_id: str = Field(description="Whom it runs as.")
    member_name: str | None
    asserted: bool = Field(description="Whether that member gave it its `fields`.")
    reader: str | None
    tokens: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Document(Answer):
    id: str
    key: str = Field(description="Relative to the team.")
    visibility: Visibility
    owner_id: str | None = Field(description="Null if an unknown writer put it in the bucket.")
    owner_name: str | None
    capability: Capability = Field(description="What its sharing gives the caller.")
    permissions: list[str] = Field(description="What the caller may do with it, by role, scopes and sharing.")
    version_id: str
    content_type: str
    size: int
    updated_at: datetime | None
    latest_run: Run | None = Field(description="The last run started on the current version.")
    on_hold: bool = Field(description="Whether a legal hold keeps it from being deleted.")
    derived: bool = Field(description="Whether it is an output.")
    is_part: bool = Field(description="Whether it is one of several documents that its source holds.")
    part_count: int = Field(
        description="How many parts stand for it. With any, it needs no record of its own."
    )
    source_id: str | None = Field(description="What it was derived from, if the caller can read that.")
    source_key: str | None
    run_id: str | None = Field(description="The run that wrote the current version.")
    step: str | None
    stale: bool = Field(
        description="Its source has a newer version or revision, or is gone; or it is a part that was replaced."
    )
    source_revisions: dict[str, int] = Field(
        description="For each lane, the record's revision that it shows."
    )
    record_id: str | None = Field(description="Its own record, in the main lane.")
    record_status: Status | None = Field(
        description="That of its record: the main one, or else the first. Null while parts stand for it."
    )


def show_runs(call: Call, runs: Sequence[items.Run]) -> list[Run]:
    names = names_of(call.store, call.who.team, (run.principal for run in runs))
    any_queued = any(run.status == "queued" for run in runs)
    waiting = queue.budget(call.store, call.who.team).waiting if any_queued else None
    return [
        Run(
            **_copied(run, Run),
            waiting=waiting if run.status == "queued" else None,
            error=RunError(code=run.error_code, message=run.error_message or "") if run.error_code else None,
            member_id=run.principal,
            member_name=names.get(run.principal),
            asserted=run.input.get("fields") is not None,
        )
        for run in runs
    ]


def show_documents(call: Call, documents: Sequence[items.DocumentRow]) -> list[Document]:
    store, who, now = call.store, call.who, call.store.clock()
    names = names_of(store, who.team, (document.owner for document in documents))
    sources = documents_by_id(store, who.team, (document.source_id for document in documents))
    run_ids = [each.latest_run_id for each in documents if may(who, "workflows:read", each, now)]
    runs = {run.id: run for run in show_runs(call, list(runs_by_id(store, who.team, run_ids).values()))}
    records = records_by_id(store, who.team, filter(None, map(_first_record_id, documents)))

    def show(document: items.DocumentRow) -> Document:
        source = sources.get(document.source_id or "")
        record = records.get(_first_record_id(document) or "")
        status = record.status if record else None
        hidden = (
            () if source and may(who, "files:read", source, now) else ("source_id", "source_key", "run_id")
        )
        return Document(
            **_copied(document, Document) | dict.fromkeys(hidden),
            owner_id=document.owner or None,
            owner_name=names.get(document.owner),
            # Someone who has just given their own access away is still told the result.
            capability=capability(who, document, now) or "view",
            permissions=[action for action in DOCUMENT_ACTIONS if may(who, action, document, now)],
            latest_run=runs.get(document.latest_run_id or ""),
            derived=document.source_id is not None,
            stale=document.is_stale(source),
            record_id=f"{document.id}-main" if "main" in document.revisions else None,
            record_status=None if document.part_count and status == "dismissed" else status,
        )

    return list(map(show, documents))


def _first_record_id(document: items.DocumentRow) -> str | None:
    lane = MAIN if MAIN in document.revisions else min(document.revisions, default=None)
    return lane and f"{document.id}-{lane}"


def _copied(item: items.Item, model: type[Answer]) -> dict[str, Any]:
    """The item's values that the model shows under the same name."""
    return {name: getattr(item, name) for name in model.model_fields if hasattr(item, name)}
