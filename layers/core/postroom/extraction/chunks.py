"""Cutting a document into runs of whole units, each small enough for one reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from postroom.errors import Problem
from postroom.formats.text import Text, Unit

# A reply has room for about 300 table rows.
MAX_UNITS = 250
MAX_CHARACTERS = 40_000
MAX_SCANNED_PAGES = 10  # each goes to the model as an image too
MAX_HALVINGS = 4
_SHORT = 500  # characters


@dataclass(frozen=True, slots=True)
class UnitRange:
    start: int
    end: int  # one past the last unit


@dataclass(frozen=True, slots=True)
class Excerpt:
    """What the model is shown of a document."""

    text: Text
    is_whole: bool = True
    # The names of the columns, where it starts in the middle of a table.
    header: str = ""

    def cut(self, ranges: Sequence[UnitRange]) -> list["Excerpt"]:
        """An excerpt for each range. Parts lose their word boxes: evidence is sought in the whole document."""
        if list(ranges) == [UnitRange(0, len(self.text.units))]:
            return [self]
        headers = [unit.text if _names_columns(unit) else "" for unit in self.text.units]
        latest = list(accumulate(headers, lambda old, new: new or old, initial=self.header))
        parts = []
        for each in ranges:
            units = tuple(replace(unit, words=()) for unit in self.text.units[each.start : each.end])
            numbers = {unit.page for unit in units}
            pages = tuple(page for page in self.text.pages if page.number in numbers)
            parts.append(Excerpt(Text(self.text.format, units, pages), False, latest[each.start]))
        return parts

    def halves(self) -> list["Excerpt"]:
        count = len(self.text.units)
        return self.cut([UnitRange(0, count // 2), UnitRange(count // 2, count)])


def halvings(characters: int | None) -> int:
    """How often a chunk may be halved because its reply was cut short. A short one gains nothing by it."""
    return MAX_HALVINGS if characters is None else min(MAX_HALVINGS, (characters // _SHORT).bit_length())


def _names_columns(unit: Unit) -> bool:
    return len(unit.cells) > 2 and not any(map(str.isdigit, unit.text))


def split(text: Text, max_units: int = MAX_UNITS, max_characters: int = MAX_CHARACTERS) -> list[UnitRange]:
    """Cuts the text into one or more ranges, between pages if that leaves a chunk at least half full."""
    units, start = text.units, 0
    ranges: list[UnitRange] = []
    scanned = {page.number for page in text.pages if page.ocr}
    while True:
        end, size, images = start, 0, set()
        for unit in units[start : start + max_units]:
            size += len(unit.text) + 1
            images |= {unit.page} & scanned
            if end > start and (size > max_characters or len(images) > MAX_SCANNED_PAGES):
                break
            end += 1
        if end == len(units):
            return [*ranges, UnitRange(start, end)]
        cuts = range(end, (start + end) // 2, -1)
        turn = next((cut for cut in cuts if units[cut].page != units[cut - 1].page), None)
        ranges.append(UnitRange(start, turn or _before_row(units, cuts)))
        start = ranges[-1].end


def _before_row(units: Sequence[Unit], cuts: range) -> int:
    """Picks a cut just before a table row, so that no row is parted from the rest of its description."""
    return next((cut for cut in cuts[:10] if "\t" in units[cut].text), cuts[0])


def coverage_problems(ranges: Sequence[UnitRange], unit_count: int) -> list[Problem]:
    """Reports gaps and overlaps: each unit must be in exactly one chunk, and the chunks in order."""
    problems, reached = [], 0
    for each in (*ranges, UnitRange(unit_count, unit_count)):
        if each.start > reached:
            problems.append(Problem("", f"units {reached} to {each.start - 1} are in no chunk"))
        elif each.start < reached:
            problems.append(Problem("", f"the chunks overlap or are out of order at unit {each.start}"))
        reached = max(reached, each.end)
    return problems
