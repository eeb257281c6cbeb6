"""`postroom trash`, `hold` and `purge`"""

from typing import Annotated

import typer

from postroom.cli.operator.backups import YesFlag
from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import DocumentArgument, connect, listing_group, show_list
from postroom.cli.terminal import complain, say
from postroom.errors import Conflict, NotFound

trash = listing_group("Documents that can be brought back for 30 days.")


@trash.command("list")
def list_trash(as_json: JsonFlag = False) -> None:
    """What is in the trash."""
    show_list(
        connect().items("/trash"),
        {"Key": "key", "Goes for good": "deleted_at"},
        as_json,
        "The trash is empty.",
    )


@trash.command()
def add(key: DocumentArgument) -> None:
    """Move a document and its outputs to the trash."""
    client = connect()
    client.post(f"/documents/{client.document(key)['id']}/trash")
    say(f"{key} is in the trash.")


@trash.command()
def restore(key: DocumentArgument) -> None:
    """Bring a document back."""
    client = connect()
    if not (
        found := next((each for each in client.items("/trash") if key in (each["key"], each["id"])), None)
    ):
        raise NotFound(f"{key!r} is not in the trash")
    say(f"{client.post('/documents/' + found['id'] + '/restore')['key']} is back.")


def hold(
    key: DocumentArgument, lift: Annotated[bool, typer.Option("--lift", help="End the hold.")] = False
) -> None:
    """Put a document under a legal hold, so that nobody can delete it."""
    client = connect()
    (client.delete if lift else client.post)(f"/documents/{client.document(key)['id']}/hold")
    say(f"{key} is {'no longer ' * lift}under a legal hold.")


def purge(yes: YesFlag = False) -> None:
    """Delete for good the documents whose retention has ended, with their outputs."""
    client = connect()
    expired = list(client.items("/retention/expired"))
    show_list(
        expired, {"Key": "key", "Kept until": "retained_until"}, False, "No document's retention has ended."
    )
    if expired and not yes:
        typer.confirm(f"Delete these {len(expired):,} for good?", abort=True)
    for each in expired:
        try:
            client.delete(f"/documents/{each['id']}", outputs=True)
        except Conflict as why:
            complain(str(why), "warning")
        except NotFound:
            continue  # a part, which went with its file
