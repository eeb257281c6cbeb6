"""What every item of the one table has: a place, a kind and a format version."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Literal, Self, TypeVar

from pynamodb.attributes import (
    Attribute,
    DiscriminatorAttribute,
    NumberAttribute,
    TTLAttribute,
    UnicodeAttribute,
    UTCDateTimeAttribute,
)
from pynamodb.models import Model

from postroom import jsondata

FORMAT_VERSION = 1

T = TypeVar("T")
I_co = TypeVar("I_co", bound="Item", covariant=True)


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    """A time that sorts as text."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def new_id() -> str:
    return secrets.token_hex(8)


def digest(*parts: str) -> str:
    """A stable id of 32 hex digits. Stored ids depend on it, so it can never change."""
    return hashlib.sha256(jsondata.pack(parts)).hexdigest()[:32]


class Whole(Attribute[int]):
    attr_type = "N"

    def serialize(self, value: int) -> str:
        return str(value)

    def deserialize(self, value: str) -> int:
        return int(value)


class Json(Attribute[T]):
    """Any JSON data, with Decimals and empty collections kept as they are."""

    attr_type = "S"

    def serialize(self, value: T) -> str:
        return jsondata.pack(value).decode()

    def deserialize(self, value: str) -> Any:
        return jsondata.unpack(value.encode())


@dataclass(frozen=True, slots=True)
class Key(Generic[I_co]):
    """The primary key of one item."""

    pk: str
    sk: str


@dataclass(frozen=True, slots=True)
class Listing(Generic[I_co]):
    """What one Query reads. The table is read consistently; an index may lag by a moment."""

    partition: str
    prefix: str = ""
    index: Literal["", "gsi1", "gsi2"] = ""
    newest_first: bool = False
    start: str = ""  # leaves out the sort keys before this one
    end: str = ""  # with `start`: and those after this one


class Item(Model):
    """`Kind.at(…)` is an item's key, and `Kind.of…(…)` a listing. `Table` sets the key attributes on a put."""

    pk = UnicodeAttribute(hash_key=True)
    sk = UnicodeAttribute(range_key=True)
    gsi1pk = UnicodeAttribute(null=True)
    gsi1sk = UnicodeAttribute(null=True)
    gsi2pk = UnicodeAttribute(null=True)
    gsi2sk = UnicodeAttribute(null=True)
    kind = DiscriminatorAttribute()
    format_version = NumberAttribute(default=FORMAT_VERSION)
    ttl = TTLAttribute(null=True)
    team = UnicodeAttribute()
    created_at = UTCDateTimeAttribute(default_for_new=now)

    def place(self) -> Key[Self]:
        """Its own key. A kind whose `at` takes other than a team and an id overrides this."""
        return self.at(self.team, self.id)  # type: ignore[attr-defined,no-any-return]

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        """The indexes that list this item, each with its sort key there."""
        return []
