"""How far a team's search index has been built, and whose turn it is at the vectors."""

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Key, Whole


class IndexState(Item, discriminator="index_state"):
    """The progress of building a team's search index. Without this row, the index is built afresh."""

    edition = Whole(default=0)
    identity = UnicodeAttribute()  # of the index of words and, after ", ", of the vectors that it hands on to
    built = BooleanAttribute(default=False)
    cursor = UnicodeAttribute(null=True)  # in the team's documents, until it is built

    @property
    def of_words(self) -> str:
        return self.identity.partition(", ")[0]

    @property
    def of_vectors(self) -> str:
        return self.identity.partition(", ")[2]

    @staticmethod
    def at(team: str) -> Key["IndexState"]:
        return Key(f"index#{team}", "index")

    def place(self) -> Key["IndexState"]:
        return self.at(self.team)


class EmbeddingTurn(Item, discriminator="embedding_turn"):
    """The stack's lock on its vectors, and how the embedding model last answered."""

    edition = Whole(default=0)
    held_until = UTCDateTimeAttribute(null=True)
    ask_at = UTCDateTimeAttribute()  # the earliest that the model may be asked again
    trouble = UnicodeAttribute(default="")
    is_refused = BooleanAttribute(default=False)  # waiting will not end the trouble

    @staticmethod
    def at() -> Key["EmbeddingTurn"]:
        return Key("embedding", "turn")

    def place(self) -> Key["EmbeddingTurn"]:
        return self.at()
