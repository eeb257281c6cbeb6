"""Times of day, and the dates that a statement prints without their year."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time

from postroom.formats.printed import Convention, Match, find_dates, fold
from postroom.patterns import lazy_pattern

_TIME = lazy_pattern(
    r"(?<![\d:.,])(?P<hour>\d\d?)"
    r"(?:(?:[:h時]|\.(?=\d\d ?(?:[ap]\.?m\b|uhr|uur|h\b)))(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)"
    r"|(?= ?(?:[ap]\.?m\b|uhr|uur|時)))"
    r"(?:\s?(?P<half>[ap])\.?m\b)?"
)
_DAY_AND_MONTH = lazy_pattern(
    r"(?<![\w.,/-])(?:\d\d?\.?[ -]?[a-z]{3,10}|[a-z]{3,10}\.? \d\d?|\d\d?/\d\d?|\d\d?\.\d\d?\.|\d\d?月 ?\d\d? ?日)"
    r"(?![\w/]|[.,]\d)"
)


def find_times(text: str) -> Iterator[Match[time]]:
    """Each time of day in the text. One with seconds has a second reading without them."""
    for found in _TIME.finditer(fold(text)):
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"] == "p")
        with suppress(ValueError):
            exact = time(hour, int(found["minute"] or 0), int(found["second"] or 0))
            yield Match(*found.span(), tuple({exact, exact.replace(second=0)}))


def find_yearless_dates(text: str, convention: Convention, first: date, last: date) -> Iterator[Match[date]]:
    """Each `22 Dec`, in the year that brings it nearest to the document's `first` and `last` full date."""
    dated = {at for day in find_dates(text, convention) for at in range(day.start, day.end)}

    def distance(day: date) -> int:
        return max((first - day).days, (day - last).days, 0)

    for found in _DAY_AND_MONTH.finditer(fold(text)):
        if found.start() in dated:
            continue
        days = [
            day
            for year in sorted({first.year - 1, first.year, last.year - 1, last.year, last.year + 1})
            for match in find_dates(_with_year(found[0], year), convention)
            for day in match.readings
        ]
        # 03/04 may be either of two days, and each has its own nearest year.
        nearest = [
            day
            for day in days
            if distance(day) == min(distance(d) for d in days if (d.month, d.day) == (day.month, day.day))
        ]
        if nearest:
            yield Match(*found.span(), tuple(nearest))


def _with_year(printed: str, year: int) -> str:
    if "月" in printed:
        return f"{year}年{printed}"
    return f"{printed}{'/' if '/' in printed else ' '}{year}"
