"""Which index a stack's settings ask for."""

import os

from postroom.inference.embedder import configured_embedder
from postroom.search.index import Index
from postroom.search.vector_index import Meanings, WithMeanings
from postroom.storage.store import Store

OPENSEARCH_VARIABLE = "POSTROOM_OPENSEARCH_URL"


def index_of(store: Store, team: str) -> Index:
    words, embedder = _words(store, team), configured_embedder()
    return WithMeanings(words, Meanings(store, team, embedder)) if embedder else words


def _words(store: Store, team: str) -> Index:
    if url := os.getenv(OPENSEARCH_VARIABLE):
        from postroom.search.opensearch_index import OpenSearchIndex

        return OpenSearchIndex(store, team, url)
    from postroom.search.bucket_index import BucketIndex

    return BucketIndex(store, team)
