"""What accepted records have taught the built-in reader."""

from typing import Any

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest


class PartyLessons(Item, discriminator="party_lessons"):
    id = UnicodeAttribute()  # the digest of the party's name or, with none, of its layout
    edition = Whole(default=0)
    # Newest first. Each has the `lesson`, the `record` and `version_id` that taught it, and the time `at` which.
    taught = Json[list[dict[str, Any]]](default=list)

    @staticmethod
    def at(team: str, id: str) -> Key["PartyLessons"]:
        return Key(f"taught#{team}", f"party#{id}")

    @staticmethod
    def of(team: str) -> Listing["PartyLessons"]:
        return Listing(f"taught#{team}", "party#")


class LessonMark(Item, discriminator="lesson_mark"):
    """Leads from a name, an id or a part of a layout to the lessons that last had it."""

    id = UnicodeAttribute()  # the mark's hash
    lessons_id = UnicodeAttribute()
    by_person = BooleanAttribute(default=False)

    @staticmethod
    def at_mark(team: str, mark: str) -> Key["LessonMark"]:
        return Key(f"taught#{team}", f"mark#{digest(mark)}")

    def place(self) -> Key["LessonMark"]:
        return Key(f"taught#{self.team}", f"mark#{self.id}")


class VendorLessons(Item, discriminator="lessons"):
    """What commit 99758e9 stored, until `migrations.relearning` has replaced it."""

    id = UnicodeAttribute()
    layouts = Json[list[dict[str, Any]]]()
    record_id = UnicodeAttribute()  # whose correction taught the newest

    @staticmethod
    def at(team: str, id: str) -> Key["VendorLessons"]:
        return Key(f"lessons#{team}", id)

    @staticmethod
    def of(team: str) -> Listing["VendorLessons"]:
        return Listing(f"lessons#{team}")
