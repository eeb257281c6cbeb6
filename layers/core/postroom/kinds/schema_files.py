"""Writing a kind's schema as an ordinary document, which is catalogued before the request ends."""

from itertools import count

from postroom.catalogue.uploads import issue_ticket
from postroom.catalogue.writers import Change, just_after
from postroom.errors import Conflict
from postroom.intake import s3_events
from postroom.kinds.listing import SCHEMAS
from postroom.kinds.schema_edits import plain
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Version
from postroom.storage.store import Store
from postroom.teams.access import Principal

OVERTAKEN = "someone else has just changed this kind, so nothing of yours was saved"


def free_key(store: Store, team: str, name: str) -> str:
    stem = plain(name)[:100] or "kind"
    keys = (f"{SCHEMAS}{stem}{f'-{number}' * (number > 1)}.json" for number in count(1))
    return next(
        key for key in keys if not ((row := store.table.get(DocumentRow.at_key(team, key))) and row.has_bytes)
    )


def catch_up(store: Store, team: str, key: str) -> None:
    """Catalogues what a save wrote before it failed, unless its event has done so."""
    at, head = DocumentRow.at_key(team, key), objects.head(store, team, key)
    if head and head.ticket and not store.table.get(Version.at(at, head.version_id)):
        _catalogue(store, team, key, head)


def write_schema(store: Store, who: Principal, key: str, content: bytes, replaces: str | None) -> None:
    """Raises `Conflict` unless the current version is still the one that this `replaces`."""
    at, seen = DocumentRow.at_key(who.team, key), objects.head(store, who.team, key)
    if seen and seen.version_id != replaces:
        newest = store.table.get(Version.at(at, seen.version_id))
        if not (newest and newest.refusal):
            raise Conflict(OVERTAKEN)
    ticket = issue_ticket(store, who, key)
    if not (head := objects.write(store, ticket, content, "application/json", seen)):
        raise Conflict(OVERTAKEN)
    _catalogue(store, who.team, key, head)


def _catalogue(store: Store, team: str, key: str, head: objects.Head) -> None:
    document = store.table.get(DocumentRow.at_key(team, key))
    last = max(document.sequencer, document.deleted_through) if document else ""
    s3_events.receive(store, Change(team, key, head.version_id, just_after(last), ""))
