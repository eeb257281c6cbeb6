"""The register as a workbook: documents, their lines, totals by vendor, and what is unresolved."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter

from postroom import jsondata
from postroom.errors import LimitExceeded
from postroom.extraction.field_values import number_in
from postroom.invoices.register import (
    SOURCE,
    Entry,
    Row,
    by_currency,
    flattened,
    totals_by_vendor,
    with_items,
)

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # Excel's
UNRESOLVED = ("needs_review", "awaiting_approval")
# What a reader looks for first, after the party, number and date.
_LEADING = ("due_date", "currency", "_amount", "_owed", "_status", "_flags")
_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d")


def write_workbook(file: IO[bytes], entries: Iterable[Entry], lines: str | None) -> None:
    """`lines` names the list for the sheet of lines. By default it is each document's `line_items`, or first table."""
    headings, unresolved, has_lines, is_paid = dict[str, None](), list[Row](), False, False
    for entry in entries:
        headings |= dict.fromkeys(name for name in _heading(entry) if name != "currency")
        unresolved += [_unresolved(entry)] if entry.status in UNRESOLVED else []
        has_lines, is_paid = has_lines or entry.lines(lines) in entry.fields, is_paid or entry.is_payable
    # Each row goes to disk as the next begins. A failure must not close the book, which would pack it all.
    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheets = _Sheets(book, [SOURCE, *headings, *_LEADING])
        sheets.add("Documents", lambda: (_document(entry, lines) for entry in entries))
        is_of_invoices = is_paid or not headings
        if has_lines or is_of_invoices:
            sheets.add(
                "Lines", lambda: (row for pair in with_items(entries, lines) for row in _lines(*pair, lines))
            )
        if is_of_invoices:
            totals = _totals(entries)
            sheets.add("Totals by vendor", lambda: totals, ("vendor", "currency", "total"))
        sheets.add("Unresolved", lambda: unresolved)
        book.close()


def _document(entry: Entry, lines: str | None) -> Row:
    left_out = (entry.lines(lines), *([] if entry.is_payable else ["_amount"]))
    return flattened({name: value for name, value in entry.row.items() if name not in left_out})


def _heading(entry: Entry) -> Row:
    names = (name for part, name in entry.roles.items() if part != "amount" and name in entry.fields)
    return {SOURCE: entry.source} | {name: entry.fields[name] for name in names}


def _lines(entry: Entry, items: list[Any], lines: str | None) -> Iterator[Row]:
    heading, lines = _heading(entry), entry.lines(lines)
    taken = {SOURCE, *(name for part, name in entry.roles.items() if part != "amount")}
    for item in items:
        cells = flattened(item, "" if isinstance(item, dict) else lines)
        own = {f"{lines}.{name}" if name in taken else name: value for name, value in cells.items()}
        if entry.is_payable:
            own["_amount"] = number_in(cells, "amount") if entry.counts else None
        yield heading | own | {"_status": entry.status}


def _totals(entries: Iterable[Entry]) -> list[Row]:
    totals = totals_by_vendor(entries)
    named = [(each.name, each) for each in totals] + [("All vendors", each) for each in by_currency(totals)]
    return [
        {
            "vendor": name,
            "currency": each.currency,
            "total": each.total,
            "documents": each.count,
            "of which held": each.held,
            "still owed": each.owed,
        }
        for name, each in named
    ]


def _unresolved(entry: Entry) -> Row:
    own, amount = entry.own_columns, entry.roles.get("amount")
    total = {amount: entry.fields.get(amount)} if amount else {}
    return _heading(entry) | total | {"_status": own["_status"], "_flags": own["_flags"]}


class _Sheets:
    def __init__(self, book: Any, leading: Sequence[str]) -> None:
        self._book, self._leading = book, leading
        self._head = book.add_format({"bold": True, "bottom": 1})
        self._date = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._money = book.add_format({"num_format": "#,##0.00####"})

    def add(self, name: str, rows: Callable[[], Iterable[Row]], least: Sequence[str] = (SOURCE,)) -> None:
        widths, count = dict.fromkeys(least, 0), 0
        for row in rows():
            count += 1
            for column, value in row.items():
                widths[column] = max(widths.get(column, 0), len(str(value or "")))
        columns = list(
            dict.fromkeys([*(each for each in (*least, *self._leading) if each in widths), *widths])
        )
        if len(columns) > MAX_COLUMNS:
            raise LimitExceeded(f"the sheet {name} would be larger than Excel allows; export less at a time")
        # Where there are several, none has the plain name, so that none is taken for the whole.
        rest, sheets = iter(rows()), math.ceil(count / MAX_ROWS) or 1
        for number in range(1, sheets + 1):
            title = name if sheets == 1 else f"{name} {number} of {sheets}"
            self._fill(title, {column: widths[column] for column in columns}, islice(rest, MAX_ROWS))

    def _fill(self, name: str, columns: dict[str, int], rows: Iterable[Row]) -> None:
        """`columns` has the length of each one's longest value."""
        sheet = self._book.add_worksheet(name)
        for across, column in enumerate(columns):
            sheet.write_string(0, across, column, self._head)
            sheet.set_column(across, across, min(60, max(columns[column], len(column)) + 4))
        down = 0
        for down, row in enumerate(rows, 1):
            for across, column in enumerate(columns):
                self._write(sheet, down, across, row.get(column))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, down, len(columns) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def _write(self, sheet: Any, down: int, across: int, value: Any) -> None:
        """Writes a cell by its value's type. Text is written as text, so none is ever a formula."""
        if value is None or value == "":
            return
        if isinstance(value, bool):
            sheet.write_boolean(down, across, value)
        elif isinstance(value, int | Decimal) and -(10**15) < value < 10**15:
            sheet.write_number(down, across, value, self._money if isinstance(value, Decimal) else None)
        elif day := _day(value):
            sheet.write_datetime(down, across, day, self._date)
        else:
            text = (
                (value if isinstance(value, str) else jsondata.dumps(value)).encode(errors="replace").decode()
            )
            sheet.write_string(
                down, across, text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 6]} [cut]"
            )


def _day(value: Any) -> date | None:
    if isinstance(value, str) and _DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return None
