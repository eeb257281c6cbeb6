"""`postroom split`"""

from typing import Annotated

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import DocumentArgument, connect, report, show_list
from postroom.cli.remote.documents import DOCUMENTS
from postroom.cli.remote.follower import DEFAULT_TIMEOUT, Follower, TimeoutFlag, WaitFlag, outcome_of
from postroom.cli.terminal import complain, print_json, say


def split(
    key: DocumentArgument,
    pages: Annotated[
        str | None,
        typer.Argument(
            metavar="[PAGES]", help="As in '1-2, 3, (4)'. `all` joins them, and `auto` leaves it to Postroom."
        ),
    ] = None,
    wait: WaitFlag = False,
    timeout: TimeoutFlag = DEFAULT_TIMEOUT,
    as_json: JsonFlag = False,
) -> None:
    """Show the documents that a file holds, or split or join its pages."""
    client = connect()
    document = client.document(key)
    path, unfinished = f"/documents/{document['id']}/parts", []
    if pages is not None:
        run = client.put(path, pages=None if pages == "auto" else pages, version_id=document["version_id"])
        if not wait:
            report(run, as_json, f"{document['key']} is being divided by run {run['id']}.")
            return
        runs = Follower(client, timeout).with_parts(run["id"])
        unfinished = [each for each in runs if each["status"] != "succeeded"]
    parts = client.get(path)
    if as_json:
        print_json(parts)
    else:
        show_list(parts["items"], DOCUMENTS, False, f"{document['key']} has no parts.")
        if parts["pages"]:
            say(f"Pages: {parts['pages']}{' (by hand)' * parts['by_hand']}")
        for page in parts["doubts"]:
            say(f"In doubt: another document may begin on page {page}")
        for aside in parts["set_aside"]:
            say(f"Set aside: {aside['what']}, {aside['reason']}")
    for run in unfinished:
        complain(f"{run['key']}: {outcome_of(run)}")
    raise typer.Exit(1 if unfinished else 0)
