"""Each document's passages as vectors, in segments beside the index of words. Only the `search` function runs it."""

import io
import json
import re
import uuid
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from postroom.inference import packed_layers
from postroom.inference.embedder import LAYER, Embedder
from postroom.search.index import PAGE_BREAK, Clause, Entry, Index
from postroom.search.segment_cache import Segment
from postroom.search.segments import Segmented
from postroom.storage.objects import Folder
from postroom.storage.store import Store

MAX_PASSAGES, PASSAGE_LENGTH = 200, 400
# Chosen with all-MiniLM-L6-v2. A model whose cosines run higher gives more hits, in the same order.
LEAST_COSINE = 0.4
NEAREST = 100


@dataclass(frozen=True)
class Passages:
    id: str
    version_id: str
    lines: list[str]  # each after as many PAGE_BREAKs as its page's number
    # Made when a segment is, so that a document whose text has not changed is not embedded again.
    vectors: Any = field(default=None, compare=False)

    @property
    def size(self) -> int:
        return 400 * len(self.lines)


def _passages(entry: Entry) -> Passages:
    lines: dict[str, str] = {}
    for page, text in enumerate(entry.text.split(PAGE_BREAK)):
        for line in text.splitlines():
            # A word by itself, such as a label, is a little like everything.
            if " " in (words := _words(line)) and len(lines) < MAX_PASSAGES:
                lines.setdefault(words, PAGE_BREAK * page + " ".join(line.split())[:PASSAGE_LENGTH])
    return Passages(entry.id, entry.version_id, list(lines.values()))


def _words(line: str) -> str:
    """The line's words, without amounts and codes, which say nothing of what it is about."""
    return " ".join(re.findall(r"\b[^\W\d]{2,}\b", line[:PASSAGE_LENGTH]))


def _numpy() -> Any:
    packed_layers.unpack(LAYER)
    import numpy

    return numpy


class _Reader:
    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        numpy, self._entries = _numpy(), []
        for segment in segments:
            vectors, start = numpy.load(folder / f"{segment.id}.npy"), 0
            for id, version_id, lines in json.loads((folder / f"{segment.id}.json").read_bytes()):
                self._entries.append(Passages(id, version_id, lines, vectors[start : start + len(lines)]))
                start += len(lines)

    def entries(self) -> Iterator[Passages]:
        return iter(self._entries)


class Meanings(Segmented[Passages, _Reader]):
    def __init__(self, store: Store, team: str, embedder: Embedder) -> None:
        super().__init__(Folder(store, f"search/{team}/meanings/"), f"meanings {embedder.identity}")
        self._embedder = embedder

    def nearest(self, text: str) -> list[Entry]:
        """The documents nearest in meaning to `text`, nearest first, each with its best passage as its text."""
        numpy = _numpy()

        sought = numpy.array(self._embedder.embed([text], query=True)[0], "float32") / 127
        scored = []
        for each in self._whole().entries():
            cosines = each.vectors @ sought
            if cosines[best := cosines.argmax()] >= LEAST_COSINE:
                scored.append((-cosines[best], each.id, each.version_id, each.lines[best]))
        return [Entry(id, "", version_id, line) for _, id, version_id, line in sorted(scored)[:NEAREST]]

    def _build(self, entries: Sequence[Passages], generation: int) -> tuple[Segment, bytes]:
        numpy = _numpy()

        def vectors(each: Passages) -> Any:
            if each.vectors is not None:
                return each.vectors
            embedded = self._embedder.embed([_words(line.strip()) for line in each.lines], query=False)
            return (numpy.array(embedded) * 127).round().astype("int8")

        segment = Segment(uuid.uuid4().hex, generation, len(entries), sum(each.size for each in entries))
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            listed = [(each.id, each.version_id, each.lines) for each in entries]
            archive.writestr(f"{segment.id}.json", json.dumps(listed))
            with archive.open(f"{segment.id}.npy", "w") as file:
                numpy.save(file, numpy.concatenate(list(map(vectors, entries))))
        return segment, zipped.getvalue()

    def _open(self, folder: Path, segments: Sequence[Segment]) -> _Reader:
        return _Reader(folder, segments)


class WithMeanings:
    """An index of words, and the vectors that are kept in step with it."""

    def __init__(self, words: Index, meanings: Meanings) -> None:
        self._words, self._meanings = words, meanings
        self.identity = f"{words.identity}, {meanings.identity}"

    def update(self, ids: Collection[str], load: Callable[[], Iterable[Entry]]) -> None:
        self._words.update(ids, load)
        self._meanings.update(ids, lambda: (each for each in map(_passages, load()) if each.lines))

    def search(self, clause: Clause, start: int, count: int) -> Iterator[Entry]:
        return self._words.search(clause, start, count)

    def erase_leftovers(self) -> None:
        self._words.erase_leftovers()
        self._meanings.erase_leftovers()

    def ids(self) -> set[str]:
        return self._words.ids() | self._meanings.ids()

    def clear(self) -> None:
        self._words.clear()
        self._meanings.clear()
