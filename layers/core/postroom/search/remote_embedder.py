"""Embedding and search by meaning, through the `search` function: only it carries the embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from postroom.inference.embedder import Vector, configured_embedder
from postroom.search.index import Entry, IndexDamaged
from postroom.search.vector_index import Meanings
from postroom.storage import functions
from postroom.storage.store import Store
from postroom.storage.table import batched

FUNCTION = "search"
TEXTS_A_CALL = 64


@dataclass(frozen=True)
class RemoteEmbedder:
    store: Store
    identity: str

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        asked = ({"action": "embed", "texts": some, "query": query} for some in batched(texts, TEXTS_A_CALL))
        return [vector for each in asked for vector in functions.call(self.store, FUNCTION, each)]


def nearest(store: Store, team: str, text: str) -> list[Entry]:
    if not configured_embedder():
        return []
    found = functions.call(store, FUNCTION, {"action": "nearest", "team": team, "text": text})
    return list(map(Entry.unpack, found))


def answer(store: Store, request: dict[str, Any]) -> list[Any]:
    """Handles an `embed` or a `nearest` request, inside the `search` function."""
    embedder = configured_embedder()
    assert embedder
    if request["action"] == "embed":
        return embedder.embed(request["texts"], request["query"])
    try:
        return [each.packed() for each in Meanings(store, request["team"], embedder).nearest(request["text"])]
    except IndexDamaged:  # not built yet, or about to be built again
        return []
