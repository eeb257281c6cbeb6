"""Dates in further languages and calendars. Their tables are slow to load, so only a date that fits asks."""

import re
from collections import defaultdict
from datetime import date
from functools import cache

from postroom.formats.printed.dates import scan_dates
from postroom.formats.printed.match import fold

_LOCALES = "ar bg ca cs da el es et fi hr hu id is it lt lv ms nb pl pt ro ru sk sl sr sr_Latn sv th tr uk vi"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
# The year before each era's first: Japan's by their initials, and Taiwan's.
_ERAS = {"r": 2018, "h": 1988, "民國": 1911, "民国": 1911, "": 2000}
_BUDDHIST = 543  # the years by which Thailand's count is ahead

_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>(?:19|20|25)\d\d)"
_NAME = r"(?P<month>[^\s\d.,/-]{1,16}(?:\.[^\s\d.,/-]{1,2})?)"
_GAP = r"[ .,/-]{0,3}"
_FORMS = (
    rf"{_DAY}{_GAP}(?:de |d')?{_NAME}{_GAP}(?:del? )?{_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}[ .,/-]{{1,3}}{_YEAR}",
    rf"{_YEAR}{_GAP}(?:m\. |gada )?{_NAME}{_GAP}{_DAY}",
    rf"{_DAY}[./-] ?(?P<month>[ivx]{{1,4}})[./ -]{{1,2}}{_YEAR}(?P<roman>)",
    rf"{_YEAR}\. gada {_DAY}\. {_NAME}",
    rf"{_DAY} thang {_MONTH},? (?:nam )?{_YEAR}",
    rf"{_DAY}[./-]{_MONTH}[./-](?P<year>25\d\d)",
    rf"{_YEAR} ?{fold('년')} ?{_MONTH} ?{fold('월')} ?{_DAY}",
    rf"(?<![a-z])(?P<era>[rh]|民[國国]) ?(?P<year>\d{{1,3}}) ?[./年] ?{_MONTH} ?[./月] ?{_DAY}",
    rf"(?<![a-z和成國国])(?<![和成國国] )(?P<era>)(?P<year>\d\d) ?年 ?{_MONTH} ?月 ?{_DAY}",
)


class RareDates:
    """The dates that `find_dates` does not read. Where it does, its reading stands."""

    def __init__(self, text: str) -> None:
        plain = fold(text).replace("\xa0", " ")
        taken = {at for each in scan_dates(text, None) for at in range(each.start, each.end)}
        self._by_year_and_day: dict[tuple[int, int], list[re.Match[str]]] = defaultdict(list)
        for form in _FORMS:
            for found in re.finditer(rf"(?<!\d){form}(?!\d)", plain):
                year, era = int(found["year"]), found.groupdict().get("era")
                year += -_BUDDHIST * (year >= 2500) if era is None else _ERAS[era]
                if found.start() not in taken:
                    self._by_year_and_day[year, int(found["day"])].append(found)

    def spans_of(self, day: date) -> list[tuple[int, int]]:
        alike = self._by_year_and_day.get((day.year, day.day), ())
        return sorted({found.span() for found in alike if _months_meant(found) == {day.month}})


def _months_meant(found: re.Match[str]) -> set[int]:
    """Several where languages differ: `lip` is July in Poland and June in Croatia."""
    name = found["month"]
    if "roman" in found.groupdict():
        return {number for number, each in enumerate(_ROMAN.split(), 1) if each == name}
    return {int(name)} if name.isdecimal() else _months().get(name.replace(".", ""), set())


@cache
def _months() -> dict[str, set[int]]:
    from babel.dates import get_month_names

    months = defaultdict(set)
    for locale in _LOCALES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, locale).items():
                    months[re.sub(r"^(?:de |d')|\.", "", fold(name))].add(number)
    return months
