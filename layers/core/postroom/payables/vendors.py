"""Recognising an invoice's vendor, and learning its names and accounts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from postroom.extraction.field_values import folded
from postroom.invoices import identity
from postroom.invoices.identity import Party, differ_in_legal_form
from postroom.storage.items import digest
from postroom.storage.items.vendors import Vendor, VendorMark
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, Write, next_edition

MAX_SPELLINGS = 50
IMPORT = ""  # as the source of a vendor's name, VAT id or account


@dataclass(frozen=True)
class Recognition:
    team: str
    party: Party
    found: dict[
        str, list[Vendor]
    ]  # for each of the party's marks that is known, the vendors that have had it
    by_account: bool = True  # whether the account may tell who the vendor is
    is_assigned: bool = False  # the account is another's. A factor has one for many vendors

    @property
    def vendor(self) -> Vendor | None:
        """The party's known vendor, by VAT id, then name, then account."""
        named, holders = self.named, self._holders
        # The same name and account under another VAT id is a misreading, or a registration in another country.
        namesakes = [each for each in self.found.get("name", []) if each in holders]
        choices = [
            self.found.get("vat", []),
            [each for each in named if each in holders],
            named if len(named) == 1 else [each for each in named if self._is_spelled_as(each)],
            [] if named else namesakes or list(filter(self._may_have_vat_id, holders)),
        ]
        return next((each[0] for each in choices if each), None)

    @property
    def named(self) -> list[Vendor]:
        """The vendors of the party's name, but for those that a VAT id or a legal form shows to be others."""
        return [each for each in self.found.get("name", []) if self.may_be(each)]

    @property
    def marks(self) -> set[str]:
        return marks_of(vendor) if (vendor := self.vendor) else set()

    def may_be(self, vendor: Vendor) -> bool:
        is_other = vendor.names and all(differ_in_legal_form(self.party.name, each) for each in vendor.names)
        return self._may_have_vat_id(vendor) and not is_other

    @property
    def _holders(self) -> list[Vendor]:
        having = [each for each in self.found.get("iban", []) if self.party.iban in each.accounts]
        is_shared = self.is_assigned or any(self.party.iban in each.held_by_others for each in having)
        return having if self.by_account and not is_shared else []

    def _may_have_vat_id(self, vendor: Vendor) -> bool:
        return not (self.party.vat_id and vendor.vat_ids) or self.party.marks["vat"] in marks_of(vendor)

    def _is_spelled_as(self, vendor: Vendor) -> bool:
        return folded(self.party.name) in map(folded, vendor.names)


def marks_of(vendor: Vendor) -> set[str]:
    """The marks of all its names, VAT ids and accounts."""
    return identity.marks_of(vendor.attribute_values)


def look_up(store: Store, team: str, parties: Sequence[Party]) -> list[dict[str, list[Vendor]]]:
    """Each party's `Recognition.found`."""
    found = having(store, team, {mark for party in parties for mark in party.marks.values()})
    return [{kind: found[mark] for kind, mark in party.marks.items() if mark in found} for party in parties]


def having(store: Store, team: str, marks: Iterable[str]) -> dict[str, list[Vendor]]:
    """For each mark that is known, the vendors that have had it."""
    marks = list(marks)
    rows = store.table.get_many(VendorMark.at_mark(team, mark) for mark in marks)
    ids = {mark: [row.vendor_id, *sorted(row.others)] for mark, row in zip(marks, rows, strict=True) if row}
    vendors = by_id(store, team, {id for each in ids.values() for id in each})
    return {
        mark: list({vendors[id].id: vendors[id] for id in each if id in vendors}.values())
        for mark, each in ids.items()
    }


def by_id(store: Store, team: str, ids: Iterable[str]) -> dict[str, Vendor]:
    """The vendors, by id. The id of a merged vendor gives the one that it was merged into."""
    found = {each.id: each for each in store.table.get_many(Vendor.at(team, id) for id in ids) if each}
    merged = {id: each.merged_into for id, each in found.items() if each.merged_into}
    heirs = found | by_id(store, team, set(merged.values()) - found.keys()) if merged else {}
    return {id: found.get(heir.id, heir) for id, each in found.items() for heir in [_heir(each, heirs)]}


def given_names(store: Store, team: str, ids: Iterable[str | None]) -> dict[str | None, str]:
    """What admins have called these vendors, where they have."""
    return {id: each.title for id, each in by_id(store, team, set(filter(None, ids))).items() if each.title}


def _heir(vendor: Vendor, known: dict[str, Vendor]) -> Vendor:
    return _heir(known[vendor.merged_into], known) if vendor.merged_into else vendor


def learn(known: Recognition, source: str) -> tuple[str, list[Write]]:
    """Adds what a record shows to its vendor, or makes one. Its account is then seen, and no more than that."""
    vendor = known.vendor or Vendor(team=known.team)
    before = vendor.serialize(null_check=False)
    writes = list(add_party(known, vendor, source).values())
    name = known.party.name
    if name in vendor.names and next(iter(vendor.names.values())) == source:
        # The record that gave the vendor its name was corrected. Its copies may still be read under the old one.
        vendor.names = {name: vendor.names[name]} | vendor.names
    if known.is_assigned and known.party.iban in vendor.accounts:
        vendor.held_by_others = sorted({*vendor.held_by_others, known.party.iban})
    is_changed = vendor.serialize(null_check=False) != before
    return vendor.id, [*writes, next_edition(vendor)] if is_changed else writes


def add_party(known: Recognition, vendor: Vendor, source: str) -> dict[str, Write]:
    """Adds the party's details to the vendor. Gives, for each mark that is new to it, the write that leads there."""
    party, writes = known.party, dict[str, Write]()
    details = {"name": (vendor.names, party.name), "iban": (vendor.accounts, party.iban)}
    details |= (
        {"vat": (vendor.vat_ids, party.vat_id)}
        if not vendor.vat_ids or vendor in known.found.get("vat", [])
        else {}
    )
    for kind, (values, value) in details.items():
        if kind not in party.marks or not (
            source == IMPORT or value in values or len(values) < MAX_SPELLINGS
        ):
            continue
        if source == IMPORT or value not in values:
            values[value] = source
        mark = VendorMark(team=known.team, id=digest(party.marks[kind]), vendor_id=vendor.id)
        if kind not in known.found:
            writes[mark.id] = Put(mark, ABSENT)
        elif vendor not in known.found[kind]:
            writes[mark.id] = Update(mark.place(), [VendorMark.others.add({vendor.id})])
    return writes
