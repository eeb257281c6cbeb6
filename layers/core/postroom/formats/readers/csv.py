"""CSV, with whichever separator it has."""

import csv
import io
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import csv_delimiter
from postroom.formats.printed import Convention, find_dates, find_numbers
from postroom.formats.readers.plain import decode
from postroom.formats.readers.sheet import Cell, Sheet
from postroom.formats.readers.text_builder import Draft
from postroom.patterns import lazy_pattern

# A leading zero or plus, or more digits than a spreadsheet keeps, marks an identifier or a phone number.
_NUMBER = lazy_pattern(r"[-−]?(?!0\d|\d{16})\d+(?:[.,'’\xa0\u202f]\d+)*")
_DATE = lazy_pattern(r"\d{1,2}([./-])\d{1,2}\1\d{4}|\d{4}([./-])\d{1,2}\2\d{1,2}")
_SAMPLE_ROWS = 2_000


def read_csv(content: bytes, draft: Draft) -> None:
    for row in _rows(content):
        draft.add_row(row)


def csv_sheet(content: bytes) -> Sheet:
    rows = [[cell.strip() for cell in row] for row in _rows(content)]
    columns: dict[int, list[str]] = {}
    for row in rows[:_SAMPLE_ROWS]:
        for index, cell in enumerate(row):
            if _NUMBER.fullmatch(cell) or _DATE.fullmatch(cell):
                columns.setdefault(index, []).append(cell)
    whole = Convention.of("\n".join(cell for column in columns.values() for cell in column))
    readers = {index: _typed(Convention.of("\n".join(column)), whole) for index, column in columns.items()}
    other = _typed(whole, whole)
    typed = [[readers.get(index, other)(cell) for index, cell in enumerate(row)] for row in rows]
    for cells in typed:
        while cells and cells[-1] is None:
            cells.pop()
    while typed and not typed[-1]:
        typed.pop()
    return Sheet("Sheet1", typed)


def _rows(content: bytes) -> list[list[str]]:
    text = decode(content)
    delimiter = csv_delimiter(text) or ","
    limits.ROWS.check(text.count("\n") or text.count("\r"))
    limits.CELLS.check(text.count(delimiter))
    text = re.sub(r"\Asep=.(\r\n|\r|\n)", "", text)  # Excel's hint, which is no row
    csv.field_size_limit(limits.TEXT_BYTES.most)
    # The extra line comes out as a row of its own unless a quotation mark was left open.
    lines = io.StringIO(f"{text}\n\x1e", newline="")
    *rows, last = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    if last != ["\x1e"]:
        raise UnreadableDocument(
            f"A quotation mark in row {len(rows) + 1} is never closed. Close or remove it."
        )
    return rows


def _typed(column: Convention, whole: Convention) -> Callable[[str], Cell]:
    """A parser for a column's cells. What neither the column nor the file settles, like `1.234`, stays text."""
    day_first = whole.day_first if column.day_first is None else column.day_first
    convention = Convention(column.decimal_mark or whole.decimal_mark, day_first)

    @lru_cache(maxsize=4096)
    def read(cell: str) -> Cell:
        if _DATE.fullmatch(cell):
            dates = find_dates(cell, convention)
            return dates[0].value.isoformat() if dates and dates[0].value else cell
        if _NUMBER.fullmatch(cell):
            if cell.isdecimal():
                return Decimal(cell)
            numbers = [
                found for found in find_numbers(cell, convention) if found.end - found.start == len(cell)
            ]
            return numbers[0].value if numbers and not numbers[0].ambiguous else cell
        return {"true": True, "false": False, "": None}.get(cell.lower(), cell)

    return read
