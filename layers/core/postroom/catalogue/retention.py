"""What must not be deleted: what is under a legal hold, within the team's retention, or part of a payment."""

from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath

from postroom.catalogue.lookups import get_document, parts_of
from postroom.errors import Conflict
from postroom.storage.items import DocumentRow, RecordRow, Team
from postroom.storage.store import Store
from postroom.storage.table import revised, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def retained_until(store: Store, document: DocumentRow, years: int | None) -> date | None:
    """The last day of retention: a year's end, counted from the record's date or acceptance, whichever is later."""
    if not years:
        return None
    starts = [
        max(row.first_accepted_at.year, int(row.date[:4]))
        for row in _records_within(store, document)
        if row.first_accepted_at
    ]
    starts += [document.created_at.year] if document.sealed else []
    return date(min(max(starts) + years, date.max.year), 12, 31) if starts else None


def why_kept(store: Store, document: DocumentRow) -> str | None:
    if document.on_hold:
        return "it is under a legal hold"
    team = store.table.get(Team.at(document.team))
    if until := retained_until(store, document, team.retention_years if team else None):
        return f"the retention policy keeps it until {until}" if until >= store.clock().date() else None
    if document.sealed:
        return (
            "it is a payment file, which is kept unless the payment is cancelled or a retention period ends"
        )
    if any(row.has_money for row in _records_within(store, document)):
        return "it is paid or in a payment file, and is kept unless that is undone or a retention period ends"
    return None


def _records_within(store: Store, document: DocumentRow) -> Iterator[RecordRow]:
    """A mail or a batch is the original of its parts, and is kept as long as they are."""
    if document.revisions:
        yield from store.table.all(RecordRow.of_document(document.team, document.id))
    for part in parts_of(store, document) if document.divided_rank else []:
        yield from _records_within(store, part)


def require_not_kept(store: Store, document: DocumentRow) -> None:
    if why := why_kept(store, document):
        raise Conflict(f"{PurePosixPath(document.key).name} cannot be deleted: {why}")


def set_hold(store: Store, who: Principal, id: str, *, on: bool) -> DocumentRow:
    for _ in tries():
        document = get_document(store, who, id)
        require(who, "team:manage", None, store.clock())
        if document.closed:
            raise Conflict("it is being deleted")
        if document.on_hold == on:
            break
        document.on_hold = on
        audit = audited(who, "hold.placed" if on else "hold.lifted", id, key=document.key)
        if store.table.write(revised(document), audit):
            break
    return document
