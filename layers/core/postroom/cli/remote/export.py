"""`postroom export`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from postroom.cli.flag_groups import with_groups
from postroom.cli.remote import handovers
from postroom.cli.remote import record_filters as filters
from postroom.cli.remote.common import connect
from postroom.cli.terminal import complain, show_progress
from postroom.errors import InvalidInput, NotFound
from postroom.invoices.register import Entry
from postroom.invoices.register_files import write_table

PROGRESS_EVERY = 5_000  # records


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    xlsx = "xlsx"
    datev = "datev"
    xero = "xero"


@with_groups
def export(
    prefix: filters.PrefixArgument = "",
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The file to write; else stdout.")] = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="By default csv, or what --out ends in.")
    ] = None,
    rows: Annotated[
        str | None, typer.Option(metavar="FIELD", help="One row for each item of a list, such as line_items.")
    ] = None,
    lane: Annotated[str, typer.Option(help="Another lane's fields instead of the main one's.")] = "",
    as_json: Annotated[
        bool, typer.Option("--json", help="The same as --format jsonl. Of a hand-over: print its details.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be handed over.")] = False,
    *,
    only: filters.Flags,
) -> None:
    """Write records as one CSV, JSON Lines or Excel file, or hand the new ones over for DATEV or Xero."""
    format = format or (Format.jsonl if as_json else format_of(out))
    if format in (Format.datev, Format.xero):
        chosen = {"prefix": prefix, **only.query}
        if rows or lane:
            raise InvalidInput(f"--rows and --lane are not for {format}")
        if dry_run:
            handovers.preview(format.value, chosen, as_json)
        elif out:
            handovers.hand_over(format.value, chosen, out, as_json)
        else:
            raise InvalidInput("a hand-over needs a file: add --out month.zip")
        return
    if dry_run:
        raise InvalidInput("--dry-run is for --format datev or xero")
    if format is Format.xlsx and not out and sys.stdout.isatty():
        raise InvalidInput("a workbook needs a file: add --out month.xlsx")
    client = connect()
    listed = client.items(
        "/records", prefix=prefix, lane=lane or "main", sort="date", whole=True, **only.query
    )
    drafts, known = format is Format.xlsx or bool(only.status or only.flag), set()
    by_ref: dict[str, Entry | None] = {}  # a record whose date is corrected meanwhile may come twice
    for count, record in enumerate(listed, 1):
        known.add(record["document_id"])
        by_ref[record["ref"]] = _entry(record, drafts=drafts)
        if count % PROGRESS_EVERY == 0:
            show_progress(f"{count:,} records so far")
    entries = sorted(filter(None, by_ref.values()), key=lambda entry: entry.source)
    if not only.query:
        for each in client.items("/documents", prefix=prefix, unrecorded=not lane):
            if not each["derived"] and each["id"] not in known:
                state = each["latest_run"]["status"] if each["latest_run"] else "no run"
                complain(f"{each['key']} is left out, since it has no current fields ({state})", "warning")
    if not entries:
        raise NotFound(f"no document under {prefix!r} {'matches' if only.query else 'has extracted fields'}")
    content = write_table(entries, format, rows, mark=out is not None)
    if out:
        save(out, content)
        count = sum(len(each.fields.get(rows) or [None]) for each in entries) if rows else len(entries)
        complain(f"{count} rows are in {out}", "done")
    else:
        sys.stdout.buffer.write(content)


def format_of(file: Path | None) -> Format:
    endings = {".jsonl": Format.jsonl, ".ndjson": Format.jsonl, ".xlsx": Format.xlsx}
    return endings.get(file.suffix.lower(), Format.csv) if file else Format.csv


def save(file: Path, content: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise InvalidInput(f"cannot write {file}: {error.strerror}") from None


def _entry(record: Any, *, drafts: bool) -> Entry | None:
    """A program may pay from a CSV file, so that has only accepted fields, unless others are asked for."""
    unfit = record["draft"] or record["status"] == "dismissed"
    if not drafts and (unfit or (record["outdated"] and record["status"] not in ("scheduled", "paid"))):
        why = record["status"] if record["status"] == "dismissed" else record["flags"][-1]["code"]
        complain(f"{record['key']} is left out, since it has no current fields ({why})", "warning")
        return None
    return Entry(
        record["key"],
        record["fields"],
        record["status"],
        record["counts"],
        flags=[(flag["code"], flag["message"]) for flag in record["flags"] if not flag["accepted"]],
        corrected_by=record["corrected_by_name"] or ("a former member" if record["corrected_by"] else ""),
        record_id=record["id"],
        revision=record["revision"],
        vendor_id=record["vendor_id"] or "",
        owed=record["owed"],
        is_payable=record["payable"],
        roles=record["roles"],
        paid_on=record["paid"] and record["paid"]["date"],
        coding=None if (record["coding"] or {}).get("suggested") else record["coding"],
    )
