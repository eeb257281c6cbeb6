"""Where a value is printed. The document is indexed once, so each look-up costs next to nothing."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from postroom.extraction.checks.flat_text import Layout, Sighting
from postroom.extraction.checks.misreadings import Misreadings
from postroom.extraction.checks.phrases import Phrases
from postroom.extraction.checks.times import find_times, find_yearless_dates
from postroom.formats.printed import Convention, Match, find_currencies, find_dates, find_numbers
from postroom.formats.printed.rare_dates import RareDates
from postroom.formats.text import Text, Unit
from postroom.patterns import lazy_pattern

# A number stands on its own, is a rate, has leading zeros, or is part of a date or a code.
Standing = Literal["alone", "percent", "padded", "part"]

_PERCENT = lazy_pattern(r"[ \xa0]?%")
_JOINED_BEFORE = lazy_pattern(r"(?:[A-Za-z\d][-/_]|\d:|[A-Za-z])$")
_JOINED_AFTER = lazy_pattern(r"[-/:]\d|[A-Za-z]+\d|-[A-Za-z]")
_MAY_LEAD = lazy_pattern(r"(?:\b[A-Z]{3}|\b(?:RM|Rs|Rp|R|kr|Fr)|(?:\b|\d)[xX])$")
_MISREAD_NUMBER = lazy_pattern(r"(?<![^\W\d])(?<!\d)[\dOoIlSBZ|]+(?:[.,/-] ?[\dOoIlSBZ|]+)*(?![^\W\d])")
_DIGITS_MEANT = str.maketrans("OoIl|SBZ", "00111582")
_CELL_START = lazy_pattern(r"^|(?<=[\t\n(])|(?<=[ :•*\d-] )")
_CELL_END = lazy_pattern(r"[^\w\t\n]*(?:[\t\n]|  |$)")
_MOST_PARTS, _LONGEST_PART, _PART_REACH = 4, 40, 8  # of a phrase: its parts, their words, the lines between


class Figure(NamedTuple):
    value: Decimal
    standing: Standing
    sighting: Sighting


class Finder:
    def __init__(self, text: Text, locale: str | None = None) -> None:
        self.layout = Layout(text)
        # XML has one way to write a number, whatever its language.
        self.convention = Convention(".") if text.format == "xml" else Convention.of(str(text), locale)
        self._found: dict[object, list[Sighting]] = {}

    def number(self, value: Decimal, standings: tuple[Standing, ...] = ("alone",)) -> list[Sighting]:
        if (value, standings) not in self._found:
            figures = self._figures_by_value.get(value, ())
            found = [figure.sighting for figure in figures if figure.standing in standings]
            self._found[value, standings] = _exact_first(found)
        return self._found[value, standings]

    def date(self, value: datetime.date) -> list[Sighting]:
        found = self._dates.get(value) or map(self.layout.sighting, self._rare_dates.spans_of(value))
        return _exact_first(list(found))

    def day_and_month(self, value: datetime.date) -> list[Sighting]:
        return self._yearless_dates.get(value, [])

    def time(self, value: datetime.time) -> list[Sighting]:
        return self._times.get(value, [])

    def currency(self, code: str) -> list[Sighting]:
        return self._currencies.get(code, [])

    def phrase(self, phrase: str) -> list[Sighting]:
        if phrase not in self._found:
            self._found[phrase] = self._phrases.find(phrase) or self._misreadings.find(phrase)
        return self._found[phrase]

    def phrase_of_row(self, phrase: str) -> list[Sighting]:
        """Where an item's phrase is. Several rows may print it, and OCR may have misread only some of them."""
        if (phrase, "row") not in self._found:
            found = _exact_first([*self._phrases.find(phrase), *self._misreadings.find(phrase)])
            self._found[phrase, "row"] = sorted(set(found), key=attrgetter("spans")) or self._in_parts(phrase)
        return self._found[phrase, "row"]

    def _in_parts(self, phrase: str) -> list[Sighting]:
        """Where a few cells close together spell the phrase, as a heading and a row under it may."""
        words = [word for word in phrase.split() if re.search(r"\w", word)]
        parts: list[list[Sighting]] = []
        while words and len(parts) < _MOST_PARTS:
            leads = (words[:size] for size in range(min(len(words), _LONGEST_PART), 0, -1))
            lead = next((each for each in leads if self._whole_cells(" ".join(each))), [])
            parts.append(self._whole_cells(" ".join(lead)))
            words = words[len(lead) :]
        if words or not parts:
            return []
        found = parts[0]
        for part in parts[1:]:
            above = {each.unit: each.spans for each in found}
            found = [
                each._replace(spans=(*spans, *each.spans))
                for each in part
                if (spans := next(filter(None, (above.get(each.unit - up) for up in range(_PART_REACH))), ()))
            ]
        return found

    def _whole_cells(self, phrase: str) -> list[Sighting]:
        string = self.layout.string
        return [
            each
            for each in self.phrase(phrase)
            if _CELL_START.match(string, each.spans[0][0]) and _CELL_END.match(string, each.spans[-1][1])
        ]

    @property
    def dates(self) -> list[datetime.date]:
        return [day for day in self._dates if isinstance(day, datetime.date)]

    def amounts(self, unit: int) -> list[Figure]:
        return [figure for figure in self.figures[unit] if _is_amount(figure)]

    @cached_property
    def figures(self) -> list[list[Figure]]:
        """Every reading of every number, by unit."""
        return [list(self._figures_of(unit)) for unit in self.layout.text.units]

    @cached_property
    def _figures_by_value(self) -> dict[Decimal, list[Figure]]:
        index = defaultdict(list)
        for row in self.figures:
            for figure in row:
                index[figure.value].append(figure)
        return index

    def _figures_of(self, unit: Unit) -> Iterator[Figure]:
        for string, approximate in self._spellings(unit):
            dated = {at for day in find_dates(string, self.convention) for at in range(day.start, day.end)}
            for whole in find_numbers(string, self.convention):
                for match in (whole, *whole.parts):
                    in_date = match.start in dated and not re.search(
                        r"[.,]\d\d$", string[match.start : match.end]
                    )
                    standing = "part" if in_date else _standing(string, match)
                    for value in match.readings:
                        sighting = self._sighting(unit, match, value, approximate)
                        yield Figure(value, standing, sighting)
                        if match.loose_sign:
                            yield Figure(-value, standing, sighting)

    @cached_property
    def _dates(self) -> dict[object, list[Sighting]]:
        index: dict[object, list[Sighting]] = defaultdict(list)
        for unit in self.layout.text.units:
            for string, approximate in self._spellings(unit):
                for match in find_dates(string, self.convention):
                    for value in match.readings:
                        index[value].append(self._sighting(unit, match, value, approximate))
        for match in find_dates(self.layout.string, self.convention):
            if match.value not in index and "\n" in self.layout.string[match.start : match.end]:
                index[match.value].append(self.layout.sighting((match.start, match.end)))
        return index

    @cached_property
    def _rare_dates(self) -> RareDates:
        return RareDates(self.layout.string)

    @cached_property
    def _yearless_dates(self) -> dict[object, list[Sighting]]:
        index: dict[object, list[Sighting]] = defaultdict(list)
        if days := sorted(self.dates):
            for unit in self.layout.text.units:
                for match in find_yearless_dates(unit.text, self.convention, days[0], days[-1]):
                    for value in match.readings:
                        index[value].append(self._sighting(unit, match, value, approximate=False))
        return index

    @cached_property
    def _times(self) -> dict[datetime.time, list[Sighting]]:
        index = defaultdict(list)
        for match in find_times(self.layout.string):
            for value in match.readings:
                index[value].append(self.layout.sighting((match.start, match.end)))
        return index

    @cached_property
    def _currencies(self) -> dict[str, list[Sighting]]:
        matches = find_currencies(self.layout.string)
        named = {match.value for match in matches}
        index = defaultdict(list)
        for match in matches:
            # A document that says USD anywhere means USD by every $.
            meant = [code for code in match.readings if code in named] or match.readings
            for code in meant:
                also = () if code == meant[0] else (meant[0],)
                index[code].append(self.layout.sighting((match.start, match.end), also=also))
        return index

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(self.layout)

    @cached_property
    def _misreadings(self) -> Misreadings:
        return Misreadings(self.layout, self._phrases)

    def _spellings(self, unit: Unit) -> Iterator[tuple[str, bool]]:
        """The unit's text and, if OCR read it, the same with its figures mended, at the same length."""
        yield unit.text, False
        if (
            unit.page in self.layout.scanned
            and (mended := _MISREAD_NUMBER.sub(_mend, unit.text)) != unit.text
        ):
            yield mended, True

    def _sighting(self, unit: Unit, match: Match[Any], value: object, approximate: bool) -> Sighting:
        start = self.layout.starts[unit.id]
        also = tuple(str(other) for other in match.readings if other != value)
        return Sighting(unit.id, ((start + match.start, start + match.end),), also, approximate)


def _mend(found: re.Match[str]) -> str:
    if not any(map(str.isdigit, found[0])):
        return found[0]
    digits = re.sub(r"([.,]) (?=\d\d$)", r"\1", found[0].translate(_DIGITS_MEANT))
    if re.fullmatch(r"\d{1,3}([.,]\d{3})+[.,]\d\d", digits):
        # A comma and a point look alike, but the last of them is the decimal mark.
        digits = re.sub(r"[.,]", "'", digits[:-3]) + digits[-3:]
    return digits.ljust(len(found[0]))


def _standing(string: str, match: Match[Decimal]) -> Standing:
    printed, before = string[match.start : match.end], string[max(0, match.start - 4) : match.start]
    if _PERCENT.match(string, match.end):
        return "percent"
    if re.search(r"[.,]\d\d\D*$", printed) and not re.search(r"\d[a-wyz]$", before):
        return "alone"
    joined = _JOINED_BEFORE.search(before) and not _MAY_LEAD.search(before)
    if joined or (_JOINED_AFTER.match(string, match.end) and string[match.end] not in "xX"):
        return "part"
    return "padded" if re.match(r"0\d{2}", printed) else "alone"


def _is_amount(figure: Figure) -> bool:
    return figure.standing == "alone" and figure.value.as_tuple().exponent == -2


def _exact_first(found: list[Sighting]) -> list[Sighting]:
    """The sightings, without approximate ones on lines that have an exact one."""
    exact = {each.unit for each in found if not each.approximate}
    return [each for each in found if not each.approximate or each.unit not in exact]
