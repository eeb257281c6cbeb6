"""What waits for the vectors, in two outboxes that the index of words never waits for.

CHANGES needs no model: it takes out the lines that a document no longer has. So a deleted document's lines
leave the bucket however long LACKING is, which lists the documents that have lines without a vector.
"""

from collections.abc import Iterable

from postroom.records import outbox
from postroom.storage.items import OutboxRow, new_id
from postroom.storage.objects import Folder
from postroom.storage.store import Store

CHANGES, LACKING = "meanings", "embedding"
WALK = "walk"  # an event that stands for the team's documents, from its `cursor` on


def folder(store: Store, team: str) -> Folder:
    return Folder(store, f"search/{team}/meanings/")


def add(store: Store, team: str, consumer: str, ids: Iterable[str]) -> None:
    store.table.put_many(
        OutboxRow(team=team, consumer=consumer, id=new_id(), event="document", document_id=id) for id in ids
    )


def ask_for_walk(store: Store, team: str, cursor: str | None = None) -> None:
    """Has each document compared with its vectors. Those that are right are kept."""
    walk = OutboxRow(team=team, consumer=CHANGES, id=new_id(), event=WALK, document_id="")
    walk.detail = {"cursor": cursor}
    store.table.put_many([walk])


def abandon(store: Store, team: str) -> None:
    """Erases the vectors, which hold documents' lines, once no model is set to keep them in step."""
    folder(store, team).erase()
    for consumer in (CHANGES, LACKING):
        store.table.delete_all(OutboxRow.of(team, consumer))


def age(store: Store, team: str) -> float:
    return max(outbox.age(store, team, consumer) for consumer in (CHANGES, LACKING))


def count_lacking(store: Store, team: str) -> int:
    return len({row.document_id for row in store.glancing.table.all(OutboxRow.of(team, LACKING))})
