"""What an admin does to a vendor: naming and numbering it, withdrawing an account, and merging."""

from postroom.errors import InvalidInput, NotFound
from postroom.payables import vendors
from postroom.payables.vendor_book import KnownVendor, get_vendor, rescreen_vendor
from postroom.storage.items import Vendor
from postroom.storage.store import Store
from postroom.storage.table import next_edition, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def change(store: Store, who: Principal, id: str, title: str | None, number: str | None) -> KnownVendor:
    """Sets the name that is shown, and the number in the accounting system. None leaves one as it is."""
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        vendor, audits = _load(store, who, id), []
        if title not in (None, vendor.title):
            was, vendor.title = vendor.name, title
            audits.append(audited(who, "vendor.renamed", vendor.id, name=vendor.name, was=was))
        if number not in (None, vendor.number):
            before, vendor.number = vendor.number, number
            detail = {"name": vendor.name, "before": before, "after": number}
            audits.append(audited(who, "vendor.numbered", vendor.id, **detail))
        if not audits or store.table.write(next_edition(vendor), *audits):
            break
    return get_vendor(store, who, id)


def withdraw_account(store: Store, who: Principal, id: str, iban: str) -> KnownVendor:
    """From now on the account counts as a changed one. A repeat finishes holding the invoices that name it."""
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        vendor = _load(store, who, id)
        if vendor.has_withdrawn(iban):
            break
        if iban not in vendor.accounts:
            raise NotFound("the vendor has no such account")
        vendor.withdrawn = sorted({*vendor.withdrawn, iban})
        del vendor.accounts[iban]
        vendor.confirmed_by.pop(iban, None)
        audit = audited(who, "account.withdrawn", vendor.id, name=vendor.name, iban=iban)
        if store.table.write(next_edition(vendor), audit):
            break
    rescreen_vendor(store, who.team, vendor.id)
    return get_vendor(store, who, id)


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
        audit = audited(who, "vendor.merged", kept.id, other_id=gone.id, name=kept.name, was=gone.name)
        for name in ("names", "vat_ids", "accounts", "confirmed_by"):
            ours, theirs = getattr(kept, name), getattr(gone, name)
            setattr(
                kept, name, ours | {value: by for value, by in theirs.items() if value not in ours or not by}
            )
            setattr(gone, name, {})
        kept.imported, kept.number = kept.imported or gone.imported, kept.number or gone.number
        kept.currency = kept.currency or gone.currency
        kept.withdrawn = sorted({*kept.withdrawn, *gone.withdrawn} - set(kept.confirmed))
        kept.held_by_others, gone.held_by_others = sorted({*kept.held_by_others, *gone.held_by_others}), []
        gone.merged_into, gone.title = kept.id, ""
        if store.table.write(next_edition(kept), next_edition(gone), audit):
            break
    # An invoice of each may now turn out to be the other's twin, so all are screened again.
    for vendor_id in dict.fromkeys([other_id, gone.id, kept.id]):
        rescreen_vendor(store, who.team, vendor_id, heir=vendor_id != kept.id)
    return get_vendor(store, who, kept.id)


def _load(store: Store, who: Principal, id: str) -> Vendor:
    if not ((vendor := vendors.by_id(store, who.team, [id]).get(id)) and vendor.names):
        raise NotFound("there is no such vendor")
    return vendor
