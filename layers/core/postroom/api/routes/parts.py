"""The documents that one file holds."""

import re

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Request
from postroom.api.views import Document, Run, show_documents, show_runs
from postroom.catalogue import lookups
from postroom.runs import manual_splits
from postroom.splitting.page_ranges import PAGED_FORMATS
from postroom.teams.access import may

_RANGES = "Commas part the documents, `+` joins pages that are apart, and brackets set pages aside: `1-2, 3+5, (4)`."


class SetAside(Answer):
    what: str = Field(description="A page, or an attachment's name.")
    reason: str


class Parts(Answer):
    version_id: str
    items: list[Document] = Field(
        description="Its parts that the caller can read. None if it is one document."
    )
    set_aside: list[SetAside]
    page_count: int | None = Field(description="Null unless it is a PDF or a TIFF that a run has read.")
    pages: str | None = Field(description=_RANGES)
    by_hand: bool = Field(description="Whether a person gave `pages`.")
    doubts: list[int] = Field(description="Pages on which another document may begin.")
    can_split: bool = Field(description="Whether the caller can divide its pages.")


class Split(Request):
    pages: str | None = Field(
        max_length=10_000, description=f"{_RANGES} `all` is one document, and null leaves it to Postroom."
    )
    version_id: Id | None = Field(
        None, description="The version that the caller saw: 409 if there is a newer."
    )
    seen_pages: str | None = Field(
        None,
        max_length=10_000,
        description="The `pages` that the caller saw, or empty unless `by_hand`: 409 if they have changed.",
    )


@route("GET", "/documents/<id>/parts")
def get_parts(call: Call, id: str) -> Parts:
    """The documents that a mail, a ZIP, a PDF or a TIFF holds, and what was set aside"""
    store, who = call.store, call.who
    document = lookups.get_document(store, who, id)
    last = manual_splits.last_split(store, document)
    standing = (
        part for part in lookups.parts_of(store, document) if part.is_listed and not part.replaced_rank
    )
    parts = sorted(lookups.readable(store, who, standing), key=lambda part: _in_page_order(part.key))
    page_count = last.facts.page_count if last.facts and last.facts.format in PAGED_FORMATS else None
    may_split = all(may(who, action, document, store.clock()) for action in ("files:write", "workflows:run"))
    return Parts(
        version_id=str(document.version_id),
        items=show_documents(call, parts),
        set_aside=last.notes.get("set_aside", []),
        page_count=page_count,
        pages=document.page_ranges or last.notes.get("pages"),
        by_hand=bool(document.page_ranges),
        doubts=[] if document.page_ranges else last.notes.get("doubts", []),
        can_split=may_split and (page_count or 0) > 1 and not document.replaced_rank,
    )


@route("PUT", "/documents/<id>/parts")
def put_parts(call: Call, id: str, body: Split) -> Run:
    """Split a PDF or a TIFF by page ranges, or join its parts

    It answers with the run that does so. A part whose pages stay the same keeps its record. 409 if pages that
    would change are in a payment file.
    """
    run = manual_splits.split(call.store, call.who, id, body.pages or "", body.version_id, body.seen_pages)
    return show_runs(call, [run])[0]


def _in_page_order(key: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), key.replace(".pages-", ".page-"))
