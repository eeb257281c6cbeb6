"""Payment files, and the credit notes that wait for one."""

from decimal import Decimal
from typing import Any

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, digest, new_id, stamp

# A payment gathers its records, and is then made or, if one cannot be had, abandoned.
GATHERING = "gathering"
MADE = "made"
ABANDONED = "abandoned"
CANCELLING = "cancelling"
CANCELLED = "cancelled"


class Payment(Item, discriminator="payment"):
    id = UnicodeAttribute(default_for_new=new_id)
    state = UnicodeAttribute(default=GATHERING)
    made_by = UnicodeAttribute()
    day = UnicodeAttribute()  # on which the bank is to pay
    debtor = Json[dict[str, str]](default=dict)
    # By each invoice's `ref`. One that `credits` cover has the amount 0, and is not in the file.
    # One that came back or was refused has `returned_on`, and no longer holds its invoice or its credit notes.
    transfers = Json[dict[str, dict[str, Any]]](default=dict)
    document_id = UnicodeAttribute(null=True)  # of the file, once it is written
    carried_out = BooleanAttribute(default=False)  # a transfer is paid or has come back
    cancelled_by = UnicodeAttribute(null=True)
    cancelled_at = UTCDateTimeAttribute(null=True)

    @property
    def key(self) -> str:
        return f"payments/{self.day}-{self.id}.xml"

    @property
    def total(self) -> Decimal:
        return sum((each["amount"] for each in self.transfers.values()), Decimal())

    @property
    def standing(self) -> dict[str, dict[str, Any]]:
        """The transfers that have not come back."""
        return {ref: each for ref, each in self.transfers.items() if "returned_on" not in each}

    def end_to_end_id(self, ref: str) -> str:
        return f"{self.id}-{digest(ref)[:16]}"

    @property
    def credits(self) -> dict[str, Decimal]:
        """What it uses of each credit note, by `ref`."""
        used: dict[str, Decimal] = {}
        for transfer in self.standing.values():
            for credit in transfer.get("credits", []):
                used[credit["ref"]] = used.get(credit["ref"], 0) + credit["amount"]
        return used

    @property
    def is_finished(self) -> bool:
        return self.state == CANCELLED or (self.state == MADE and self.document_id is not None)

    @staticmethod
    def at(team: str, id: str) -> Key["Payment"]:
        return Key(f"payment#{team}#{id}", "payment")

    @staticmethod
    def of(team: str) -> Listing["Payment"]:
        return Listing(f"payments#{team}", index="gsi1", newest_first=True)

    @staticmethod
    def gathering(team: str) -> Listing["Payment"]:
        return Listing(f"payments-gathering#{team}", index="gsi1")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        listing = self.gathering(self.team) if self.state in (GATHERING, ABANDONED) else self.of(self.team)
        return [(listing, stamp(self.created_at))]


class OpenCredit(Item, discriminator="open_credit"):
    """Lists a credit note that may have something left to set off. Its record has the last word."""

    id = UnicodeAttribute()  # the record's `ref`
    vendor_id = UnicodeAttribute(null=True)

    @staticmethod
    def at(team: str, id: str) -> Key["OpenCredit"]:
        return Key(f"credits#{team}", id)

    @staticmethod
    def of(team: str) -> Listing["OpenCredit"]:
        return Listing(f"credits#{team}")
