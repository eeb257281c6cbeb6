"""The companies that a team pays, and the marks by which each is recognised."""

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest, new_id


class Vendor(Item, discriminator="vendor"):
    id = UnicodeAttribute(default_for_new=new_id)
    edition = Whole(default=0)
    # Each of these maps a value to the id of the record that brought it, or to "" if an admin did.
    names = Json[dict[str, str]](default=dict)
    vat_ids = Json[dict[str, str]](default=dict)
    accounts = Json[dict[str, str]](default=dict)  # those that are trusted
    first_record = UnicodeAttribute(default="")
    imported = BooleanAttribute(default=False)
    number = UnicodeAttribute(default="")  # in the accounting system
    merged_into = UnicodeAttribute(null=True)

    @staticmethod
    def at(team: str, id: str) -> Key["Vendor"]:
        return Key(f"vendors#{team}", f"vendor#{id}")

    @staticmethod
    def of(team: str) -> Listing["Vendor"]:
        return Listing(f"vendors#{team}", "vendor#")


class VendorMark(Item, discriminator="vendor_mark"):
    """Maps a name, VAT id or account to the first vendor that had it."""

    id = UnicodeAttribute()  # the mark's hash
    vendor_id = UnicodeAttribute()

    @staticmethod
    def at_mark(team: str, mark: str) -> Key["VendorMark"]:
        return Key(f"vendors#{team}", f"mark#{digest(mark)}")

    def place(self) -> Key["VendorMark"]:
        return Key(f"vendors#{self.team}", f"mark#{self.id}")
