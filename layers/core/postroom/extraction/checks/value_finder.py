"""Where a value is printed. The document is indexed once, so each look-up costs next to nothing."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Any, Literal, NamedTuple

from postroom.extraction.checks.flat_text import Layout, Sighting
from postroom.extraction.checks.phrases import Phrases
from postroom.extraction.checks.times import find_times, find_yearless_dates
from postroom.formats.printed import Convention, Match, find_currencies, find_dates, find_numbers
from postroom.formats.text import Text, Unit

# A number stands on its own, is a rate, or is part of a date or a code.
Standing = Literal["alone", "percent", "part"]

_PERCENT = re.compile(r"[ \xa0]?%")
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z\d][-/_]|\d:|[A-Za-z])$")
_JOINED_AFTER = re.compile(r"[-/:]\d|[A-Za-z]+\d|-[A-Za-z]")
_MAY_LEAD = re.compile(r"(?:\b[A-Z]{3}|\b(?:RM|Rs|Rp|R|kr|Fr)|(?:\b|\d)[xX])$")
_MISREAD_NUMBER = re.compile(r"(?<![^\W\d])(?<!\d)[\dOoIlSBZ|]+(?:[.,/-] ?[\dOoIlSBZ|]+)*(?![^\W\d])")
_DIGITS_MEANT = str.maketrans("OoIl|SBZ", "00111582")
_LONGEST_RUN = 12
_SUM_REACH = 4  # how many lines apart the parts of a summed amount may stand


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

    def parts_of(self, value: Decimal) -> list[Sighting]:
        """Two or three amounts close together, or an unbroken column of them, that add up to the value."""
        wanted = abs(value)
        rows = [
            [each for each in self.amounts(unit) if 0 < abs(each.value) < wanted]
            for unit in range(len(self.figures))
        ]
        for unit in reversed(range(len(rows))):
            near = [each for row in rows[unit : unit + _SUM_REACH + 1] for each in row[-4:]]
            for at, first in enumerate(near[: len(rows[unit][-4:])]):
                rest = {abs(each.value): each for each in near[at + 1 :]}
                for parts in ([first], *([first, second] for second in near[at + 1 :])):
                    last = rest.get(wanted - sum(abs(part.value) for part in parts))
                    spans = sorted({part.sighting.spans[0] for part in (*parts, last) if part})
                    if len(spans) > len(parts):
                        return [self.layout.sighting(*spans)]
            run = [row[-1] for row in takewhile(bool, rows[unit : unit + _LONGEST_RUN])]
            for count, reached in enumerate(accumulate(abs(each.value) for each in run), 1):
                if reached == wanted:
                    return [self.layout.sighting(*(each.sighting.spans[0] for each in run[:count]))]
        return []

    def date(self, value: datetime.date) -> list[Sighting]:
        return _exact_first(self._dates.get(value, []))

    def day_and_month(self, value: datetime.date) -> list[Sighting]:
        return self._yearless_dates.get(value, [])

    def time(self, value: datetime.time) -> list[Sighting]:
        return self._times.get(value, [])

    def currency(self, code: str) -> list[Sighting]:
        return self._currencies.get(code, [])

    def phrase(self, phrase: str) -> list[Sighting]:
        if phrase not in self._found:
            self._found[phrase] = self._phrases.find(phrase) or self._misread_phrase(phrase)
        return self._found[phrase]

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
    def _lookalike_phrases(self) -> Phrases:
        return Phrases(self.layout, lookalikes=True)

    def _misread_phrase(self, phrase: str) -> list[Sighting]:
        scanned, units = self.layout.scanned, self.layout.text.units
        found = self._lookalike_phrases.find(phrase) if scanned else []
        return [each for each in found if units[each.unit].page in scanned]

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
    return "part" if re.match(r"0\d{2}", printed) else "alone"


def _is_amount(figure: Figure) -> bool:
    return figure.standing == "alone" and figure.value.as_tuple().exponent == -2


def _exact_first(found: list[Sighting]) -> list[Sighting]:
    """The sightings, without approximate ones on lines that have an exact one."""
    exact = {each.unit for each in found if not each.approximate}
    return [each for each in found if not each.approximate or each.unit not in exact]
