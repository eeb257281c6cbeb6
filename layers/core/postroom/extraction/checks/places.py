"""Choosing, among the places where a value is printed, the one that is its evidence."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.flat_text import Sighting
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.schema_walker import Path, is_number

_CANDIDATES = 4  # rows tried for each value of an item
_UNIT = attrgetter("unit")


@dataclass
class Grounding:
    values: dict[Path, Any] = field(default_factory=dict)
    places: dict[Path, Sighting] = field(default_factory=dict)
    times_printed: dict[Path, int] = field(default_factory=dict)
    # For each list, the unit on which each of its items stands.
    rows: dict[Path, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    # The lists that are meant to hold only some rows of their table.
    selections: set[Path] = field(default_factory=set)
    # The lists of objects that have no item, with the names of an item's fields.
    empty: dict[Path, list[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def item_of(path: Path) -> Path:
    indexes = [at for at, step in enumerate(path) if isinstance(step, int)]
    return path[: indexes[-1] + 1] if indexes else ()


def place_items(items: dict[Path, dict[Path, list[Sighting]]], result: Grounding) -> None:
    """Puts each item on the row with most of its values, figures above all; in a tie, the next free row."""
    previous: dict[Path, int] = {}
    taken: dict[Path, set[int]] = defaultdict(set)
    for item, values in sorted(items.items(), key=lambda entry: len(entry[0])):
        listing = item[:-1]
        if listing not in previous and (outer := item_of(listing)):
            # A nested list starts where the item that holds it stands.
            previous[listing] = result.rows.get(outer[:-1], {}).get(int(outer[-1]), 0) - 1
        figures = [found for path, found in values.items() if is_number(result.values[path])]
        row = _best_row(list(values.values()), figures, previous.get(listing, -1), taken[listing])
        previous[listing] = result.rows[listing][int(item[-1])] = row
        taken[listing].add(row)
        used: set[Sighting] = set()
        # From the right, so that an amount takes the last column and leaves an equal unit price the one before.
        for path, found in reversed(values.items()):
            here = _on(found, row)
            free = [each for each in here if each not in used] or here
            result.places[path] = free[-1] if free else _nearest(found, row)
            used.add(result.places[path])


def _best_row(
    values: list[list[Sighting]], figures: list[list[Sighting]], after: int, taken: set[int]
) -> int:
    rarest = min(values, key=len)
    # An item's figures may stand a line or two from its rarest value, and the list may be out of order.
    leads = [*_from(rarest, after + 1), *_from(rarest, after), *rarest[:_CANDIDATES]]
    candidates = {each.unit for each in leads}
    candidates |= {_nearest(found, lead).unit for lead in candidates for found in values}
    candidates |= {each.unit for found in values for each in _from(found, after + 1)}

    def merit(row: int) -> tuple[int, ...]:
        distances = [abs(_nearest(found, row).unit - row) for found in values]
        close = sum(distance <= _CANDIDATES for distance in distances)
        on_row = distances.count(0) + sum(bool(_on(found, row)) for found in figures)
        return close, on_row, row not in taken, row > after, -row

    return max(candidates, key=merit)


def _from(found: list[Sighting], unit: int) -> list[Sighting]:
    start = bisect_left(found, unit, key=_UNIT)
    return found[start : start + _CANDIDATES]


def _on(found: list[Sighting], unit: int) -> list[Sighting]:
    return [each for each in _from(found, unit) if each.unit == unit]


def _nearest(found: list[Sighting], unit: int) -> Sighting:
    at = bisect_left(found, unit, key=_UNIT)
    return min(found[max(0, at - 1) : at + 1], key=lambda each: abs(each.unit - unit))


def place_header(values: dict[Path, list[Sighting]], finder: Finder, result: Grounding) -> None:
    """Places values outside lists: at the plainest print off the rows, best by the field's name and unused."""
    rows = {row for listing in result.rows.values() for row in listing.values()}
    units = finder.layout.text.units
    used: Counter[Sighting] = Counter()
    for path, found in values.items():
        names = [rf"(?i)\b{re.escape(word)}\b" for word in re.findall(r"[^\W_]{3,}", str(path[-1]))]
        ranks = [
            (
                each.approximate,
                bool(each.also),
                each.unit in rows,
                -sum(bool(re.search(name, units[each.unit].text)) for name in names),
                used[each],
            )
            for each in found
        ]
        result.places[path] = found[ranks.index(min(ranks))]
        used[result.places[path]] += 1
