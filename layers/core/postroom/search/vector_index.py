"""Each document's passages as vectors, in segments beside the index of words. Only `meanings` runs it."""

import io
import json
import re
import uuid
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from postroom.inference import packed_layers
from postroom.inference.embedder import LAYER, Embedder, Vector
from postroom.search import vector_outbox
from postroom.search.index import PAGE_BREAK, Entry
from postroom.search.segment_cache import Segment
from postroom.search.segments import Segmented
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
    vectors: Any = field(default=None, compare=False)  # a row for each line, once they are known

    @property
    def size(self) -> int:
        return 400 * len(self.lines)


def passages(id: str, version_id: str, paged: str) -> Passages:
    lines: dict[str, str] = {}
    for page, text in enumerate(paged.split(PAGE_BREAK)):
        for line in text.splitlines():
            # A word by itself, such as a label, is a little like everything.
            if " " in (words := _words(line)) and len(lines) < MAX_PASSAGES:
                lines.setdefault(words, PAGE_BREAK * page + " ".join(line.split())[:PASSAGE_LENGTH])
    return Passages(id, version_id, list(lines.values()))


def _words(line: str) -> str:
    """The line's words, without amounts and codes, which say nothing of what it is about."""
    return " ".join(re.findall(r"\b[^\W\d]{2,}\b", line[:PASSAGE_LENGTH]))


def _numpy() -> Any:
    packed_layers.unpack(LAYER)
    import numpy

    return numpy


class Known:
    """Vectors by the words that they stand for, so that no line is embedded twice."""

    def __init__(self, stored: Iterable[Passages]) -> None:
        self._vectors = {
            _words(line.strip()): vector
            for each in stored
            for line, vector in zip(each.lines, each.vectors, strict=True)
        }

    def add(self, embedded: Iterable[tuple[str, Vector]]) -> None:
        for words, vector in embedded:
            self._vectors[words] = (_numpy().array(vector) * 127).round().astype("int8")

    def lacking(self, passages: Passages) -> list[str]:
        return [words for line in passages.lines if (words := _words(line.strip())) not in self._vectors]

    def part_of(self, passages: Passages) -> Passages | None:
        """The lines that have vectors, with them. A long document may take several turns."""
        vectors = {line: self._vectors.get(_words(line.strip())) for line in passages.lines}
        had = {line: vector for line, vector in vectors.items() if vector is not None}
        return replace(passages, lines=list(had), vectors=_numpy().stack(list(had.values()))) if had else None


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


def identity_of(embedder: Embedder | None) -> str:
    return f"meanings {embedder.identity}" if embedder else ""


class Meanings(Segmented[Passages, _Reader]):
    def __init__(self, store: Store, team: str, embedder: Embedder) -> None:
        super().__init__(vector_outbox.folder(store, team), identity_of(embedder))
        self._embedder = embedder

    def known(self, ids: Collection[str]) -> Known:
        wanted = set(ids)
        return Known(each for each in self._part(wanted).entries() if each.id in wanted)

    def nearest(self, text: str) -> list[Entry]:
        """The documents nearest in meaning to `text`, nearest first, each with its best passage as its text."""
        if not (stored := list(self._whole().entries())):
            return []
        sought = _numpy().array(self._embedder.embed([text], query=True)[0], "float32") / 127
        scored = []
        for each in stored:
            cosines = each.vectors @ sought
            if cosines[best := cosines.argmax()] >= LEAST_COSINE:
                scored.append((-cosines[best], each.id, each.version_id, each.lines[best]))
        return [Entry(id, "", version_id, line) for _, id, version_id, line in sorted(scored)[:NEAREST]]

    def _build(self, entries: Sequence[Passages], generation: int) -> tuple[Segment, bytes]:
        numpy = _numpy()

        segment = Segment(uuid.uuid4().hex, generation, len(entries), sum(each.size for each in entries))
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            listed = [(each.id, each.version_id, each.lines) for each in entries]
            archive.writestr(f"{segment.id}.json", json.dumps(listed))
            with archive.open(f"{segment.id}.npy", "w") as file:
                numpy.save(file, numpy.concatenate([each.vectors for each in entries]))
        return segment, zipped.getvalue()

    def _open(self, folder: Path, segments: Sequence[Segment]) -> _Reader:
        return _Reader(folder, segments)
