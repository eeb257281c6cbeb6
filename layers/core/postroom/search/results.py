"""Searching for one member. The index finds candidates, and the table says whether each may be shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from postroom.catalogue.lookups import documents_by_id, readable
from postroom.records.queries import RecordFilter
from postroom.records.status import Record
from postroom.search import remote_embedder
from postroom.search.entries import is_mere_output, records_of
from postroom.search.index import PAGE_BREAK, Entry, Index
from postroom.search.query_parser import MAX_CHARACTERS, Question
from postroom.search.snippets import Highlighter, Snippet
from postroom.storage.items import DocumentRow
from postroom.storage.pagination import MAX_QUERIES, ROWS_A_QUERY, Found, Window
from postroom.storage.store import Store
from postroom.teams.access import Principal, require

DEEPEST = 10_000  # hits into the ranking
BY_MEANING = "~"  # begins a position after the last document that has the words


@dataclass(frozen=True)
class Hit:
    document: DocumentRow
    record: Record | None
    snippet: Snippet


class WordsOnly(Found[Hit]):
    """The last hits, when those by meaning could not be had."""


def search(
    store: Store, who: Principal, index: Index, text: str, only: RecordFilter, window: Window
) -> Found[Hit]:
    require(who, "files:read", None, store.clock())
    question = Question(text)
    if not question.terms:
        return Found([])
    position = window.position or "0"
    found: Found[Hit] = Found([])
    if not position.startswith(BY_MEANING):
        found, position = _by_words(store, who, index, question, only, int(position), window.limit), "0"
    if found.position or not question.is_loose:
        return found
    start, room = int(position.removeprefix(BY_MEANING)), window.limit - len(found.items)
    if (nearest := remote_embedder.nearest(store, who.team, question.text[:MAX_CHARACTERS])) is None:
        return WordsOnly(found.items)
    alike = _by_meaning(store, who, index, question, only, nearest)[start:] if nearest else []
    return Found([*found.items, *alike[:room]], f"{BY_MEANING}{start + room}" if alike[room:] else None)


def _by_words(
    store: Store, who: Principal, index: Index, question: Question, only: RecordFilter, start: int, limit: int
) -> Found[Hit]:
    clause, highlighter = question.clause(only), Highlighter(question)
    hits: list[Hit] = []
    for number in range(MAX_QUERIES):
        count = min(ROWS_A_QUERY if number else limit + 1, DEEPEST - start)
        entries = list(index.search(clause, start, count))
        for place, entry, document, record in _admitted(store, who, question, only, entries):
            # Only a hit that the caller may see says that there is another page.
            if len(hits) == limit:
                return Found(hits, str(start + place))
            hits.append(Hit(document, record, highlighter.snippet(entry)))
        start += count
        if len(entries) < count or start >= DEEPEST:
            return Found(hits)
    return Found(hits, str(start))


def _by_meaning(
    store: Store, who: Principal, index: Index, question: Question, only: RecordFilter, nearest: list[Entry]
) -> list[Hit]:
    """The hits that are near in meaning and lack the words. They are listed after those that have them."""
    worded = {entry.id for entry in index.search(question.clause(only), 0, DEEPEST)}
    entries = [entry for entry in nearest if entry.id not in worded]
    return [
        Hit(document, record, Snippet(entry.text.strip(), "meaning", entry.text.count(PAGE_BREAK) or None))
        for _, entry, document, record in _admitted(store, who, question, only, entries)
        if entry.text
    ]


def _admitted(
    store: Store, who: Principal, question: Question, only: RecordFilter, entries: list[Entry]
) -> Iterator[tuple[int, Entry, DocumentRow, Record | None]]:
    shown = _readable(store, who, {entry.id for entry in entries})
    # An output's name begins with its source's, and one hit for the family is enough.
    echoes = [
        each for each in shown.values() if is_mere_output(each) and question.names(each.source_key or "")
    ]
    sources = shown | _readable(store, who, {str(each.source_id) for each in echoes} - shown.keys())
    for echo in echoes if only.key is None else []:
        if (source := sources.get(str(echo.source_id))) and source.key.startswith(only.prefix or ""):
            del shown[echo.id]
    records = records_of(store, who.team, shown.values())
    needs_record = replace(only, key=None, prefix=None) != RecordFilter()
    for place, entry in enumerate(entries):
        if not (document := shown.get(entry.id)) or document.closed:
            continue
        record = next((each for each in records.get(entry.id, []) if only.admits(store, each)), None)
        in_place = only.key in (None, document.key) and document.key.startswith(only.prefix or "")
        if not in_place or (needs_record and not record):
            continue
        if entry.version_id == document.version_id:
            yield place, entry, document, record
        elif question.names(document.key):  # its words are those of a version that may have been erased
            yield place, replace(entry, text="", fields=""), document, record


def _readable(store: Store, who: Principal, ids: set[str]) -> dict[str, DocumentRow]:
    return {each.id: each for each in readable(store, who, documents_by_id(store, who.team, ids).values())}
