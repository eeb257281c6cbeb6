"""Keeping every team's vectors in step with its documents. One call does it at a time, and may be cut short."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from postroom.catalogue import texts
from postroom.catalogue.lookups import documents_by_id
from postroom.inference.embedder import Embedder
from postroom.records import outbox
from postroom.search import embedding_pace, vector_outbox
from postroom.search.embedding_pace import Pace
from postroom.search.entries import READS_AT_ONCE, is_mere_output, paged
from postroom.search.index import IndexDamaged
from postroom.search.vector_index import Known, Meanings, Passages, passages
from postroom.search.vector_outbox import CHANGES, LACKING, WALK
from postroom.storage.items import DocumentRow, OutboxRow
from postroom.storage.store import Store
from postroom.storage.table import batched

TURN = timedelta(seconds=50)  # so that one minute's turn has ended when the next begins


def take_turn(store: Store, teams: Sequence[str], embedder: Embedder) -> list[Exception]:
    """Follows every team's changes, then embeds for as long as the turn lasts. Gives the errors that it met."""
    end, errors = store.clock() + TURN, list[Exception]()

    def share(consumer: str, work: Callable[[_Vectors, datetime], None]) -> None:
        waiting = [team for team in teams if store.table.page(OutboxRow.of(team, consumer), limit=1).items]
        random.shuffle(waiting)
        for done, team in enumerate(waiting):
            now = store.clock()
            try:
                _Vectors(store, team, embedder).mending(work, now + (end - now) / (len(waiting) - done))
            except Exception as error:  # one team's trouble must not stall the others
                errors.append(error)

    with embedding_pace.turn(store, embedder) as pace:
        if pace:
            share(CHANGES, _Vectors.follow_changes)
            share(LACKING, lambda vectors, until: vectors.embed_lacking(pace, until))
    return errors


class _Vectors:
    def __init__(self, store: Store, team: str, embedder: Embedder) -> None:
        self._store, self._team, self._index = store, team, Meanings(store, team, embedder)

    def mending(self, work: Callable[["_Vectors", datetime], None], until: datetime) -> None:
        """Does the work. Vectors that are missing, damaged or another model's are begun afresh."""
        try:
            work(self, until)
        except IndexDamaged:
            vector_outbox.ask_for_walk(self._store, self._team)
            self._index.clear()
            work(self, until)

    def follow_changes(self, until: datetime) -> None:
        while outbox.feed(self._store, self._team, CHANGES, self._take) and self._store.clock() < until:
            pass

    def embed_lacking(self, pace: Pace, until: datetime) -> None:
        for events in batched(self._store.table.all(OutboxRow.of(self._team, LACKING)), outbox.BATCH):
            if not pace.may_ask(until):
                return
            ids, tried = list(dict.fromkeys(event.document_id for event in events)), set[str]()
            known = self._index.known(ids)
            for id in ids:
                if not pace.may_ask(until):
                    break
                tried.add(id)
                for each in self._passages([id]):
                    known.add(pace.embed(known.lacking(each), until))
            finished = tried - self._update(tried, known)
            self._store.table.delete_many(event for event in events if event.document_id in finished)

    def _take(self, events: list[OutboxRow]) -> None:
        store, team = self._store, self._team
        ids = {event.document_id for event in events if event.event != WALK}
        cursors = {event.detail["cursor"] for event in events if event.event == WALK}
        if None in cursors:
            stored = self._index.ids()
            ids |= stored - documents_by_id(store, team, stored).keys()
        pages = [store.table.page(DocumentRow.of(team), cursor, outbox.BATCH) for cursor in cursors]
        ids |= {document.id for page in pages for document in page.items}
        vector_outbox.add(store, team, LACKING, self._update(ids, self._index.known(ids)))
        for page in pages:
            if page.next:
                vector_outbox.ask_for_walk(store, team, page.next)

    def _update(self, ids: Collection[str], known: Known) -> set[str]:
        """Stores the lines that the documents now have and whose vectors are known. Gives those that lack some."""
        lacking: set[str] = set()

        def load() -> Iterator[Passages]:
            for each in self._passages(ids):
                if known.lacking(each):
                    lacking.add(each.id)
                if part := known.part_of(each):
                    yield part

        self._index.update(ids, load)
        self._index.erase_leftovers()
        return lacking

    def _passages(self, ids: Collection[str]) -> list[Passages]:
        def of(document: DocumentRow) -> Passages:
            version_id = str(document.version_id)
            reading = None if is_mere_output(document) else texts.stored(self._store, document, version_id)
            return passages(document.id, version_id, paged(reading.text) if reading and reading.text else "")

        with ThreadPoolExecutor(READS_AT_ONCE) as pool:
            return list(pool.map(of, documents_by_id(self._store, self._team, ids).values()))
