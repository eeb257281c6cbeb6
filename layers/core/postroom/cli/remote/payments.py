"""`postroom pay` and `postroom payments`"""

import io
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, listing_group, report, show_fields, show_list
from postroom.cli.remote.export import save
from postroom.cli.remote.records import COLUMNS, find_record, money
from postroom.cli.terminal import complain, print_json
from postroom.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

DAY = ["%Y-%m-%d"]
IdArgument = Annotated[str, typer.Argument(metavar="PAYMENT", help="Its id.")]
OutFlag = Annotated[Path | None, typer.Option(help="Save the SEPA file here.")]
PAYMENT: Columns = {
    "Id": "id",
    "Made": "created_at",
    "By": "created_by_name",
    "To be paid on": "execution_date",
    "Transfers": "count",
    "Total": lambda payment: money(payment["total"], "EUR"),
    "Status": "status",
}
TRANSFER: Columns = {
    "Vendor": "name",
    "Account": "iban",
    "Reference": "reference",
    "Amount": lambda transfer: money(transfer["amount"], "EUR"),
}

app = listing_group("The payment files: list, save again and cancel.")


def pay(
    records: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECORD]...", help="Ids or keys. With none, all that can be paid."),
    ] = None,
    due_by: Annotated[
        datetime | None, typer.Option(formats=DAY, help="Leave out those that are due after this day.")
    ] = None,
    on: Annotated[datetime | None, typer.Option(formats=DAY, help="When the bank is to pay.")] = None,
    out: OutFlag = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be paid.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put ready records into a SEPA file for the bank."""
    if out and out.exists():
        raise InvalidInput(
            f"{out} exists, and may be a file that the bank has not had yet; choose another name"
        )
    client = connect()
    chosen = [find_record(client, each) for each in records] if records else _payable(client)
    last_day = due_by.date().isoformat() if due_by else "~"
    chosen = [each for each in chosen if str(each["fields"].get("due_date", "")) <= last_day]
    if not chosen:
        raise NotFound("no record is ready to be paid")
    if dry_run:
        due: Columns = {"To pay": lambda each: each["not_payable"] or money(each["amount_due"], "EUR")}
        show_list(
            chosen, {**{name: COLUMNS[name] for name in ("Document", "Vendor", "Number")}, **due}, as_json, ""
        )
        return
    day = on and on.date().isoformat()
    _show(
        client,
        client.post("/payments", record_ids=[each["id"] for each in chosen], execution_date=day),
        out,
        as_json,
    )


@app.command("list")
def list_payments(as_json: JsonFlag = False) -> None:
    """The payment files, newest first."""
    show_list(connect().items("/payments"), PAYMENT, as_json, "No payment files.")


@app.command()
def show(payment: IdArgument, out: OutFlag = None, as_json: JsonFlag = False) -> None:
    """One file's transfers."""
    client = connect()
    _show(client, client.get(f"/payments/{payment}"), out, as_json)


@app.command()
def cancel(payment: IdArgument, as_json: JsonFlag = False) -> None:
    """Delete a file that the bank has not carried out, and free its records."""
    cancelled = connect().post(f"/payments/{payment}/cancel")
    report(cancelled, as_json, "Cancelled. Its records can be paid again, so delete any copy that you saved.")


def _payable(client: "Client") -> list[Any]:
    ready = list(client.items("/records", status="ready", lane="main", sort="date", whole=True))
    for record in ready:
        if record["not_payable"]:
            complain(f"{record['key']} is left out: {record['not_payable']}", "warning")
    for status in ("needs_review", "awaiting_approval"):
        if count := sum(1 for _ in client.items("/records", status=status, lane="main")):
            complain(f"{count} more are left out; see `postroom records --status {status}`", "warning")
    return [record for record in ready if not record["not_payable"]]


def _show(client: "Client", payment: Any, out: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(payment)
    else:
        show_fields(payment, {**PAYMENT, "File": lambda each: each["document_id"] and each["key"]})
        show_list(payment["transfers"], TRANSFER, False, "")
    if out and not payment["document_id"]:
        raise NotFound("it was cancelled, so its file is gone")
    if out:
        client.download(payment["document_id"], content := io.BytesIO())
        save(out, content.getvalue())
        complain(f"the file is {out}", "done")
