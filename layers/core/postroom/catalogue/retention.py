"""What must not be deleted: a document under a legal hold, and an accepted one within the team's retention."""

from datetime import date

from postroom.catalogue.lookups import get_document, parts_of
from postroom.errors import Conflict
from postroom.storage.items import DocumentRow, RecordRow, Team
from postroom.storage.store import Store
from postroom.storage.table import revised, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def retained_until(store: Store, document: DocumentRow, years: int | None) -> date | None:
    """The last day of retention: a year's end, counted from the record's date or acceptance, whichever is later.

    A mail or a batch is the original of its parts, and is kept as long as they are.
    """
    if not years:
        return None
    records = store.table.all(RecordRow.of_document(document.team, document.id)) if document.revisions else ()
    ends = [
        date(min(max(row.first_accepted_at.year, int(row.date[:4])) + years, date.max.year), 12, 31)
        for row in records
        if row.first_accepted_at
    ]
    parts = parts_of(store, document) if document.divided_rank else []
    return max(filter(None, [*ends, *(retained_until(store, part, years) for part in parts)]), default=None)


def why_kept(store: Store, document: DocumentRow) -> str | None:
    if document.on_hold:
        return "it is under a legal hold"
    team = store.table.get(Team.at(document.team))
    until = retained_until(store, document, team.retention_years if team else None)
    return f"the retention policy keeps it until {until}" if until and until >= store.clock().date() else None


def require_not_kept(store: Store, document: DocumentRow) -> None:
    if why := why_kept(store, document):
        raise Conflict(f"{document.key} cannot be deleted: {why}")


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
