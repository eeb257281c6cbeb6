"""Dates, in figures or with the month's name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from postroom.formats.printed.match import Match, fold
from postroom.patterns import lazy_pattern

# Each month's folded names: full and short in English, German, French, Dutch, Spanish, Italian and Portuguese.
# Polish, Czech, Swedish, Danish, Norwegian and Finnish have only the full one, as a date inflects it, since their
# short forms are words in other languages.
_NAMES = (
    "stycznia ledna januari januar tammikuuta january jan janner janvier janv enero ene gennaio gen janeiro",
    "febr fev lutego unora februari februar helmikuuta february feb fevrier fevr febrero febbraio fevereiro",
    "maerz mrz marca brezna mars marts maaliskuuta march mar marz maart mrt marzo marco",
    "avr kwietnia dubna april huhtikuuta apr avril abril abr aprile",
    "maja kvetna maj mai toukokuuta may mei mayo maggio mag maio",
    "czerwca cervna juni kesakuuta june jun juin junio giugno giu junho",
    "lipca cervence juli heinakuuta july jul juillet juil julio luglio lug julho",
    "sierpnia srpna augusti august elokuuta aug aout augustus agosto ago",
    "setiembre wrzesnia zari september syyskuuta sep sept septembre septiembre settembre set setembro",
    "pazdziernika rijna oktober lokakuuta october oct okt octobre octubre ottobre ott outubro out",
    "listopada listopadu november marraskuuta nov novembre noviembre novembro",
    "grudnia prosince december desember joulukuuta dec dezember dez decembre diciembre dic dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}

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


_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])"
# The dates whose order of day and month is not in doubt. Where two overlap, the earlier form wins.
_YEAR_FIRST = (
    lazy_pattern(rf"{_START}{_YEAR}(?P<mark>[./-]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d)"),
    lazy_pattern(
        r"(?P<year>(?:19|20)\d\d|(?:令和|平成|昭和) ?(?:\d\d?|元)) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日"
    ),
)
_NAMED = (
    lazy_pattern(rf"{_START}{_DAY}{_GAP}(?:(?:de|of|day of)\s)?{_MONTH}{_GAP}(?:del?\s)?{_YEAR}(?!\d)"),
    lazy_pattern(rf"{_MONTH}{_GAP}{_DAY}(?!\d)[\s.,/-]{{1,3}}{_YEAR}(?!\d)"),
    lazy_pattern(rf"{_START}{_YEAR}[ ./-]{_MONTH}[ ./-]{_DAY}{_END}"),
    lazy_pattern(rf"{_START}{_DAY}(?:\. |[ ./-])?{_MONTH}\.?[ ./-]?'?(?P<year>\d\d)(?!:){_END}"),
    lazy_pattern(rf"{_MONTH}\.? {_DAY}, ?'?(?P<year>\d\d)(?!:){_END}"),
)
_UNBROKEN = lazy_pattern(r"(?<![\w./-])(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?![\w/-]|[.,]\d)")

# Quick tests that spare most texts the search: what every date has, and what every date in figures has.
_ANY_SIGN = lazy_pattern(r"\d\d|年")
_SIGN_OF_FIGURES = lazy_pattern(r"\d[./-] ?\d\d? ?[./-] ?\d|20\d{6}|年")
_LONGEST_LINE = 400
_WORD = lazy_pattern("[a-z]{3,}")


def scan_dates(text: str, day_first: bool | None) -> list[Match[date]]:
    plain = fold(text).replace("\xa0", " ")
    if not _ANY_SIGN.search(plain):
        return []
    scan = _remembered_scan if len(plain) <= _LONGEST_LINE else _scan
    return list(scan(plain, day_first))


def _scan(plain: str, day_first: bool | None) -> tuple[Match[date], ...]:
    names_month = not _MONTHS.keys().isdisjoint(_WORD.findall(plain))
    if not (names_month or _SIGN_OF_FIGURES.search(plain)):
        return ()
    taken = bytearray(len(plain))
    matches = []
    for found, readings in _candidates(plain, day_first, names_month):
        start, end = found.span()
        if readings and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            matches.append(Match(start, end, readings))
    return tuple(sorted(matches, key=lambda match: match.start))


_remembered_scan = lru_cache(maxsize=1024)(
    _scan
)  # a cell is searched for each field, and again by the checks


def day_first_votes(text: str) -> Iterator[bool]:
    """Whether the day is first, for each date that shows it: `25/03/2026`. Day-first dotted dates do not vote."""
    for found in _YEAR_LAST.finditer(fold(text)):
        orders = _by_order(found)
        is_code = found["mark"] == "-" and len(found["year"]) == 2  # such as a bank's sort code
        if len(orders) == 1 and not is_code and (found["mark"] != "." or False in orders):
            yield from orders


def _candidates(
    plain: str, day_first: bool | None, names_month: bool
) -> Iterator[tuple[re.Match[str], tuple[date, ...]]]:
    for form in (*_YEAR_FIRST, *(_NAMED if names_month else ()), _UNBROKEN):
        for found in form.finditer(plain):
            month = _MONTHS.get(found["month"]) or int(found["month"])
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
