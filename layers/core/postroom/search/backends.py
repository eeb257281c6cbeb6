"""Which index of words a stack's settings ask for."""

import os

from postroom.search.index import Index
from postroom.storage.store import Store

OPENSEARCH_VARIABLE = "POSTROOM_OPENSEARCH_URL"


def index_of(store: Store, team: str) -> Index:
    if url := os.getenv(OPENSEARCH_VARIABLE):
        from postroom.search.opensearch_index import OpenSearchIndex

        return OpenSearchIndex(store, team, url)
    from postroom.search.bucket_index import BucketIndex

    return BucketIndex(store, team)
