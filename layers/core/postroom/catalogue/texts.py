"""The text of each version, stored when it is read, so that nothing else has to run OCR on it."""

import gzip
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from postroom.catalogue.lookups import documents_by_id
from postroom.errors import Conflict, LimitExceeded, NotFound, UnreadableDocument
from postroom.formats.text import Text
from postroom.storage import functions, objects
from postroom.storage.items import DocumentRow, OutboxRow
from postroom.storage.items.base import FORMAT_VERSION
from postroom.storage.store import Store
from postroom.storage.table import Put

READER = "doc_text"  # the function that has OCR
PATIENCE_SECONDS = 20  # of the 29 that a request has


class StillReading(Conflict):
    code = "still_reading"


@dataclass(frozen=True)
class Reading:
    """What came of reading a version: its text, or why it has none."""

    text: Text | None
    refusal: str = ""
    format_version: int = FORMAT_VERSION


@cache
def _adapter() -> TypeAdapter[Reading]:
    return TypeAdapter(Reading)


def _name(version_id: str) -> str:
    return f"text/{version_id}.json.gz"


def save(store: Store, team: str, document_id: str, version_id: str, reading: Reading) -> None:
    packed = gzip.compress(_adapter().dump_json(reading), compresslevel=1, mtime=0)
    objects.records(store, team, document_id).put(_name(version_id), packed)


def stored(store: Store, document: DocumentRow, version_id: str) -> Reading | None:
    packed = objects.records(store, document.team, document.id).get(_name(version_id))
    return _adapter().validate_json(gzip.decompress(packed)) if packed else None


def turn_of(store: Store, document: DocumentRow, version_id: str, page: int) -> float | None:
    """The degrees by which a page was turned to be read; None if it has not been read."""
    reading = stored(store, document, version_id)
    pages = reading.text.pages if reading and reading.text else ()
    return next((each.turn for each in pages if each.number == page), None)


def text_of(store: Store, document: DocumentRow, version_id: str) -> Text:
    """A version's text, for a request. If none is stored, it is read here if that is quick, or else by `READER`."""
    reading = stored(store, document, version_id)
    if not reading:
        from postroom.formats.readers import probe, read

        content = objects.read(store, document.team, document.key, version_id)
        facts = probe(content)
        if facts.has_text_layer and not facts.needs_ocr:
            return read(content)
        functions.send(store, READER, request_to_read(document, version_id))
        reading = _awaited(store, document, version_id)
    if not reading.text:
        raise UnreadableDocument(reading.refusal)
    return reading.text


def _awaited(store: Store, document: DocumentRow, version_id: str) -> Reading:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (reading := stored(store, document, version_id)):
        if time.monotonic() > deadline:
            raise StillReading("the document is still being read; ask again in a minute")
        time.sleep(0.5)
    return reading


def request_to_read(document: DocumentRow, version_id: str) -> dict[str, Any]:
    return {"action": "read", "team": document.team, "document_id": document.id, "version_id": version_id}


def read_outside_a_run(store: Store, team: str, document_id: str, version_id: str) -> None:
    """What `READER` does when it is sent `request_to_read`."""
    document = documents_by_id(store, team, [document_id]).get(document_id)
    if not document:
        return
    if not ((known := stored(store, document, version_id)) and known.text):
        _read_and_save(store, document, version_id)
    store.table.write(Put(OutboxRow.for_search(team, "text.read", document_id)))


def _read_and_save(store: Store, document: DocumentRow, version_id: str) -> None:
    from postroom.formats.readers import read

    team, document_id = document.team, document.id
    try:
        reading = Reading(read(objects.read(store, team, document.key, version_id)))
    except (UnreadableDocument, LimitExceeded, NotFound) as error:
        reading = Reading(None, str(error))
    # OCR takes a while, and nothing may be added to a document that was deleted meanwhile.
    if documents_by_id(store, team, [document_id]):
        save(store, team, document_id, version_id, reading)
