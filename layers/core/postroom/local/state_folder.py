"""Locking the emulator's folder, and tidying what any stop left in it. `ministack_journal.py` writes it."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from postroom.errors import Conflict

WAIT_SECONDS = 90
STAGED = ".tmp"
SIDECAR = ".meta.json"


@contextmanager
def opened(data: Path) -> Iterator[int]:
    """Locks and tidies the folder. Yields the lock for the emulator, which still saves after its parent dies."""
    data.mkdir(exist_ok=True)
    with (data / "lock").open("w") as lock:
        deadline = time.monotonic() + WAIT_SECONDS
        while not _took(lock.fileno()):
            if time.monotonic() > deadline:
                raise Conflict(f"an emulator is still running from {data}")
            time.sleep(0.1)
        _settle(data)
        yield lock.fileno()


def write_privately(path: Path, text: str) -> None:
    partial = path.with_suffix(".partial")
    partial.touch(mode=0o600)
    partial.write_text(text)
    partial.replace(path)


def _took(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _settle(data: Path) -> None:
    """Finishes or drops interrupted saves. Files are staged in order: if the last is whole all go in, else none."""
    services = data / "services"
    if _is_whole(last := services / f"cloudformation.json{STAGED}"):
        _move_in(*(set(services.glob(f"*{STAGED}")) - {last}), last)
    for sidecar in list((data / "s3").rglob(f"*{SIDECAR}{STAGED}")):
        if _is_whole(sidecar):
            _move_in(sidecar.with_name(sidecar.name.removesuffix(SIDECAR + STAGED) + STAGED), sidecar)
    for staged in list(data.rglob(f"*{STAGED}")):
        if staged.is_file():
            staged.unlink()


def _is_whole(file: Path) -> bool:
    try:
        return isinstance(json.loads(file.read_bytes()), dict)
    except (OSError, ValueError):
        return False


def _move_in(*staged: Path) -> None:
    for file in filter(Path.exists, staged):
        file.replace(file.with_suffix(""))
