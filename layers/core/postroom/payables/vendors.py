"""Recognising an invoice's vendor, and learning from the invoices that pass."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from postroom.invoices.identity import Party
from postroom.storage.items import digest
from postroom.storage.items.vendors import Vendor, VendorMark
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Write, next_edition

MAX_SPELLINGS = 50


@dataclass(frozen=True)
class Recognition:
    team: str
    party: Party
    found: dict[str, Vendor]  # by the kind of mark that led to it, the surest first

    @property
    def vendor(self) -> Vendor | None:
        """The party's known vendor, matched by VAT id, then account, then name."""
        return next((vendor for kind, vendor in self.found.items() if not self._shares_account(kind)), None)

    @property
    def _id(self) -> str | None:
        return self.vendor.id if self.vendor else None

    def _shares_account(self, kind: str) -> bool:
        """Whether this match is another company with the same account, as the clients of a factoring house have."""
        vendor = self.found[kind]
        is_other = (
            self.party.vat_id and vendor.vat_ids and getattr(self.found.get("name"), "id", "") != vendor.id
        )
        return kind == "iban" and bool(is_other)

    @property
    def marks(self) -> set[str]:
        """The marks of all the vendor's names, VAT ids and accounts."""
        vendor = self.vendor
        return {mark for party in parties_of(vendor) for mark in party.marks.values()} if vendor else set()

    def is_new_account(self, record_id: str) -> bool:
        """Whether the IBAN is new for any matched vendor. A known account cannot vouch for another's name."""
        named = (vendor for kind, vendor in self.found.items() if kind != "iban" or vendor.id == self._id)
        return bool(self.party.iban) and any(
            self.party.iban not in vendor.accounts
            and (vendor.accounts or vendor.first_record not in ("", record_id))
            for vendor in named
        )


def parties_of(vendor: Vendor) -> list[Party]:
    return [
        *(Party(name=name) for name in vendor.names),
        *(Party(vat_id=id) for id in vendor.vat_ids),
        *(Party(iban=iban) for iban in vendor.accounts),
    ]


def recognise(store: Store, team: str, party: Party) -> Recognition:
    marks = store.table.get_many(VendorMark.at_mark(team, mark) for mark in party.marks.values())
    ids = {kind: mark.vendor_id for kind, mark in zip(party.marks, marks, strict=True) if mark}
    vendors = by_id(store, team, ids.values())
    return Recognition(team, party, {kind: vendors[id] for kind, id in ids.items() if id in vendors})


def by_id(store: Store, team: str, ids: Iterable[str]) -> dict[str, Vendor]:
    """The vendors, by id. The id of a merged vendor gives the one that it was merged into."""
    found = {each.id: each for each in store.table.get_many(Vendor.at(team, id) for id in ids) if each}
    merged = {id: each.merged_into for id, each in found.items() if each.merged_into}
    heirs = by_id(store, team, merged.values()) if merged else {}
    return found | {id: heirs[heir] for id, heir in merged.items()}


def learn(
    known: Recognition, record_id: str, number: str = "", listed: Collection[str] = ()
) -> tuple[str, list[Write]]:
    """Adds the party's new details to its vendor. Gives the vendor's id and the writes.

    An empty `record_id` means an admin's import. The accounts that are `listed` replace those imported before.
    """
    party, vendor = known.party, known.vendor or Vendor(team=known.team)
    before = vendor.serialize(null_check=False)
    vendor.first_record = vendor.first_record or record_id
    vendor.imported, vendor.number = vendor.imported or not record_id, number or vendor.number
    if listed:
        vendor.accounts = {iban: by for iban, by in vendor.accounts.items() if by or iban in listed}
    for values, value in ((vendor.names, party.name), (vendor.vat_ids, party.vat_id)):
        if value and (not record_id or (value not in values and len(values) < MAX_SPELLINGS)):
            values[value] = record_id
    if party.iban and (not record_id or party.iban not in vendor.accounts):
        # A record vouches for one account: the one that it had before was misread, or was changed for a reason.
        vendor.accounts = _without(vendor.accounts, record_id) | {party.iban: record_id}
    writes: list[Write] = [
        Put(VendorMark(team=known.team, id=digest(mark), vendor_id=vendor.id), ABSENT)
        for kind, mark in party.marks.items()
        if kind not in known.found
    ]
    is_changed = vendor.serialize(null_check=False) != before
    return vendor.id, [*writes, next_edition(vendor)] if is_changed else writes


def distrust(known: Recognition, record_id: str) -> list[Write]:
    """The writes that remove the account that a dismissed record had added to its vendor."""
    vendor = known.vendor
    if not vendor or record_id not in vendor.accounts.values():
        return []
    vendor.accounts = _without(vendor.accounts, record_id)
    return [next_edition(vendor)]


def _without(accounts: dict[str, str], record_id: str) -> dict[str, str]:
    return {iban: source for iban, source in accounts.items() if not source or source != record_id}
