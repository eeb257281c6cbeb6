"""Keeping a team's index of words in step. Any of it may be cut short, repeated or done twice at once."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from postroom.catalogue import texts
from postroom.catalogue.lookups import documents_by_id
from postroom.inference.embedder import configured_embedder
from postroom.records import outbox
from postroom.search import vector_index, vector_outbox
from postroom.search.backends import index_of
from postroom.search.entries import entries_of
from postroom.search.index import Entry, Index, IndexDamaged, Phrase
from postroom.search.query_parser import ORIGINAL
from postroom.storage import functions
from postroom.storage.items import DocumentRow, OutboxRow, Run
from postroom.storage.items.search import IndexState
from postroom.storage.store import Store
from postroom.storage.table import Delete, next_edition

CONSUMER = "search"
DOCUMENTS_A_PAGE = 100


def catch_up(store: Store, team: str, deadline: float, *, rebuilding: bool = True) -> None:
    """Index what has changed, and go on with a rebuild, until the monotonic `deadline`.

    Without `rebuilding`, a rebuild is only begun: a small team's ends there, and the sweeper does a large one's.
    """
    index = index_of(store, team)
    try:
        _catch_up(store, team, index, deadline, rebuilding)
    except IndexDamaged:
        start_afresh(store, team)
        _catch_up(store, team, index, deadline, rebuilding)


def start_afresh(store: Store, team: str) -> None:
    """Deletes the index's state, so that the next `catch_up` empties the index and builds it again."""
    store.table.write(Delete(IndexState.at(team)))


def is_complete(store: Store, team: str, index: Index) -> bool:
    if state := store.table.get(IndexState.at(team)):
        return state.built and state.of_words == index.identity
    return not store.table.page(DocumentRow.of(team), limit=1).items


def _catch_up(store: Store, team: str, index: Index, deadline: float, rebuilding: bool) -> None:
    done: set[str] = set()
    vectors = vector_index.identity_of(configured_embedder())

    def take(events: list[OutboxRow]) -> None:
        if ids := _due(store, team, events):
            _update(store, team, index, ids)
        if vectors:
            vector_outbox.add(store, team, vector_outbox.CHANGES, ids)
        done.update(ids)
        if any(event.event in ("document.deleted", "version.deleted") for event in events):
            index.erase_leftovers()

    state = store.table.get(IndexState.at(team))
    walking = bool(rebuilding and state and not state.built)
    identity = ", ".join(filter(None, [index.identity, vectors]))
    if state and state.of_vectors and not vectors:
        vector_outbox.abandon(store, team)
    if not state or state.of_words != index.identity:
        index.clear()
        # Clearing has undone any walk that is under way, so this takes its place, with an edition that stops it.
        state = IndexState(team=team, identity=identity, edition=time.time_ns())
        store.table.put_many([state])
        walking = True
    elif state.identity != identity:  # only the model is another, so the words stay
        if vectors:
            vector_outbox.ask_for_walk(store, team)
        state.identity = identity
        walking &= store.table.write(next_edition(state))
    while time.monotonic() < deadline:
        if outbox.feed(store, team, CONSUMER, take) == outbox.BATCH:
            continue
        if not (walking and _walk_on(store, state, index, done) and rebuilding):
            return


def _due(store: Store, team: str, events: list[OutboxRow]) -> set[str]:
    """The events' documents, but for uploads whose run has yet to end, which is another event.

    To index those twice would mean writing their segments again, all through a burst.
    """
    uploads = [event for event in events if event.after_run and event.event == "version.added"]
    ids = {event.document_id for event in events if event not in uploads}
    runs = {event.document_id: event.after_run for event in uploads if event.document_id not in ids}
    return ids | (runs.keys() - _in_a_run(store, team, runs))


def _in_a_run(store: Store, team: str, runs: Mapping[str, str | None]) -> set[str]:
    """The documents whose run, given by its id, is queued or running."""
    found = store.table.get_many(Run.at(team, id or "") for id in runs.values())
    return {document_id for document_id, run in zip(runs, found, strict=True) if run and not run.finished}


def _walk_on(store: Store, state: IndexState, index: Index, done: set[str]) -> bool:
    """Indexes a page of the documents, less those just `done`. False at their end, or when it is time to pause."""
    page = store.table.page(DocumentRow.of(state.team), state.cursor, DOCUMENTS_A_PAGE)
    ids = {document.id for document in page.items} - done
    sent = _update(store, state.team, index, ids) if ids else 0
    state.cursor, state.built = page.next, not page.next
    if state.built and state.of_vectors:
        vector_outbox.ask_for_walk(store, state.team)
    # After sending many to be read it pauses, or OCR would take every function that the account may run.
    return store.table.write(next_edition(state)) and not state.built and sent < DOCUMENTS_A_PAGE // 10


def _update(store: Store, team: str, index: Index, ids: Collection[str]) -> int:
    """Indexes these documents, and sends those without stored text to be read. Gives how many it sent."""
    unread: list[DocumentRow] = []

    def load() -> list[Entry]:
        entries, unread[:] = entries_of(store, team, list(documents_by_id(store, team, ids).values()))
        return entries

    index.update(ids, load)
    runs = store.table.get_many(Run.at(team, str(document.latest_run_id)) for document in unread)
    due = [document for document, run in zip(unread, runs, strict=True) if run and run.finished]
    for document in due:
        functions.send(store, texts.READER, texts.request_to_read(document, str(document.version_id)))
    return len(due)


@dataclass(frozen=True)
class Health:
    indexed: int = 0
    missing: int = 0
    surplus: int = 0
    complete: bool = True
    damage: str = ""


def health(store: Store, team: str) -> Health:
    """Compares the index with the table, leaving out the changes that wait in the outbox or for a run."""
    index = index_of(store, team)
    if not is_complete(store, team, index):
        # A server that refuses us must not pass for an index that is being built.
        with suppress(IndexDamaged):
            index.search(Phrase("tags", (ORIGINAL,)), 0, 1)
        return Health(complete=False)
    if not store.table.get(IndexState.at(team)):
        return Health()  # a team without documents needs none yet
    began = store.clock()
    waiting = {each.document_id for each in store.table.all(OutboxRow.of(team, CONSUMER))}
    try:
        indexed = index.ids()
    except IndexDamaged as error:
        return Health(damage=str(error))
    documents = {
        each.id: (each.created_at, each.latest_run_id) for each in store.table.all(DocumentRow.of(team))
    }
    waiting |= {each.document_id for each in store.table.all(OutboxRow.of(team, CONSUMER))}
    absent = documents.keys() - indexed - waiting
    runs = {
        id: run_id for id, (created_at, run_id) in documents.items() if id in absent and created_at < began
    }
    missing = runs.keys() - _in_a_run(store, team, runs)
    surplus = indexed - documents.keys() - waiting
    return Health(len(indexed), len(missing), len(surplus - documents_by_id(store, team, surplus).keys()))
