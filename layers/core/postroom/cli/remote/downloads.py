"""Saving documents as files. S3 takes any key, and a disk does not."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client


def path_within(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return folder.joinpath(*("__" if part == ".." else part for part in parts or ["_"]))


def waves(targets: Sequence[Path]) -> list[list[int]]:
    """The targets' indexes, in groups that can be saved at once.

    Whether `A.pdf` is `a.pdf` is the disk's to say, so of such names the later is tried after the earlier.
    """
    groups: list[list[int]] = []
    seen: dict[str, int] = {}
    for index, target in enumerate(targets):
        folded = unicodedata.normalize("NFC", str(target)).casefold()
        seen[folded] = seen.get(folded, -1) + 1
        if seen[folded] == len(groups):
            groups.append([])
        groups[seen[folded]].append(index)
    return groups


class Saver:
    """It never writes over a file that it has saved itself."""

    def __init__(self, client: "Client", version: str | None) -> None:
        self._client, self._version = client, version
        self._keys_by_file: dict[tuple[int, int], str] = {}

    def save(self, id: str, key: str, target: Path) -> None:
        """A download that breaks off leaves an existing file as it was."""
        partial = target.parent / f".{id}.partial"
        try:
            if target.exists() and (other := self._keys_by_file.get(_identity(target))):
                raise PostroomError(f"{target} is taken by {other}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                self._client.download(id, file, self._version)
            partial.replace(target)
            self._keys_by_file[_identity(target)] = key
        except (OSError, ValueError) as error:
            raise PostroomError(f"cannot write {target}: {getattr(error, 'strerror', error)}") from None
        finally:
            with suppress(OSError, ValueError):
                partial.unlink()


def _identity(file: Path) -> tuple[int, int]:
    status = file.lstat()
    return status.st_dev, status.st_ino
