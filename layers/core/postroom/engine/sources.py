"""The files that a command's arguments name, each with a place for its outputs that no other has."""

import os
import unicodedata
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from postroom.engine.folder_host import written_in


@dataclass(frozen=True)
class Source:
    path: Path
    # Where its outputs go, below the folder for all outputs.
    folder: Path = Path()
    # Divides it by hand.
    pages: str = ""

    @property
    def name(self) -> str:
        """What tells it from the others of its batch."""
        return (self.folder / self.path.name).as_posix()


def find_sources(arguments: Sequence[Path], own: Collection[Path] = ()) -> list[Source]:
    """Each file once, in order. Folders are read to any depth, without the files and folders in `own`."""
    seen: set[Path] = set()
    groups: list[tuple[Path, list[Source]]] = []
    for argument in arguments:
        base, paths = (
            (argument, _files(argument, own)) if argument.is_dir() else (argument.parent, [argument])
        )
        groups.append((_real(base), group := []))
        for path in paths:
            if (identity := _real(path.parent) / path.name) not in seen:
                seen.add(identity)
                group.append(Source(path, path.parent.relative_to(base)))
    return list(_numbered(_under_their_folders(groups)))


def _files(top: Path, own: Collection[Path]) -> list[Path]:
    root, ours = _real(top), set(map(_real, own))
    # What holds `top` itself cannot be left out.
    left_out = [path for path in ours if not root.is_relative_to(path)]
    found, visited, waiting = [], set(), deque([top])
    while waiting:
        folder = waiting.popleft()
        if (real := _real(folder)) in visited:
            continue
        visited.add(real)
        outputs = written_in(folder) if root in ours else set()
        try:
            entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
            kinds = [(path, path.is_file(), path.is_dir()) for path in entries if path.name not in outputs]
        except OSError:
            found.append(folder)  # its run fails and says why, and the rest go on
            continue
        for path, is_file, is_folder in kinds:
            target = _real(path)
            if any(map(target.is_relative_to, left_out)):
                continue
            if is_file:
                found.append(path)
            elif is_folder and not path.is_symlink():
                waiting.appendleft(path)  # before any link, so that a folder goes by its own name
            elif is_folder and not (real.is_relative_to(target) or root.is_relative_to(target)):
                waiting.append(path)
    return sorted(found)


def _under_their_folders(groups: Sequence[tuple[Path, list[Source]]]) -> list[Source]:
    """Gives each argument that shares a name with another the part of its path in which they differ."""
    names = [set(map(_spelling, group)) for _, group in groups]
    uses = Counter(name for each in names for name in each)
    clashes = [any(uses[name] > 1 for name in each) for each in names]
    bases = [base for (base, _), clash in zip(groups, clashes, strict=True) if clash]
    common = os.path.commonpath(bases) if bases else ""
    return [
        replace(source, folder=base.relative_to(common) / source.folder) if clash else source
        for (base, group), clash in zip(groups, clashes, strict=True)
        for source in group
    ]


def _numbered(sources: Sequence[Source]) -> Iterator[Source]:
    """Moves each whose name is still another's into a folder `2`, `3` and so on."""
    wanted, taken = set(map(_spelling, sources)), set()
    for source in sources:
        if _spelling(source) in taken:
            moves = (replace(source, folder=source.folder / str(number)) for number in count(2))
            source = next(move for move in moves if _spelling(move) not in wanted)
            wanted.add(_spelling(source))
        taken.add(_spelling(source))
        yield source


def _spelling(source: Source) -> str:
    """The same for names that some file systems take for one."""
    return unicodedata.normalize("NFC", source.name).casefold()


def _real(path: Path) -> Path:
    """Unlike `resolve`, it does not raise for a link that leads to itself."""
    return Path(os.path.realpath(path))
