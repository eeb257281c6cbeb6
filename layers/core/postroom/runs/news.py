"""What a list of records has to know to stay current. It takes a few small reads, however many records there are."""

from dataclasses import dataclass, replace

from postroom.engine.options import option_value
from postroom.errors import NonRetryableError
from postroom.runs.history import runs_by_id, with_readable_source
from postroom.storage.items import AuditEntry, OutboxRow, QueueEntry, Run, Team, digest
from postroom.storage.items.news import NewsMark
from postroom.storage.store import Store
from postroom.teams.access import Principal, may, require
from postroom.workflows.registry import find_workflow

MOST_QUEUED = 50


@dataclass(frozen=True)
class Reading:
    """A run that will give a document its first record."""

    run: Run
    schema: str | None  # its name or key; None if the options spell it out


@dataclass(frozen=True)
class News:
    mark: str
    reading: list[Reading]
    has_more: bool  # the queue is longer than was looked at


def news_for(store: Store, who: Principal) -> News:
    require(who, "files:read", None, store.clock())
    # Before the mark, which is renewed before the events go, so that a change is seen in one or the other.
    waiting = _newest_entries(store, who.team)
    team, mark = store.table.get_many([Team.at(who.team), NewsMark.at(who.team)])
    queue = store.table.page(QueueEntry.of(who.team), limit=MOST_QUEUED + 1).items
    runs = runs_by_id(
        store, who.team, [*(team.running or ()), *(each.run_id for each in queue[:MOST_QUEUED])]
    )
    under_way = with_readable_source(store, who, sorted(runs.values(), key=lambda run: run.created_at))
    # A run tells the outbox of the record that it wrote only when it ends.
    written = [f"{source.id} {source.revisions}" for _, source in under_way if source.revisions]
    unread = {
        source.id: run
        for run, source in under_way
        if not (source.revisions or source.part_count) and may(who, "workflows:read", source, store.clock())
    }
    reading = list(filter(None, map(_as_reading, unread.values())))
    return News(digest(mark.id if mark else "", *waiting, *written), reading, len(queue) > MOST_QUEUED)


def _newest_entries(store: Store, team: str) -> list[str]:
    """Every change of a record or a version is in the outbox. Sharing and vendors are only in the audit log."""
    events = replace(
        OutboxRow.of(team, "search"), prefix="2", newest_first=True
    )  # a year: not those for later
    return [
        each.sk
        for listing in (events, AuditEntry.of(team))
        for each in store.table.page(listing, limit=1).items
    ]


def _as_reading(run: Run) -> Reading | None:
    try:
        schema = option_value(find_workflow(run.workflow).configure(run.input), "schema")
    except NonRetryableError:
        return None
    return Reading(run, schema if isinstance(schema, str) else None) if schema else None
