"""Listing and importing a team's vendors, and taking erased details from them."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from postroom.errors import NotFound
from postroom.extraction.field_values import folded
from postroom.invoices.identity import Party
from postroom.payables import vendors
from postroom.payables.register_entries import Excerpt, excerpt_of
from postroom.payables.vendors import IMPORT, Recognition
from postroom.records.changes import rescreen
from postroom.records.queries import Pace, RecordFilter, every_record, unhurried
from postroom.storage.items import RecordRow, Vendor
from postroom.storage.items.records import MAIN, RecordPointer
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import batched, cursor_after, next_edition, tries
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited
from postroom.teams.policy import change_policy, get_policy

if TYPE_CHECKING:
    from postroom.invoices.vendor_list import ListedVendor, VendorList

AT_ONCE = 8
RECORDS_A_PAGE = 5_000
_UMLAUTS_E = re.compile("(?<=[aou])e")  # without it, Mueller is Müller


@dataclass(frozen=True)
class KnownVendor:
    """A vendor as one member sees it: only what an admin imported, or what is on a record they can read."""

    row: Vendor
    excerpts: list[Excerpt]  # of its records
    names: list[str]
    vat_ids: list[str]
    accounts: list[str]  # confirmed or not
    withdrawn: list[str]

    @property
    def name(self) -> str:
        return self.row.title or self.names[0]

    @property
    def is_listed(self) -> bool:
        """One that only a misread name had made is not, once its invoice has gone to the right one."""
        row = self.row
        by_an_admin = row.imported or row.title or row.number or row.confirmed or row.withdrawn
        return bool(self.names and (self.excerpts or by_an_admin))


def list_vendors(
    store: Store, who: Principal, window: Window, pace: Pace, sought: str = ""
) -> Found[KnownVendor]:
    """A page ends early once its vendors have `RECORDS_A_PAGE` records, since each is read for their totals."""
    require(who, "files:read", None, store.clock())
    listing, known = Vendor.by_name(who.team), list[KnownVendor]()
    found = gather(store, listing, window, lambda rows: [row for row in rows if _fits(sought, row, row)])
    position = found.position
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for batch in batched(found.items, AT_ONCE):
            if sum(len(each.excerpts) for each in known) >= RECORDS_A_PAGE:
                position = cursor_after(listing, known[-1].row)
                break
            known += pool.map(lambda vendor: _known(store, who, vendor, pace), batch)
    return Found([each for each in known if each.is_listed and _fits(sought, each.row, each)], position)


def get_vendor(store: Store, who: Principal, id: str, pace: Pace = unhurried) -> KnownVendor:
    require(who, "files:read", None, store.clock())
    vendor = vendors.by_id(store, who.team, [id]).get(id)
    if not (vendor and (known := _known(store, who, vendor, pace)).names):
        raise NotFound("there is no such vendor")
    return known


def import_vendors(
    store: Store, who: Principal, listed: "VendorList", start: int, deadline: float
) -> Counter[str]:
    """Imports vendors from `start` until the monotonic `deadline`. Counts those added, updated and unchanged."""
    require(who, "team:manage", None, store.clock())
    counts: Counter[str] = Counter()
    by_mark: dict[str, list[ListedVendor]] = defaultdict(list)
    for each in listed.vendors:
        for mark in Party(each.name, each.vat_id).marks.values():
            by_mark[mark].append(each)
    for each in listed.vendors[start:]:
        counts[_enter(store, who, each, by_mark)] += 1
        if time.monotonic() > deadline:
            break
    return counts


def adopt_ledger(store: Store, who: Principal, listed: "VendorList") -> list[str]:
    """Gives the policy those of the list's DATEV settings that it lacks, and says which."""
    known = get_policy(store, who).ledger
    new = {name: value for name, value in listed.ledger.items() if name not in known}
    if not new:
        return []
    change_policy(store, who, {"ledger": new})
    taken = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in new.items())
    return [f"The policy has taken from the list's first line: {taken}."]


def rescreen_vendor(
    store: Store, team: str, id: str, but: Container[str] = (), *, heir: bool = False
) -> None:
    """Screens the vendor's records again. Those that are paid only go to an `heir`, if it has one."""
    pointers = list(store.table.all(RecordPointer.of_vendor(team, id)))
    for row in store.table.get_many(RecordRow.at(team, each.record_id) for each in pointers):
        if row and row.id not in but and (heir or not row.is_locked):
            rescreen(store, team, row.id)


def forget(store: Store, team: str, is_erased: Callable[[str], bool]) -> set[str]:
    """Takes from each vendor what only erased records, by `ref`, have shown. Gives those values."""
    gone: set[str] = set()
    for listed in store.table.all(Vendor.of(team)):
        if not any(
            map(is_erased, [*listed.names.values(), *listed.vat_ids.values(), *listed.accounts.values()])
        ):
            continue
        pointers = store.table.all(RecordPointer.of_vendor(team, listed.id))
        rows = store.table.get_many(RecordRow.at(team, each.record_id) for each in pointers)
        shown = {value: row.ref for row in rows if row for value in astuple(Party.vendor_of(row.as_invoice))}
        for _ in tries():
            vendor = store.table.get(listed.place()) or listed
            for values in (vendor.names, vendor.vat_ids, vendor.accounts):
                for value in [value for value, source in values.items() if is_erased(source)]:
                    values[value] = shown.get(value, "")
                    if value not in shown:
                        gone.add(value)
                        del values[value]
            if vendor.title and not vendor.names:
                gone.add(vendor.title)
                vendor.title = ""
            vendor.confirmed_by = {
                iban: by for iban, by in vendor.confirmed_by.items() if iban in vendor.accounts
            }
            vendor.held_by_others = [iban for iban in vendor.held_by_others if iban in vendor.accounts]
            if store.table.write(next_edition(vendor)):
                break
    return gone


def _known(store: Store, who: Principal, vendor: Vendor, pace: Pace) -> KnownVendor:
    records = every_record(store, who, RecordFilter(vendor_id=vendor.id, lane=MAIN), pace)
    excerpts = [excerpt_of(store, record) for record in records]
    parties = [Party.vendor_of(each.entry.as_invoice) for each in excerpts]
    is_admin = may(who, "team:manage", None, store.clock())

    def visible(values: dict[str, str], seen: set[str]) -> list[str]:
        return [value for value, source in values.items() if is_admin or not source or value in seen]

    ibans = {party.iban for party in parties}
    return KnownVendor(
        vendor,
        excerpts,
        visible(vendor.names, {party.name for party in parties}),
        visible(vendor.vat_ids, {party.vat_id for party in parties}),
        visible(vendor.accounts, ibans),
        [iban for iban in vendor.withdrawn if vendor.has_withdrawn(iban) and (is_admin or iban in ibans)],
    )


def _fits(sought: str, row: Vendor, seen: Vendor | KnownVendor) -> bool:
    """Whether each word is a part of its names, number, VAT ids or accounts, as far as those are `seen`."""
    if not (words := folded(sought).split()):
        return True
    details = [row.title, row.number, *seen.names, *seen.vat_ids, *seen.accounts, *seen.withdrawn]
    text = " ".join(folded(each).replace(" ", "") for each in details)
    return all(word in text or _UMLAUTS_E.sub("", word) in _UMLAUTS_E.sub("", text) for word in words)


def _enter(
    store: Store, who: Principal, listed: "ListedVendor", by_mark: Mapping[str, list["ListedVendor"]]
) -> str:
    parties = listed.parties
    for _ in tries():
        # Companies may share an account, as a factor's clients do, so here it does not tell who they are.
        found = vendors.look_up(store, who.team, parties)
        known = [Recognition(who.team, *each, by_account=False) for each in zip(parties, found, strict=True)]
        was = known[0].vendor
        vendor = was or Vendor(team=who.team)
        before, confirmed = vendor.serialize(null_check=False), vendor.confirmed
        marks = {
            mark: write for each in known for mark, write in vendors.add_party(each, vendor, IMPORT).items()
        }
        vendor.imported, vendor.number = True, listed.number or vendor.number
        vendor.currency = listed.currency or vendor.currency
        if listed.has_accounts:
            _withdraw_others(vendor, by_mark)
        if vendor.serialize(null_check=False) == before:
            return "unchanged"
        audit = audited(who, "vendor.imported", vendor.id, name=listed.name, accounts=listed.accounts)
        if store.table.write(next_edition(vendor), *marks.values(), audit):
            break
    if was and vendor.confirmed != confirmed:
        rescreen_vendor(store, who.team, vendor.id)
    return "updated" if was else "added"


def _withdraw_others(vendor: Vendor, by_mark: Mapping[str, list["ListedVendor"]]) -> None:
    """Leaves the vendor the accounts that the list gives it, in any row. A list that never had one takes none away."""
    rows = (row for mark in vendors.marks_of(vendor) for row in by_mark.get(mark, []))
    theirs = [row for row in rows if Recognition(vendor.team, Party(row.name, row.vat_id), {}).may_be(vendor)]
    kept = {iban for row in theirs for iban in row.accounts}
    if kept or IMPORT in vendor.accounts.values():
        vendor.withdrawn = sorted({*vendor.withdrawn, *vendor.accounts} - kept)
        vendor.accounts = {iban: by for iban, by in vendor.accounts.items() if iban in kept}
        vendor.confirmed_by = {iban: by for iban, by in vendor.confirmed_by.items() if iban in kept}
