"""What the index is told of a document, gathered from the table and from its stored text."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from postroom.catalogue import texts
from postroom.errors import NotFound
from postroom.formats.text import Text
from postroom.records.kind import kind
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.search.index import PAGE_BREAK, Entry, tag
from postroom.search.query_parser import ORIGINAL, OUTPUT, day_number
from postroom.storage.items import DocumentRow, RecordRow, Team
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store

READS_AT_ONCE = 8
# XML is read as lines like `Item/Price/Amount: 12.50 (currencyID=EUR)`, of which only the values are its words.
_XML_NAMES = re.compile(r"^\S+(?:: |$)|(?:(?<=\()|(?<=, ))[\w.-]+=")


def records_of(store: Store, team: str, documents: Iterable[DocumentRow]) -> dict[str, list[Record]]:
    """Each document's records, by the document's id, with the main lane's first."""
    sources = {document.id: document for document in documents}
    keys = [RecordRow.at(team, f"{id}-{lane}") for id, source in sources.items() for lane in source.revisions]
    *rows, its_team = store.table.get_many([*keys, Team.at(team)]) if keys else [None]
    found: dict[str, list[Record]] = {}
    for row in sorted(filter(None, rows), key=lambda row: (row.lane != MAIN, row.lane)):
        if its_team and not row.is_vacant:
            found.setdefault(row.document_id, []).append(Record(row, sources[row.document_id], its_team))
    return found


def is_mere_output(document: DocumentRow) -> bool:
    """Whether the document is an output that no run has read in turn."""
    return bool(document.source_id) and not (document.latest_run_id or document.revisions)


def entries_of(
    store: Store, team: str, documents: list[DocumentRow]
) -> tuple[list[Entry], list[DocumentRow]]:
    """The documents' index entries, and the documents that were processed but have no stored text."""
    records, unread = records_of(store, team, documents), []

    def entry(document: DocumentRow) -> Entry:
        reading = (
            None if is_mere_output(document) else texts.stored(store, document, str(document.version_id))
        )
        if document.latest_run_id and not reading:
            unread.append(document)
        return _entry(store, document, reading.text if reading else None, records.get(document.id, []))

    with ThreadPoolExecutor(READS_AT_ONCE) as pool:
        return list(pool.map(entry, documents)), unread


def _entry(store: Store, document: DocumentRow, text: Text | None, records: list[Record]) -> Entry:
    lines: list[str] = []
    for record in records:
        with suppress(NotFound):  # deleted this moment, which is another event
            lines += [] if record.outdated else _lines(fields_of(store, record.row), "")
    tags = {
        OUTPUT if is_mere_output(document) else ORIGINAL,
        *(tag for each in records for tag in _tags(each)),
    }
    return Entry(
        id=document.id,
        key=document.key,
        version_id=str(document.version_id),
        text=paged(text) if text else "",
        fields="\n".join(lines),
        tags=sorted(tags),
        vendors=[record.row.vendor for record in records],
        dates=[day_number(record.row.date) for record in records],
        totals=[
            float(total) for record in records if (total := kind().summary(record.row).amount) is not None
        ],
    )


def paged(text: Text) -> str:
    lines, page = [], 0
    for unit in text.units:
        breaks = max(0, (unit.page or page) - page)
        line = _XML_NAMES.sub("", unit.text) if text.format == "xml" else unit.text
        lines.append(PAGE_BREAK * breaks + line.replace(PAGE_BREAK, " "))
        page += breaks
    return "\n".join(lines)


def _lines(value: object, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lines(inner, " ".join(key.replace("_", " ").split()))
    elif isinstance(value, list):
        for inner in value:
            yield from _lines(inner, name)
    elif value is not None and not isinstance(value, bool):
        yield f"{name}\t{' '.join(str(value).split())}"


def _tags(record: Record) -> list[str]:
    row = record.row
    said = [("status", record.status), ("kind", row.title.casefold()), ("lane", row.lane)]
    said += [("vendor_id", row.vendor_id or ""), ("attention", "yes" if record.wants_attention else "")]
    said += [("payable", str(row.is_payable)), *(("flag", flag.code) for flag in record.flags)]
    return [tag(name, value) for name, value in said if value]
