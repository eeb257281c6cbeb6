"""The register as a file: CSV, JSON Lines or a workbook."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from postroom import jsondata
from postroom.invoices.register import Entry, flattened, one_per_item

FORMULA_STARTS = ("=", "+", "-", "@")
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_table(
    entries: Sequence[Entry], format: str, per_item: str | None = None, *, mark: bool = True
) -> bytes:
    """The register as a file. `mark` gives a CSV the BOM that Excel needs for UTF-8; a pipe is better without."""
    if format == "xlsx":
        from postroom.invoices.workbook import workbook

        return workbook(entries, per_item or "line_items")
    rows = list(one_per_item(entries, per_item)) if per_item and entries else [entry.row for entry in entries]
    if format == "jsonl":
        return "".join(jsondata.dumps(row) + "\n" for row in rows).encode(errors="backslashreplace")
    return as_csv(rows).encode("utf-8-sig" if mark else "utf-8", errors="replace")


def as_csv(records: Sequence[dict[str, Any]]) -> str:
    flat = [dict(flattened(record)) for record in records]
    columns = list(dict.fromkeys(name for row in flat for name in row))
    columns[1:] = sorted(columns[1:], key=lambda name: name.startswith("_"))
    text = io.StringIO()
    # Quoted, so that a spreadsheet set to split at semicolons finds no new cell inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in flat)
    return text.getvalue()


def _inert(value: Any) -> object:
    """A cell that no spreadsheet evaluates. A number stays one, whatever its sign."""
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return value
    text = "" if value is None else value if isinstance(value, str) else jsondata.dumps(value)
    start = next(
        (char for char in unicodedata.normalize("NFKC", text) if char.isprintable() and char != " "), ""
    )
    return f"'{text}" if start in FORMULA_STARTS or text.startswith(("\t", "\r")) else text
