"""The default index with 100,000 documents, on moto: `python -m benchmarks.search`."""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import boto3
import tantivy
from moto import mock_aws

from postroom.catalogue.lookups import documents_by_id, readable
from postroom.records.queries import RecordFilter
from postroom.search import results
from postroom.search.bucket_index import BucketIndex
from postroom.search.index import Entry
from postroom.search.query_parser import ORIGINAL
from postroom.storage.items import DocumentRow
from postroom.storage.pagination import Window
from postroom.storage.store import Store
from postroom.teams import bootstrap
from postroom.teams.access import Principal
from tests.integration.conftest import OUTPUTS, REGION, create_storage

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("abcdefghiklmnoprstuvw", k=7)) for _ in range(30_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = [WORDS[rank] for rank in (5, 50, 500, 5_000)] + [f"{WORDS[9]} {WORDS[90]}"]


def documents(numbers: range) -> list[tuple[DocumentRow, Entry]]:
    made = []
    for number in numbers:
        row = DocumentRow.begin("acme", f"inbox/{number}.pdf", None)
        row.version_id, row.visibility = "1", "team"
        lines = (" ".join(CHANCE.choices(WORDS, cum_weights=ZIPF, k=8)) for _ in range(20))
        made.append((row, Entry(row.id, row.key, "1", "\n".join(lines), tags=[ORIGINAL])))
    return made


def add(index: BucketIndex, entries: list[Entry]) -> None:
    index.update([each.id for each in entries], lambda: entries)


def bytes_for_one_more(store: Store, index: BucketIndex, first: int) -> float:
    """The mean of 32, since now and then small segments are joined."""
    moved = []

    def sent(params: dict[str, Any], **_: object) -> None:
        moved.append(
            len(params["Body"]) if isinstance(params["Body"], bytes) else len(params["Body"].getvalue())
        )

    def received(parsed: dict[str, Any], **_: object) -> None:
        moved.append(parsed.get("ContentLength", 0))

    hooks: dict[str, Any] = {
        "provide-client-params.s3.PutObject": sent,
        "after-call.s3.GetObject": received,
    }
    for event, hook in hooks.items():
        store.s3.meta.events.register(event, hook)
    for _, entry in documents(range(first, first + 32)):
        add(index, [entry])
    for event, hook in hooks.items():
        store.s3.meta.events.unregister(event, hook)
    return sum(moved) / 32


def bare_index(folder: str, entries: list[Entry]) -> tantivy.Index:
    schema = tantivy.SchemaBuilder().add_text_field("id", stored=True).add_text_field("text", stored=True)
    index = tantivy.Index(schema.build(), folder)
    writer = index.writer()
    for entry in entries:
        writer.add_document(tantivy.Document(id=entry.id, text=entry.text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def milliseconds(ask: Callable[[str], list[Any]]) -> float:
    def once(query: str) -> float:
        started = time.perf_counter()
        assert ask(query)
        return time.perf_counter() - started

    return 1000 * statistics.mean(min(once(query) for _ in range(5)) for query in QUERIES)


def main(store: Store, folder: str) -> None:
    create_storage(store)
    owner, index, made = (
        Principal.of(bootstrap.create_team(store, "acme")),
        BucketIndex(store, "acme"),
        documents(range(100_000)),
    )
    index.clear()
    add(index, [entry for _, entry in made[:1_000]])
    few = bytes_for_one_more(store, index, 200_000)
    add(index, [entry for _, entry in made[1_000:]])
    many = bytes_for_one_more(store, index, 300_000)
    print(f"One more document moves {few / 1000:.0f} kB among 1,000, and {many / 1000:.0f} kB among 100,000")
    stored = store.s3.list_objects_v2(Bucket=store.work_bucket)["Contents"]
    print(f"The index is {sum(each['Size'] for each in stored) / 1e6:.0f} MB")
    store.table.put_many([row for row, _ in made])
    bare = bare_index(folder, [entry for _, entry in made])
    searcher = bare.searcher()

    def peer(query: str) -> list[Any]:
        hits = searcher.search(bare.parse_query(query.replace(" ", " AND "), ["text"]), 21, count=False).hits
        ids = [searcher.doc(address)["id"][0] for _, address in hits]
        return readable(store, owner, documents_by_id(store, "acme", ids).values())

    ours = milliseconds(
        lambda query: results.search(store, owner, index, query, RecordFilter(), Window(20)).items
    )
    theirs = milliseconds(peer)
    print(
        f"A warm query: {ours:.0f} ms; bare tantivy and the access checks: {theirs:.0f} ms; {ours / theirs:.1f}×"
    )


if __name__ == "__main__":
    with mock_aws(), tempfile.TemporaryDirectory() as name:
        session = boto3.Session(aws_access_key_id="test", aws_secret_access_key="test", region_name=REGION)
        table, bucket, work_bucket, prefix = OUTPUTS.values()
        main(Store(table, bucket, work_bucket, prefix, session), name)
