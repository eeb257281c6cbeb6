"""The companies that a team pays, and the marks by which each is recognised."""

from typing import Any

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UnicodeSetAttribute

from postroom.extraction.field_values import folded
from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest, new_id


class Vendor(Item, discriminator="vendor"):
    id = UnicodeAttribute(default_for_new=new_id)
    edition = Whole(default=0)
    title = UnicodeAttribute(default="")  # what an admin has called it. No invoice is recognised by that
    # Each of these maps a value to the `ref` of the record that brought it, or to "" if an import did.
    names = Json[dict[str, str]](default=dict)
    vat_ids = Json[dict[str, str]](default=dict)
    accounts = Json[dict[str, str]](default=dict)  # in the order in which they were seen
    confirmed_by = Json[dict[str, str]](
        default=dict
    )  # for an account, the admin who confirmed it while paying
    withdrawn = Json[list[str]](default=list)  # the accounts that an import or an admin has taken away
    held_by_others = Json[list[str]](default=list)  # those that an invoice gave as a payee's
    imported = BooleanAttribute(default=False)
    number = UnicodeAttribute(default="")  # in the accounting system
    currency = UnicodeAttribute(default="")  # as the imported list has it
    merged_into = UnicodeAttribute(null=True)

    @property
    def name(self) -> str:
        return self.title or next(iter(self.names), "")

    @property
    def confirmed(self) -> list[str]:
        """The accounts that may be paid."""
        return [iban for iban, source in self.accounts.items() if not source or iban in self.confirmed_by]

    @property
    def usual_accounts(self) -> list[str]:
        """Where an invoice that names no account may go. Nothing says whether a factor has that one too."""
        return self.confirmed if set(self.confirmed).isdisjoint(self.held_by_others) else []

    def has_withdrawn(self, iban: str) -> bool:
        """And has not imported or confirmed it since."""
        return iban in self.withdrawn and iban not in self.confirmed

    @staticmethod
    def at(team: str, id: str) -> Key["Vendor"]:
        return Key(f"vendors#{team}", f"vendor#{id}")

    @staticmethod
    def of(team: str) -> Listing["Vendor"]:
        return Listing(f"vendors#{team}", "vendor#")

    @staticmethod
    def by_name(team: str) -> Listing["Vendor"]:
        """Lists those that have not been merged into another."""
        return Listing(f"vendors#{team}", index="gsi1")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        name = folded(self.name)[:200]  # a sort key has 1,024 bytes at most
        return [] if self.merged_into else [(self.by_name(self.team), f"{name} {self.id}")]


class VendorMark(Item, discriminator="vendor_mark"):
    """Maps a name, VAT id or account to the vendors that have had it."""

    id = UnicodeAttribute()  # the mark's hash
    vendor_id = UnicodeAttribute()  # the first
    others = UnicodeSetAttribute(default=set, null=True)

    @staticmethod
    def at_mark(team: str, mark: str) -> Key["VendorMark"]:
        return Key(f"vendors#{team}", f"mark#{digest(mark)}")

    def place(self) -> Key["VendorMark"]:
        return Key(f"vendors#{self.team}", f"mark#{self.id}")


class LatelyCoded(Item, discriminator="lately_coded"):
    """The records that were last coded under one vendor's name. By name, so that it needs no vendor, and no merging."""

    id = UnicodeAttribute()  # the hash of the name's mark
    edition = Whole(default=0)
    refs = Json[dict[str, str]](default=dict)  # when each was coded, the latest last

    @staticmethod
    def at_mark(team: str, mark: str) -> Key["LatelyCoded"]:
        return Key(f"vendors#{team}", f"coded#{digest(mark)}")

    def place(self) -> Key["LatelyCoded"]:
        return Key(f"vendors#{self.team}", f"coded#{self.id}")
