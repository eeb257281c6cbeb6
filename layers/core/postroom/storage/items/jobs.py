"""A request that outlasted the API's time, and is being answered in the background."""

import secrets

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute

from postroom.storage.items.base import Item, Json, Key, Whole


class Job(Item, discriminator="job"):
    """Its `ttl` moves on whenever it reports. The answer is an object, since it may be larger than a row."""

    id = UnicodeAttribute(default_for_new=lambda: secrets.token_hex(16))
    path = UnicodeAttribute()
    member_id = UnicodeAttribute()
    role = UnicodeAttribute()  # these three as they were for the request
    scopes = Json[list[str] | None](null=True)
    makers = Json[list[str]](default=list)
    records = Whole(default=0)  # that it has found for them so far
    is_done = BooleanAttribute(default=False)

    @staticmethod
    def at(team: str, id: str) -> Key["Job"]:
        return Key(f"job#{team}#{id}", "job")
