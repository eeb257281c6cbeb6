"""`postroom search`"""

from typing import Annotated, Any

import typer

from postroom.cli.flag_groups import with_groups
from postroom.cli.options import JsonFlag
from postroom.cli.remote import record_filters as filters
from postroom.cli.remote.common import Columns, LimitFlag, connect, show_list
from postroom.cli.terminal import complain, say

COLUMNS: Columns = {
    "Document": "key",
    "Page": "page",
    "Found": lambda hit: {"name": "", "meaning": f"~ {hit['snippet']}"}.get(hit["matched"], hit["snippet"]),
}


@with_groups
def search(
    words: Annotated[list[str], typer.Argument(help="All must be in a document's text, fields or name.")],
    prefix: Annotated[str | None, typer.Option(help="Such as inbox/invoices/.")] = None,
    *,
    only: filters.Flags,
    limit: LimitFlag = 20,
    as_json: JsonFlag = False,
) -> None:
    """Find documents by their words, fields and names, best first."""
    query = only.query | {"q": " ".join(words), "prefix": prefix or None}
    client, hits = connect(), list[Any]()
    page: Any = {"next": None}
    while True:
        page = client.get("/search", **query, limit=min(limit - len(hits), 100), cursor=page["next"])
        hits += page["items"]
        if len(hits) == limit or not page["next"]:
            break
    show_list(hits, COLUMNS, as_json, "Nothing was found.")
    if page["next"] and not as_json:
        say("There are more; raise --limit.")
    if not page["complete"]:
        complain("the search index is still being built, so documents may be missing", "warning")
    if page.get("words_only"):
        complain("search by meaning is not available just now, so only the words were sought", "warning")
