"""The default index: tantivy's segments in the work bucket, read together from the function's own disk."""

import io
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur, Query

from postroom.search.index import (
    INDEX_FORMAT,
    NUMBER_FIELDS,
    WORD_FIELDS,
    AllOf,
    Beginning,
    Between,
    Clause,
    Entry,
    Phrase,
)
from postroom.search.segment_cache import Segment
from postroom.search.segments import Segmented
from postroom.storage.objects import Folder
from postroom.storage.store import Store

WRITER_BYTES = 1_000_000_000  # more than any segment takes, so that tantivy never cuts one in two


class BucketIndex(Segmented[Entry, "Reader"]):
    def __init__(self, store: Store, team: str) -> None:
        super().__init__(Folder(store, f"search/{team}/words/"), f"bucket {INDEX_FORMAT}")

    def search(self, clause: Clause, start: int, count: int) -> Iterator[Entry]:
        return self._whole().search(clause, start, count)

    def _build(self, entries: Sequence[Entry], generation: int) -> tuple[Segment, bytes]:
        return _build(entries, generation)

    def _open(self, folder: Path, segments: Sequence[Segment]) -> "Reader":
        return Reader(folder, segments)


@cache
def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_bytes_field("entry", stored=True)
    for name in WORD_FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in NUMBER_FIELDS:
        builder.add_float_field(name, fast=True)
    return builder.build()


@cache
def _empty_meta() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        tantivy.Index(_schema(), folder)
        return json.loads(Path(folder, "meta.json").read_bytes())


def _build(entries: Sequence[Entry], generation: int) -> tuple[Segment, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        index = tantivy.Index(_schema(), folder)
        index.config_reader("manual")
        writer = index.writer(WRITER_BYTES, num_threads=1)
        for entry in entries:
            writer.add_document(_document(entry))
        writer.commit()
        writer.wait_merging_threads()
        [made] = json.loads(Path(folder, "meta.json").read_bytes())["segments"]
        segment = Segment(made["segment_id"], generation, len(entries), sum(each.size for each in entries))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for path in Path(folder).glob(f"{segment.id.replace('-', '')}.*"):
                archive.write(path, path.name)
    return segment, packed.getvalue()


def _document(entry: Entry) -> tantivy.Document:
    document = tantivy.Document()
    document.add_bytes("entry", entry.packed().encode())
    for name, words in entry.words_by_field().items():
        document.add_text(name, words)
    for name in NUMBER_FIELDS:
        for number in getattr(entry, name):
            document.add_float(name, number)
    return document


class Reader:
    """Searches the segments whose files have been unpacked in `folder`."""

    def __init__(self, folder: Path, segments: Iterable[Segment]) -> None:
        listed = [{"segment_id": each.id, "max_doc": each.count, "deletes": None} for each in segments]
        (folder / "meta.json").write_text(json.dumps(_empty_meta() | {"segments": listed}))
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._searcher = index.searcher()

    def search(self, clause: Clause, start: int, count: int) -> Iterator[Entry]:
        hits = self._searcher.search(_query(clause), count, count=False, offset=start).hits
        return (self._entry(address) for _, address in hits)

    def entries(self) -> Iterator[Entry]:
        hits = self._searcher.search(Query.all_query(), self._searcher.num_docs or 1, count=False).hits
        return (self._entry(address) for _, address in hits)

    def _entry(self, address: tantivy.DocAddress) -> Entry:
        return Entry.unpack(self._searcher.doc(address)["entry"][0])


def _query(clause: Clause) -> Query:
    schema = _schema()
    if isinstance(clause, Phrase):
        if len(clause.words) > 1:
            query = Query.phrase_query(schema, clause.field, list(clause.words))
        else:
            query = Query.term_query(schema, clause.field, clause.words[0], "freq")
        return query if clause.score is None else Query.const_score_query(query, clause.score)
    if isinstance(clause, Beginning):
        query = Query.fuzzy_term_query(schema, clause.field, clause.text, distance=0, prefix=True)
        return Query.const_score_query(query, clause.score)
    if isinstance(clause, Between):
        query = Query.range_query(schema, clause.field, tantivy.FieldType.Float, clause.low, clause.high)
        return Query.const_score_query(query, 0)
    occur = Occur.Must if isinstance(clause, AllOf) else Occur.Should
    return Query.boolean_query([(occur, _query(each)) for each in clause.clauses])
