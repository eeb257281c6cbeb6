"""What orders the saves of a kind of document. The kind itself is a schema and a trigger."""

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Key, Listing, Whole, digest


class KindTurn(Item, discriminator="kind_turn"):
    """Who began the last save. A save is several writes, and only its asker may repeat it to finish them."""

    subject = UnicodeAttribute()  # the schema's key, or the id of a kind that has no document
    edition = Whole(default=0)
    asker = UnicodeAttribute(default="")  # a hash of the member and their idempotency key
    is_open = BooleanAttribute(default=False)

    @staticmethod
    def at(team: str, subject: str) -> Key["KindTurn"]:
        return Key(f"team#{team}", f"kind#{digest(subject)}")

    @staticmethod
    def of(team: str) -> Listing["KindTurn"]:
        return Listing(f"team#{team}", "kind#")

    def place(self) -> Key["KindTurn"]:
        return self.at(self.team, self.subject)
