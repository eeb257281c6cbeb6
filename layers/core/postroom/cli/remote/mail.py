"""`postroom mail`"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, group, report, show_fields, show_list
from postroom.cli.terminal import complain, print_json, say

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

app = group("Mail from unknown or unproven senders, which waits for an admin.")

MailArgument = Annotated[str, typer.Argument(metavar="MAIL", help="Its id, or its document's key.")]


@app.command("list")
def list_mail(as_json: JsonFlag = False) -> None:
    """What waits, oldest first."""
    columns: Columns = {
        "Id": "id",
        "Received": "received_at",
        "From": "sender",
        "Subject": "subject",
        "Found": _findings,
    }
    show_list(connect().items("/mail"), columns, as_json, "No mail waits.")


@app.command("show")
def show_mail(name: MailArgument, as_json: JsonFlag = False) -> None:
    """What is proven of a mail, and its text with its attachments'."""
    client = connect()
    mail = client.get(_path(client, name))
    if as_json:
        print_json(mail)
        return
    columns: Columns = {
        "Key": "key",
        "Status": lambda _: mail["status"].replace("_", " "),
        "Because": "reason",
        "Found": _findings,
        "Checks": lambda _: [f"{check} {verdict}" for check, verdict in mail["checks"].items()],
        "Proof": "proof",
        "Known sender" if mail["is_sender_known"] else "With --sender": "later_mail",
    }
    show_fields(mail, columns)
    if mail["status"] == "turned_away":
        return
    text = client.get(f"/documents/{mail['id']}/text")
    say(f"\n{text['text']}")
    for warning in text["warnings"]:
        complain(warning, "warning")


@app.command("let-in")
def let_in(
    name: MailArgument,
    sender: Annotated[
        bool, typer.Option("--sender", help="Also the sender's other mail, now and later, if it is proven.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Process a mail as your upload. Approving its invoices then takes another admin."""
    client = connect()
    path = f"{_path(client, name)}/let-in"
    mail = client.post(path, for_sender=sender)
    while mail["has_more"]:
        more = client.post(path, for_sender=sender)
        mail = more | {"also_let_in": sorted({*mail["also_let_in"], *more["also_let_in"]})}
    outcome = f"run {mail['run_id']}" if mail["run_id"] else "but no trigger watches it, so nothing ran"
    report(mail, as_json, f"{mail['key']} is let in, {outcome}.")
    if not mail["is_proven"]:
        complain(mail["proof"], "warning")
    if sender and not as_json:
        say(f"Their other mail: {len(mail['also_let_in'])} let in, {mail['still_waiting']} still waiting.")
        say(f"{mail['later_mail']} `postroom identity` lists the known senders, and removes one.")


@app.command("turn-away")
def turn_away(name: MailArgument, as_json: JsonFlag = False) -> None:
    """Put a mail in the trash, for 30 days. Its sender is not told."""
    client = connect()
    mail = client.post(f"{_path(client, name)}/turn-away")
    report(mail, as_json, f"{mail['key']} is turned away; `postroom trash restore {mail['id']}` undoes that.")


def _path(client: "Client", name: str) -> str:
    """An id is not looked up as a document's, which would miss a mail in the trash."""
    return f"/mail/{name if name.isalnum() else client.document(name)['id']}"


def _findings(mail: Any) -> list[str]:
    doubts = {"spam": mail["is_spam"], "may hold a virus": not mail["is_clean"]}
    return ["proven" if mail["is_proven"] else "not proven", *(doubt for doubt in doubts if doubts[doubt])]
