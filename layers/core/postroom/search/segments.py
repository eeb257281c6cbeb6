"""Entries in the work bucket: segments, and a commit that lists them.

A segment is small and never changes. To change or remove an entry, its segment is written again without it, so
the cost does not grow with the team and no removed word stays behind. New entries make a segment of their own,
and small ones are joined as they pile up. A conditional PUT of the commit makes all of it happen, or none.
"""

import json
import time
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from postroom.search.index import IndexDamaged
from postroom.search.segment_cache import FETCHES_AT_ONCE, Segment, shelf
from postroom.storage import conditional_objects
from postroom.storage.objects import Folder
from postroom.storage.table import tries

COMMIT = "commit"
MAX_ENTRIES, MAX_SIZE = 2_000, 4_000_000  # of a segment; one entry may be larger by itself


class Sized(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def size(self) -> int: ...


class Readable(Protocol):
    def entries(self) -> Iterator[Any]: ...


E = TypeVar("E", bound=Sized)
R = TypeVar("R", bound=Readable)


@dataclass(frozen=True)
class Commit:
    generation: int
    segments: list[Segment]
    etag: str


class _Replaced(Exception):
    """A segment has gone, since a later commit no longer lists it."""


class Segmented(Generic[E, R]):
    """The base of an index that is stored as segments. A subclass says how a segment is made and read."""

    def __init__(self, folder: Folder, identity: str) -> None:
        self.identity = identity
        self._folder, self._shelf = folder, shelf(folder.prefix)

    def _build(self, entries: Sequence[E], generation: int) -> tuple[Segment, bytes]:
        """A segment, and its files as a zip."""
        raise NotImplementedError

    def _open(self, folder: Path, segments: Sequence[Segment]) -> R:
        raise NotImplementedError

    def ids(self) -> set[str]:
        self._shelf.keep_only([])
        return {entry.id for entry in self._whole().entries()}

    def update(self, ids: Collection[str], load: Callable[[], Iterable[E]]) -> None:
        for _ in tries():
            # Read before the entries are, so that a slow update cannot undo a later one.
            last = self._last_commit()
            try:
                listed = self._changed(last, set(ids), load())
            except _Replaced:
                self._require_later(last)
                continue
            # Even with nothing changed it is written, to stop a slower update that saw something else.
            if conditional_objects.replace(
                self._folder, COMMIT, self._commit(last.generation + 1, listed), last.etag
            ):
                self._discard(set(last.segments) - set(listed))
                self._shelf.keep_only(listed)
                return
            self.erase_leftovers()

    def erase_leftovers(self) -> None:
        """Deletes unlisted segments, left by a crash or a lost race. A later generation's may yet be committed."""
        last = self._last_commit()
        listed = {segment.name for segment in last.segments}
        names = (
            name for name in self._folder.names() if name != COMMIT and name.partition(".")[0] not in listed
        )
        self._folder.delete(name for name in names if int(name.partition("-")[0]) <= last.generation)

    def clear(self) -> None:
        # No index commits once a microsecond, so this is later than every generation so far.
        self._folder.put(COMMIT, self._commit(time.time_ns() // 1000, []))
        self.erase_leftovers()

    def _commit(self, generation: int, listed: list[Segment]) -> bytes:
        return zlib.compress(json.dumps([self.identity, generation, list(map(astuple, listed))]).encode())

    def _last_commit(self) -> Commit:
        if not (found := conditional_objects.read(self._folder, COMMIT)):
            raise IndexDamaged("the search index is missing")
        try:
            identity, generation, listed = json.loads(zlib.decompress(found[0]))
        except (zlib.error, ValueError):
            raise IndexDamaged("the search index's list of its parts is damaged") from None
        if identity != self.identity:
            raise IndexDamaged("the search index was made with other settings")
        return Commit(generation, [Segment(*each) for each in listed], found[1])

    def _whole(self) -> R:
        return self._latest(lambda listed: listed)

    def _part(self, ids: set[str]) -> R:
        """The segments that may hold these entries."""
        return self._latest(lambda listed: self._that_may_hold(listed, ids))

    def _latest(self, choose: Callable[[list[Segment]], list[Segment]]) -> R:
        for _ in tries():
            last = self._last_commit()
            self._shelf.keep_only(last.segments)
            try:
                return self._reader(choose(last.segments))
            except _Replaced:
                self._require_later(last)
        raise AssertionError("`tries` raises after the last")

    def _require_later(self, commit: Commit) -> None:
        if self._last_commit().etag == commit.etag:
            raise IndexDamaged("a part of the search index is missing")

    def _reader(self, wanted: Sequence[Segment]) -> R:
        reader: R = self._shelf.reader(wanted, lambda segment: self._get(f"{segment.name}.zip"), self._open)
        return reader

    def _get(self, name: str) -> bytes:
        if (content := self._folder.get(name)) is None:
            raise _Replaced
        return content

    def _changed(self, last: Commit, ids: set[str], loaded: Iterable[E]) -> list[Segment]:
        generation, fresh = last.generation + 1, {entry.id: entry for entry in loaded}
        listed, made = list(last.segments), []
        for segment in self._that_may_hold(listed, ids):
            entries = list(self._reader([segment]).entries())
            same = {entry.id for entry in entries if entry.id not in ids or fresh.get(entry.id) == entry}
            fresh = {id: entry for id, entry in fresh.items() if id not in same}
            if len(same) < len(entries):
                listed.remove(segment)
                made += self._write([entry for entry in entries if entry.id in same], generation)
        listed += made
        joining = list(fresh.values())
        # As in counting in binary, an entry is written again only when its segment grows by half.
        for segment in sorted(listed, key=lambda each: each.count):
            fits = _fits(len(joining) + segment.count, sum(entry.size for entry in joining) + segment.size)
            if fits and segment.count < 2 * len(joining):
                listed.remove(segment)
                joining += self._reader([segment]).entries()
        self._discard(set(made) - set(listed))
        return listed + self._write(joining, generation)

    def _that_may_hold(self, listed: list[Segment], ids: set[str]) -> list[Segment]:
        def marks(segment: Segment) -> "array[int]":
            if not (kept := _marks_of(segment)):
                kept.frombytes(self._get(f"{segment.name}.ids"))
            return kept

        wanted = set(map(_mark, ids))
        with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
            found = zip(listed, pool.map(marks, listed), strict=True)
            return [segment for segment, held in found if not wanted.isdisjoint(held)]

    def _write(self, entries: list[E], generation: int) -> list[Segment]:
        made = []
        for part in _in_segments(entries):
            segment, packed = self._build(part, generation)
            _marks_of(segment).extend(_mark(entry.id) for entry in part)
            self._folder.put(f"{segment.name}.zip", packed)
            self._folder.put(f"{segment.name}.ids", _marks_of(segment).tobytes())
            self._shelf.add(segment, packed)
            made.append(segment)
        return made

    def _discard(self, gone: Iterable[Segment]) -> None:
        self._folder.delete(f"{segment.name}.{part}" for segment in gone for part in ("zip", "ids"))


def _mark(id: str) -> int:
    """A four-byte hash of an entry's id. These tell which segment may hold it, without fetching any."""
    return zlib.crc32(id.encode())


@lru_cache(maxsize=5_000)
def _marks_of(segment: Segment) -> "array[int]":
    """The cached array of a segment's id hashes. It is empty until the caller fills it."""
    return array("I")


def _fits(count: int, size: int) -> bool:
    return count <= MAX_ENTRIES and size <= MAX_SIZE


def _in_segments(entries: list[E]) -> Iterator[list[E]]:
    part: list[E] = []
    size = 0
    for entry in entries:
        if part and not _fits(len(part) + 1, size + entry.size):
            yield part
            part, size = [], 0
        part.append(entry)
        size += entry.size
    if part:
        yield part
