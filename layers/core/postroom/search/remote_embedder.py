"""Embedding and search by meaning, through the `meanings` function: only it carries the embedding model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from postroom.inference import ModelBusy
from postroom.inference.embedder import Vector, configured_embedder
from postroom.search import vector_outbox
from postroom.search.index import Entry, IndexDamaged
from postroom.search.vector_index import Meanings
from postroom.storage import functions
from postroom.storage.items import OutboxRow, Run
from postroom.storage.store import Store
from postroom.storage.table import Put, batched

FUNCTION = "meanings"
TEXTS_A_CALL = 64
PATIENCE_SECONDS = 5  # of a search, for its hits by meaning


@dataclass(frozen=True)
class RemoteEmbedder:
    """The embedder of a run's steps."""

    store: Store
    identity: str
    run: Run
    texts_a_request = None

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        # The source's words are otherwise indexed at the run's end, which the model may hold up.
        self.store.table.write(Put(OutboxRow.for_search(self.run.team, "text.read", self.run.document_id)))
        vectors: list[Vector] = []
        for some in batched(texts, TEXTS_A_CALL):
            made = functions.call(self.store, FUNCTION, {"action": "embed", "texts": some, "query": query})
            if made is None:
                raise ModelBusy("the embedding model is throttled, or cannot be reached")
            vectors += made
        return vectors


def wake(store: Store) -> None:
    """Has the vectors catch up, without waiting for them."""
    if configured_embedder():
        functions.send(store, FUNCTION, {})


def nearest(store: Store, team: str, text: str) -> list[Entry] | None:
    """None if they cannot be had just now."""
    if not configured_embedder():
        return []
    # A thread bounds all that may be slow: the function's start, its model, and the SDK's retries.
    pool = ThreadPoolExecutor(1)
    call = pool.submit(functions.call, store, FUNCTION, {"action": "nearest", "team": team, "text": text})
    pool.shutdown(wait=False)
    try:
        found = call.result(PATIENCE_SECONDS)
    except (TimeoutError, functions.FunctionFailed, BotoCoreError, ClientError):
        return None
    return None if found is None else list(map(Entry.unpack, found))


def answer(store: Store, request: dict[str, Any]) -> list[Any] | None:
    """Handles an `embed` or a `nearest` request, inside the `meanings` function. None says to try again."""
    embedder = configured_embedder(retrying=request["action"] == "embed")
    assert embedder
    try:
        if request["action"] == "embed":
            return embedder.embed(request["texts"], request["query"])
        return [each.packed() for each in Meanings(store, request["team"], embedder).nearest(request["text"])]
    except IndexDamaged:
        vector_outbox.ask_for_walk(store, request["team"])  # which reads them all, and so mends them
        return None
    except ModelBusy:
        return None
