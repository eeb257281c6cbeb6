"""A backup's files. Every one of them is named by a checksum, or has its checksum in `backup.json`."""

import fcntl
import gzip
import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from postroom.errors import Conflict, InvalidInput

FORMAT = 1
MANIFEST, JOURNAL, FILES = "backup.json", "unfinished.jsonl", "files"


class Damaged(InvalidInput):
    code = "damaged_backup"

    def __init__(self, what: str) -> None:
        super().__init__(f"the backup is damaged: {what}")


class Stored(NamedTuple):
    """One S3 object."""

    bucket: str  # documents or work
    key: str
    version: str  # its version's id; in the work bucket, its ETag
    sha256: str = ""
    content_type: str = ""
    metadata: dict[str, str] = {}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the folder, since a backup removes files that a restore or another backup may be about to read."""
        try:
            handle = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise InvalidInput(f"cannot open the folder {self.path}: {error.strerror}") from None
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        except BlockingIOError:
            raise Conflict(f"another backup or restore is using {self.path}") from None
        finally:
            os.close(handle)

    def file(self, sha256: str) -> Path:
        return self.path / FILES / sha256[:2] / sha256

    def is_sound(self, sha256: str) -> bool:
        if not self.file(sha256).is_file():
            return False
        with self.file(sha256).open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == sha256

    def add(self, chunks: Iterable[bytes]) -> str:
        with self._scratch() as file:
            file.writelines(chunks)
            return self._keep(file)

    def add_lines(self, values: Iterable[object]) -> str:
        with self._scratch() as file:
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                packed.writelines(json.dumps(each).encode() + b"\n" for each in values)
            return self._keep(file)

    def lines(self, sha256: str) -> Iterator[Any]:
        with gzip.open(self.file(sha256)) as packed:
            yield from map(json.loads, packed)

    def objects(self, manifest: dict[str, Any]) -> Iterator[Stored]:
        return (Stored(**each) for each in self.lines(manifest["objects"]))

    def manifest(self) -> dict[str, Any]:
        """Reads the manifest, and checks it and the two lists that it names against their checksums."""
        try:
            manifest: dict[str, Any] = json.loads((self.path / MANIFEST).read_bytes())
            stated = manifest.pop("sha256")
        except FileNotFoundError:
            raise InvalidInput(f"{self.path} holds no finished backup: it has no {MANIFEST}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Damaged(f"{MANIFEST} cannot be read") from None
        if stated != _checksum(manifest):
            raise Damaged(f"{MANIFEST} does not match its checksum")
        if manifest["format"] > FORMAT:
            raise InvalidInput("the backup was made by a later release of Postroom; upgrade first")
        for name in ("rows", "objects"):
            if not self.is_sound(manifest[name]):
                raise Damaged(f"its list of {name} is missing or does not match its checksum")
        return manifest

    def finish(self, manifest: dict[str, Any]) -> None:
        """Writes the manifest, which makes this backup replace the one before."""
        os.sync()
        with self._scratch() as file:
            file.write(json.dumps(manifest | {"sha256": _checksum(manifest)}, indent=2).encode())
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(self.path / MANIFEST)

    def _scratch(self) -> IO[bytes]:
        (scratch := self.path / FILES / "partial").mkdir(parents=True, exist_ok=True)
        return tempfile.NamedTemporaryFile(dir=scratch, delete=False)

    def _keep(self, file: Any) -> str:
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self.file(sha256).parent.mkdir(exist_ok=True)
        Path(file.name).replace(self.file(sha256))
        return sha256


def _checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
