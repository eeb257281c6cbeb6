"""The rows under a line of headings. What may be a row and cannot be placed is a doubt, and is never passed over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from postroom.formats.printed import find_dates
from postroom.invoices.forms.labels import (
    IsKnown,
    are_aligned,
    colon_in,
    gap,
    has_letter,
    is_figure,
    is_sentence,
    key_of,
)
from postroom.invoices.forms.values import day_in
from postroom.invoices.reader.cells import Cell, Layout
from postroom.invoices.reader.names import LABELS
from postroom.invoices.reader.vocabulary import is_only
from postroom.patterns import lazy_pattern

Line = list[Cell]
Row = dict[int, list[Cell]]  # the lines of each column that it fills

_SUM = lazy_pattern(
    r"(?:sub ?|grand )?totaa?l[ei]?s?|sum(?:me|a)?|gesamt\w*|zwischensumme|razem"
    r"|(?:carried|brought) (?:forward|over)|ubertrag"
)
_SIGNING = lazy_pattern(r"sign|unterschrift|handtekening|firma|thank")
_PAGE_NUMBER = lazy_pattern(r"(?:page|seite|pagina|strona|sida|side|blatt) \d+(?: ?(?:/|\w{1,3}) ?\d+)?")
_FARTHEST_FIRST_ROW, _FARTHEST_ROW, _FARTHEST_LINE = (
    3.5,
    2.2,
    0.8,
)  # from the line above, in heights of the text
_MOST_LINES_BEFORE = 15  # its first row, which may be on the next page
_MOST_LINES_BETWEEN = 60  # two parts of one table


@dataclass(eq=False)
class Table:
    headings: list[list[Cell]]  # the lines of each
    rows: list[Row] = field(default_factory=list)
    doubts: list[Cell] = field(default_factory=list)  # the first cells of lines that may belong to it
    cells: set[Cell] = field(default_factory=set)  # with its headings, wherever they are repeated

    @property
    def labels(self) -> list[str]:
        return [joined(each) for each in self.headings]

    def column(self, at: int) -> list[str]:
        return [joined(row.get(at, [])) for row in self.rows]


def joined(cells: list[Cell]) -> str:
    return " ".join(cell.text for cell in cells)


def may_be_headings(line: Line) -> bool:
    worded = [cell for cell in line if has_letter(cell.text) and not is_figure(cell.text)]
    has_values = any((colon := colon_in(cell.text)) and colon.end() < len(cell.text) for cell in line)
    return len(worded) == len(line) > 1 and not has_values


class TableReader:
    """Reads the table that one line heads."""

    def __init__(self, layout: Layout, start: int, is_known: IsKnown, most_lines: int | None = None) -> None:
        self._layout, self._is_known = layout, is_known
        self._table = Table([])
        self._head = self._headings_from(start)
        self._table.headings = _stacked(self._head)
        self._table.cells.update(cell for line in self._head for cell in line)
        under = self._head[-1][0].row + 1
        self._body = layout.rows[under : most_lines and under + most_lines]
        self._above = {
            (cell.plain, round(cell.box.top))
            for line in layout.rows[max(0, start - _MOST_LINES_BETWEEN) : start]
            for cell in line
            if cell.page == self._head[0][0].page
        }
        self._spans = [
            (min(each.box.left for each in cells), max(each.box.right for each in cells))
            for cells in self._table.headings
        ]
        self._figures: set[int] = set()  # the columns that have had one
        self._worded: set[int] = set()  # and those that have had words
        self._always = set(range(len(self._spans)))  # and those that every row has filled
        for line in self._body[:_MOST_LINES_BETWEEN]:
            self._widen(line)

    def read(self) -> Table:
        last, lines = self._head[-1][0], list[Line]()
        is_open, is_own, skipped, reach = True, True, 0, _FARTHEST_FIRST_ROW
        for line in self._lines():
            first = line[0]
            is_near = is_open and first.page == last.page and gap(last, first) < reach
            if is_near and not self._is_heading(line) and self._belongs(line, last):
                if not (lines or self._table.rows):
                    reach = max(_FARTHEST_ROW, gap(last, first) + 0.5)
                last = line[-1]
                lines.append(line)
                continue
            self._take(lines, is_summed=is_near and bool(_SUM.match(first.plain)))
            lines, is_open, skipped = [], False, skipped + 1
            if self._is_heading(line):
                self._table.cells.update(line)
                if any(
                    cells[0].page == first.page for row in self._table.rows[-1:] for cells in row.values()
                ):
                    self._table.doubts.append(first)  # a second table may list something else
                last, is_open, is_own, skipped = first, True, True, 0
            elif skipped > _MOST_LINES_BETWEEN or not (self._table.rows or skipped < _MOST_LINES_BEFORE):
                break
            elif is_own and self._table.rows and self._resumes(line, last):
                last, lines, is_open, skipped = first, [line], True, 0
            elif is_own and not self._table.rows and len(line) == len(self._spans) and self._placed(line):
                self._table.doubts.append(first)
            elif self._heads_another(line):
                is_own = False
        self._take(lines, is_summed=False)
        return self._table

    def _headings_from(self, start: int) -> list[Line]:
        """A long heading takes a second line, which stands close and has no figures."""
        rows, head = self._layout.rows, [self._layout.rows[start]]
        if not self._layout.has_boxes:
            return head
        for line, after in pairwise(rows[start + 1 : start + 4]):
            is_close = line[0].page == head[0][0].page and gap(head[-1][0], line[0]) < 0.35
            is_set_off = len(after) > 1 and gap(line[0], after[0]) > gap(head[-1][0], line[0]) + 0.1
            figures = [each for each in after if is_figure(each.text)]
            is_part = is_set_off or any(cell.overlap(each.box) > 0 for cell in line for each in figures)
            if not (is_close and is_part) or any(is_figure(cell.text) for cell in line):
                break
            head.append(line)
        for line in rows[max(0, start - 2) : start][::-1]:
            is_close = line[0].page == head[0][0].page and gap(line[0], head[0][0]) < 0.1
            is_set_off = gap(head[-1][0], rows[min(head[-1][0].row + 1, len(rows) - 1)][0]) > 0.2
            if not (is_close and is_set_off) or any(is_figure(c.text) or colon_in(c.text) for c in line):
                break
            head.insert(0, line)
        return head

    def _lines(self) -> Iterator[Line]:
        """But for what each page repeats. The lines of a Word table's row are one."""
        for _, lines in groupby(self._body, key=lambda line: line[0].unit):
            line = [cell for each in lines for cell in each]
            is_repeated = all((cell.plain, round(cell.box.top)) in self._above for cell in line)
            if not (is_repeated or any(_PAGE_NUMBER.fullmatch(cell.plain) for cell in line)):
                yield line

    def _is_heading(self, line: Line) -> bool:
        keys = [key_of(cell.text) for cell in line]
        is_new_page = line[0].page != self._head[0][0].page
        own = (each for each in self._head if len(each) > 1 or is_new_page)
        return any(keys == [key_of(cell.text) for cell in each] for each in own)

    def _widen(self, line: Line) -> None:
        """A heading may be set left over figures that are set right. Full rows show how far each column reaches."""
        if len(line) != len(self._spans):
            return
        spans = [
            (min(left, cell.box.left), max(right, cell.box.right))
            for cell, (left, right) in zip(line, self._spans, strict=True)
        ]
        if all(one[1] < other[0] for one, other in pairwise(spans)):
            self._spans = spans

    def _placed(self, line: Line) -> Row | None:
        """None if a cell lies across two columns, or in none."""
        row: Row = {}
        for cell in line:
            shared = [min(right, cell.box.right) - max(left, cell.box.left) for left, right in self._spans]
            best, second = sorted(shared, reverse=True)[:2]
            if second > 0:
                return None
            if best > 0 or (self._layout.has_boxes and second < 2 * best and shared.index(best) not in row):
                row.setdefault(shared.index(best), []).append(cell)
            elif row and not cell.has_digit and len(cell.text) < 8 and is_figure(row[max(row)][-1].text):
                row[max(row)].append(cell)  # a unit
            elif row or not cell.text.strip(".").isdigit():  # rows may be numbered under no heading
                return None
        return row or None

    def _is_aside(self, line: Line) -> bool:
        """Whether it is a sum, or a label with its value."""
        first = next((cell for cell in line if has_letter(cell.text)), line[0])
        words = re.findall(r"[^\W\d]+", first.plain)
        is_partial = len(line) < len(self._spans)
        is_sum = _SUM.fullmatch(" ".join(words)) or is_only(first.plain, "total", "subtotal", "currency")
        may_be_sum = _SUM.match(first.plain) or is_only(" ".join(words), "tax", "total", "net", "gross")
        is_label = first.text.endswith(":") or self._is_known(first.text)
        has_value = first.index == 0 and colon_in(first.text) and first.box.left < self._spans[0][1]
        is_short = len(line) < max(len(self._always), 3) and is_partial
        return first.index == 0 and bool(is_sum or is_label or (is_short and (may_be_sum or has_value)))

    def _belongs(self, line: Line, last: Cell) -> bool:
        if self._is_aside(line):
            return False
        if not (row := self._placed(line)):
            if len(line) > 1 and len(line) >= len(self._spans) - 1 and any(cell.has_digit for cell in line):
                self._table.doubts.append(line[0])
            return False
        figures = self._figures - self._worded
        if self._heads_another(line):
            is_set_off = gap(last, line[0]) > 1 or any(is_only(cell.plain, *LABELS) for cell in line)
            if len(row) < len(self._spans) or is_set_off:
                return False
            if not any(cell.text[0].islower() for cell in line):
                self._table.doubts.append(line[0])
                return False
            self._worded |= row.keys()
        keys = {at for at, cells in row.items() if self._is_key(joined(cells))}
        if keys and len(row) > 1:
            # Unlike the rows so far, it leaves a column empty and has words in place of a figure.
            if self._always - row.keys() and figures & (row.keys() - keys):
                self._table.doubts.append(line[0])
            self._always &= row.keys()
            self._worded |= row.keys() - keys
        self._figures |= keys if len(row) > 1 else set()
        return True

    def _is_key(self, text: str) -> bool:
        """Whether it is a figure with no more than a unit, so that it would not be wrapped."""
        return is_figure(text) and (len(text.split()) < 3 or bool(find_dates(text, self._layout.convention)))

    def _heads_another(self, line: Line) -> bool:
        """Whether it has only words, and has them where this table has only figures."""
        row = self._placed(line) if may_be_headings(line) else {}
        figures = self._figures - self._worded
        return row is None or (len(figures & row.keys()) > 1 or (bool(figures) and figures <= row.keys()))

    def _resumes(self, line: Line, last: Cell) -> bool:
        """Whether the table goes on here: on a new page, or after a subheading, a subtotal or a gap."""
        row = None if self._is_aside(line) else self._placed(line)
        if not row or len(row) < 2 or any(colon_in(cell.text) for cell in line):
            return False
        figures, before = self._figures - self._worded, self._table.rows[-20:]
        is_like = all(is_figure(joined(row[at])) for at in figures & row.keys()) and all(
            any(are_aligned(cells[0], each[at][0]) for each in before if at in each)
            for at, cells in row.items()
            if any(at in each for each in before)
        )
        if not is_like or (figures and not figures & row.keys()):
            return False
        is_full, is_new_page = self._always <= row.keys(), line[0].page != last.page
        if (is_full and (figures or is_new_page)) or (is_new_page and 0 in figures & row.keys()):
            return True
        if is_new_page or 2 * len(row) > len(self._spans):
            self._table.doubts.append(line[0])
        return False

    def _take(self, lines: list[Line], *, is_summed: bool) -> None:
        """Makes rows of lines that follow each other. With `is_summed`, a total follows them."""
        placed = [row for line in lines if (row := self._placed(line))]
        starts = [at for at, row in enumerate(placed) if self._is_row(row)]
        if not starts:
            return
        tops = [line[0] for line in lines]
        bare = self._bare_rows(placed, starts, tops)
        inner = [at for at in bare if is_summed or at < starts[-1]]
        self._table.doubts += (tops[at] for at in bare if at not in inner)
        starts = sorted([*starts, *inner])
        rows = [placed[at] for at in starts]
        pitches = [lower.box.top - upper.box.top for upper, lower in pairwise(tops)]
        # Cells are set at the top of their row, unless the widest space between two rows says otherwise.
        cuts = [
            max(range(one, other), key=lambda at: pitches[at] + (at == other - 1)) + 1
            for one, other in pairwise(starts)
        ]
        is_spaced = any(cut != start for cut, start in zip(cuts, starts[1:], strict=True))
        for row, start, begin, end in zip(rows, starts, [0, *cuts], [*cuts, len(lines)], strict=True):
            for at in range(start - 1, begin - 1, -1):
                if not ((is_spaced or gap(tops[at], tops[at + 1]) < 0.2) and self._join(row, placed[at])):
                    break
            for at in range(start + 1, end):
                is_close = gap(tops[at - 1], tops[at]) < _FARTHEST_LINE
                if not (is_close and self._join(row, placed[at])):
                    break
        used = {cell for row in rows for cells in row.values() for cell in cells}
        # After the last row, only a line that stands very close may be more of it.
        loose = (
            line
            for at, line in enumerate(lines)
            if used.isdisjoint(line)
            and (
                at < starts[-1]
                or (
                    tops[at - 1] in used
                    and gap(tops[at - 1], tops[at]) < 0.3
                    and not is_sentence(line[0].text)
                )
            )
        )
        self._table.doubts += (line[0] for line in loose if not self._is_subheading(line))
        self._table.rows += rows
        self._table.cells |= used
        self._always.intersection_update(*rows)

    def _bare_rows(self, placed: list[Row], starts: list[int], tops: list[Cell]) -> list[int]:
        """The lines with just one word, where each row begins with just one, as a timesheet's days off are."""
        if 0 in self._figures or any(" " in joined(placed[at].get(0, [])) for at in starts):
            return []
        words = (at for at, row in enumerate(placed) if row.keys() == {0} and tops[at].text.isalpha())
        return [at for at in words if not (tops[at].text.islower() or _SIGNING.match(tops[at].plain))]

    def _is_row(self, row: Row) -> bool:
        """Whether a line begins a row, and is not the rest of a wrapped one."""
        figures = self._figures - self._worded
        if not self._layout.has_boxes and len(row) > 1:
            return True
        if len(row) == 1:
            text = joined(row.get(0, []))
            is_alone = " " not in text or bool(
                (day := day_in(text, self._layout.convention)) and not day.start
            )
            return 0 in figures and is_figure(text) and is_alone
        return bool(figures & row.keys()) if figures else 0 in row and 2 * len(row) > len(self._spans)

    def _is_subheading(self, line: Line) -> bool:
        return len(line) == 1 and 0 in self._figures - self._worded and line[0].box.left < self._spans[0][1]

    def _join(self, row: Row, more: Row) -> bool:
        """Adds a line to a row's cells of words, if it can be the rest of them."""
        for at, cells in more.items():
            own, cell = row.get(at), cells[0]
            if not self._layout.has_boxes and (cell.box.right - cell.box.left > 1000 or at == 0):
                return False  # only plain text wraps a cell over lines of its own
            if at in self._figures - self._worded or (own and not are_aligned(own[0], cell)):
                return False
            # Under the first column, a line may as well be a subheading, or a note on the whole table.
            if at == 0 and len(more) == 1 and own and not self._runs_on(own, cell):
                return False
        for at, cells in more.items():
            row[at] = sorted([*row.get(at, []), *cells], key=lambda cell: (cell.row, cell.index))
        return True

    def _runs_on(self, own: list[Cell], cell: Cell) -> bool:
        """Whether a line is in lower case, or stands close under one that had no room for its first word."""
        upper, lower = (own[-1], cell) if own[-1].row < cell.row else (cell, own[0])
        room = self._spans[1][0] - upper.box.left
        needed = upper.box.right - upper.box.left + (lower.words[0].right - lower.words[0].left)
        return lower.text[0].islower() or (needed > 0.7 * room and gap(upper, lower) < 0.3)


def _stacked(head: list[Line]) -> list[list[Cell]]:
    columns: list[list[Cell]] = []
    for cell in (cell for line in head for cell in line):
        over = (each for each in columns if each[-1].row != cell.row and each[-1].overlap(cell.box) > 0)
        if column := next(over, None):
            column.append(cell)
        else:
            columns.append([cell])
    return sorted(columns, key=lambda cells: cells[0].box.left)
