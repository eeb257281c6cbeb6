"""Dates, in figures or with the month's name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache

from postroom.formats.printed.match import Match, fold
from postroom.patterns import lazy_pattern

_LOCALES = ("en", "en_GB", "de", "de_AT", "fr", "nl", "es", "it", "pt")
_OTHER_SPELLINGS = {"maerz": 3, "mrz": 3, "febr": 2, "fev": 2, "avr": 4, "setiembre": 9}
# Polish and Czech as a date inflects them, Swedish, Danish and Norwegian, and Finnish. Their short forms are
# words in other languages.
_FULL_NAMES = (
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia wrzesnia pazdziernika listopada grudnia",
    "ledna unora brezna dubna kvetna cervna cervence srpna zari rijna listopadu prosince",
    "januari februari mars april maj juni juli augusti september oktober november december",
    "januar februar marts april mai juni juli august september oktober november desember",
    "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesakuuta heinakuuta elokuuta syyskuuta "
    "lokakuuta marraskuuta joulukuuta",
)

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|ste|de|e|\.?[o°])?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|20)?\d\d)"
_GAP = r"[\s.,/-]{0,3}"
_START = r"(?<!\d)(?<!\d[.,])"
_END = r"(?!\d)(?:(?<=\d{4})|(?![.,/]\d))"

_YEAR_LAST = lazy_pattern(
    rf"{_START}(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?) ?(?P=mark) ?{_ANY_YEAR}"
    rf"(?:{_END}|(?<=20\d\d)(?=[0-2]\d:\d\d))"  # OCR may close the gap before a time
)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    full = {name: number for names in _FULL_NAMES for number, name in enumerate(names.split(), 1)}
    return (
        _OTHER_SPELLINGS
        | full
        | {
            fold(name).rstrip("."): number
            for locale in _LOCALES
            for width in ("wide", "abbreviated")
            for number, name in get_month_names(width, locale=locale).items()
        }
    )


@cache
def _plain_forms() -> list[re.Pattern[str]]:
    """The patterns of dates whose order of day and month is not in doubt."""
    month = rf"(?<![a-z])(?P<month>{'|'.join(_months())})(?![a-z])"
    forms = (
        rf"{_START}{_YEAR}(?P<mark>[./-]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d)",
        r"(?P<year>(?:19|20)\d\d|(?:令和|平成|昭和) ?(?:\d\d?|元)) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日",
        rf"{_START}{_DAY}{_GAP}(?:(?:de|of|day of)\s)?{month}{_GAP}(?:del?\s)?{_YEAR}(?!\d)",
        rf"{month}{_GAP}{_DAY}(?!\d)[\s.,/-]{{1,3}}{_YEAR}(?!\d)",
        rf"{_START}{_YEAR}[ ./-]{month}[ ./-]{_DAY}{_END}",
        rf"{_START}{_DAY}(?:\. |[ ./-])?{month}\.?[ ./-]?'?(?P<year>\d\d)(?!:){_END}",
        rf"{month}\.? {_DAY}, ?'?(?P<year>\d\d)(?!:){_END}",
        r"(?<![\w./-])(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?![\w/-]|[.,]\d)",
    )
    return [re.compile(form) for form in forms]


def scan_dates(text: str, day_first: bool | None) -> list[Match[date]]:
    plain = fold(text).replace("\xa0", " ")
    if not re.search(r"\d\d|年", plain):
        return []
    taken = bytearray(len(plain))
    matches = []
    for found, readings in _candidates(plain, day_first):
        start, end = found.span()
        if readings and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            matches.append(Match(start, end, readings))
    return sorted(matches, key=lambda match: match.start)


def day_first_votes(text: str) -> Iterator[bool]:
    """Whether the day is first, for each date that shows it: `25/03/2026`. Day-first dotted dates do not vote."""
    for found in _YEAR_LAST.finditer(fold(text)):
        orders = _by_order(found)
        is_code = found["mark"] == "-" and len(found["year"]) == 2  # such as a bank's sort code
        if len(orders) == 1 and not is_code and (found["mark"] != "." or False in orders):
            yield from orders


def _candidates(plain: str, day_first: bool | None) -> Iterator[tuple[re.Match[str], tuple[date, ...]]]:
    for form in _plain_forms():
        for found in form.finditer(plain):
            month = _months().get(found["month"]) or int(found["month"])
            yield found, _date(_western(found["year"]), month, int(found["day"]))
    for found in _YEAR_LAST.finditer(plain):
        orders = _by_order(found)
        order = True if day_first is None and found["mark"] == "." else day_first
        yield found, (orders[order],) if order in orders else tuple(dict.fromkeys(orders.values()))


def _western(year: str) -> str:
    """Converts a Japanese era year (元 is an era's first) to a Western one. Any other is returned as it is."""
    start = {"令和": 2018, "平成": 1988, "昭和": 1925}.get(year[:2])
    return str(start + int(year[2:].replace("元", "1"))) if start else year


def _by_order(found: re.Match[str]) -> dict[bool, date]:
    first, second = int(found["first"]), int(found["second"])
    orders = {True: _date(found["year"], second, first), False: _date(found["year"], first, second)}
    return {day_first: dates[0] for day_first, dates in orders.items() if dates}


def _date(year: str, month: int, day: int) -> tuple[date, ...]:
    """The date, or nothing if the calendar has no such day."""
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    with suppress(ValueError):
        return (date(century + int(year), month, day),)
    return ()
