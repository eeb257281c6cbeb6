"""What corrections have taught the built-in reader."""

from typing import Any

from pynamodb.attributes import UnicodeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing


class VendorLessons(Item, discriminator="lessons"):
    id = UnicodeAttribute()  # the digest of the vendor's name
    layouts = Json[list[dict[str, Any]]]()  # a lesson for each, newest first
    record_id = UnicodeAttribute()  # whose correction taught the newest

    @staticmethod
    def at(team: str, id: str) -> Key["VendorLessons"]:
        return Key(f"lessons#{team}", id)

    @staticmethod
    def of(team: str) -> Listing["VendorLessons"]:
        return Listing(f"lessons#{team}")
