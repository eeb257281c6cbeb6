"""Asking for documents' vectors within the provider's quota, which all of a stack's teams share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from time import sleep

from postroom.inference import ModelBusy, ModelFailed, ModelRefused
from postroom.inference.embedder import Embedder, Vector
from postroom.storage.items.search import EmbeddingTurn
from postroom.storage.store import Store
from postroom.storage.table import batched, next_edition

QUOTA_VARIABLE, DEFAULT_QUOTA = "POSTROOM_EMBEDDING_REQUESTS_PER_MINUTE", 60
SHARE = 0.8  # of the quota; the rest is left for people's searches
LONGEST_TURN = timedelta(seconds=300)  # the function cannot run for longer
REST = timedelta(seconds=45)  # after a failure, so that the next minute's turn tries again


class Pace:
    def __init__(self, store: Store, turn: EmbeddingTurn, embedder: Embedder) -> None:
        self._clock, self._turn, self._embedder = store.clock, turn, embedder
        self._interval = timedelta(minutes=1) / (SHARE * int(os.getenv(QUOTA_VARIABLE, DEFAULT_QUOTA)))
        self._is_resting = bool(turn.trouble) and turn.ask_at > self._clock()
        self._has_failed = False

    def may_ask(self, until: datetime) -> bool:
        return not self._is_resting and max(self._clock(), self._turn.ask_at) < until

    def embed(self, texts: Sequence[str], until: datetime) -> Iterator[tuple[str, Vector]]:
        """The vectors of as many of the texts as can be had by `until`."""
        each_takes = self._embedder.texts_a_request
        # About a second's worth goes at once.
        requests = max(1, timedelta(seconds=1) // self._interval) if each_takes else 0
        for some in batched(texts, requests * each_takes if each_takes else len(texts)):
            if not self.may_ask(until):
                return
            sleep(max(0, (self._turn.ask_at - self._clock()).total_seconds()))
            self._turn.ask_at = self._clock() + requests * self._interval
            try:
                vectors = self._embedder.embed(some, query=False)
            except (ModelBusy, ModelFailed) as error:
                self._note(error)
                return
            if not self._has_failed:
                self._turn.trouble, self._turn.is_refused = "", False
            yield from zip(some, vectors, strict=True)

    def _note(self, error: Exception) -> None:
        self._has_failed = True
        self._turn.trouble, self._turn.is_refused = str(error), isinstance(error, ModelFailed)
        # A refusal may be of this text alone, which must not hold up the documents behind it.
        if not isinstance(error, ModelRefused):
            self._is_resting, self._turn.ask_at = True, self._clock() + REST


@contextmanager
def turn(store: Store, embedder: Embedder) -> Iterator[Pace | None]:
    """Takes the stack's one turn at the vectors. Gives None if another call has it."""
    now = store.clock()
    row = store.table.get(EmbeddingTurn.at()) or EmbeddingTurn(team="", ask_at=now)
    is_free, row.held_until = not row.held_until or row.held_until <= now, now + LONGEST_TURN
    if not (is_free and store.table.write(next_edition(row))):
        yield None
        return
    try:
        yield Pace(store, row, embedder)
    finally:
        row.held_until = None
        store.table.write(next_edition(row))
