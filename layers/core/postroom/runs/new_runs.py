"""Making a run's row and storing it, whoever asks for the run."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from postroom import jsondata
from postroom.errors import LimitExceeded
from postroom.storage.items import DocumentRow, Run, Version
from postroom.storage.items.runs import MAX_INPUT_BYTES
from postroom.storage.store import Store
from postroom.storage.table import Put, Update, Write
from postroom.teams.access import Principal, may_edit

DEFAULT_WORKFLOW = "process-upload"
# What the arriving document says for itself. No input can point a run at another one.
ARRIVAL = frozenset({"team", "bucket", "key", "object_id", "document_id", "version_id", "content_type"})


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
        is_first=version.version_id == document.version_id and not document.latest_run_id,
        document_id=document.id,
        key=document.key,
        version_id=version.version_id,
        sequencer=max(version.sequencer or document.sequencer, at_least),
        **{"lineage": version.lineage, **fields},
    )


def enter_run(store: Store, document: DocumentRow, run: Run, guard: Put, *others: Write) -> bool:
    """Stores a run and `others` in one transaction. False only if the guard's item already exists."""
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
