"""The register as a file: CSV, JSON Lines or a workbook."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import IO, Any

from postroom import jsondata
from postroom.invoices.register import Entry, Row, flattened, one_per_item

FORMULA_STARTS = ("=", "+", "-", "@")
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_table(
    entries: Iterable[Entry], format: str, per_item: str | None = None, *, mark: bool = True
) -> bytes:
    write_into(file := io.BytesIO(), entries, format, per_item, mark=mark)
    return file.getvalue()


def write_into(
    file: IO[bytes], entries: Iterable[Entry], format: str, per_item: str | None = None, *, mark: bool = True
) -> None:
    """Writes a row at a time. `mark` gives a CSV the BOM that Excel needs for UTF-8; a pipe is better without."""

    def rows() -> Iterator[Row]:
        return one_per_item(entries, per_item) if per_item else (entry.row for entry in entries)

    if format == "xlsx":
        from postroom.invoices.workbook import write_workbook

        write_workbook(file, entries, per_item)
    elif format == "jsonl":
        file.writelines(f"{jsondata.dumps(row)}\n".encode(errors="backslashreplace") for row in rows())
    else:
        file.write(codecs.BOM_UTF8 * mark)
        write_csv(file, rows)


def write_csv(file: IO[bytes], rows: Callable[[], Iterable[Row]]) -> None:
    columns = list(dict.fromkeys(name for row in rows() for name in flattened(row)))
    columns[1:] = sorted(columns[1:], key=lambda name: name.startswith("_"))
    # Quoted, so that a spreadsheet set to split at semicolons finds no new cell inside a text.
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, columns))
    writer.writerows(map(inert, map(flattened(row).get, columns)) for row in rows())


def inert(value: Any) -> object:
    """A cell that no spreadsheet evaluates. A number stays one, whatever its sign."""
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return value
    text = "" if value is None else value if isinstance(value, str) else jsondata.dumps(value)
    if not text or (text[0].isascii() and text[0].isalnum()):
        return text
    start = next(
        (char for char in unicodedata.normalize("NFKC", text) if char.isprintable() and char != " "), ""
    )
    return f"'{text}" if start in FORMULA_STARTS or text.startswith(("\t", "\r")) else text
