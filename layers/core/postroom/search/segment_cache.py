"""The segments that this process keeps on its own disk."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from postroom.search.index import IndexDamaged

FETCHES_AT_ONCE = 8
# With less free than this, other teams' segments make way.
SPARE_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Segment:
    """One immutable piece of an index."""

    id: str
    generation: int  # of the commit for which it was made
    count: int
    size: int  # its entries'

    @property
    def name(self) -> str:
        return f"{self.generation}-{self.id.replace('-', '')}"


class Shelf:
    """The local copies of one index's segments."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[Segment, list[str]] = {}
        self._open: tuple[Sequence[Segment], Any] | None = None

    def reader(
        self,
        segments: Sequence[Segment],
        fetch: Callable[[Segment], bytes],
        open: Callable[[Path, Sequence[Segment]], Any],
    ) -> Any:
        """Fetches the segments and gives what `open` makes of them. It is cached until others are asked for."""
        if not self._open or self._open[0] != segments:
            self._open = None
            if missing := [each for each in segments if each not in self._files]:
                self._make_room()
                with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
                    list(pool.map(lambda segment: self.add(segment, fetch(segment)), missing))
            self._open = list(segments), open(self._folder, segments)
        return self._open[1]

    def add(self, segment: Segment, packed: bytes) -> None:
        try:
            # Unpacked aside, so that a damaged one or a full disk leaves no file that nobody knows of.
            with zipfile.ZipFile(io.BytesIO(packed)) as archive, tempfile.TemporaryDirectory() as aside:
                for path in [Path(archive.extract(name, aside)) for name in archive.namelist()]:
                    path.replace(self._folder / path.name)
                self._files[segment] = archive.namelist()
        except zipfile.BadZipFile:
            raise IndexDamaged("a part of the search index is damaged") from None

    def keep_only(self, segments: Sequence[Segment]) -> None:
        for segment in self._files.keys() - set(segments):
            self._open = None
            for name in self._files.pop(segment):
                (self._folder / name).unlink()

    def _make_room(self) -> None:
        for other in _SHELVES.values():
            if other is not self and shutil.disk_usage(self._folder).free < SPARE_BYTES:
                other.keep_only([])


_SHELVES: dict[str, Shelf] = {}


@cache
def _root() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="postroom-search-")


def shelf(name: str) -> Shelf:
    if name not in _SHELVES:
        _SHELVES[name] = Shelf(Path(tempfile.mkdtemp(dir=_root().name)))
    return _SHELVES[name]
