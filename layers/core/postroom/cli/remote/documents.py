"""`postroom ls`, `info`, `evidence` and `rm`"""

from typing import Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, DocumentArgument, connect, show_fields, show_list
from postroom.cli.remote.runs import RUNS
from postroom.cli.terminal import print_json, say


def _state(document: Any) -> str:
    return "stale" if document.get("stale") else (document.get("latest_run") or {}).get("status", "")


DOCUMENTS: Columns = {
    "Key": "key",
    "State": _state,
    "Visibility": "visibility",
    "Owner": "owner_name",
    "Bytes": "size",
    "Changed": "updated_at",
}


def ls(
    prefix: Annotated[str, typer.Argument(metavar="[PREFIX]", help="Such as inbox/invoices/.")] = "",
    folders: Annotated[
        bool, typer.Option("--folders", "-d", help="One level: folders, and documents without their outputs.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the documents that you can read."""
    client, prefix = connect(), prefix.lstrip("/")
    items = client.items("/browse" if folders else "/documents", prefix=prefix)
    if folders and not as_json:
        items = (entry["document"] or entry for entry in items)
    show_list(items, DOCUMENTS, as_json, f"Nothing under {prefix}." if prefix else "No documents yet.")


def info(key: DocumentArgument, as_json: JsonFlag = False) -> None:
    """Show a document with its versions, its source, its outputs and the runs that touched it."""
    client = connect()
    document = client.document(key)
    versions = list(client.items(f"/documents/{document['id']}/versions"))
    processing = client.get(f"/documents/{document['id']}/processing")
    if as_json:
        print_json(
            document | {"versions": versions, "outputs": processing["derived"], "runs": processing["runs"]}
        )
        return
    show_fields(
        document,
        {"Id": "id", **DOCUMENTS, "Type": "content_type", "From": "source_key", "You may": "capability"},
    )
    columns: Columns = {"Version": "id", "By": "member_name", "Bytes": "size", "When": "created_at"}
    for rows, shown in ((versions, columns), (processing["derived"], DOCUMENTS), (processing["runs"], RUNS)):
        if rows:
            say("")
            show_list(rows, shown, False, "")


def evidence(key: DocumentArgument, as_json: JsonFlag = False) -> None:
    """Show where each extracted value stands in a document."""
    client = connect()
    rows = list(client.items(f"/documents/{client.document(key)['id']}/evidence"))
    places = [place for row in rows if row["name"].partition(".")[0] == "fields" for place in row["value"]]
    columns: Columns = {
        "Field": "path",
        "Value": lambda place: str(place["value"]),
        "Page": "page",
        "As printed": "quote",
    }
    show_list(rows if as_json else places, columns, as_json, "No value has been located in it.")


def rm(
    keys: Annotated[list[str], typer.Argument(metavar="KEY...", help="Keys or ids.")],
    outputs: Annotated[bool, typer.Option("--outputs", help="With what was derived from them.")] = False,
) -> None:
    """Delete documents for good, with every version and the records of their runs."""
    client = connect()
    for document in [client.document(key) for key in keys]:
        client.delete(f"/documents/{document['id']}", outputs=outputs)
        say(f"Deleted {document['key']}.")
