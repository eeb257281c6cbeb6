"""Values that are printed, but for another item of their list. Two swapped amounts still add up."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf
from operator import attrgetter
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.flat_text import Layout, Sighting
from postroom.extraction.schema_walker import Path, json_path

_UNIT = attrgetter("unit")


def strays(
    items: Mapping[Path, Mapping[Path, list[Sighting]]],
    rows: Mapping[Path, Mapping[int, int]],
    values: Mapping[Path, Any],
    layout: Layout,
) -> Iterator[Problem]:
    """Reports values not between the rows above and below their item's, if their column is on the rows."""
    for listing, placed in rows.items():
        lines = sorted(set(placed.values()))
        on_rows = set(lines)
        at_home: Counter[Path] = Counter()
        away = []
        for index, row in placed.items():
            item = items[*listing, index]
            on_row = sum(_is_between(found, row - 1, row + 1) for found in item.values())
            # Items that stand in sentences, in blocks or one to a column have no rows.
            if on_row < 2 or len(layout.cells(row)) < 3:
                continue
            at = bisect_left(lines, row)
            above, below = lines[at - 1] if at else -1, lines[at + 1] if at + 1 < len(lines) else inf
            for path, found in item.items():
                column = path[len(listing) + 1 :]
                if _is_between(found, above, below):
                    at_home[column] += _is_between(found, row - 1, row + 1)
                elif not _may_be_implied(listing, index, column, values):
                    away.append((path, column, found))
        for path, column, found in away:
            if 2 * at_home[column] > len(placed) or all(each.unit in on_rows for each in found):
                yield Problem(json_path(path), f"{shown(values[path])} is not on this item's row")


def _is_between(found: list[Sighting], above: int, below: float) -> bool:
    at = bisect_right(found, above, key=_UNIT)
    return at < len(found) and found[at].unit < below


def _may_be_implied(listing: Path, index: int, column: Path, values: Mapping[Path, Any]) -> bool:
    """Whether a blank cell may imply the value: 0, 1, or a date or heading that the row beside it prints."""
    value = values[*listing, index, *column]
    if isinstance(value, str):
        return any(values.get((*listing, other, *column)) == value for other in (index - 1, index + 1))
    return value in (0, 1)
