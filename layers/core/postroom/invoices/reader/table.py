"""Finds the table of line items. Where it ends and which column adds up are left for the sums to choose."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from postroom.formats.printed import fold
from postroom.formats.text import Box
from postroom.invoices.reader.cells import Cell, Layout
from postroom.invoices.reader.figures import Figure, amount_in
from postroom.invoices.reader.roles import SUMS, Role, role_of, unknown_words
from postroom.invoices.reader.vocabulary import find

_MOST_ENDS = 200


class Column(NamedTuple):
    box: Box
    last_row: int  # of its heading
    title: str

    @property
    def kind(self) -> str:
        return _kind(self.title)


@lru_cache(maxsize=1024)
def _kind(title: str) -> str:
    kind = _named_kind(title)
    is_aside = kind != "other" and role_of(title) in (Role.TAX, Role.ALLOWANCE)
    return "other" if is_aside and not find(title, "cost_column") else kind


def _named_kind(title: str) -> str:
    for kind in ("price", "cost", "quantity"):
        if find(title, f"{kind}_column"):
            return kind
    if find(title, "amount_column", "total", "net", "gross"):
        return "amount"
    is_text = find(title, "description_column") and not find(title, "code_column")
    return "description" if is_text else "other"


class Line(NamedTuple):
    amount: Figure
    columns: tuple[Column, ...]  # empty in a table with no headings


@dataclass(frozen=True, slots=True)
class Lines:
    """One reading of the table: the first `count` priced rows of one column."""

    column: list[Line]
    count: int
    sum: Decimal

    @property
    def last_row(self) -> int:
        return self.column[self.count - 1].amount.cell.row


@dataclass
class Table:
    readings: list[Lines] = field(default_factory=list)
    rows: set[int] = field(default_factory=set)  # of headings, and of what are lines in every reading

    def body(self, figures: list[Figure]) -> range:
        """The rows from the table's start to the first total after it; what follows is the footer."""
        sums = [figure.cell.row for figure in figures if figure.role & (Role.TOTAL | Role.DUE)]
        firsts = [lines.column[0].amount.cell.row for lines in self.readings]
        start = min([*self.rows, *firsts] or sums[-1:] or [1 << 30])
        return range(start, min((row for row in sums if row >= start), default=start) + 1)


def find_table(layout: Layout, figures: list[Figure]) -> Table:
    by_row: dict[int, list[Figure]] = defaultdict(list)
    for figure in figures:
        by_row[figure.cell.row].append(figure)
    headings = {row: found for row in range(len(layout.rows)) if (found := _headings(layout, row, by_row))}
    table = Table(rows=set(headings))
    for from_right in range(4 if headings else 0):
        _read_column(layout, by_row, headings, from_right, table)
    if not table.readings:
        _read_list(by_row, table)
    return table


def _headings(layout: Layout, row: int, by_row: dict[int, list[Figure]]) -> tuple[Column, ...]:
    cells = layout.rows[row]
    if row in by_row or any(len(cell.text) > 80 for cell in cells):
        return ()
    priced = next((layout.rows[each] for each in range(row + 1, row + 4) if each in by_row), [])
    is_heading = not any(re.search(r"\d{3}|:", cell.text) for cell in cells) and len(cells) < len(priced)
    columns = [column for cell in cells for column in _columns_in(cell, priced if is_heading else [])]
    if not {column.kind for column in columns} & {"description", "quantity", "price"}:
        return ()
    for other in (row - 1, row + 1):  # a heading may take two lines
        if 0 <= other < len(layout.rows) and other not in by_row and layout.has_boxes:
            for cell in layout.rows[other]:
                gap = max(cell.box.top - cells[0].box.bottom, cells[0].box.top - cell.box.bottom)
                is_close = gap < 0.35 * cell.height and cell.page == cells[0].page
                if is_close and not re.search(r"\d{3}", cell.text):
                    _add_heading(columns, cell)
    kinds = [column.kind for column in columns]
    is_table = len(set(kinds) - {"other"}) > 1 and {"amount", "cost", "price"} & set(kinds)
    return tuple(sorted(columns, key=lambda column: column.box.left)) if is_table else ()


def _columns_in(heading: Cell, row: list[Cell]) -> Iterator[Column]:
    """Splits a heading cell into columns by the row below it, since headings set close make one cell."""
    under = [cell for cell in row if cell.overlap(heading.box) > 0 and re.search(r"\d|\w{4}", cell.text)]
    if len(under) < 2 or not heading.words:
        yield Column(heading.box, heading.row, heading.plain)
        return
    for _, group in groupby(heading.words, lambda word: max(under, key=lambda cell: cell.overlap(word.box))):
        words = list(group)
        box = heading.box._replace(left=words[0].left, right=words[-1].right)
        yield Column(box, heading.row, fold(" ".join(word.text for word in words)))


def _add_heading(columns: list[Column], cell: Cell) -> None:
    shared = [column for column in columns if cell.overlap(column.box) > 0]
    if not shared:
        columns.append(Column(cell.box, cell.row, cell.plain))
    elif len(shared) == 1:
        box, title = shared[0].box, shared[0].title
        title = f"{cell.plain} {title}" if cell.box.top < box.top else f"{title} {cell.plain}"
        columns[columns.index(shared[0])] = Column(box, max(cell.row, shared[0].last_row), title)


def column_of(cell: Cell, columns: tuple[Column, ...]) -> Column:
    overlaps = [cell.overlap(column.box) for column in columns]
    return columns[overlaps.index(max(overlaps))]


def _read_column(
    layout: Layout,
    by_row: dict[int, list[Figure]],
    headings: dict[int, tuple[Column, ...]],
    from_right: int,
    table: Table,
) -> None:
    """Adds a reading for each row at which the lines of one column of amounts might end."""
    lines: list[Line] = []
    ends: dict[int, Decimal] = {}
    total = section = Decimal(0)
    summed = False
    for row, columns, amount in _column(layout, by_row, headings, from_right):
        last = by_row[row][-1]
        role = _role_of_row(last, columns)
        if role & (Role.ASIDE | Role.EARLIER_BALANCE):
            continue
        is_alike = not lines or _starts_alike(layout, row, lines[-1].amount.cell.row)
        # `Tax advice` is a line if it has a quantity, or starts where the lines do.
        may_be_line = not role_of(last.label) & SUMS and not (role and (summed or last.by_heading))
        is_worded = is_alike and not summed and "%" not in last.label and unknown_words(last.label)
        is_tax_advice = is_worded and role == Role.TAX
        is_counted = _has_quantity(layout, row, columns) and (role != Role.TAX or unknown_words(last.label))
        is_shorter = lines and len(by_row[row]) < len(by_row[lines[-1].amount.cell.row])
        is_apart = lines and not is_counted and (is_shorter or not is_alike)
        is_sum = amount and lines and amount.value in (section, total)
        if is_sum and (is_apart or find(last.label, "total", "subtotal")):
            role = role & SUMS or Role.SUBTOTAL  # whatever else its label says
        elif (is_counted and unknown_words(last.label)) or (may_be_line and (is_counted or is_tax_advice)):
            role, summed = Role.NONE, False
        if (role or is_apart) and lines and len(ends) < _MOST_ENDS:
            ends[len(lines)] = total
        if role & (SUMS | Role.TAX):
            summed, section = bool(lines), Decimal(0)
            continue
        # A fee or a discount is a line if it starts where the lines do, and what follows a sum adjusts it.
        is_new_table = bool(lines) and lines[-1].columns is not columns
        adjusts_a_sum = summed and (role or not is_new_table)
        if not amount or role == Role.PAID or (role and not is_alike) or adjusts_a_sum:
            continue
        lines.append(Line(amount, columns))
        total, section, summed = total + amount.value, section + amount.value, False
        if not role and (not ends or is_counted):
            table.rows.add(row)
    ends = ends or ({len(lines): total} if len(lines) > 1 else {})
    table.readings += [Lines(lines, count, total) for count, total in ends.items()]


def _column(
    layout: Layout, by_row: dict[int, list[Figure]], headings: dict[int, tuple[Column, ...]], from_right: int
) -> Iterator[tuple[int, tuple[Column, ...], Figure | None]]:
    """Each row that has figures, the headings over it, and its amount in the chosen column."""
    columns: tuple[Column, ...] = ()
    priced: list[Column] = []
    for row in range(min(headings), len(layout.rows)):
        if row in headings:
            columns = headings[row]
            priced = [each for each in columns if each.kind in ("amount", "cost") or each is columns[-1]]
        if row in by_row and from_right < len(priced):
            under = (each for each in by_row[row] if column_of(each.cell, columns) == priced[-1 - from_right])
            bare = [each for each in under if amount_in(each.cell, layout.convention) is not None]
            yield row, columns, bare[-1] if bare else None


def _starts_alike(layout: Layout, row: int, other: int) -> bool:
    first = layout.rows[row][0]
    texts = [cell for cell in layout.rows[other][:-1] if not cell.index or re.search(r"[a-z]{4}", cell.plain)]
    return any(abs(first.box.left - cell.box.left) < first.height for cell in texts)


def _role_of_row(last: Figure, columns: tuple[Column, ...]) -> Role:
    if not last.by_heading:
        return last.role
    is_own = any(last.heading in each.title or last.heading.endswith(each.title) for each in columns)
    return Role.SUBTOTAL if last.heading and not is_own and role_of(last.heading) else Role.NONE


def _has_quantity(layout: Layout, row: int, columns: tuple[Column, ...]) -> bool:
    return any(
        column_of(cell, columns).kind == "quantity" and re.fullmatch(r"-?\d[\d.,]* ?[^\d%]{0,12}", cell.plain)
        for cell in layout.rows[row][:-1]
    )


def _read_list(by_row: dict[int, list[Figure]], table: Table) -> None:
    """Adds the reading of a table with no headings: the unbroken run of priced rows just above a sum."""
    lines: list[Line] = []
    for row, figures in by_row.items():
        last = figures[-1]
        if lines and row > lines[-1].amount.cell.row + 2:
            lines = []
        if lines and last.role & (SUMS | Role.TAX) and not last.by_heading:
            later = [each[-1] for number, each in by_row.items() if number > row]
            if sum(bool(each.label and not each.role) and each.has_cents for each in later) < 3:
                total = sum((line.amount.value for line in lines), Decimal(0))
                table.readings.append(Lines(lines, len(lines), total))
            return
        is_money = last.has_cents or not last.cell.text[-1].isdigit()
        if last.label and is_money and (last.by_heading or not last.role & (SUMS | Role.TAX)):
            lines.append(Line(last, ()))
