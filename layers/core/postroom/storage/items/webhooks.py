"""A team's webhooks, and what each was or will be sent."""

from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, new_id, stamp


class Webhook(Item, discriminator="webhook"):
    edition = Whole(default=0)
    id = UnicodeAttribute(default_for_new=new_id)
    url = UnicodeAttribute()
    events = Json[list[str] | None](null=True)  # None is every one, also those of later releases
    description = UnicodeAttribute(default="")
    member_id = UnicodeAttribute()  # whom it reads as
    sponsors = Json[list[str]](default=list)  # those of the token that made it

    secret = UnicodeAttribute()
    former_secret = UnicodeAttribute(null=True)
    former_secret_until = UTCDateTimeAttribute(null=True)

    enabled = BooleanAttribute(default=True)
    gone = BooleanAttribute(default=False)  # it was its receiver that turned it off
    last_error = UnicodeAttribute(default="")  # of the latest try
    resting_until = UTCDateTimeAttribute(null=True)  # during a try, and after one that overtaxed its receiver

    @property
    def host(self) -> str:
        """What it is called in the audit log. The rest of an address is often a secret of the receiver's."""
        return urlsplit(self.url).hostname or ""

    def is_free(self, now: datetime) -> bool:
        return self.enabled and not (self.resting_until and now < self.resting_until)

    @staticmethod
    def at(team: str, id: str) -> Key["Webhook"]:
        return Key(f"team#{team}", f"webhook#{id}")

    @staticmethod
    def of(team: str) -> Listing["Webhook"]:
        return Listing(f"team#{team}", "webhook#")


class Delivery(Item, discriminator="delivery"):
    """One event, for one webhook. It holds ids alone: the body is made for each try."""

    edition = Whole(default=0)
    webhook_id = UnicodeAttribute()
    id = UnicodeAttribute()  # sorts by time
    event = UnicodeAttribute()
    document_id = UnicodeAttribute(null=True)
    detail = Json[dict[str, Any]](default=dict)

    status = UnicodeAttribute(default="pending")
    next_attempt_at = UTCDateTimeAttribute(null=True)
    failures = Whole(default=0)  # since it was last sent off afresh
    attempts = Json[list[dict[str, Any]]](default=list)

    @staticmethod
    def at(hook: Webhook, id: str) -> Key["Delivery"]:
        return Key(Delivery.of(hook).partition, id)

    @staticmethod
    def of(hook: Webhook) -> Listing["Delivery"]:
        return Listing(f"deliveries#{hook.team}#{hook.id}", newest_first=True)

    def place(self) -> Key["Delivery"]:
        return Key(f"deliveries#{self.team}#{self.webhook_id}", self.id)


class DueDelivery(Item, discriminator="due_delivery"):
    """A pending delivery's place in its webhook's queue. An index would not do: it may lag."""

    webhook_id = UnicodeAttribute()
    delivery_id = UnicodeAttribute()
    due_at = UTCDateTimeAttribute()

    @classmethod
    def for_pending(cls, delivery: Delivery) -> "DueDelivery":
        shared = {name: getattr(delivery, name) for name in ("team", "webhook_id", "ttl")}
        return cls(delivery_id=delivery.id, due_at=delivery.next_attempt_at, **shared)

    @staticmethod
    def of(hook: Webhook) -> Listing["DueDelivery"]:
        return Listing(f"due#{hook.team}#{hook.id}")

    def place(self) -> Key["DueDelivery"]:
        return Key(f"due#{self.team}#{self.webhook_id}", f"{stamp(self.due_at)}#{self.delivery_id}")
