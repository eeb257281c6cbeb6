"""An account is seen, or confirmed. Only a confirmed one is paid, and this says who may confirm it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from postroom.errors import Conflict
from postroom.invoices.identity import Party
from postroom.invoices.payees import payee_of
from postroom.payables.vendors import Recognition, marks_of
from postroom.storage.items import RecordFlag, RecordRow, Vendor
from postroom.storage.store import Store
from postroom.storage.table import next_edition
from postroom.teams.access import Principal
from postroom.teams.audit import audited
from postroom.teams.people import has_one_admin

CHANGED = "bank_account_changed"
_ADVICE = "Confirm it with them, by a number that you already have, before you accept it."


@dataclass(eq=False)
class Unconfirmed:
    """An account that a payment would go to, with the records that name it."""

    vendor: Vendor
    iban: str
    rows: list[RecordRow] = field(default_factory=list)

    @property
    def name(self) -> str:
        return next(iter(self.vendor.names), Party.vendor_of(self.rows[0].as_invoice).name)

    @property
    def payee(self) -> str:
        """Its holder, if that is not the vendor."""
        return next(filter(None, (payee_of(row.as_invoice) for row in self.rows)), "")

    @property
    def kind(self) -> Literal["first", "changed", "typed"]:
        if any(row.changed_account == self.iban for row in self.rows):
            return "changed"
        return (
            "typed" if any(is_typed(row) or is_redirected(row, self.vendor) for row in self.rows) else "first"
        )

    def takes_another_than(self, who: Principal) -> bool:
        return self.kind != "first" and any(who.hands & {*row.uploaders, *row.typists} for row in self.rows)


def for_another_admin(store: Store, who: Principal, accounts: Sequence[Unconfirmed]) -> list[Unconfirmed]:
    """Those that `who` may not confirm. A team's only admin may confirm them all."""
    theirs = [each for each in accounts if each.takes_another_than(who)]
    return [] if theirs and has_one_admin(store, who.team) else theirs


def is_typed(row: RecordRow) -> bool:
    return Party.vendor_of(row.as_invoice).iban not in ("", row.read_account)


def is_assigned(row: RecordRow) -> bool:
    """Whether another than the vendor is to be paid, named or not."""
    return bool(payee_of(row.as_invoice)) or any(each.code == "payee" for each in row.flags)


def is_redirected(row: RecordRow, vendor: Vendor) -> bool:
    """Whether a correction has given the invoice to another vendor, and to another account than it prints."""
    as_read = Party(row.read_vendor).marks.get("name")
    is_other = bool(row.typists and as_read) and as_read not in marks_of(vendor)
    return is_other and row.read_account not in ("", *vendor.accounts)


def note_who_typed(row: RecordRow, before: RecordRow) -> None:
    party = Party.vendor_of(row.as_invoice)
    if not row.corrected_by:
        row.read_account, row.read_vendor, row.typists = party.iban, party.name, []
    elif party != Party.vendor_of(before.as_invoice) or row.version_id != before.version_id:
        row.typists = sorted({*row.typists, row.corrected_by})


def flags_for(known: Recognition, lookalikes: Callable[[str], Iterable[Vendor]]) -> list[RecordFlag]:
    """A flag if the account is not the first that is seen for this vendor, or for one of a name like it."""
    iban, vendor = known.party.iban, known.vendor
    if not iban:
        return []
    if vendor and vendor.has_withdrawn(iban):
        # In other words, so that having accepted it as new is not enough.
        message = f"The account {iban} was withdrawn from this vendor. {_ADVICE}"
    elif _is_new_for_the_name(known) or (vendor and _is_new_for(vendor, iban)):
        message = f"The account {iban} is new for this vendor. {_ADVICE}"
    elif not (vendor and (vendor.confirmed or vendor.imported)) and _has_lookalike(
        known, lookalikes(known.party.name)
    ):
        message = (
            f"The vendor's name is like that of one that you know, but the account {iban} is new. {_ADVICE}"
        )
    else:
        return []
    return [RecordFlag(CHANGED, message, field="iban", origin="history")]


def usual_account(row: RecordRow, accounts: Sequence[str]) -> str:
    """What an invoice that names no account is paid to: its vendor's only one."""
    # A receipt was paid at the till, and a claim that is assigned is no longer the vendor's.
    is_theirs = "receipt" not in (row.title, row.document_class) and not is_assigned(row)
    return accounts[0] if len(accounts) == 1 and is_theirs else ""


def confirm(store: Store, who: Principal, account: Unconfirmed) -> None:
    vendor, iban = account.vendor, account.iban
    vendor.accounts = {**vendor.accounts, iban: vendor.accounts.get(iban, account.rows[0].ref)}
    vendor.confirmed_by = vendor.confirmed_by | {iban: who.member_id}
    vendor.withdrawn = [each for each in vendor.withdrawn if each != iban]
    audit = audited(who, "account.confirmed", vendor.id, name=account.name, iban=iban, kind=account.kind)
    if not store.table.write(next_edition(vendor), audit):
        raise Conflict(f"no file was made, since the vendor of {iban} has just changed; look again")


def _is_new_for(vendor: Vendor, iban: str) -> bool:
    is_first = not (vendor.confirmed or vendor.withdrawn) and next(iter(vendor.accounts), iban) == iban
    return not (is_first or iban in vendor.confirmed)


def _is_new_for_the_name(known: Recognition) -> bool:
    """One vendor's VAT id and account cannot vouch for another's name."""
    named = known.named
    return (
        bool(named)
        and known.vendor not in named
        and all(known.party.iban not in each.accounts for each in named)
    )


def _has_lookalike(known: Recognition, others: Iterable[Vendor]) -> bool:
    """Of two vendors that look alike, the doubt is on the later one, unless only that is confirmed."""
    vendor = known.vendor
    return any(
        not vendor or (other.id != vendor.id and (other.confirmed or other.created_at < vendor.created_at))
        for other in others
        if known.party.iban not in other.accounts
    )
