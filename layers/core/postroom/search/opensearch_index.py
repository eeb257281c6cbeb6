"""The index of a large team, in OpenSearch."""

import json
import math
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import ConnectionError, HTTPClientError
from botocore.httpsession import URLLib3Session

from postroom.errors import PostroomError
from postroom.search.index import (
    INDEX_FORMAT,
    NUMBER_FIELDS,
    WORD_FIELDS,
    AllOf,
    Beginning,
    Between,
    Clause,
    Entry,
    IndexDamaged,
    Phrase,
    SearchUnavailable,
)
from postroom.storage.store import Store

# Only Amazon's own hosts are sent a signature, which carries the function's session token.
AMAZON = re.compile(r"\.([a-z0-9-]+)\.(?:es\.amazonaws\.com(?:\.cn)?|on\.aws)$")
TIMEOUT_SECONDS = 20
BULK_BYTES = 5_000_000  # the smallest instances take 10 MB
IDS_A_PAGE = 5_000
COPIES = 2  # of an index, where the cluster has the nodes for them
# A cluster that balances its zones, as Amazon's with standby do, takes only as many copies as it has zones.
ZONES = re.compile(r"multiple of total awareness attributes \[(\d+)\]")
NOT_ALLOWED = (
    "OpenSearch answered 403, so an operator must let in the roles of the stack's output OpenSearchRoles: "
    "with fine-grained access control, map them as backend roles in the cluster; "
    "otherwise check the setting `opensearch.domain` and the domain's access policy"
)
SETTINGS = {
    "number_of_shards": 1,
    "gc_deletes": "20m",  # for longer than a function can run, a removal outranks an earlier update
    "merge.policy.expunge_deletes_allowed": 0,
}
MAPPINGS = {
    "dynamic": "strict",
    "properties": {
        "id": {"type": "keyword"},
        "entry": {"type": "text", "index": False},
        **{name: {"type": "text", "analyzer": "whitespace"} for name in WORD_FIELDS},
        **{name: {"type": "double"} for name in NUMBER_FIELDS},
    },
}


class _Unbalanced(SearchUnavailable):
    def __init__(self, zones: int) -> None:
        super().__init__(f"OpenSearch takes only a multiple of {zones} copies of an index")
        self.zones = zones


class OpenSearchIndex:
    def __init__(self, store: Store, team: str, url: str) -> None:
        self._store, self._url = store, url.rstrip("/")
        self.identity = f"opensearch {INDEX_FORMAT} {self._url}"
        # Writing through an alias keeps OpenSearch from making a missing index with guessed mappings.
        self._alias = f"{store.table_name}.{team}"
        self._index = f"{self._alias}.entries"

    def update(self, ids: Collection[str], load: Callable[[], Iterable[Entry]]) -> None:
        version = {"version": time.time_ns() // 1000, "version_type": "external"}
        entries, body = {entry.id: entry for entry in load()}, ""
        for id in ids:
            lines: list[Any] = [{"index" if id in entries else "delete": {"_id": id, **version}}]
            lines += [_source(entries[id])] if id in entries else []
            action = "".join(json.dumps(line) + "\n" for line in lines)
            if body and len(body) + len(action) > BULK_BYTES:
                self._bulk(body)
                body = ""
            body += action
        if body:
            self._bulk(body)

    def search(self, clause: Clause, start: int, count: int) -> Iterator[Entry]:
        asked = {"query": _query(clause), "from": start, "size": count, "sort": ["_score", "id"]}
        hits = self._hits(asked | {"_source": ["entry"]})
        return (Entry.unpack(hit["_source"]["entry"]) for hit in hits)

    def ids(self) -> set[str]:
        ids: list[str] = []
        asked = {"size": IDS_A_PAGE, "sort": ["id"], "_source": False}
        while hits := self._hits(asked | ({"search_after": ids[-1:]} if ids else {})):
            ids += (hit["_id"] for hit in hits)
        return set(ids)

    def erase_leftovers(self) -> None:
        self._send("POST", f"{self._alias}/_flush")
        self._send("POST", f"{self._alias}/_forcemerge?only_expunge_deletes=true&wait_for_completion=false")

    def clear(self) -> None:
        self._send("DELETE", f"{self._index}?ignore_unavailable=true")
        try:
            self._create(COPIES)
        except _Unbalanced as refusal:
            self._create(refusal.zones)

    def _create(self, copies: int) -> None:
        settings = SETTINGS | {"auto_expand_replicas": f"0-{copies - 1}"}
        made = {"settings": settings, "mappings": MAPPINGS, "aliases": {self._alias: {}}}
        self._send("PUT", self._index, json.dumps(made))

    def _hits(self, asked: dict[str, Any]) -> list[Any]:
        path = f"{self._alias}/_search?allow_partial_search_results=false"
        return list(self._send("POST", path, json.dumps(asked | {"track_total_hits": False}))["hits"]["hits"])

    def _bulk(self, body: str) -> None:
        reply = self._send("POST", f"{self._alias}/_bulk?refresh=true&require_alias=true", body)
        for outcome in (each for item in reply["items"] for each in item.values()):
            # A conflict says that a later update has come first.
            if "error" in outcome and outcome["status"] != 409:
                raise _failure(outcome["status"], outcome["error"])

    def _send(self, method: str, path: str, body: str = "") -> Any:
        request = AWSRequest(
            method, f"{self._url}/{path}", {"Content-Type": "application/json"}, body.encode()
        )
        if amazon := AMAZON.search(urlsplit(self._url).hostname or ""):
            credentials = self._store.session.get_credentials()
            assert credentials
            SigV4Auth(credentials, "es", amazon[1]).add_auth(request)
        try:
            reply = _http().send(request.prepare())
        except (ConnectionError, HTTPClientError):
            raise SearchUnavailable("OpenSearch cannot be reached; try again") from None
        if reply.status_code >= 300:
            raise _failure(reply.status_code, reply.text)
        return json.loads(reply.content)


@cache
def _http() -> URLLib3Session:
    return URLLib3Session(timeout=TIMEOUT_SECONDS)


def _failure(status: int, error: object) -> PostroomError:
    """The error for a failed request. OpenSearch's own message is left out, since it may quote a document."""
    if status == 404 and "index_not_found_exception" in str(error):
        return IndexDamaged("the search index is missing from OpenSearch")
    if status == 400 and (zones := ZONES.search(str(error))):
        return _Unbalanced(int(zones[1]))
    # A full disk's block is a 403 too.
    if status == 403 and "cluster_block_exception" not in str(error):
        return SearchUnavailable(NOT_ALLOWED)
    kind = re.search(r"\w+_exception", str(error))
    return SearchUnavailable(f"OpenSearch answered {status}" + (f" ({kind[0]})" if kind else ""))


def _source(entry: Entry) -> dict[str, Any]:
    numbers = {name: getattr(entry, name) for name in NUMBER_FIELDS}
    return {"id": entry.id, "entry": entry.packed(), **entry.words_by_field(), **numbers}


def _query(clause: Clause) -> dict[str, Any]:
    if isinstance(clause, Phrase):
        query = {"match_phrase": {clause.field: " ".join(clause.words)}}
        return query if clause.score is None else _scoring(query, clause.score)
    if isinstance(clause, Beginning):
        return _scoring({"prefix": {clause.field: clause.text}}, clause.score)
    if isinstance(clause, Between):
        bounds = {name: at for name, at in (("gte", clause.low), ("lte", clause.high)) if math.isfinite(at)}
        return _scoring({"range": {clause.field: bounds}}, 0)
    return {"bool": {"must" if isinstance(clause, AllOf) else "should": list(map(_query, clause.clauses))}}


def _scoring(query: dict[str, Any], score: float) -> dict[str, Any]:
    return {"constant_score": {"filter": query, "boost": score}}
