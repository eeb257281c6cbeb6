"""The rows under a line of headings. What may be a row and cannot be placed is a doubt, and is never passed over."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from postroom.invoices.forms.columns import Columns, Line, Row, heading_lines, is_set_like, joined
from postroom.invoices.forms.labels import IsKnown, colon_in, gap, has_letter, is_figure, key_of
from postroom.invoices.forms.rows import Rows, first_of
from postroom.invoices.forms.values import number_in
from postroom.invoices.reader.cells import Cell, Layout
from postroom.invoices.reader.names import LABELS
from postroom.invoices.reader.vocabulary import is_only
from postroom.patterns import lazy_pattern

_SUM = lazy_pattern(
    r"(?:sub ?|grand )?totaa?l[eit]?s?|sum(?:me|ma|a)?|(?:ins)?gesamt\w*|zwischensumme|razem"
    r"|(?:carried|brought) (?:forward|over)|ubertrag"
)
_PAGE_NUMBER = lazy_pattern(r"(?:page|seite|pagina|strona|sida|side|blatt) \d+(?: ?(?:/|\w{1,3}) ?\d+)?")
# A subheading over rows that are not what the table lists.
_NOT_SUPPLIED = lazy_pattern(
    r"\b(?:to (?:come|follow)|back ?order|outstanding|not (?:yet )?(?:deliver|suppl|ship|avail)|out of stock"
    r"|return(?:s|ed)\b|cancel|nachliefer|ruckst[a-z]+d|nicht (?:ge)?liefer|offene? pos|reliquat|a livrer"
    r"|nalever|pendiente)"
)
_FARTHEST_FIRST_ROW, _FARTHEST_ROW = 3.5, 2.2  # from the line above, in heights of the text
_MOST_LINES_BEFORE = 15  # its first row, which may be on the next page
_MOST_LINES_BETWEEN = 60  # two parts of one table


class Table(NamedTuple):
    headings: list[list[Cell]]  # the lines of each
    rows: list[Row]
    doubts: list[Cell]  # the first cells of lines that may belong to it
    cells: set[Cell]  # with its headings, wherever they are repeated

    @property
    def labels(self) -> list[str]:
        return [joined(each) for each in self.headings]

    def column(self, at: int) -> list[str]:
        return [joined(row.get(at, [])) for row in self.rows]


class TableReader:
    """Reads the table that one line heads."""

    def __init__(self, layout: Layout, start: int, is_known: IsKnown, most_lines: int | None = None) -> None:
        self._layout, self._is_known, self._head = layout, is_known, heading_lines(layout, start)
        under = self._head[-1][0].row + 1
        self._body = layout.rows[under : most_lines and under + most_lines]
        self._columns = Columns(layout, self._head, self._body[:_MOST_LINES_BETWEEN])
        self._rows = Rows(self._columns)
        self._headings = {cell for line in self._head for cell in line}
        above = (cell for line in layout.rows[max(0, start - _MOST_LINES_BETWEEN) : start] for cell in line)
        self._letterhead = {(cell.plain, round(cell.box.top)) for cell in above}

    def read(self) -> Table:
        rows, last, pending = self._rows, self._head[-1][0], list[Row]()
        is_open, is_own, skipped, reach = True, True, 0, _FARTHEST_FIRST_ROW
        for line in self._lines():
            first = line[0]
            is_near = is_open and first.page == last.page and gap(last, first) < reach
            if is_near and not self._is_heading(line) and (row := self._next_line(line, last)):
                reach = reach if pending or rows.made else max(_FARTHEST_ROW, gap(last, first) + 0.5)
                last = line[-1]
                pending.append(row)
                continue
            rows.add(pending, is_summed=is_near and bool(_SUM.match(first.plain)))
            pending, is_open, skipped = [], False, skipped + 1
            if self._is_heading(line):
                self._headings.update(line)
                if rows.made and first_of(rows.made[-1]).page == first.page:
                    rows.doubts.append(first)  # a second table may list something else
                last, is_open, is_own, skipped = first, True, True, 0
            elif skipped > (_MOST_LINES_BETWEEN if rows.made else _MOST_LINES_BEFORE):
                break
            elif is_own and (row := self._resuming(line, last)):
                last, pending, is_open, skipped = first, [row], True, 0
            elif self._heads_another(line):
                is_own = False
        rows.add(pending)
        self._take_off_the_total()
        rows.doubts += self._subheadings()
        cells = self._headings.union(*(cells for row in rows.made for cells in row.values()))
        return Table(self._columns.headings, rows.made, rows.doubts, cells)

    def _subheadings(self) -> Iterator[Cell]:
        """The lines before its last row which say that the rest is something else."""
        end = first_of(self._rows.made[-1]).row if self._rows.made else 0
        lone = (line[0] for line in self._body if len(line) == 1 and line[0].row < end)
        return (cell for cell in lone if not cell.text[0].islower() and _NOT_SUPPLIED.search(cell.plain))

    def _lines(self) -> Iterator[Line]:
        """But for what each page repeats. The lines of a Word table's row are one."""
        for _, lines in groupby(self._body, key=lambda line: line[0].unit):
            line = [cell for each in lines for cell in each]
            is_repeated = all((cell.plain, round(cell.box.top)) in self._letterhead for cell in line)
            if not (is_repeated or any(_PAGE_NUMBER.fullmatch(cell.plain) for cell in line)):
                yield line

    def _is_heading(self, line: Line) -> bool:
        keys = [key_of(cell.text) for cell in line]
        own = (each for each in self._head if len(each) > 1 or line[0].page != each[0].page)
        return any(keys == [key_of(cell.text) for cell in each] for each in own)

    def _heads_another(self, line: Line) -> bool:
        """The head of a page has words side by side too, but no row under them."""
        under = self._layout.rows[line[-1].row + 1 :][:1]
        has_row = any(len(each) > 1 and abs(len(each) - len(line)) < 2 for each in under)
        return has_row and len(line) >= min(3, len(self._columns)) and self._columns.are_headed_anew(line)

    def _is_aside(self, line: Line) -> bool:
        """Whether it is a sum, or a label with its value. One that is also like a row is a doubt."""
        first, columns = line[0], self._columns
        words = " ".join(re.findall(r"[^\W\d]+", first.plain))
        is_short = len(line) < min(len(columns), max(len(columns.always), 3))
        is_sum = _SUM.fullmatch(words) or is_only(first.plain, "total", "subtotal", "currency")
        is_label = first.text.endswith(":") or self._is_known(first.text)
        is_footing = (_SUM.match(words) and words.count(" ") < 2) or is_only(
            words, "tax", "total", "net", "gross"
        )
        has_value = colon_in(first.text) and first.box.left < columns.spans[0][1]
        if not (has_letter(first.text) and (is_sum or is_label or (is_short and (is_footing or has_value)))):
            return False
        has_words = any(not (cell.has_digit or is_only(cell.plain, "currency")) for cell in line[1:])
        if (
            len(line) == len(columns) > 2
            and (has_words or not is_sum)
            and not any(colon_in(c.text) for c in line)
        ):
            self._rows.doubts += [first] if columns.placed(line) else []
        return True

    def _next_line(self, line: Line, last: Cell) -> Row | None:
        """A line right under the table so far, in its columns. None if it is no part of it."""
        columns, figures = self._columns, self._columns.figures
        if self._is_aside(line):
            return None
        if not (row := columns.placed(line)):
            self._rows.doubts += line[:1] if self._may_be_a_row(line) else []
            return None
        if columns.are_headed_anew(line):
            is_set_off = gap(last, line[0]) > 1 or any(is_only(cell.plain, *LABELS) for cell in line)
            if not any(cell.text[0].islower() for cell in line) or len(row) < len(columns):
                self._rows.doubts += [] if is_set_off or len(row) < len(columns) else line[:1]
                return None
            columns.worded |= row.keys()
        own = columns.with_figures(row)
        # Unlike the rows so far, it leaves a column empty and has words in place of a figure.
        if (
            own
            and columns.always - row.keys()
            and figures & (row.keys() - own)
            and not _SUM.match(line[0].plain)
        ):
            self._rows.doubts.append(line[0])
        columns.note(row)
        return row

    def _may_be_a_row(self, line: Line) -> bool:
        """Whether it has a row's cells, or ends in a column of figures as one does whose cells run together."""
        columns, last = self._columns, line[-1]
        ends = (columns.spans[at] for at in columns.figures if is_figure(last.text.split()[-1]))
        has_cells = len(line) >= max(2, len(columns) - 1) and any(cell.has_digit for cell in line)
        return has_cells or any(left < last.box.right < right + last.height for left, right in ends)

    def _resuming(self, line: Line, last: Cell) -> Row | None:
        """A line with which the table goes on: on a new page, or after a subheading, a subtotal or a gap."""
        rows, columns, figures = self._rows, self._columns, self._columns.figures
        if self._is_aside(line) or any(colon_in(cell.text) for cell in line):
            return None
        row, is_new_page = columns.placed(line) or {}, line[0].page != last.page
        if row and line[0].page == last.page + 1 and rows.is_wrapped(row):
            return row
        own = figures & row.keys()
        has_figures = bool(own or not figures) and all(is_figure(joined(row[at])) for at in own)
        if rows.made and len(row) > 1 and has_figures and is_set_like(row, rows.made[-20:]):
            if (columns.always <= row.keys() and (figures or is_new_page)) or (is_new_page and 0 in own):
                return row
            is_doubt = is_new_page or 2 * len(row) > len(columns)
        elif len(line) == len(columns):
            is_alike = {at for at, cell in enumerate(line) if is_figure(cell.text)} == figures
            is_doubt = (is_new_page and is_alike and len(line) > 2) if rows.made else bool(row)
        else:
            is_doubt = False
        rows.doubts += line[:1] * is_doubt
        return None

    def _take_off_the_total(self) -> None:
        """Under a label that is not known, or none, a total is told by its sum."""
        if len(rows := self._rows.made) < 2:
            return
        last, columns = rows[-1], self._columns
        label = next((cells[0].plain for cells in last.values() if not is_figure(cells[0].text)), "")
        is_named, is_brief = bool(_SUM.match(label)), label.count(" ") < 2
        is_partial = any(all(at in row for row in rows[:-1]) for at in rows[0].keys() - last.keys())
        figures = columns.figures & last.keys()
        is_sum = bool(figures) and (is_named or len(rows) > 2) and all(map(self._adds_up, figures))
        if is_sum and (is_brief or is_partial if is_named else 0 not in last and " " not in label):
            rows.pop()
        elif (is_named and is_partial) or (is_sum and (is_named or is_partial or len(rows) > 3)):
            self._rows.doubts.append(first_of(last))

    def _adds_up(self, at: int) -> bool:
        texts = (joined(row[at]) for row in self._rows.made if at in row)
        numbers = [
            number.value if (number := number_in(each, self._layout.convention)) else None for each in texts
        ]
        known = [each for each in numbers if each is not None]
        return len(known) == len(numbers) > 1 and sum(known[:-1]) == known[-1] != 0
