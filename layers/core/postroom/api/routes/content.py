"""What a document holds: its versions, bytes, text, pages and evidence."""

from datetime import datetime
from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.catalogue import downloads, lookups, texts, tree_store
from postroom.errors import NotFound
from postroom.storage import objects
from postroom.storage.items.tree import tree_of
from postroom.storage.pagination import Window, slice_of
from postroom.teams.people import names_of

VersionId = Annotated[str | None, Query(description="A version's id; by default the current one.")]
MAX_TEXT_CHARACTERS = 500_000
PICTURE = {
    "description": "The page.",
    "content": {"image/*": {"schema": {"type": "string", "format": "binary"}}},
}


class Version(Answer):
    id: str
    current: bool
    content_type: str
    size: int
    created_at: datetime
    member_id: str | None = Field(description="Who wrote it; null for an unknown writer.")
    member_name: str | None
    run_id: str | None = Field(description="The run that wrote it, if it is an output.")


class Download(Answer):
    url: str = Field(description="Send it no Authorization header. It works for a few minutes.")


class PageSize(Answer):
    number: int
    width: float
    height: float


class PageCount(Answer):
    count: int = Field(description="0 for a format without pages.")


class Text(Answer):
    format: str
    text: str = Field(description="A table row is one line, with tabs between its cells.")
    truncated: bool
    pages: list[PageSize]
    warnings: list[str]


class Pick(Answer):
    kind: Literal["word", "number", "date", "currency"]
    quote: str
    readings: list[Any] = Field(description="Several, if the document does not settle which is meant.")
    box: list[float] = Field(description="Left, top, right and bottom.")


class PageWords(PageSize):
    picks: list[Pick] = Field(description="Each line's words, and then the values that they spell.")


class Evidence(Answer):
    name: str = Field(description="`fields` (for another lane, `fields.LANE`) says where each value stands.")
    value: Any = Field(
        description="For `fields`, a list of {path, value, quote, unit, page, box, page_size}."
    )
    run_id: str | None
    produced_by: str | None


@route("GET", "/documents/<id>/versions")
def list_versions(call: Call, window: Window, id: str) -> Page[Version]:
    """A document's versions, newest first"""
    document = lookups.get_document(call.store, call.who, id)
    found = lookups.list_versions(call.store, document, window)
    names = names_of(call.store, call.who.team, (version.writer for version in found.items))
    shown = [
        Version(
            id=version.version_id,
            current=version.version_id == document.version_id,
            content_type=version.content_type,
            size=version.size,
            created_at=version.created_at,
            member_id=version.writer or None,
            member_name=names.get(version.writer),
            run_id=version.run_id,
        )
        for version in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("GET", "/documents/<id>/content", other={302: {"description": "To the download.", "content": {}}})
def get_content(
    call: Call,
    id: str,
    version: VersionId = None,
    redirect: Annotated[bool, Query(description="With false, the address comes as JSON.")] = True,
) -> Download | Response[str]:
    """Download a document

    The answer is a redirect to a short-lived address in S3, which a browser saves and never displays.
    """
    document = lookups.get_document(call.store, call.who, id)
    url = downloads.download_url(call.store, document, version)
    return Response(302, body="", headers={"Location": url}) if redirect else Download(url=url)


@route("GET", "/documents/<id>/text")
def get_text(call: Call, id: str, version: VersionId = None) -> Text:
    """A document's text, as the workflows read it

    A long scan that no run has read yet may give a 409, `still_reading`. It is being read; ask again.
    """
    document = lookups.get_document(call.store, call.who, id)
    text = texts.text_of(call.store, document, lookups.get_version(call.store, document, version).version_id)
    whole = str(text)
    return Text(
        format=text.format,
        text=whole[:MAX_TEXT_CHARACTERS],
        truncated=len(whole) > MAX_TEXT_CHARACTERS,
        pages=[PageSize.model_validate(page) for page in text.pages],
        warnings=list(text.warnings),
    )


@route("GET", "/documents/<id>/pages")
def count_pages(call: Call, id: str, version: VersionId = None) -> PageCount:
    """How many pages can be had as pictures, whether or not they hold text"""
    from postroom.formats.readers import picture_count

    document = lookups.get_document(call.store, call.who, id)
    version_id = lookups.get_version(call.store, document, version).version_id
    return PageCount(count=picture_count(objects.read(call.store, document.team, document.key, version_id)))


@route("GET", "/documents/<id>/pages/<number>", other={200: PICTURE})
def get_page(
    call: Call, id: str, number: Annotated[int, Path(ge=1, le=100_000)], version: VersionId = None
) -> Response[bytes]:
    """A page of a PDF or an image, as a picture

    Pages count from 1. A page that does not exist, or a format without pages, is a 404.
    """
    from postroom.formats.readers import page_image

    document = lookups.get_document(call.store, call.who, id)
    version_id = lookups.get_version(call.store, document, version).version_id
    content = objects.read(call.store, document.team, document.key, version_id)
    turn = texts.turn_of(call.store, document, version_id, number)  # spares OCR finding it again
    if not (picture := page_image(content, number, turn=turn)):
        raise NotFound(f"the document has no picture of page {number}")
    return Response(200, picture.media_type, picture.content)


@route("GET", "/documents/<id>/pages/<number>/words")
def get_words(
    call: Call, id: str, number: Annotated[int, Path(ge=1, le=100_000)], version: VersionId = None
) -> PageWords:
    """The words, numbers, dates and currencies on a page, with their boxes"""
    from postroom.extraction.checks.page_values import picks_on

    document = lookups.get_document(call.store, call.who, id)
    text = texts.text_of(call.store, document, lookups.get_version(call.store, document, version).version_id)
    if not (page := next((page for page in text.pages if page.number == number), None)):
        raise NotFound(f"the document has no page {number}")
    picks = [Pick.model_validate(pick) for pick in picks_on(text, number)]
    return PageWords(number=number, width=page.width, height=page.height, picks=picks)


@route("GET", "/documents/<id>/evidence")
def list_evidence(
    call: Call,
    window: Window,
    id: str,
    version: VersionId = None,
    node: Annotated[str, Query(max_length=200, description="A node of its tree, instead of the file.")] = "",
) -> Page[Evidence]:
    """What runs found out about a document, such as where each extracted value stands"""
    document = lookups.get_document(call.store, call.who, id)
    version_id = lookups.get_version(call.store, document, version).version_id
    rows = tree_store.latest_evidence(
        call.store, tree_of(document.team, document.id, version_id), subject=node
    )
    found = slice_of(rows, window, lambda row: row.name)
    shown = [
        Evidence(name=row.name, value=value, run_id=row.run_id, produced_by=row.produced_by)
        for row, value in zip(found.items, tree_store.load_content(call.store, found.items), strict=True)
    ]
    return Page(items=shown, next=call.next(found))
