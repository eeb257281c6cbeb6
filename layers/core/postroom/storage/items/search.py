"""How far a team's search index has been built."""

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Key, Whole


class IndexState(Item, discriminator="index_state"):
    """The progress of building a team's search index. Without this row, the index is built afresh."""

    edition = Whole(default=0)
    identity = UnicodeAttribute()  # of the index that it speaks of
    built = BooleanAttribute(default=False)
    cursor = UnicodeAttribute(null=True)  # in the team's documents, until it is built

    @staticmethod
    def at(team: str) -> Key["IndexState"]:
        return Key(f"index#{team}", "index")

    def place(self) -> Key["IndexState"]:
        return self.at(self.team)
