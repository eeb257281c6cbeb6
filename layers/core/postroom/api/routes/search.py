"""Finding documents by their words, fields and names."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.record_filters import Filters
from postroom.api.record_views import Record, show_records
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.errors import Conflict
from postroom.search import indexer, results
from postroom.search.backends import index_of
from postroom.search.index import IndexDamaged
from postroom.search.snippets import Matched
from postroom.storage.pagination import Found, Window


class Hit(Answer):
    document_id: str
    key: str
    snippet: str = Field(description="Plain text.")
    highlights: list[tuple[int, int]] = Field(
        description="Where matches start and end in it, in code points."
    )
    page: int | None = Field(description="The snippet's.")
    matched: Matched = Field(description="Where the snippet is from, or `meaning` if no word matched.")
    record: Record | None


class Hits(Page[Hit]):
    complete: bool = Field(description="False while the index is being built, when hits may be missing.")
    words_only: bool | None = Field(
        None,
        exclude_if=lambda value: not value,
        description="Present and true if the hits by meaning could not be had. Those by words are all there.",
    )


@route("GET", "/search")
def search(
    call: Call,
    window: Window,
    filters: Filters,
    q: Annotated[str, Query(description='Words, all of which must be found, and "exact phrases".')] = "",
) -> Hits:
    """The documents that the caller can read and that match, best first"""
    store, team = call.store, call.who.team
    index = index_of(store, team)
    found: Found[results.Hit] = Found([])
    try:
        found = results.search(store, call.who, index, q, filters.prepared(call), window)
    except IndexDamaged:
        indexer.start_afresh(store, team)
    complete = indexer.is_complete(store, team, index)
    if filters.whole and not complete:
        raise Conflict("the search index is being built; try again")
    records = show_records(call, [hit.record for hit in found.items if hit.record])
    by_document = {record.document_id: record for record in records}
    hits = [
        Hit(
            document_id=hit.document.id,
            key=hit.document.key,
            snippet=hit.snippet.text,
            highlights=list(hit.snippet.highlights),
            page=hit.snippet.page,
            matched=hit.snippet.matched,
            record=by_document.get(hit.document.id),
        )
        for hit in found.items
    ]
    words_only = isinstance(found, results.WordsOnly)
    return Hits(items=hits, next=call.next(found), complete=complete, words_only=words_only)
