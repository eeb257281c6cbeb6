"""Listing, browsing and deleting documents, and what was done with them."""

from contextlib import suppress
from typing import Annotated, Literal

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.api.views import Document, Run, show_documents, show_runs
from postroom.catalogue import deletion, lookups
from postroom.catalogue.lookups import Family
from postroom.errors import NotFound
from postroom.runs import history
from postroom.storage.pagination import Found, Window

Prefix = Annotated[str, Query(max_length=1024, description="Only keys that begin with this.")]


class Entry(Answer):
    type: Literal["folder", "document"]
    key: str = Field(description="For a folder, its prefix, which ends in a slash.")
    document: Document | None
    outputs: list[Document] = Field(description="Everything that was derived from the document.")


class Processing(Answer):
    source: Document | None = Field(description="What the document was derived from.")
    derived: list[Document]
    runs: list[Run] = Field(description="Newest first: those that read it, and those that wrote it.")
    next: str | None = Field(description="The `cursor` for earlier runs that read it.")


@route("GET", "/documents")
def list_documents(
    call: Call,
    window: Window,
    prefix: Prefix = "",
    key: Annotated[str | None, Query(max_length=1024, description="Only the document of this key.")] = None,
    unrecorded: Annotated[
        bool, Query(description="Only uploads and parts that have neither a record nor parts.")
    ] = False,
) -> Page[Document]:
    """The documents that the caller can read, in key order"""
    if key is None:
        found = lookups.list_documents(call.store, call.who, prefix, window, unrecorded=unrecorded)
    else:
        found = Found([])
        with suppress(NotFound):
            found = Found([lookups.document_at(call.store, call.who, key)])
    return Page(items=show_documents(call, found.items), next=call.next(found))


@route("GET", "/browse")
def browse(
    call: Call,
    window: Window,
    prefix: Prefix = "",
    find: Annotated[
        str,
        Query(max_length=1024, description="Instead: those at any depth with these words in their names."),
    ] = "",
) -> Page[Entry]:
    """One level of the tree: folders, and documents with their outputs and latest run"""
    found = lookups.browse(call.store, call.who, prefix, window, find)
    families = [entry for entry in found.items if isinstance(entry, Family)]
    rows = [row for family in families for row in (family.document, *family.outputs)]
    shown = {document.id: document for document in show_documents(call, rows)}

    def show(entry: str | Family) -> Entry:
        if isinstance(entry, str):
            return Entry(type="folder", key=entry, document=None, outputs=[])
        document, outputs = shown[entry.document.id], [shown[output.id] for output in entry.outputs]
        return Entry(type="document", key=document.key, document=document, outputs=outputs)

    return Page(items=list(map(show, found.items)), next=call.next(found))


@route("GET", "/documents/<id>")
def get_document(call: Call, id: str) -> Document:
    """One document"""
    return show_documents(call, [lookups.get_document(call.store, call.who, id)])[0]


@route("DELETE", "/documents/<id>", 204)
def delete_document(
    call: Call,
    id: str,
    outputs: Annotated[bool, Query(description="Delete what was derived from it too.")] = False,
) -> None:
    """Delete a document for good, with every version and the records of its runs"""
    deletion.delete_document(call.store, call.who, id, with_outputs=outputs)


@route("GET", "/documents/<id>/processing")
def get_processing(call: Call, window: Window, id: str) -> Processing:
    """What was derived from a document, what it came from, and the runs that touched it

    Each row is authorized on its own, and one that the caller may not see is left out.
    """
    store, who = call.store, call.who
    document = lookups.get_document(store, who, id)
    sources = lookups.readable(
        store, who, lookups.documents_by_id(store, who.team, [document.source_id]).values()
    )
    outputs = lookups.readable(
        store, who, (each for each in lookups.outputs_of(store, document) if each.is_listed)
    )
    runs = history.runs_that_touched(store, who, document, window)
    shown = show_documents(call, [*sources, *sorted(outputs, key=lambda output: output.key)])
    return Processing(
        source=shown[0] if sources else None,
        derived=shown[len(sources) :],
        runs=show_runs(call, runs.items),
        next=call.next(runs),
    )
