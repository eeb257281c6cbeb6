"""`postroom export`"""

import csv
import io
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom import jsondata
from postroom.cli.remote import AT_ONCE, connect, progress
from postroom.cli.terminal import complain
from postroom.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from postroom.cli.client import Client

# The column that names the document. No schema is likely to have a field of this name.
SOURCE = "_source"
FORMULA_STARTS = ("=", "+", "-", "@")


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


def export(
    prefix: Annotated[str, typer.Argument(metavar="PREFIX", help="Such as inbox/invoices/.")] = "",
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The file to write; else stdout.")] = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="By default csv, or what --out ends in.")
    ] = None,
    rows: Annotated[
        str | None, typer.Option(metavar="FIELD", help="One row for each item of a list, such as line_items.")
    ] = None,
    lane: Annotated[str, typer.Option(help="Another lane's fields instead of the main one's.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write the extracted fields of the documents under a prefix as one CSV or JSON Lines file."""
    if format is None:
        as_lines = as_json or (out is not None and out.suffix.lower() in (".jsonl", ".ndjson"))
        format = Format.jsonl if as_lines else Format.csv
    records = _fetch(connect(), prefix, f".extracted.{lane}.json" if lane else ".extracted.json")
    if rows:
        records = list(_one_per_item(records, rows))
    if format is Format.jsonl:
        content = "".join(jsondata.dumps(record) + "\n" for record in records).encode(
            errors="backslashreplace"
        )
    else:
        # Excel takes a file for UTF-8 only if it has the byte order mark; a pipe is better without.
        content = as_csv(records).encode("utf-8-sig" if out else "utf-8", errors="replace")
    if out:
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            out.write_bytes(content)
        except OSError as error:
            raise InvalidInput(f"cannot write {out}: {error.strerror}") from None
        complain(f"{len(records)} rows are in {out}", "done")
    else:
        sys.stdout.buffer.write(content)


def as_csv(records: Sequence[dict[str, Any]]) -> str:
    flat = [dict(_flatten(record, "")) for record in records]
    columns = list(dict.fromkeys(name for row in flat for name in row))
    text = io.StringIO()
    # Quoted, so that a spreadsheet set to split at semicolons finds no new cell inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in flat)
    return text.getvalue()


def _fetch(client: "Client", prefix: str, suffix: str) -> list[dict[str, Any]]:
    from concurrent.futures import ThreadPoolExecutor

    documents = list(client.items("/documents", prefix=prefix))
    outputs = [
        each for each in documents if each["derived"] and each["key"].endswith(suffix) and not each["stale"]
    ]
    exported = {each["key"].removesuffix(suffix) for each in outputs}
    for each in documents:
        if not each["derived"] and each["key"] not in exported:
            state = each["latest_run"]["status"] if each["latest_run"] else "no run"
            complain(f"{each['key']} is left out, since it has no current fields ({state})", "warning")
    if not outputs:
        raise NotFound(f"no document under {prefix!r} has extracted fields")

    def record(output: Any) -> dict[str, Any]:
        content = io.BytesIO()
        client.download(output["id"], content, output["version_id"])
        try:
            data = jsondata.loads(content.getvalue())
        except ValueError:
            raise InvalidInput(f"{output['key']} is not JSON") from None
        advance()
        source = {SOURCE: output["key"].removesuffix(suffix)}
        return source | (data if isinstance(data, dict) else {"value": data}) | source

    with progress("Exporting", len(outputs)) as advance, ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(record, outputs))


def _one_per_item(records: Sequence[dict[str, Any]], field: str) -> Iterator[dict[str, Any]]:
    if not any(isinstance(record.get(field), list) for record in records):
        raise InvalidInput(f"--rows {field}: no document has a list of that name")
    for record in records:
        items = record.get(field) or [{}]
        for item in items if isinstance(items, list) else [items]:
            yield {**record, field: item}


def _flatten(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flatten(inner, f"{path}.{name}" if path else name)
    else:
        yield path, value


def _inert(value: Any) -> object:
    """A cell that no spreadsheet evaluates. A number stays one, whatever its sign."""
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return value
    text = "" if value is None else value if isinstance(value, str) else jsondata.dumps(value)
    start = next(
        (char for char in unicodedata.normalize("NFKC", text) if char.isprintable() and char != " "), ""
    )
    return f"'{text}" if start in FORMULA_STARTS or text.startswith(("\t", "\r")) else text
