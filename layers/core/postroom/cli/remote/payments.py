"""`postroom payments`"""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, listing_group, report, show_fields, show_list
from postroom.cli.remote.export import save
from postroom.cli.remote.paid import DateFlag, UndoFlag, day_or_today
from postroom.cli.remote.records import RecordArgument, find_record, money
from postroom.cli.terminal import complain, print_json
from postroom.errors import Conflict, DayHasPassed, NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

IdArgument = Annotated[str, typer.Argument(metavar="PAYMENT", help="Its id.")]
OutFlag = Annotated[Path | None, typer.Option(help="Save the SEPA file here.")]
PAYMENT: Columns = {
    "Id": "id",
    "Made": "created_at",
    "By": "created_by_name",
    "To be paid on": "execution_date",
    "Transfers": "count",
    "Total": lambda payment: money(payment["total"], "EUR"),
    "Status": lambda payment: "carried out" if payment["carried_out"] else payment["status"],
}
TRANSFER: Columns = {
    "Vendor": lambda transfer: ", for ".join(filter(None, [transfer["name"], transfer["on_behalf_of"]])),
    "Account": "iban",
    "Reference": "reference",
    "Credits": lambda transfer: [f"{each['number']}: {each['amount']:,.2f}" for each in transfer["credits"]],
    "Discount": lambda transfer: money(transfer["discount"] or None, ""),
    "Amount": lambda transfer: money(transfer["amount"], "EUR"),
}

app = listing_group("The payment files: list, save again, mark as paid and cancel.")


@app.command("list")
def list_payments(as_json: JsonFlag = False) -> None:
    """The payment files, newest first."""
    show_list(connect().items("/payments"), PAYMENT, as_json, "No payment files.")


@app.command()
def show(payment: IdArgument, out: OutFlag = None, as_json: JsonFlag = False) -> None:
    """One file's transfers."""
    client = connect()
    found = client.get(f"/payments/{payment}")
    (print_json if as_json else show_payment)(found)
    save_file(client, found, out)
    for each in found["warnings"]:
        complain(each, "warning")


@app.command()
def cancel(
    payment: IdArgument,
    bank_refused: Annotated[
        bool, typer.Option("--bank-refused", help="Its day has passed, but the bank did not carry it out.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete a file that the bank has not carried out, and free its records."""
    client = connect()
    try:
        cancelled = client.post(f"/payments/{payment}/cancel", bank_refused=bank_refused)
    except DayHasPassed as refusal:
        if not sys.stdin.isatty():
            raise Conflict(f"{refusal}, and say so with --bank-refused") from None
        complain(refusal, "warning")
        typer.confirm("Did the bank refuse it, or never have it?", abort=True, err=True)
        cancelled = client.post(f"/payments/{payment}/cancel", bank_refused=True)
    report(cancelled, as_json, "Cancelled. Its records can be paid again, so delete any copy that you saved.")


@app.command()
def paid(
    payment: IdArgument, day: DateFlag = None, undo: UndoFlag = False, as_json: JsonFlag = False
) -> None:
    """Say that the bank has carried out a file, if you do not import its statement."""
    client, path = connect(), f"/payments/{payment}/paid"
    found = client.delete(path) if undo else client.post(path, date=day_or_today(day))
    count = sum(bool(each["paid_on"]) for each in found["transfers"])
    report(found, as_json, f"Transfers that are paid: {count} of {found['count']}.")


@app.command()
def refused(payment: IdArgument, record: RecordArgument, as_json: JsonFlag = False) -> None:
    """Say that the bank has carried out a file without this record's transfer."""
    client = connect()
    found = client.post(f"/payments/{payment}/refused", record_id=find_record(client, record)["id"])
    report(found, as_json, "It is open again. Accept it to pay it in another file.")


@app.command()
def resume(yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """After a restore: say that you have compared the records with the bank, so that paying can go on."""
    if not yes:
        typer.confirm(
            "Is every invoice that has gone to the bank since the backup marked as paid?",
            abort=True,
        )
    connect().post("/payments/resume")
    complain("payments can be made again", "done")


def show_payment(payment: Any) -> None:
    show_fields(payment, {**PAYMENT, "File": lambda each: each["document_id"] and each["key"]})
    days: Columns = {"Paid": "paid_on", "Came back": "returned_on"} if payment["carried_out"] else {}
    show_list([*payment["transfers"], *payment["covered"]], {**TRANSFER, **days}, False, "")


def save_file(client: "Client", payment: Any, out: Path | None) -> None:
    if out and not payment["document_id"]:
        raise NotFound("it was cancelled, so its file is gone")
    if out:
        client.download(payment["document_id"], content := io.BytesIO())
        save(out, content.getvalue())
        complain(f"the file is {out}", "done")
