"""Listing, importing and merging a team's vendors."""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from postroom.errors import InvalidInput, NotFound
from postroom.extraction.field_values import folded
from postroom.invoices.identity import Party
from postroom.payables import vendors
from postroom.records.changes import Change
from postroom.records.queries import RecordFilter, every_record
from postroom.records.status import Record
from postroom.storage.items import Vendor
from postroom.storage.items.records import MAIN, RecordPointer
from postroom.storage.pagination import Found, Window, slice_of
from postroom.storage.store import Store
from postroom.storage.table import next_edition, tries
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited

if TYPE_CHECKING:
    from postroom.invoices.vendor_list import ListedVendor


@dataclass(frozen=True)
class KnownVendor:
    """A vendor as one member sees it: only what an admin imported, or what is on a record they can read."""

    row: Vendor
    records: list[Record]
    names: list[str]
    vat_ids: list[str]
    accounts: list[str]


def list_vendors(store: Store, who: Principal, window: Window) -> Found[KnownVendor]:
    require(who, "files:read", None, store.clock())
    rows = [vendor for vendor in store.table.all(Vendor.of(who.team)) if not vendor.merged_into]
    found = slice_of(rows, window, lambda vendor: f"{folded(next(iter(vendor.names), ''))} {vendor.id}")
    with ThreadPoolExecutor(8) as pool:
        known = list(pool.map(lambda vendor: _known(store, who, vendor), found.items))
    return Found([each for each in known if each.names], found.position)


def get_vendor(store: Store, who: Principal, id: str) -> KnownVendor:
    require(who, "files:read", None, store.clock())
    vendor = vendors.by_id(store, who.team, [id]).get(id)
    if not (vendor and (known := _known(store, who, vendor)).names):
        raise NotFound("there is no such vendor")
    return known


def import_vendors(
    store: Store, who: Principal, listed: Sequence["ListedVendor"], deadline: float
) -> Counter[str]:
    """Imports vendors until the monotonic `deadline`. Counts those added, updated and unchanged."""
    require(who, "team:manage", None, store.clock())
    counts: Counter[str] = Counter()
    for each in listed:
        outcomes = {_enter(store, who, each, party) for party in each.parties}
        counts[next(name for name in ("added", "updated", "unchanged") if name in outcomes)] += 1
        if time.monotonic() > deadline:
            break
    return counts


def merge(store: Store, who: Principal, id: str, other_id: str) -> KnownVendor:
    """Moves the names, accounts and invoices of `other_id` to `id`. A repeat finishes an interrupted merge."""
    require(who, "team:manage", None, store.clock())
    if id == other_id:
        raise InvalidInput("a vendor cannot be merged with itself")
    for _ in tries():
        found = vendors.by_id(store, who.team, [id, other_id])
        if len(found) < 2:
            raise NotFound("there is no such vendor")
        kept, gone = found[id], found[other_id]
        if kept.id == gone.id:
            break
        for name in ("names", "vat_ids", "accounts"):
            ours, theirs = getattr(kept, name), getattr(gone, name)
            setattr(kept, name, ours | {value: by for value, by in theirs.items() if value not in ours})
            setattr(gone, name, {})
        kept.imported, kept.number = kept.imported or gone.imported, kept.number or gone.number
        gone.merged_into = kept.id
        audit = audited(who, "vendor.merged", kept.id, other_id=gone.id)
        if store.table.write(next_edition(kept), next_edition(gone), audit):
            break
    # An invoice of each may now turn out to be the other's twin, so all are screened again.
    for vendor_id in dict.fromkeys([other_id, gone.id, kept.id]):
        for pointer in list(store.table.all(RecordPointer.of_vendor(who.team, vendor_id))):
            _refile(store, pointer, kept.id)
    return get_vendor(store, who, kept.id)


def _known(store: Store, who: Principal, vendor: Vendor) -> KnownVendor:
    records = list(every_record(store, who, RecordFilter(vendor_id=vendor.id, lane=MAIN)))
    parties = [Party.vendor_of(record.row.fields) for record in records]
    is_admin = may(who, "team:manage", None, store.clock())

    def visible(values: dict[str, str], seen: set[str]) -> list[str]:
        return [value for value, source in values.items() if is_admin or not source or value in seen]

    return KnownVendor(
        vendor,
        records,
        visible(vendor.names, {party.name for party in parties}),
        visible(vendor.vat_ids, {party.vat_id for party in parties}),
        visible(vendor.accounts, {party.iban for party in parties}),
    )


def _enter(store: Store, who: Principal, listed: "ListedVendor", party: Party) -> str:
    for _ in tries():
        known = vendors.recognise(store, who.team, party)
        id, writes = vendors.learn(known, "", listed.number, listed.accounts)
        audit = audited(who, "vendor.imported", id, name=party.name, accounts=listed.accounts)
        if not writes or store.table.write(*writes, audit):
            break
    return "unchanged" if not writes else "updated" if known.vendor else "added"


def _refile(store: Store, pointer: RecordPointer, vendor_id: str) -> None:
    for _ in tries():
        try:
            change = Change.load(store, pointer.team, pointer.record_id)
        except NotFound:
            return
        if change.row.vendor_id == vendor_id and change.record.status in ("scheduled", "dismissed"):
            return
        change.row.vendor_id = vendor_id
        if change.save("record.updated"):
            return
