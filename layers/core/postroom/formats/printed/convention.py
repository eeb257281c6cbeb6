"""How one document writes its numbers and dates."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, Self, TypeVar

from postroom.errors import InvalidInput
from postroom.formats.printed.dates import day_first_votes, scan_dates
from postroom.formats.printed.match import Match
from postroom.formats.printed.numbers import decimal_marks, scan_numbers

T = TypeVar("T")


class Convention(NamedTuple):
    """A document's decimal mark and its order of day and month. None means "not settled"."""

    decimal_mark: str | None = None
    day_first: bool | None = None

    @classmethod
    def of(cls, document: str, locale: str | None = None) -> Self:
        """Infers the convention from the text. The locale, such as `en-GB`, settles only what that does not."""
        hinted_mark, hinted_order = _customs(locale) if locale else (None, None)
        mark, orders = _shown_by(document)
        if orders:
            return cls(mark or hinted_mark, _clear_majority(orders))
        if hinted_order is None and mark == ",":
            # No country that writes a decimal comma puts the month first.
            return cls(mark, day_first=True)
        return cls(mark or hinted_mark, hinted_order)


def find_numbers(text: str, convention: Convention) -> list[Match[Decimal]]:
    """Each number, with its sign. The span takes in the sign, and a currency between sign and digits."""
    return list(scan_numbers(text, convention.decimal_mark))


def find_dates(text: str, convention: Convention) -> list[Match[date]]:
    """Each date that has a day, a month and a year."""
    return scan_dates(text, convention.day_first)


@lru_cache(maxsize=1)  # the reader asks, and then the checks
def _shown_by(document: str) -> tuple[str | None, tuple[bool, ...]]:
    """The decimal mark, and each date's vote on whether the day is first."""
    # Yen have no decimals to show the mark, and Japan writes a point.
    mark = _clear_majority(decimal_marks(document)) or ("." if "円" in document or "¥" in document else None)
    return mark, tuple(day_first_votes(document))


def _clear_majority(votes: Iterable[T]) -> T | None:
    """The value with at least 3/4 of the votes, or None. Strays, such as a German `10.30 Uhr`, are outvoted."""
    counts = Counter(votes)
    return next((vote for vote, count in counts.items() if 4 * count >= 3 * counts.total()), None)


def _customs(locale: str) -> tuple[str | None, bool | None]:
    from babel import Locale, UnknownLocaleError

    try:
        parsed = Locale.parse(locale.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise InvalidInput(f"{locale!r} is not a known locale. Give one such as de or en-GB.") from None
    mark = parsed.number_symbols["latn"]["decimal"]
    order = [letter for letter in parsed.date_formats["short"].pattern if letter in "yMd"]
    # English is written both ways, and a year-first custom says nothing of a date whose year is last.
    if order[0] == "y" or (parsed.language == "en" and not parsed.territory):
        return mark, None
    return mark, order[0] == "d"
