"""Coding: the account, cost centre and tax key under which a record is booked.

It is a note beside the fields. So it makes no revision, and neither an approval nor a payment depends on it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from postroom.errors import Conflict, NotFound
from postroom.extraction.field_values import text_in
from postroom.invoices.identity import name_marks
from postroom.payables import vendors
from postroom.records.changes import Change
from postroom.records.moves import readable_by_ref
from postroom.records.queries import get_record, records_by_id
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Vendor, digest
from postroom.storage.items.records import Coding
from postroom.storage.items.vendors import LatelyCoded
from postroom.storage.store import Store
from postroom.storage.table import Write, next_edition, tries
from postroom.teams.access import Principal, capability, refusal, require
from postroom.teams.audit import audited

MAX_RECORDS = 100  # each is a transaction of its own, and a request has 29 seconds
REMEMBERED = 20  # for each name, since the latest may be deleted, or hidden from the reader


@dataclass
class Outcome:
    coded: list[Record] = field(default_factory=list)
    unchanged: list[Record] = field(default_factory=list)
    left_out: list[tuple[Record, str]] = field(default_factory=list)  # each with why


def why_not_coded(record: Record) -> str | None:
    if not record.row.is_payable:
        return "only a kind of document that is paid can be coded"
    if record.source.has_yielded and not record.row.is_locked:
        return "other records stand for its pages; code those"
    return None


def code(store: Store, who: Principal, id: str, coding: Coding | None) -> Record:
    """Gives the record this coding. None removes its own."""
    return _save(store, who, get_record(store, who, id, "files:write"), coding)


def code_many(store: Store, who: Principal, ids: Sequence[str], coding: Coding | None) -> Outcome:
    """Gives each record this coding or, with None, the one that is suggested for it. Safe to repeat."""
    records, outcome = _writable(store, who, ids), Outcome()
    suggested = {} if coding else suggestions(store, who, records)
    for record in records:
        wanted = coding or record.row.coding or suggested.get(record.row.id)
        if not wanted:
            outcome.left_out.append((record, "no coding is suggested for it; give it an account"))
        elif wanted == record.row.coding:
            outcome.unchanged.append(record)
        else:
            try:
                outcome.coded.append(_save(store, who, record, wanted))
            except (Conflict, NotFound) as error:  # it has changed since all were checked
                outcome.left_out.append((record, str(error)))
    return outcome


def suggestions(store: Store, who: Principal, records: Sequence[Record]) -> dict[str, Coding]:
    """For each uncoded record, by id, the last coding among its vendor's records that the member can read."""
    rows = [each.row for each in records if not (each.row.coding or each.dismissed or why_not_coded(each))]
    known = vendors.by_id(store, who.team, {row.vendor_id for row in rows if row.vendor_id})
    names = {row.id: _names(row, known) for row in rows}
    keys = {LatelyCoded.at_mark(who.team, mark) for marks in names.values() for mark in marks}
    lists = {each.id: each.refs for each in store.table.get_many(keys) if each}
    candidates = {
        id: _latest_first([lists.get(digest(mark), {}) for mark in marks]) for id, marks in names.items()
    }
    found: dict[str, Coding] = {}
    for depth in (slice(1), slice(1, None)):  # the latest nearly always serves
        rows = [row for row in rows if row.id not in found]
        coded = _coded(store, who, {ref for row in rows for ref in candidates[row.id][depth]})
        known |= vendors.by_id(store, who.team, {each.vendor_id or "" for each in coded.values()} - {*known})
        for row in rows:
            earlier = (coded[ref] for ref in candidates[row.id][depth] if ref in coded)
            if last := next((each.coding for each in earlier if _have_one_vendor(row, each, known)), None):
                found[row.id] = last
    return found


def _writable(store: Store, who: Principal, ids: Sequence[str]) -> list[Record]:
    """The records, each once. Raises unless the member may code every one."""
    now, found = store.clock(), records_by_id(store, who.team, ids)
    for id in ids:
        if id not in found or not capability(who, found[id].source, now):
            raise NotFound(f"nothing was coded: there is no record {id}")
    require(who, "files:write", None, now)
    for record in found.values():
        named = f"nothing was coded. {PurePosixPath(record.row.key).name}"
        if refused := refusal(who, "files:write", record.source, now):
            raise type(refused)(f"{named}: {refused}")
        if why := why_not_coded(record):
            raise Conflict(f"{named}: {why}")
    return [found[id] for id in dict.fromkeys(ids)]


def _save(store: Store, who: Principal, record: Record, coding: Coding | None) -> Record:
    for _ in tries():
        change = Change.load(store, who.team, record.row.id)
        row = change.row
        if row.ref != record.row.ref:
            raise Conflict("another document has just taken its name; look at it again")
        if coding and (why := why_not_coded(change.record)):
            raise Conflict(why)
        if row.coding == coding:
            break
        detail = {"coding": coding, "before": row.coding}
        row.coding = coding
        change.decide("coded", who.member_id, **detail)
        audit = audited(who, "record.coded", row.id, revision=row.revision, **detail)
        if store.table.write(*change.writes("record.coded", screened=False), *_remembered(store, row), audit):
            break
    return change.record


def _remembered(store: Store, row: RecordRow) -> list[Write]:
    """The write that makes this the last coded record under its vendor's name."""
    writes: list[Write] = []
    for mark in _names(row, {}) if row.coding else ():
        lately = store.table.get(LatelyCoded.at_mark(row.team, mark))
        lately = lately or LatelyCoded(team=row.team, id=digest(mark))
        others = [pair for pair in lately.refs.items() if pair[0] != row.ref]
        lately.refs = dict([*others, (row.ref, store.clock().isoformat())][-REMEMBERED:])
        writes.append(next_edition(lately))
    return writes


def _names(row: RecordRow, known: Mapping[str, Vendor]) -> set[str]:
    """The marks of the name on the record, and of its vendor's other names."""
    vendor = known.get(row.vendor_id or "")
    return name_marks(text_in(row.as_invoice, "vendor"), *(vendor.names if vendor else ()))


def _latest_first(lists: list[dict[str, str]]) -> list[str]:
    times = {ref: time for each in lists for ref, time in each.items()}
    return sorted(times, key=times.__getitem__)[::-1]


def _coded(store: Store, who: Principal, refs: Collection[str]) -> dict[str, RecordRow]:
    """Those of the records, by `ref`, that still have a coding, are not dismissed, and that the member can read."""
    rows = readable_by_ref(store, who, refs)
    return {ref: row for ref, row in rows.items() if row.coding and not row.dismissed_by}


def _have_one_vendor(row: RecordRow, other: RecordRow, known: Mapping[str, Vendor]) -> bool:
    """Two vendors may have one name. A record that is held may have no vendor yet, and then the name decides."""
    ours, theirs = (known.get(each.vendor_id or "") for each in (row, other))
    return ours.id == theirs.id if ours and theirs else bool(_names(row, known) & _names(other, known))
