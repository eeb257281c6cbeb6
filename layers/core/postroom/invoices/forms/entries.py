"""A document's labels, each with the value that follows it, stands beside it or stands under it."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import fmean
from typing import Literal, NamedTuple

from postroom.invoices.forms.columns import Line, may_be_headings
from postroom.invoices.forms.labels import (
    COLON,
    SURELY,
    IsKnown,
    are_aligned,
    colon_in,
    differ_in_size,
    gap,
    is_figure,
    is_in_grid,
    is_sentence,
    labelness,
)
from postroom.invoices.forms.tables import Table, TableReader
from postroom.invoices.forms.values import BOX
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.names import ends_a_name, has_postcode, name_in, runs_on
from postroom.invoices.reader.vocabulary import is_only
from postroom.patterns import lazy_pattern

Side = Literal["after", "beside", "under"]

_RUNS_ON = lazy_pattern(
    r"add?res|anschrift|descri|beschreib|^notes?$|notiz|comment|remar[kq]|merkung|reason|grund$|observa|details|subject|betreff"
)
_SEPARATOR = lazy_pattern(r"(?:\s[|·•/–-]|[,;])\s(?=[^\d:,;|·•]{2,30}:\s)")  # before another label
_GLANCE = 16  # the lines by which a table is told
_MOST_LINES = 12  # of one value


class Entry(NamedTuple):
    label: Spot
    side: Side
    value: Spot | None  # its first line; None where it is left blank


def is_long_text(label: str) -> bool:
    """Whether a label or a field's name promises an address or prose."""
    return bool(_RUNS_ON.search(label.lower()))


class Form:
    def __init__(
        self,
        layout: Layout,
        is_known: IsKnown = lambda _: False,
        side_of: Callable[[str], Side | None] = lambda _: None,
    ) -> None:
        """`is_known` tells a schema's labels, and `side_of` where a lesson has a label's value."""
        self.layout, self._side_of = layout, side_of
        self._is_known: IsKnown = lambda text: is_known(text) or bool(side_of(text))
        self._labelness = {cell: labelness(cell, self._is_known) for cell in layout.cells}
        self._read: dict[tuple[int, int | None], Table] = {}

    def table_under(self, line: Line, most_lines: int | None = None) -> Table:
        if (key := (line[0].row, most_lines)) not in self._read:
            self._read[key] = TableReader(self.layout, line[0].row, self._is_known, most_lines).read()
        return self._read[key]

    @cached_property
    def tables(self) -> list[Table]:
        """Those that are surely no grid of labels."""
        found, used = [], set[Cell]()
        for line in self.layout.rows:
            is_free = line[0] not in used and may_be_headings(line)
            if is_free and self._may_head(line):
                start = self.table_under(line, _GLANCE)
                if self._is_grid(start):
                    used.update(cell for cells in start.rows[0].values() for cell in cells)
                elif self._is_table(start):
                    found.append(self.table_under(line))
                    used |= found[-1].cells
        return found

    def _may_head(self, line: Line) -> bool:
        is_pair = any(
            one.text.endswith(":") and not other.text.endswith(":") for one, other in pairwise(line)
        )
        is_value = any(self._labelness[cell] <= (-3 if cell.index else -5) for cell in line)
        is_value |= self._labelness[line[0]] >= SURELY and self._labelness[line[1]] < 0
        return not (is_pair or is_value or any(self._side_of(cell.text) for cell in line))

    def _is_table(self, table: Table) -> bool:
        heads = [cells[0] for cells in table.headings]
        rows = [{at: cells[0] for at, cells in row.items()} for row in table.rows]
        figures = [[at for at, cell in row.items() if is_figure(cell.text)] for row in rows]
        counts = (
            at
            for at, cell in enumerate(heads)
            if at and is_only(cell.plain, "quantity_column", "price_column")
        )
        if any(at in each for at in counts for each in figures[:1]) and (len(rows) > 1 or len(heads) > 2):
            return True
        if len(rows) < 2 or all(_is_address([row[at] for row in rows[1:] if at in row]) for at in rows[0]):
            return False
        if not figures[0] and all(figures[1:]) and self._mean(list(rows[0].values())) > self._mean(heads):
            return False  # the headings are in the next line
        if len(heads) % 2 or any(at % 2 == 0 for each in figures for at in each):
            return True
        # It may be labels beside values. Those differ in kind from line to line.
        kinds = ({_kind(text) for text in table.column(at) if text} for at in range(1, len(heads), 2))
        is_alike = all(len(each) == 1 for each in kinds) and (len(heads) > 2 or all(figures))
        above = self.layout.above(heads[0], reach=0.6)
        goes_on = above and len(self.layout.rows[above.row]) == len(heads)
        is_plain = len(rows) > 2 or (not goes_on and self._odds_of_a_grid(heads) > 0)
        return is_alike and is_plain and self._mean(heads[1::2]) >= 0

    def _is_grid(self, table: Table) -> bool:
        """Whether the line after its first values has labels again."""
        if len(table.rows) < 2:
            return False
        head = table.headings[0][0]
        values, labels = ([cells[0] for cells in row.values()] for row in table.rows[:2])
        has_figures, has_more = (any(is_figure(cell.text) for cell in each) for each in (values, labels))
        is_set_so = differ_in_size(head, values[0]) and not differ_in_size(head, labels[0])
        is_likely = has_figures or is_set_so or self._mean(labels) >= max(0, self._mean(values) + 1)
        return is_likely and not has_more and self._mean(labels) > -0.9

    def _mean(self, cells: Line) -> float:
        return fmean(self._labelness[cell] for cell in cells)

    @cached_property
    def entries(self) -> list[Entry]:
        """In reading order. No cell is both a label and a value."""
        taken = {cell for table in self.tables for cell in table.cells}
        found: list[Entry] = []
        for whole in self.layout.rows:
            line = [cell for cell in whole if cell not in taken]
            own = [entry for cell in line for entry in self._within(cell)]
            filled = {entry.label.cell for entry in own}
            line = [cell for cell in line if cell not in filled]
            before = [each for each in found[-8:] if each.value and each.side != "under"]
            if not self._has_values_under(line, before):
                own += self._pairs(line, before)
            taken.update(spot.cell for entry in own for spot in (entry.label, entry.value) if spot)
            for cell in (cell for cell in line if cell not in taken):
                own += self._over(cell, taken, before, is_alone=len(line) == 1)
            taken.update(entry.value.cell for entry in own if entry.value)
            found += sorted(own, key=lambda entry: entry.label.cell.index)
        return found

    def _within(self, cell: Cell) -> Iterator[Entry]:
        """`Label: value`, once or several times."""
        text, start = cell.text, 0
        while (colon := colon_in(text[start:])) and start + colon.end() < len(text):
            begin = start + colon.end()
            end, following = self._next_label(text, begin)
            value = Spot(cell, begin, end) if re.search(r"[^\W_]", text[begin:end]) else None
            yield Entry(Spot(cell, start, start + colon.start()), "after", value)
            start = following

    def _next_label(self, text: str, begin: int) -> tuple[int, int]:
        """Where a value ends, and where the label after it begins."""
        if not (colon := COLON.search(text, begin)):
            return len(text), len(text)
        if cut := _SEPARATOR.search(text, begin, colon.end() + 1):
            return cut.start(), cut.end()
        words = [begin + each.start() for each in re.finditer(r"\S+", text[begin : colon.start()])]
        known = (at for at in words if self._is_known(text[at : colon.start()]))
        # A figure ends with its last digit.
        after = (at for before, at in pairwise(words) if is_figure(text[before:at]) and text[at].isupper())
        at = next(known, None) or max(after, default=len(text))
        return len(text[:at].rstrip()), at

    def _has_values_under(self, line: Line, before: list[Entry]) -> bool:
        """Whether a line is all labels. If not, every other cell of it is a value, with a label under that."""
        scores = [self._labelness[cell] for cell in line]
        if sides := {self._side_of(cell.text) for cell in line} - {None}:
            return sides == {"under"}
        if len(line) < 2 or min(scores) <= -SURELY:
            return False
        unders = self._aligned_under(line)
        pairs = [(cell, under) for cell, under in zip(line, unders, strict=True) if under]
        if not pairs or any(self._labelness[under] >= SURELY for _, under in pairs):
            return False
        if min(scores[1::2]) < SURELY and any(colon_in(cell.text) for cell in line):
            return False
        odds = self._odds_of_a_grid(line) + 3 * (len(line) % 2) + 0.25 * (len(line) > 2)
        odds += 3 * all(differ_in_size(*each) for each in pairs) - 3 * differ_in_size(*line[:2])
        return odds - 1.2 * SURELY * self._follows(line[0], before) > 0

    def _aligned_under(self, line: Line) -> list[Cell | None]:
        unders = (self.layout.below(cell) for cell in line)
        return [
            each if each and are_aligned(each, cell) else None
            for cell, each in zip(line, unders, strict=True)
        ]

    def _odds_of_a_grid(self, line: Line) -> float:
        """Weighs the cells that are labels only if these stand over their values, against those only if beside."""
        odds = sum(self._labelness[cell] for cell in line[1::2])
        odds -= sum(self._labelness[each] for each in self._aligned_under(line)[::2] if each)
        rows, further = self.layout.rows[line[0].row + 1 : line[0].row + 6], 0.0
        for at, (upper, row) in enumerate(pairwise(rows)):
            if len(row) != len(line) or not all(map(are_aligned, row, line)) or gap(upper[0], row[0]) > 1.6:
                break
            sign, cells = (-1, row[::2]) if at % 2 else (1, row[1::2])
            further += sign * sum(self._labelness[cell] for cell in cells)
        return odds + max(-1.5, min(1.5, further))  # those lines may be a table's

    @staticmethod
    def _follows(cell: Cell, before: list[Entry]) -> bool:
        """Whether it is the next in a stack of labels that have their values on their own lines."""
        labels = (each.label.cell for each in before)
        return any(
            each.page == cell.page and gap(each, cell) < 1.2 and are_aligned(each, cell) for each in labels
        )

    def _pairs(self, line: Line, before: list[Entry]) -> Iterator[Entry]:
        """The likeliest pairs of neighbours first, since a value may be blank, or a block stand beside them."""
        width = line[-1].box.left - line[0].box.left + 1 if line else 1
        values = [each.value.cell for each in before if each.value and each.side == "beside"]

        def odds(pair: tuple[Cell, Cell]) -> float:
            label, value = (max(-3, min(3, self._labelness[cell])) for cell in pair)
            is_placed = self._follows(pair[0], before) + any(are_aligned(pair[1], each) for each in values)
            distance = (pair[1].box.left - pair[0].box.left) / width
            return label - value + 3 * is_placed + SURELY * pair[0].text.endswith(":") - 4 * distance

        possible = [pair for pair in pairwise(line) if self._may_be_pair(*pair)]
        used: set[Cell] = set()
        for label, value in sorted(possible, key=odds, reverse=True):
            if used.isdisjoint((label, value)):
                used |= {label, value}
                yield Entry(_label(label), "beside", Spot(value))

    def _may_be_pair(self, label: Cell, value: Cell) -> bool:
        if value.index != label.index + 1 or self._labelness[label] < -2 or self._labelness[value] >= SURELY:
            return False
        under = self.layout.below(label, reach=0.8)
        is_far = self.layout.has_boxes and value.box.left - label.box.right > 18 * label.height
        return not (is_far and under and self._labelness[under] < 0)  # it heads a block

    def _over(self, cell: Cell, taken: set[Cell], before: list[Entry], *, is_alone: bool) -> Iterator[Entry]:
        """A label with nothing beside it has its value under it, or none."""
        score, under = self._labelness[cell], self.under(cell)
        is_sure = score >= SURELY
        if (
            under
            and under not in taken
            and self._side_of(cell.text) != "beside"
            and self._may_be_value(under, cell, is_alone=is_alone)
        ):
            is_taught = self._side_of(cell.text) == "under"
            is_stray = self._follows(cell, before) and not (is_taught or self._is_a_block(under, cell))
            is_likelier = score > self._labelness[under] or differ_in_size(cell, under) or not is_alone
            is_title = self.layout.is_large(cell) or cell.row == 0
            if not is_stray and (is_sure or (score > -2 and is_likelier and not (is_title and is_alone))):
                yield Entry(_label(cell), "under", Spot(under))
                return
        if is_sure:
            yield Entry(_label(cell), "beside", None)

    def under(self, cell: Cell) -> Cell | None:
        """The next cell down. In the same type, it must be too close for a blank line to lie between."""
        under = self.layout.below(cell, reach=1.6)
        is_close = under and (gap(cell, under) < 1.1 or differ_in_size(cell, under))
        return under if is_close else None

    def _may_be_value(self, under: Cell, label: Cell, *, is_alone: bool) -> bool:
        if self._labelness[under] >= SURELY:
            return False
        right = self.layout.right(under)
        has_own_value = right and not colon_in(right.text) and len(self.layout.rows[label.row]) == 1
        is_shared = sum(each.overlap(under.box) > 0 for each in self.layout.rows[label.row]) > 1
        is_heading = is_alone and sum(each.overlap(label.box) > 0 for each in self.layout.rows[under.row]) > 1
        is_shared |= is_heading and under.index > 0
        return not (is_shared or (is_alone and has_own_value and self._labelness[under] > -SURELY / 2))

    def may_be_a_label(self, entry: Entry) -> bool:
        """Whether its value may as well be the next label. Where there are only words, just their order tells."""
        label, layout = entry.label.cell, self.layout
        if entry.side == "after" or not entry.value or self._side_of(label.text):
            return False
        value, score = entry.value.cell, self._labelness[entry.value.cell]
        if score < 0 or differ_in_size(label, value):
            return False
        if entry.side == "under" and len(layout.rows[label.row]) == 1:
            after = None if layout.has_boxes or is_in_grid(value) else self.under(value)
            is_its_value = after and self._labelness[after] <= score + 0.5 and not is_sentence(after.text)
            return bool(is_its_value) and not is_long_text(label.text.rstrip(": "))
        rival = layout.right(label) if entry.side == "under" else self._aligned_under([label])[0]
        if label.text.endswith(":") or not rival or self._labelness[rival] > score + 0.5:
            return False
        return not any(self._shows_the_order(each, entry) for each in self.entries if each is not entry)

    def _shows_the_order(self, other: Entry, entry: Entry) -> bool:
        """Whether it is in the same line or stack of labels, and is surely read the right way."""
        one, label = other.label.cell, entry.label.cell
        is_stacked = entry.side == "beside" and abs(one.row - label.row) < 5 and are_aligned(one, label)
        if other.side != entry.side or not other.value or not (is_stacked or one.row == label.row):
            return False
        if one.text.endswith(":"):  # such labels are often set apart from the rest
            return False
        is_odd = (one.row - label.row if entry.side == "beside" else one.index - label.index) % 2
        return self._labelness[other.value.cell] <= -3 or bool(is_odd and self._labelness[one] >= SURELY)

    def _is_a_block(self, first: Cell, label: Cell) -> bool:
        """Whether it is a company, an address or the prose that its label promises."""
        name, lines = name_in(first.text), [first, *self._lines_under(first)]
        is_address = _is_address(lines[1:])
        return is_long_text(label.text.rstrip(": ")) or is_address or bool(name and name.is_legal)

    def text_of(self, entry: Entry, *, is_long: bool = False) -> str:
        """The whole value, over all its lines. Of a name with its address, that is the name."""
        if not entry.value:
            return ""
        if options := self._options(entry.label, entry.value):
            return options
        first, is_long = entry.value, is_long or is_long_text(entry.label.text)
        lines = [first.text.strip()]
        more = self._more_lines(entry)
        is_address = _is_address(more)
        is_street = " " in lines[0] and bool(re.search(r"(?:^|, )\d+\w? |\d\w?(?:,|$)", lines[0]))
        takes_all = is_long or (is_street if is_address else self._is_indented(entry))
        for upper, cell in pairwise([first.cell, *more]):
            is_full = self.layout.has_boxes and len(upper.text.split()) > 7 and upper.text[-1] not in ".!?"
            is_unfinished = is_full or runs_on(upper.plain) or (upper.text.endswith(",") and not is_address)
            is_wrapped = cell.text[0].islower() and not re.search(r"@|www\.", cell.text)
            if not (takes_all or is_unfinished or is_wrapped or ends_a_name(cell.plain)):
                break
            lines.append(cell.text)
        return " ".join(lines)

    def _options(self, label: Spot, value: Spot) -> str:
        """Boxes to tick, with their words. They are set apart, and a box alone makes no cell."""
        line, is_same = self.layout.line_of(value.cell), label.cell.row == value.cell.row
        if not is_same and len(self.layout.rows[label.cell.row]) > 1:
            return ""
        rest = line.partition(label.text)[2].lstrip(":： \t") if is_same else line
        own = takewhile(lambda each: not colon_in(each), re.split(r"\t|  +", rest))
        return options if BOX.search(options := " ".join(own)) else ""

    @staticmethod
    def _is_indented(entry: Entry) -> bool:
        """Whether only more of a value would stand under it. A code is never wrapped."""
        return entry.side == "beside" and bool(entry.value and " " in entry.value.text)

    def lines_of(self, entry: Entry) -> list[Cell]:
        return [entry.value.cell, *self._more_lines(entry)] if entry.value else []

    def _more_lines(self, entry: Entry) -> list[Cell]:
        if not entry.value or entry.value.start + len(entry.value.text) < len(entry.value.cell.text):
            return []
        lines = []
        for cell in self._lines_under(entry.value.cell):
            left = self.layout.left(cell)
            is_labelled = left and entry.side == "beside" and left.overlap(entry.label.cell.box) > 0
            if is_labelled or cell in self._others:
                break
            lines.append(cell)
        return lines

    @cached_property
    def _others(self) -> set[Cell]:
        """The cells that are no further line of a value."""
        beside = (each for each in self.entries if each.side == "beside" and each.value)
        paired = {spot.cell for each in beside for spot in (each.label, each.value) if spot}
        return paired.union(*(table.cells for table in self.tables))

    def _lines_under(self, cell: Cell) -> Iterator[Cell]:
        for _ in range(_MOST_LINES):
            under = self.layout.below(cell, reach=0.8)
            if not under or self._labelness[under] >= SURELY or differ_in_size(cell, under):
                return
            # In a Word file, a paragraph or a table's cell is the whole value, unless it is an address.
            is_apart = not self.layout.has_boxes and under.unit != cell.unit
            if is_apart and (is_sentence(under.text) or is_in_grid(cell)):
                return
            yield (cell := under)


def _label(cell: Cell) -> Spot:
    return Spot(cell, 0, len(cell.text.rstrip(":： ")))


def _is_address(lines: list[Cell]) -> bool:
    return any(" " in each.text and has_postcode(each.plain) for each in lines[:4])


def _kind(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", re.sub(r"[^\W\d]+", "a", text))[:3] if is_figure(text) else "words"
