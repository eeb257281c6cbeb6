"""What was handed to the accountant."""

from decimal import Decimal

from pynamodb.attributes import UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole


class Handover(Item, discriminator="handover"):
    """Its records are listed in an object, so the row holds none of their words."""

    id = UnicodeAttribute()  # a team's are numbered from 1
    format = UnicodeAttribute()
    content = UnicodeAttribute()  # the name of its objects
    request = UnicodeAttribute(null=True)  # a hash of its idempotency key, and of what was asked for
    made_by = UnicodeAttribute()
    since = UnicodeAttribute(null=True)
    until = UnicodeAttribute(null=True)
    record_count = Whole(default=0)
    left_out_count = Whole(default=0)
    changed_count = Whole(default=0)
    totals = Json[dict[str, Decimal]](default=dict)  # by currency
    taken_back_at = UTCDateTimeAttribute(null=True)

    @staticmethod
    def at(team: str, id: str) -> Key["Handover"]:
        return Key(f"handovers#{team}", id.rjust(9, "#"))

    @staticmethod
    def of(team: str) -> Listing["Handover"]:
        return Listing(f"handovers#{team}", newest_first=True)
