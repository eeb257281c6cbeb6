"""Finding and listing records. A member sees a record if they may read its source."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from postroom.catalogue.lookups import documents_by_id, readable
from postroom.errors import LimitExceeded, NotFound
from postroom.extraction.field_values import folded
from postroom.records import sorted_lists, sorting
from postroom.records.field_filters import FieldFilter
from postroom.records.kind import kind
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.items import DocumentRow, Listing, RecordRow, Team
from postroom.storage.items.records import RecordPointer
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.teams.access import Action, Principal, capability, require

MAX_AT_ONCE = 500_000  # for a total, an export or a sort
PAGES_AHEAD = 4  # whose sources are being read while the next page is
# Long work calls this often, with the number of records found since the last call. It may raise to end the work.
Pace = Callable[[int], None]


@dataclass(frozen=True)
class RecordFilter:
    key: str | None = None
    prefix: str | None = None
    vendor: str | None = None  # any part of its name
    party: str | None = None  # the same, by the name that every kind has for it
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
    uncoded: bool = False
    ids: str | None = None  # with commas between them
    payable: bool | None = None
    approver: frozenset[str] | None = None  # an admin's `hands`: those that wait for what they may give
    fields: tuple[FieldFilter, ...] = ()

    def admits_row(self, row: RecordRow) -> bool:
        """As far as the row alone tells, which spares reading the others' sources."""
        return (
            self.key in (None, row.key)
            and (self.ids is None or row.id in self.id_set)
            and row.key.startswith(self.prefix or "")
            and all(part in row.vendor or given == row.vendor_id for given, part in self._names)
            and self.payable in (None, row.is_payable)
            and self.vendor_id in (None, row.vendor_id)
            and (self.since or "") <= row.date <= (self.until or "~")
            and (self.kind is None or self.kind.casefold() == row.title.casefold())
            and self.lane in (None, row.lane)
            and not (self.uncoded and row.coding)
            and self._admits_total(row)
            and (row.abridged or all(each.admits(row.fields) for each in self.fields))
        )

    def admits(self, store: Store, record: Record) -> bool:
        return (
            self.admits_row(record.row)
            and (self.status is None or self.status == record.status)
            and (self.flag is None or any(flag.code == self.flag for flag in record.flags))
            and (not self.attention or record.wants_attention)
            and (not self.uncoded or record.counts)
            and (self.approver is None or record.awaits(self.approver))
            and self._admits_long_fields(store, record.row)
        )

    @cached_property
    def id_set(self) -> set[str]:
        return set((self.ids or "").split(","))

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        return [(given, folded(given)) for given in (self.vendor, self.party) if given]

    def _admits_long_fields(self, store: Store, row: RecordRow) -> bool:
        whole = fields_of(store, row) if self.fields and row.abridged else None
        return whole is None or all(each.admits(whole) for each in self.fields)

    def _admits_total(self, row: RecordRow) -> bool:
        if self.min_total is None and self.max_total is None:
            return True
        total = kind().summary(row).amount
        return (
            total is not None
            and (self.min_total is None or total >= self.min_total)
            and (self.max_total is None or total <= self.max_total)
        )


def unhurried(found: int) -> None:
    """The pace of work that nobody watches."""


def get_record(store: Store, who: Principal, id: str, action: Action = "files:read") -> Record:
    record = records_by_id(store, who.team, [id]).get(id)
    if not record or not capability(who, record.source, store.clock()):
        raise NotFound("there is no such record")
    require(who, action, record.source, store.clock())
    return record


def records_by_id(store: Store, team: str, ids: Iterable[str]) -> dict[str, Record]:
    """The records that exist, by id, with no access check."""
    return {record.row.id: record for record in _with_sources(store, team, _rows(store, team, set(ids)))}


def list_records(
    store: Store,
    who: Principal,
    only: RecordFilter,
    window: Window,
    sort: str = "-date",
    pace: Pace = unhurried,
) -> Found[Record]:
    """A page of records, to look at. Unless `sort` is `date`, the first page reads all; `-` reverses."""
    require(who, "files:read", None, store.clock())
    store, name, descending = store.glancing, sort.removeprefix("-"), sort.startswith("-")
    if name != "date":
        if window.position:
            ids = sorted_lists.later_page(store, who.team, window.position, window.limit)
        else:
            rows = (each.row for each in every_record(store, who, only, pace))
            order = sorting.sorted_ids(rows, name, descending=descending)
            ids = sorted_lists.first_page(store, who.team, order, window.limit)
        return Found(_matching(store, who, only, _rows(store, who.team, ids.items)), ids.position)
    shown: dict[str, Record] = {}

    def select(items: list[Any]) -> list[Any]:
        shown.update((record.row.id, record) for record in _matching(store, who, only, items))
        return [item for item in items if item.record_id in shown]

    found = gather(store, replace(_listing(store, who.team, only), newest_first=descending), window, select)
    return Found([shown[item.record_id] for item in found.items], found.position)


def every_record(store: Store, who: Principal, only: RecordFilter, pace: Pace) -> Iterator[Record]:
    """Every matching record that the member may read, oldest first, to look at."""
    require(who, "files:read", None, store.clock())
    seen: set[str] = set()  # a record whose date is corrected meanwhile may come twice
    for records in _matching_pages(store.glancing, who, only):
        new = {record.row.ref: record for record in records if record.row.ref not in seen}
        seen.update(new)
        pace(len(new))
        yield from new.values()


def _matching_pages(store: Store, who: Principal, only: RecordFilter) -> Iterator[list[Record]]:
    if only.ids is not None:
        rows = sorted(_rows(store, who.team, only.id_set), key=lambda row: row.order)
        yield _matching(store, who, only, rows)
        return
    listing = _listing(store, who.team, only)
    page = store.table.page(listing)
    count, waiting = len(page.items), deque[Future[list[Record]]]()
    with ThreadPoolExecutor(PAGES_AHEAD) as pool:
        while page.next and count <= MAX_AT_ONCE:
            waiting.append(pool.submit(_matching, store, who, only, page.items))
            page = store.table.page(listing, page.next)
            count += len(page.items)
            if len(waiting) == PAGES_AHEAD:
                yield waiting.popleft().result()
        if count > MAX_AT_ONCE:
            raise LimitExceeded(
                f"that takes in over {MAX_AT_ONCE:,} records; ask for a shorter span of dates"
            )
        yield from (each.result() for each in waiting)
    yield _matching(store, who, only, page.items)


def _listing(store: Store, team: str, only: RecordFilter) -> Listing[Any]:
    if only.key is not None:
        document = store.table.get(DocumentRow.at_key(team, only.key))
        return RecordRow.of_document(team, document.id if document else "")
    listing: Listing[Any]
    if only.attention:
        listing = RecordPointer.for_attention(team)
    elif only.vendor_id:
        listing = RecordPointer.of_vendor(team, only.vendor_id)
    elif only.approver is not None:
        listing = RecordRow.of_status(team, "awaiting_approval")
    else:
        listing = RecordRow.of_status(team, only.status) if only.status else RecordRow.of(team)
    since = only.since or "0"
    return replace(listing, start=since, end=f"{max(only.until, since)}$" if only.until else "")


def _matching(store: Store, who: Principal, only: RecordFilter, items: list[Any]) -> list[Record]:
    if items and isinstance(items[0], RecordPointer):
        items = _rows(store, who.team, (each.record_id for each in items))
    rows = list(filter(only.admits_row, items))
    records = [each for each in _with_sources(store, who.team, rows) if only.admits(store, each)]
    shown = {source.id for source in readable(store, who, (record.source for record in records))}
    return [record for record in records if record.source.id in shown]


def _rows(store: Store, team: str, ids: Iterable[str]) -> list[RecordRow]:
    return list(filter(None, store.table.get_many(RecordRow.at(team, id) for id in ids)))


def _with_sources(store: Store, team: str, rows: list[RecordRow]) -> list[Record]:
    found = store.table.get(Team.at(team)) if rows else None
    sources = documents_by_id(store, team, (row.document_id for row in rows))
    return [
        Record(row, sources[row.document_id], found)
        for row in rows
        if found and row.document_id in sources and not row.is_vacant
    ]
