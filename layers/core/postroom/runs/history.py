"""Reading runs and fires. A member sees only those whose source they may read."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

from pynamodb.expressions.condition import Condition

from postroom.catalogue.lookups import documents_by_id, get_document, readable
from postroom.errors import NotFound
from postroom.records.queries import records_by_id
from postroom.storage.items import DocumentRow, Fire, Run, Trigger, Version
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.teams.access import Action, Principal, may, require

R = TypeVar("R", Run, Fire)


@dataclass(frozen=True)
class RunFilter:
    document_id: str | None = None
    trigger_id: str | None = None
    workflow: str | None = None
    status: str | None = None
    prefix: str | None = None
    attention: bool = False  # refused (or of `status`), and what it left of its document is still unresolved


def get_run(
    store: Store, who: Principal, id: str, action: Action = "workflows:read"
) -> tuple[Run, DocumentRow]:
    """The run and its source, if the member may read the source and do `action` on it."""
    run = store.table.get(Run.at(who.team, id))
    try:
        source = get_document(store, who, run.document_id if run else "")
    except NotFound:
        raise NotFound("there is no such run") from None
    assert run
    require(who, action, source, store.clock())
    return run, source


def list_runs(store: Store, who: Principal, only: RunFilter, window: Window) -> Found[Run]:
    if only.document_id:
        get_document(store, who, only.document_id)
    _require_reading(store, who)
    wanted = [(Run.trigger_id, only.trigger_id), (Run.workflow, only.workflow), (Run.status, only.status)]
    conditions: list[Condition] = [attribute == value for attribute, value in wanted if value]
    conditions += [Run.key.startswith(only.prefix)] if only.prefix else []
    conditions += [Run.status == "refused"] if only.attention and not only.status else []

    def select(runs: list[Run]) -> list[Run]:
        shown = with_readable_source(store, who, runs)
        return _unresolved(store, who.team, shown) if only.attention else [run for run, _ in shown]

    listing = Run.of_document(who.team, only.document_id) if only.document_id else Run.of(who.team)
    return gather(store, listing, window, select, reduce(operator.and_, conditions) if conditions else None)


def _unresolved(store: Store, team: str, shown: list[tuple[Run, DocumentRow]]) -> list[Run]:
    """The runs whose record still needs attention. For a document with no record, its latest run."""
    ids = [f"{source.id}-{lane}" for _, source in shown for lane in source.revisions]
    waiting = [each for each in records_by_id(store, team, ids).values() if each.wants_attention]
    blamed = {each.row.last_run_id for each in waiting if not each.outdated}
    return [
        run for run, source in shown if run.id in (blamed if source.revisions else {source.latest_run_id})
    ]


def runs_that_touched(store: Store, who: Principal, document: DocumentRow, window: Window) -> Found[Run]:
    """The runs that read or wrote the document, newest first. Its latest versions' writers are on page one."""
    if not may(who, "workflows:read", document, store.clock()):
        return Found([])
    readers = list_runs(store, who, RunFilter(document_id=document.id), window)
    has_writers = document.source_id and not window.position
    versions = store.table.page(Version.of(document), limit=window.limit).items if has_writers else []
    writers = runs_by_id(store, who.team, [version.run_id for version in versions])
    runs = readers.items + [run for run, _ in with_readable_source(store, who, list(writers.values()))]
    return Found(sorted(runs, key=lambda run: run.created_at, reverse=True), readers.position)


def list_fires(store: Store, who: Principal, trigger: Trigger, window: Window) -> Found[Fire]:
    def select(fires: list[Fire]) -> list[Fire]:
        return [fire for fire, _ in with_readable_source(store, who, fires)]

    _require_reading(store, who)
    return gather(store, Fire.of(who.team, trigger.id), window, select)


def runs_by_id(store: Store, team: str, ids: Iterable[str | None]) -> dict[str, Run]:
    """The runs that exist, by id, with no access check."""
    return {run.id: run for run in store.table.get_many(Run.at(team, id) for id in ids if id) if run}


def with_readable_source(store: Store, who: Principal, rows: list[R]) -> list[tuple[R, DocumentRow]]:
    sources = documents_by_id(store, who.team, (row.document_id for row in rows))
    shown = {source.id for source in readable(store, who, sources.values())}
    return [(row, sources[row.document_id]) for row in rows if row.document_id in shown]


def _require_reading(store: Store, who: Principal) -> None:
    require(who, "workflows:read", None, store.clock())
    require(who, "files:read", None, store.clock())
