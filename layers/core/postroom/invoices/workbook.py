"""The register as a workbook: documents, their lines, totals by vendor, and what is unresolved."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

import xlsxwriter

from postroom import jsondata
from postroom.errors import LimitExceeded
from postroom.extraction.field_values import number_in
from postroom.invoices.register import SOURCE, Entry, Row, by_currency, flattened, items_of, totals_by_vendor

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # Excel's
UNRESOLVED = ("needs_review", "awaiting_approval")
# What a bookkeeper looks for first.
_LEADING = (
    SOURCE,
    "vendor",
    "invoice_number",
    "date",
    "due_date",
    "currency",
    "_amount",
    "_owed",
    "_status",
    "_flags",
)
_HEADING = ("vendor", "invoice_number", "date", "currency")
_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d")


def workbook(entries: Sequence[Entry], lines: str) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheets = _Sheets(book)
        sheets.add("Documents", [_document(entry, lines) for entry in entries])
        sheets.add(
            "Lines",
            [
                row
                for pair in zip(entries, items_of(entries, lines), strict=True)
                for row in _lines(*pair, lines)
            ],
        )
        sheets.add("Totals by vendor", _totals(entries), ("vendor", "currency", "total"))
        sheets.add("Unresolved", [_unresolved(entry) for entry in entries if entry.status in UNRESOLVED])
    return content.getvalue()


def _document(entry: Entry, lines: str) -> Row:
    return dict(flattened({name: value for name, value in entry.row.items() if name != lines}))


def _heading(entry: Entry) -> Row:
    return {SOURCE: entry.source} | {name: entry.fields[name] for name in _HEADING if name in entry.fields}


def _lines(entry: Entry, items: list[Any], lines: str) -> Iterator[Row]:
    for item in items:
        cells = dict(flattened(item, "" if isinstance(item, dict) else lines))
        amount = number_in(cells, "amount") if entry.counts else None
        own = {
            f"{lines}.{name}" if name in (SOURCE, *_HEADING) else name: value for name, value in cells.items()
        }
        yield (_heading(entry) | own | {"_amount": amount, "_status": entry.status})


def _totals(entries: Sequence[Entry]) -> list[Row]:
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
    own = entry.own_columns
    return _heading(entry) | {
        "total": entry.fields.get("total"),
        "_status": own["_status"],
        "_flags": own["_flags"],
    }


class _Sheets:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._head = book.add_format({"bold": True, "bottom": 1})
        self._date = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._money = book.add_format({"num_format": "#,##0.00####"})

    def add(self, name: str, rows: Sequence[Row], least: Sequence[str] = (SOURCE,)) -> None:
        present = dict.fromkeys([*least, *(column for row in rows for column in row)])
        columns = list(dict.fromkeys([*(each for each in _LEADING if each in present), *present]))
        if len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS:
            raise LimitExceeded(f"the sheet {name} would be larger than Excel allows; export less at a time")
        sheet = self._book.add_worksheet(name)
        for across, column in enumerate(columns):
            sheet.write_string(0, across, column, self._head)
            for down, row in enumerate(rows, 1):
                self._write(sheet, down, across, row.get(column))
            widest = max((len(str(row.get(column) or "")) for row in rows), default=0)
            sheet.set_column(across, across, min(60, max(widest, len(column)) + 4))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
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
    with suppress(ValueError):
        return date.fromisoformat(value) if isinstance(value, str) and _DATE.fullmatch(value) else None
    return None
