"""What the stack notes for its own upkeep."""

from typing import Any

from pynamodb.attributes import UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key


class Patrol(Item, discriminator="patrol"):
    """How far the search for a team's lost events has come. One lap over its versions may take many calls."""

    after = UnicodeAttribute(default="")  # the last key that this lap has seen
    since = UTCDateTimeAttribute(null=True)  # this lap passes over older versions
    began_at = UTCDateTimeAttribute(null=True)
    thorough_at = UTCDateTimeAttribute(null=True)  # when the last lap without a `since` began

    @staticmethod
    def at(team: str) -> Key["Patrol"]:
        return Key(f"patrol#{team}", "patrol")

    def place(self) -> Key["Patrol"]:
        return self.at(self.team)


class Restoring(Item, discriminator="restoring"):
    """A marker that exists while a restore is under way, or after one was cut short."""

    ways_in = Json[list[dict[str, Any]]](default=list)  # the tokens and identities that the new stack had

    @staticmethod
    def at() -> Key["Restoring"]:
        return Key("restoring", "restoring")

    def place(self) -> Key["Restoring"]:
        return self.at()
