"""Bank statements of the company's own account, and their lines."""

from typing import Any, Literal

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, stamp

LineState = Literal["matched", "waiting", "unmatched", "ignored"]


class StatementFile(Item, discriminator="statement"):
    """A file that has been imported to its end."""

    id = UnicodeAttribute()  # of its bytes
    name = UnicodeAttribute(default="")
    imported_by = UnicodeAttribute()
    spans = Json[list[list[str]]](default=list)  # first and last days, between which it lists every booking
    counts = Json[dict[str, int]](default=dict)

    @staticmethod
    def at(team: str, id: str) -> Key["StatementFile"]:
        return Key(f"statement#{team}#{id}", "statement")

    @staticmethod
    def of(team: str) -> Listing["StatementFile"]:
        return Listing(f"statements#{team}", index="gsi1", newest_first=True)

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        return [(self.of(self.team), stamp(self.created_at))]


class BankLine(Item, discriminator="bank_line"):
    """One booked movement, however many statements have shown it."""

    id = UnicodeAttribute()  # begins with its day
    edition = Whole(default=0)
    statement_id = UnicodeAttribute()  # these two are of the first that showed it
    format = UnicodeAttribute()
    said = Json[dict[str, Any]](default=dict)  # an `invoices.statements.lines.Line`
    state = UnicodeAttribute(default="unmatched")
    reason = UnicodeAttribute(default="")  # why it waits
    records = Json[list[str]](default=list)  # these two by `ref`
    candidates = Json[list[str]](default=list)
    is_by_hand = BooleanAttribute(default=False)  # it is decided, so no import tries it again

    @staticmethod
    def at(team: str, id: str) -> Key["BankLine"]:
        return Key(f"bank-lines#{team}", id)

    @staticmethod
    def of(team: str) -> Listing["BankLine"]:
        return Listing(f"bank-lines#{team}")

    @staticmethod
    def in_state(team: str, state: str) -> Listing["BankLine"]:
        return Listing(f"bank-lines#{team}#{state}", index="gsi1")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        return [(self.in_state(self.team, self.state), self.id)]


class SettlingTurn(Item, discriminator="settling_turn"):
    """Whatever settles a record, stores a line or cancels a payment writes its next edition, so they take turns."""

    edition = Whole(default=0)

    @staticmethod
    def at(team: str) -> Key["SettlingTurn"]:
        return Key(f"settling#{team}", "turn")

    def place(self) -> Key["SettlingTurn"]:
        return self.at(self.team)
