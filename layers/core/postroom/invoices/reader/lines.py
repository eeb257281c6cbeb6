"""The lines of the table as data: description, quantity, unit price and amount."""

import re
from collections import defaultdict
from decimal import Decimal
from itertools import product
from typing import Any

from postroom.formats.printed import find_dates, find_numbers, fold
from postroom.invoices.reader.cells import Cell, Layout
from postroom.invoices.reader.figures import amount_in
from postroom.invoices.reader.roles import SUMS, Role, role_of, unknown_words
from postroom.invoices.reader.table import Column, Line, Lines, column_of

# Gaps between rows, as shares of the text's height.
_WRAPPED = 0.65
_NOTICEABLE = 0.15
_MOST_ROWS = 30


def line_items(layout: Layout, lines: Lines) -> list[dict[str, Any]] | None:
    """The lines as `line_items` data. None if one of them has no description, or is no line."""
    chosen = lines.column[: lines.count]
    if any(not line.columns and line.amount.role and line.amount.label.endswith(":") for line in chosen):
        return None  # `Fees:` and `Discounts:` sum up lines that are printed elsewhere
    items: list[dict[str, Any]] = []
    for line, rows in zip(chosen, _rows_of(layout, chosen), strict=True):
        description = _description(layout, line, rows)
        # A tax whose label is on another row than its amount passes for a line.
        if not description or ("%" in description and not unknown_words(fold(description))):
            return None
        items.append(
            {"description": description, **_factors(layout, line, rows), "amount": line.amount.value}
        )
    # A column of positions may stand so close that it joins the descriptions.
    places = [re.match(rf"0*{place}\.? (?=.)", item["description"]) for place, item in enumerate(items, 1)]
    if len(items) > 1 and all(places):
        for item in items:
            item["description"] = item["description"].split(" ", 1)[1]
    return items


def _rows_of(layout: Layout, lines: list[Line]) -> list[list[int]]:
    """The rows of each line: its own, and those that a wrapped description adds below or around it."""
    rows = [[line.amount.cell.row] for line in lines]
    stops = {own[0] for own in rows} | {column.last_row for line in lines for column in line.columns}
    for index, line in enumerate(lines):
        own = line.amount.cell.row
        if not index or rows[index - 1][-1] < own - 1:
            free = own - 1 - rows[index - 1][-1] if index else 4 * bool(line.columns)
            rows[index][:0] = reversed(_run(layout, line.amount.cell, -1, stops, min(free, 4)))
        below = _run(layout, line.amount.cell, 1, stops, _MOST_ROWS)
        if below and index + 1 < len(lines) and below[-1] + 1 == rows[index + 1][0]:
            # The rows reach the next line, so they part at the widest gap; with none, they all hang from this.
            gaps = [_gap(layout, row) for row in (*below, below[-1] + 1)]
            below = below[: max(at for at, gap in enumerate(gaps) if gap > max(gaps) - _NOTICEABLE)]
        rows[index] += below
    return rows


def _run(layout: Layout, amount: Cell, step: int, stops: set[int], limit: int) -> list[int]:
    start = amount.row
    rows = []
    for row in range(start + step, start + step * (limit + 1), step):
        if row in stops or not 0 <= row < len(layout.rows) or _gap(layout, max(row, row - step)) > _WRAPPED:
            break
        cells = layout.rows[row]
        is_priced = any(cell.overlap(amount.box) > 0 and amount_in(cell, layout.convention) for cell in cells)
        if is_priced or any(role_of(cell.plain) & (SUMS | Role.ASIDE) for cell in cells):
            break
        rows.append(row)
    return rows


def _gap(layout: Layout, row: int) -> float:
    """The gap between a row and the one above it, in text heights."""
    upper, lower = (max(layout.rows[each], key=lambda cell: len(cell.text)) for each in (row - 1, row))
    return (lower.box.top - upper.box.bottom) / max(lower.height, 1) if upper.page == lower.page else 99


def _description(layout: Layout, line: Line, rows: list[int]) -> str:
    def is_text(cell: Cell) -> bool:
        days = find_dates(cell.text, layout.convention)
        is_date = any(day.end - day.start == len(cell.text) for day in days)
        has_word = bool(re.search(r"[^\W\d]{2}", cell.text))
        return has_word and not is_date and amount_in(cell, layout.convention) is None

    own = line.amount.cell
    if not line.columns:
        cells = [cell.text for cell in layout.rows[own.row][: own.index] if is_text(cell)]
        return max(cells, key=len, default=own.text[: len(line.amount.label)].strip(" :$€£-"))
    named = [column for column in line.columns if column.kind == "description"]
    texts: dict[Column, list[Cell]] = defaultdict(list)
    for row in rows:
        for cell in filter(is_text, layout.rows[row]):
            # A long description runs on under the next heading.
            begun = (each for each in named if each.box.left <= cell.box.left + 2 < each.box.right)
            column = next(begun, column_of(cell, line.columns))
            if column.kind in ("description", "other"):
                texts[column].append(cell)
    best = max(
        texts, key=lambda each: (each in named, sum(len(cell.text) for cell in texts[each])), default=None
    )
    return " ".join(cell.text for cell in texts[best]) if best else ""


def _factors(layout: Layout, line: Line, rows: list[int]) -> dict[str, Decimal]:
    """The quantity and the unit price, if they stand under their headings and make the amount."""
    quantities, prices, rates = [], [], [Decimal(0)]
    amount = line.amount
    near = [cell for row in rows if abs(row - amount.cell.row) <= 1 for cell in layout.rows[row]]
    for cell in sorted(near, key=lambda cell: cell.row != amount.cell.row) if line.columns else ():
        column, numbers = column_of(cell, line.columns), find_numbers(cell.text, layout.convention)
        if cell is amount.cell or not numbers or (value := numbers[0].value) is None:
            continue
        if len(numbers) > 1:  # a price may run into the rate of tax beside it
            prices += [value] if column.kind == "price" else []
        elif "%" in cell.text or "%" in column.title or role_of(column.title) == Role.ALLOWANCE:
            rates.append(abs(value))
        elif column.kind == "quantity" or re.fullmatch(r"[\d.,]+ ?[x\u00d7]", cell.plain):
            quantities.append(value)
        elif column.kind in ("price", "cost"):
            prices.append(value)
        elif column.kind == "amount" and not any(each.kind == "quantity" for each in line.columns):
            (prices if quantities else quantities).append(value)  # `Amount` also heads a count or a price
    # The rate of zero comes first: of a net and a gross price, the one that makes the amount by itself.
    for rate, quantity, price in product(rates, quantities, prices):
        cost, slack = abs(quantity * price), Decimal("0.005") * (abs(quantity) + 1)
        changes = (cost * rate / 100, -cost * rate / 100, -rate)
        if any(abs(cost + change - abs(amount.value)) <= slack for change in changes):
            return {"quantity": quantity, "unit_price": price}
    has_column = any(column.kind == "quantity" for column in line.columns)
    return {"quantity": quantities[0]} if has_column and quantities and not prices else {}
