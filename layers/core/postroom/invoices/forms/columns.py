"""A table's headings, the stretch of the page that each heads, and what has stood under it so far."""

from itertools import pairwise

from postroom.formats.printed import find_dates
from postroom.invoices.forms.labels import are_aligned, colon_in, gap, has_letter, is_figure
from postroom.invoices.reader.cells import Cell, Layout

Line = list[Cell]
Row = dict[int, list[Cell]]  # the lines of each column that it fills

_LEVEL = -0.25  # the gap to a line that stands half beside another


def joined(cells: list[Cell]) -> str:
    return " ".join(cell.text for cell in cells)


def may_be_headings(line: Line) -> bool:
    worded = [cell for cell in line if has_letter(cell.text) and not is_figure(cell.text)]
    has_values = any((colon := colon_in(cell.text)) and colon.end() < len(cell.text) for cell in line)
    return len(worded) == len(line) > 1 and not has_values


def heading_lines(layout: Layout, start: int) -> list[Line]:
    """A long heading takes further lines, which stand close and have no figures."""
    rows, head = layout.rows, [layout.rows[start]]

    def is_worded(line: Line) -> bool:
        return line[0].page == head[0][0].page and not any(
            is_figure(c.text) or colon_in(c.text) for c in line
        )

    for line, after in pairwise(rows[start + 1 : start + 4] if layout.has_boxes else ()):
        space = gap(head[-1][0], line[0])
        is_set_off = len(after) > 1 and gap(line[0], after[0]) > space + 0.1
        is_over_figures = any(is_figure(b.text) and a.overlap(b.box) > 0 for a in line for b in after)
        if not (is_worded(line) and space < 0.35 and (is_set_off or is_over_figures or space < _LEVEL)):
            break
        head.append(line)
    under = rows[head[-1][0].row + 1 :][:1]
    is_padded = any(gap(head[-1][0], line[0]) > 0.2 for line in under)
    for line in rows[max(0, start - 2) : start][::-1] if layout.has_boxes else ():
        if not (is_worded(line) and gap(line[0], head[0][0]) < (0.1 if is_padded else _LEVEL)):
            break
        head.insert(0, line)
    return head


class Columns:
    def __init__(self, layout: Layout, head: list[Line], body: list[Line]) -> None:
        self.layout, self.headings = layout, _stacked(head)
        self.spans = [
            (min(each.box.left for each in cells), max(each.box.right for each in cells))
            for cells in self.headings
        ]
        self.worded: set[int] = set()  # those that have had words
        self.always = set(range(len(self.spans)))  # those that every row has filled
        self._figured: set[int] = set()
        for line in (line for line in body if len(line) == len(self)):
            self._widen(line)

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def figures(self) -> set[int]:
        """Those that have had only figures."""
        return self._figured - self.worded

    def _widen(self, line: Line) -> None:
        """A heading may be set left over figures that are set right. Full rows show how far each column reaches."""
        spans = [
            (min(left, cell.box.left), max(right, cell.box.right))
            for cell, (left, right) in zip(line, self.spans, strict=True)
        ]
        if all(one[1] < other[0] for one, other in pairwise(spans)):
            self.spans = spans

    def placed(self, line: Line) -> Row | None:
        """None if a cell lies across two columns, or in none."""
        row: Row = {}
        for cell in line:
            shared = [min(right, cell.box.right) - max(left, cell.box.left) for left, right in self.spans]
            best, second = sorted([*shared, float("-inf")], reverse=True)[:2]
            if second > 0:
                return None
            if best > 0 or (self.layout.has_boxes and second < 2 * best and shared.index(best) not in row):
                row.setdefault(shared.index(best), []).append(cell)
            elif row and not cell.has_digit and len(cell.text) < 8 and is_figure(row[max(row)][-1].text):
                row[max(row)].append(cell)  # a unit
            elif row or not cell.text.strip(".").isdigit():  # rows may be numbered under no heading
                return None
        return row or None

    def with_figures(self, row: Row) -> set[int]:
        """Where a row has a figure with no more than a unit, which would not be wrapped."""
        texts = {at: text for at, cells in row.items() if is_figure(text := joined(cells))}
        convention = self.layout.convention
        return {at for at, text in texts.items() if len(text.split()) < 3 or find_dates(text, convention)}

    def note(self, row: Row) -> None:
        """A line with no figures may be the rest of a row, and then says nothing of the columns."""
        if len(row) > 1 and (figures := self.with_figures(row)):
            self._figured |= figures
            self.worded |= row.keys() - figures
            self.always &= row.keys()

    def are_headed_anew(self, line: Line) -> bool:
        """Whether a line has only words, and has them across the columns or in place of figures."""
        row, figures = self.placed(line) if may_be_headings(line) else {}, self.figures
        return row is None or len(figures & row.keys()) >= max(1, min(2, len(figures)))


def is_set_like(row: Row, others: list[Row]) -> bool:
    """Whether each of its cells is aligned with one of theirs, where they have any."""
    above = {at: [each[at][0] for each in others if at in each] for at in row}
    return all(any(are_aligned(row[at][0], each) for each in cells) for at, cells in above.items() if cells)


def _stacked(head: list[Line]) -> list[list[Cell]]:
    columns: list[list[Cell]] = []
    for cell in (cell for line in head for cell in line):
        over = (each for each in columns if each[-1].row != cell.row and each[-1].overlap(cell.box) > 0)
        if column := next(over, None):
            column.append(cell)
        else:
            columns.append([cell])
    return sorted(columns, key=lambda cells: cells[0].box.left)
