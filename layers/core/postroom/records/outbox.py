"""Handing on the events that were written with each change."""

from collections.abc import Callable

from postroom.storage.items import OutboxRow
from postroom.storage.store import Store

BATCH = 100


def feed(store: Store, team: str, consumer: str, take: Callable[[list[OutboxRow]], None]) -> int:
    """Passes the oldest events to `take`, then deletes them, so each comes at least once. Gives their number."""
    events = store.table.page(OutboxRow.of(team, consumer), limit=BATCH).items
    if events:
        take(events)
        store.table.delete_many(events)
    return len(events)


def age(store: Store, team: str, consumer: str) -> float:
    """The age in seconds of the oldest waiting event, or 0."""
    oldest = store.table.page(OutboxRow.of(team, consumer), limit=1).items
    return (store.clock() - oldest[0].created_at).total_seconds() if oldest else 0
