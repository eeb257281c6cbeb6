"""Row coverage: a list must have one item for each row of the table in which its items were found."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.flat_text import CELL, SENTENCE
from postroom.extraction.checks.places import Grounding
from postroom.extraction.checks.sums import Tally
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.schema_walker import Path, is_in_list, is_number, json_path
from postroom.formats.printed import fold
from postroom.formats.text import Unit
from postroom.patterns import lazy_pattern

_FIGURE = lazy_pattern(r"[-(]?(?:[a-z]{0,3}[$€£¥₹]?) ?-?\d[\d.,'/ \xa0-]*\)? ?(?:[$€£¥₹%円]|[a-z]{1,4}\.?)?")
_BARE_FIGURE = lazy_pattern(r"[-($€£¥₹]*\d[\d.,'-]*[)$€£¥₹%円]?")
_BETWEEN_FIGURES = lazy_pattern(r"[$€£¥₹%x×@=*-]|[a-z]{1,4}\.?")
_FRACTION = lazy_pattern(r"\d[.,]\d\d(?![\d.,/])")
# A statement's balances may have a date before them, like its other rows.
_CARRIED = lazy_pattern(
    r"(?:[^\t]*\d[^\t]*\t|[\d./-]{4,10} )?\W*(?:\w+ )?(?:carried|brought|ubertrag|vortrag|a reporter|suma y sigue"
    r"|(?:opening|closing|previous|beginning|starting|ending|new) balance|(?:anfangs|end|begin|eind)saldo"
    r"|(?:alter|neuer) (?:saldo|kontostand)|(?:ancien|nouveau) solde|saldo (?:inicial|anterior|final))"
)
_TOTALS = lazy_pattern(
    r"\W*(?:(?:grand|page|net|gross|invoice|sous)[ -])?(?:(?:sub-?)?tota+l|\w*summe|gesamt\w*|vat|tax|mwst|ust|tva"
    r"|btw|iva|balance|amount due|netto\w*|brutto\w*|小計|合計)\b"
)
_WORD = lazy_pattern(r"[^\W_]+")
_GAP = 8  # lines of something else, such as a long description, after which a table is over
_LETTERHEAD = 30  # further lines that may stand at a page's edge


class _Shape(NamedTuple):
    cells: int
    figures: int
    has_fraction: bool


def _shape(text: str) -> _Shape:
    plain = fold(text)
    cells = plain.split("\t") if "\t" in plain else CELL.findall(plain)
    figures = [cell for cell in cells if _FIGURE.fullmatch(cell.strip())]
    if len(cells) == 1:
        # Nothing marks the columns, so the figures are the words at either end of the line.
        words = plain.split()
        first = list(takewhile(_BARE_FIGURE.fullmatch, words))
        last = takewhile(_among_figures, reversed(words[len(first) :]))
        figures = [*first, *filter(_BARE_FIGURE.fullmatch, last)]
    return _Shape(len(cells), len(figures), any(map(_FRACTION.search, figures)))


def _among_figures(word: str) -> bool:
    return bool(_BARE_FIGURE.fullmatch(word) or _BETWEEN_FIGURES.fullmatch(word))


class _Table:
    """The table in which a list's items were found."""

    def __init__(self, units: tuple[Unit, ...], rows: list[int], claimed: set[int]) -> None:
        self._units, self._rows, self._claimed = units, rows, claimed
        self._shape = cache(lambda unit: _shape(units[unit].text))
        counts = Counter(map(self._shape, rows))
        usual, most = counts.most_common(1)[0]
        # A stray item, found in a sentence or among the totals, says nothing of the table.
        self._shapes = [
            shape
            for shape, count in counts.items()
            if 10 * count >= most
            and (shape.cells > 1 or shape.figures)
            and shape.has_fraction >= usual.has_fraction
        ]
        self._wide = any(shape.figures > 1 for shape in self._shapes)
        self._wordy = not any(shape.figures for shape in self._shapes)
        above = range(rows[0] - 1, max(-1, rows[0] - 200), -1)
        self._header = next((units[unit].text for unit in above if self._is_header(unit)), None)

    def skipped(self) -> list[int]:
        if not self._shapes:
            return []
        first, last = self._rows[0], self._rows[-1]
        before = list(self._outwards(first, range(first - 1, -1, -1)))
        between = [unit for unit in range(first, last) if self._is_row(unit)]
        if self._wordy:
            # Where no row has a figure, only its place at the top tells the header from the rest.
            header = self._units[before.pop()].text if before else None
            between = [unit for unit in between if self._units[unit].text != header]
            self._header = header
        after = self._outwards(last, range(last + 1, len(self._units)))
        return [unit for unit in (*reversed(before), *between, *after) if unit not in self._claimed]

    def _is_row(self, unit: int) -> bool:
        shape, text = self._shape(unit), fold(self._units[unit].text)
        if self._wordy:
            return any(shape.cells == known.cells for known in self._shapes)
        fits = any(
            max(known.figures - (known.figures > 2), 1) <= shape.figures <= known.figures + 1
            and abs(shape.cells - known.cells) <= (1 if known.figures > 1 else 0)
            and shape.has_fraction >= known.has_fraction
            for known in self._shapes
        )
        # An item may be called "Tax advice", but then it has every column.
        is_sum = is_total(text) and not (self._wide and shape in self._shapes and shape.figures > 2)
        return fits and not is_sum and not _CARRIED.match(text)

    def _is_header(self, unit: int) -> bool:
        shape = self._shape(unit)
        is_broad = any(shape.cells >= max(2, known.cells - 1) for known in self._shapes)
        return is_broad and not self._wordy and not any(map(str.isdigit, self._units[unit].text))

    def _outwards(self, edge: int, onward: Iterable[int]) -> Iterator[int]:
        """The rows beyond the first or last item, up to where the table ends. It may go on overleaf."""
        gap = 0 if self._wordy else _GAP
        page, patience, ended, overleaf = self._units[edge].page, gap, False, False
        for index in onward:
            unit, shape = self._units[index], self._shape(index)
            if unit.page != page:
                page, patience, ended, overleaf = unit.page, gap and gap + _LETTERHEAD, False, True
            is_twin = shape in self._shapes
            # A row of many figures is told by its shape alone; a plainer one must also stand close by.
            in_reach = (is_twin and shape.figures > 2) or (patience >= 0 and (is_twin or not overleaf))
            if unit.text == self._header:
                patience, ended, overleaf = gap, index < edge, False
            elif overleaf and index > edge and self._begins_another(index):
                ended = True
            elif not ended and in_reach and self._is_row(index):
                patience, overleaf = gap, False
                yield index
            else:
                patience -= 1
                ended |= self._ends_at(index) and patience < gap

    def _begins_another(self, unit: int) -> bool:
        """Whether a row stands right under other columns than ours, as a payment or a timesheet's entry does."""
        if not (self._header and self._is_header(unit - 1) and self._is_row(unit)):
            return False
        ours, theirs = (set(_WORD.findall(fold(each))) for each in (self._header, self._units[unit - 1].text))
        return 2 * len(ours & theirs) < len(ours)

    def _ends_at(self, unit: int) -> bool:
        """Whether the table ends here: at another table's header, or at totals that look like its rows."""
        return self._is_header(unit) or (not self._wide and is_total(self._units[unit].text))


def row_problems(
    grounding: Grounding, finder: Finder, proofs: list[Tally], unread: set[int]
) -> list[Problem]:
    """Reports skipped rows and repeated items. `proofs`, the sums that hold, rule out some rows as items.

    Nothing is expected of the `unread` units.
    """
    units = finder.layout.text.units
    claimed = {place.unit for path, place in grounding.places.items() if is_in_list(path)} | unread
    problems = [*_repeats(grounding, finder), *_emptied(grounding, units, claimed)]
    # XML is read as one value to a line, so it has no tables.
    for listing, rows in _tables(grounding, units) if finder.layout.text.format != "xml" else ():
        others = claimed | _header_rows(grounding, finder, rows)
        skipped, beyond = _Table(units, rows, others).skipped(), []
        if proof := next((each for each in proofs if any(p[:-2] == listing for p in each.operands)), None):
            beyond = _beyond_the_sum(skipped, proof, finder)
            skipped = beyond or _cancelling(skipped, finder) or _real_table(units, rows, others)
        if skipped:
            first = units[skipped[0]]
            where = f" on page {first.page}" if first.page else ""
            count = "1 row of its table:" if len(skipped) == 1 else f"{len(skipped)} rows of its table, first"
            quote = shown(" ".join(first.text.split()))
            problems.append(Problem(json_path(listing), f"skips {count} {quote}{where}"))
        if beyond:  # they may be another invoice's, so leaving out the list would not do
            problems.append(Problem("$", "its table goes on after the total"))
    return problems


def _tables(grounding: Grounding, units: tuple[Unit, ...]) -> Iterator[tuple[Path, list[int]]]:
    """The rows of each list of objects. The lists nested in one list's items count as one."""
    rows: dict[Path, set[int]] = defaultdict(set)
    first: dict[Path, Path] = {}
    values = Counter(path[:-1] for path in grounding.places)
    for listing, items in grounding.rows.items():
        column = tuple(step for step in listing if isinstance(step, str))
        first.setdefault(column, listing)
        for index, row in items.items() if listing not in grounding.selections else ():
            # One phrase on a line of words is as likely an answer on a form as a row.
            if values[*listing, index] >= (1 if _shape(units[row].text).figures else 2):
                rows[column].add(row)
    return ((first[column], sorted(found)) for column, found in rows.items())


def _emptied(grounding: Grounding, units: tuple[Unit, ...], claimed: set[int]) -> Iterator[Problem]:
    """Reports an empty list if the document has a table with rows whose heading names the list's fields."""
    for listing, names in grounding.empty.items():
        if len(names) < 2 or listing in grounding.selections or is_in_list(listing):
            continue
        wanted = [set(_WORD.findall(fold(name))) for name in names]
        for heading, row in pairwise(units):
            words = set(_WORD.findall(fold(heading.text)))
            named = sum(bool(name) and name <= words for name in wanted)
            if 2 * named <= len(names) or row.id in claimed or any(map(str.isdigit, heading.text)):
                continue
            is_heading = len(words) < SENTENCE or _shape(heading.text).cells >= named
            if is_heading and _shape(row.text).figures and not is_total(row.text):
                quote = shown(" ".join(row.text.split()))
                yield Problem(json_path(listing), f"is empty, but its table has rows, first {quote}")
                break


def is_total(line: str) -> bool:
    return bool(_TOTALS.match(fold(line)))


def _real_table(units: tuple[Unit, ...], rows: list[int], claimed: set[int]) -> list[int]:
    """The document's priced rows, if every item was taken from a sentence instead. Such items can add up."""
    if not all(
        _shape(units[row].text).cells == 1 and len(units[row].text.split()) >= SENTENCE for row in rows
    ):
        return []
    return priced_rows(units, claimed)


def priced_rows(units: tuple[Unit, ...], claimed: set[int]) -> list[int]:
    shapes = ((unit, _shape(unit.text)) for unit in units if unit.id not in claimed)
    priced = (unit for unit, shape in shapes if shape.cells > 2 and shape.figures > 1 and shape.has_fraction)
    return [unit.id for unit in priced if not is_total(unit.text)]


def _header_rows(grounding: Grounding, finder: Finder, rows: list[int]) -> set[int]:
    """The lines that print fields outside the lists, such as a total, unless shaped like a full row."""
    units = finder.layout.text.units
    full = {shape for row in rows if (shape := _shape(units[row].text)).figures > 1}
    # A currency's sign stands on the table's rows too, so it accounts for no line.
    found = (
        place.unit
        for path, place in grounding.places.items()
        if not is_in_list(path) and not re.fullmatch(r"\D{1,3}", str(grounding.values[path]))
    )
    return {unit for unit in found if _shape(units[unit].text) not in full}


def _beyond_the_sum(skipped: list[int], proof: Tally, finder: Finder) -> list[int]:
    """The skipped rows that follow a sum which holds, but may be only carried forward."""
    last_total = max((each.unit for each in finder.number(proof.stated)), default=-1)
    is_carried = last_total >= 0 and _is_carried(proof.stated, finder)
    return [unit for unit in skipped if unit > last_total] if is_carried else []


def _cancelling(skipped: list[int], finder: Finder) -> list[int]:
    """The skipped rows that may be items though the sum holds, as they cancel out."""
    amounts = {unit: found[-1].value for unit in skipped if (found := finder.amounts(unit))}
    values = set(amounts.values())
    return [unit for unit, amount in amounts.items() if amount != Decimal(0) and -amount in values]


def _is_carried(value: Decimal, finder: Finder) -> bool:
    units = finder.layout.text.units
    return any(units[each.unit].page != units[-1].page for each in finder.number(value))


def _repeats(grounding: Grounding, finder: Finder) -> Iterator[Problem]:
    """Reports an item repeated more often than it is printed, whether on separate rows or on one."""
    values: dict[Path, list[tuple[Path, object]]] = defaultdict(list)
    for path, value in grounding.values.items():
        at = max((index for index, step in enumerate(path) if isinstance(step, int)), default=-1)
        values[path[: at + 1]].append((path[at + 1 :], value))
    for listing, items in grounding.rows.items():
        on_row: Counter[object] = Counter()
        in_all: Counter[object] = Counter()
        for index, row in items.items():
            item = frozenset(values[(*listing, index)])
            on_row[row, item] += 1
            in_all[item] += 1
            if in_all[item] == 1:
                continue
            found = [path for rest, _ in item if (path := (*listing, index, *rest)) in grounding.places]
            line = " ".join(finder.layout.text.units[row].text.split())
            here = min(line.count(finder.layout.quote(grounding.places[path])) for path in found)
            # Rows may share the heading that describes them, but each has its own figures.
            own = [path for path in found if is_number(grounding.values[path])] or found
            anywhere = min(grounding.times_printed[path] for path in own)
            if on_row[row, item] > max(1, here) or in_all[item] > anywhere:
                yield Problem(
                    json_path((*listing, index)), "repeats an item more often than the document does"
                )
