"""Finding and listing records. A member sees a record if they may read its source."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from postroom.catalogue.lookups import documents_by_id, readable
from postroom.errors import LimitExceeded, NotFound
from postroom.extraction.field_values import folded
from postroom.records.kind import kind
from postroom.records.status import Record
from postroom.storage.items import DocumentRow, Listing, RecordRow, Team
from postroom.storage.items.records import RecordPointer
from postroom.storage.pagination import ROWS_A_QUERY, Found, Window, gather
from postroom.storage.store import Store
from postroom.teams.access import Action, Principal, capability, require

MAX_AT_ONCE = 50_000  # for a total, an export or a sort
SORTS: dict[str, Callable[[RecordRow], Any]] = {
    "vendor": lambda row: row.vendor,
    "total": lambda row: kind().summary(row.fields).amount or 0,
    "due_date": lambda row: kind().summary(row.fields).due_date or "~",
    "invoice_number": lambda row: kind().summary(row.fields).number,
    "updated_at": lambda row: row.updated_at,
}


@dataclass(frozen=True)
class RecordFilter:
    key: str | None = None
    prefix: str | None = None
    vendor: str | None = None  # any part of its name
    vendor_id: str | None = None
    since: str | None = None  # these two are dates, and are included
    until: str | None = None
    min_total: Decimal | None = None
    max_total: Decimal | None = None
    status: str | None = None
    kind: str | None = None
    lane: str | None = None
    flag: str | None = None
    attention: bool = False
    ids: str | None = None  # with commas between them

    def admits(self, record: Record) -> bool:
        row, total = record.row, kind().summary(record.row.fields).amount
        return (
            self.key in (None, row.key)
            and (self.ids is None or row.id in self.ids.split(","))
            and row.key.startswith(self.prefix or "")
            and (folded(self.vendor or "") in row.vendor or self.vendor == row.vendor_id)
            and self.vendor_id in (None, row.vendor_id)
            and (self.since or "") <= row.date <= (self.until or "~")
            and (self.min_total is None or (total is not None and total >= self.min_total))
            and (self.max_total is None or (total is not None and total <= self.max_total))
            and self.status in (None, record.status)
            and (self.kind is None or self.kind.casefold() == row.title.casefold())
            and self.lane in (None, row.lane)
            and (self.flag is None or any(flag.code == self.flag for flag in record.flags))
            and (not self.attention or record.wants_attention)
        )


def get_record(store: Store, who: Principal, id: str, action: Action = "files:read") -> Record:
    record = records_by_id(store, who.team, [id]).get(id)
    if not record or not capability(who, record.source, store.clock()):
        raise NotFound("there is no such record")
    require(who, action, record.source, store.clock())
    return record


def records_by_id(store: Store, team: str, ids: Iterable[str]) -> dict[str, Record]:
    """The records that exist, by id, with no access check."""
    rows = store.table.get_many(RecordRow.at(team, id) for id in set(ids))
    return {record.row.id: record for record in _with_sources(store, team, list(filter(None, rows)))}


def list_records(
    store: Store, who: Principal, only: RecordFilter, window: Window, sort: str = "-date"
) -> Found[Record]:
    """A page of records. `sort` is `date` or in `SORTS`; `-` reverses. Only by date is a page's cost constant."""
    require(who, "files:read", None, store.clock())
    name, descending = sort.removeprefix("-"), sort.startswith("-")
    if name != "date":
        start = int(window.position or 0)
        records = sorted(
            every_record(store, who, only), key=lambda each: SORTS[name](each.row), reverse=descending
        )
        end = start + window.limit
        return Found(records[start:end], str(end) if end < len(records) else None)
    shown: dict[str, Record] = {}

    def select(items: list[Any]) -> list[Any]:
        shown.update((record.row.id, record) for record in _matching(store, who, only, items))
        return [item for item in items if item.record_id in shown]

    found = gather(store, replace(_listing(store, who.team, only), newest_first=descending), window, select)
    return Found([shown[item.record_id] for item in found.items], found.position)


def every_record(store: Store, who: Principal, only: RecordFilter) -> Iterator[Record]:
    """Every matching record that the member may read, oldest first."""
    require(who, "files:read", None, store.clock())
    listing, cursor = _listing(store, who.team, only), None
    for _ in range(MAX_AT_ONCE // ROWS_A_QUERY + 1):
        page = store.table.page(listing, cursor, ROWS_A_QUERY)
        yield from _matching(store, who, only, page.items)
        if not (cursor := page.next):
            return
    raise LimitExceeded(f"that takes in over {MAX_AT_ONCE:,} records; ask for a shorter span of dates")


def _listing(store: Store, team: str, only: RecordFilter) -> Listing[Any]:
    if only.key is not None:
        document = store.table.get(DocumentRow.at_key(team, only.key))
        return RecordRow.of_document(team, document.id if document else "")
    listing: Listing[Any]
    if only.attention:
        listing = RecordPointer.for_attention(team)
    elif only.vendor_id:
        listing = RecordPointer.of_vendor(team, only.vendor_id)
    else:
        listing = RecordRow.of_status(team, only.status) if only.status else RecordRow.of(team)
    since = only.since or "0"
    return replace(listing, start=since, end=f"{max(only.until, since)}$" if only.until else "")


def _matching(store: Store, who: Principal, only: RecordFilter, items: list[Any]) -> list[Record]:
    if items and isinstance(items[0], RecordPointer):
        items = list(
            filter(None, store.table.get_many(RecordRow.at(who.team, each.record_id) for each in items))
        )
    if only.vendor:  # spares reading the others' sources
        items = [row for row in items if folded(only.vendor) in row.vendor or only.vendor == row.vendor_id]
    records = [record for record in _with_sources(store, who.team, items) if only.admits(record)]
    shown = {source.id for source in readable(store, who, (record.source for record in records))}
    return [record for record in records if record.source.id in shown]


def _with_sources(store: Store, team: str, rows: list[RecordRow]) -> list[Record]:
    found = store.table.get(Team.at(team)) if rows else None
    sources = documents_by_id(store, team, (row.document_id for row in rows))
    return [
        Record(row, sources[row.document_id], found)
        for row in rows
        if found and row.document_id in sources and not row.is_vacant
    ]
