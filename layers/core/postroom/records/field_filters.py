"""Choosing records by any of their fields: `field.NAME`, `field.NAME.from` and `field.NAME.to`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from postroom.extraction.field_values import day_in, folded
from postroom.extraction.schema_walker import is_number
from postroom.formats.printed import Convention, find_dates, find_numbers

PREFIX = "field."
BOUNDS = ("from", "to")
_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class FieldFilter:
    name: str  # as `address.city`, or `items.sku` for any item's; then perhaps a bound
    wanted: str

    def admits(self, fields: dict[str, Any]) -> bool:
        return any(self._admits(*each) for each in values_at(fields, self.name))

    @cached_property
    def answer(self) -> bool | None:
        return _ANSWERS.get(self.wanted.strip().casefold())

    @cached_property
    def number(self) -> Decimal | None:
        """With a point for decimals, or else as people write it where that leaves no doubt."""
        if re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?", wanted := self.wanted.strip()):
            return Decimal(wanted)
        numbers = find_numbers(wanted, Convention())
        return numbers[0].value if len(numbers) == 1 and len(numbers[0].readings) == 1 else None

    @cached_property
    def day(self) -> str | None:
        """A day, or a whole month or year, as an ISO date begins."""
        if re.fullmatch(r"\d{4}(-\d\d)?", wanted := self.wanted.strip()):
            return wanted
        days = find_dates(wanted, Convention())
        return days[0].value.isoformat() if len(days) == 1 and days[0].value else None

    @cached_property
    def _words(self) -> re.Pattern[str]:
        """From the start of a word, so `paid` is not `unpaid`, and to the end of a number, so `PO-7` is not `PO-77`."""
        letters = folded(self.wanted).replace(" ", "")
        start = r"(?<!\d)" if letters[:1].isdigit() else "(?<![a-z])"
        return re.compile(start + " ?".join(map(re.escape, letters)) + r"(?!(?<=\d)\d)")

    def _admits(self, value: Any, bound: str) -> bool:
        if isinstance(value, bool):
            return value is self.answer
        if is_number(value):
            return self.number is not None and _is_within(value, bound, self.number)
        if not isinstance(value, str):
            return False
        if self.day and day_in(value[:10]):
            return _is_within(value[: len(self.day)], bound, self.day)
        if bound:
            return _is_within(natural(value), bound, natural(self.wanted))
        return (
            bool(self._words.search(folded(value))) if folded(self.wanted) else self.wanted.strip() in value
        )


def values_at(value: Any, name: str) -> Iterator[tuple[Any, str]]:
    """Each plain value that the name leads to, with the bound that is left of the name. A field may be called `to`."""
    if isinstance(value, list):
        yield from (found for item in value for found in values_at(item, name))
    elif isinstance(value, dict):
        for key in (key for key in value if f"{name}.".startswith(f"{key}.")):
            yield from values_at(value[key], name[len(key) + 1 :])
    elif name in ("", *BOUNDS):
        yield value, name


def natural(text: str) -> Sequence[Any]:
    """A key that sorts 2 before 11."""
    pieces = re.split(r"([0-9]+)", folded(text.replace(".", " ")))
    return [
        (len(each.lstrip("0")), each.lstrip("0")) if at % 2 else each.strip()
        for at, each in enumerate(pieces)
    ]


def _is_within(value: Any, bound: str, wanted: Any) -> bool:
    return bool(value >= wanted if bound == "from" else value <= wanted if bound == "to" else value == wanted)
