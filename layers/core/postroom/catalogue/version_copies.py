"""Copying one version of a document to a key beside it, as a document of its own.

It is no output, so deleting the document that it came from leaves it alone.
"""

from pathlib import PurePosixPath
from typing import Any

from postroom.catalogue import publisher
from postroom.errors import Conflict, LimitExceeded, NotFound
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Run, Ticket, Version, digest
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, revised, tries

_INHERITED = ("owner", "owner_until", "stewards", "visibility", "grants", "on_hold", "is_whole")


def copy_beside(store: Store, source: DocumentRow, version_id: str, run: Run) -> DocumentRow | None:
    """Gives the copy, which is shared as the source is. Safe to repeat. None if either has been deleted."""
    version = store.table.get(Version.at(source.place(), version_id))
    if not version or version.removed or version.refusal:
        return None
    id = digest(source.team, "earlier", source.id, version_id)
    key = _key(source, version, id)
    for _ in tries():
        copy, ticket = store.table.get_many([DocumentRow.at_key(source.team, key), Ticket.at(id)])
        if not ticket:
            _claim(store, source, copy, Ticket(id=id, key=key, **_provenance(version, run)))
        elif copy.id != ticket.document_id or copy.closed:
            return None
        elif ticket.version_id:
            break
        else:
            try:
                content = objects.read(store, source.team, source.key, version_id)
            except (NotFound, LimitExceeded):
                return None
            head = objects.head(store, source.team, key)
            if not (head and head.ticket == ticket.text):
                head = objects.write(store, ticket, content, version.content_type, head)
            if head:
                publisher.commit(store, publisher.Written(ticket, head))
    return copy  # type: ignore[no-any-return]


def _key(source: DocumentRow, version: Version, id: str) -> str:
    suffix = f".earlier-{version.created_at:%Y-%m-%d}-{id[:6]}{PurePosixPath(source.key).suffix[:10]}"
    room = objects.MAX_KEY_BYTES - len(f"{source.team}/{suffix}".encode())
    return source.key.encode()[:room].decode(errors="ignore") + suffix


def _provenance(version: Version, run: Run) -> dict[str, Any]:
    """It stays its uploader's work. As a run's write, it fires no trigger a second time."""
    return {"team": run.team, "writer": version.writer, "run_id": run.id, "lineage": run.lineage}


def _claim(store: Store, source: DocumentRow, former: DocumentRow | None, ticket: Ticket) -> None:
    if former and not former.deleted:
        raise Conflict(
            f"{PurePosixPath(ticket.key).name} is taken, and an earlier version is to be kept there"
        )
    copy = DocumentRow.begin(source.team, ticket.key, former)
    for name in _INHERITED:
        setattr(copy, name, getattr(source, name))
    ticket.document_id, ticket.after = copy.id, copy.sequencer
    store.table.write(revised(copy), Put(ticket, ABSENT))
