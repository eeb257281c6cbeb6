"""A function's temporary files. Lambda's /tmp outlives a timeout or a crash, after which nothing has tidied up."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path


@cache
def lasting() -> Path:
    """The folder for what a later process may use again."""
    (folder := Path(tempfile.gettempdir(), "postroom")).mkdir(mode=0o700, exist_ok=True)
    return folder


def take_over() -> None:
    """Sends all of this process's temporary files to a folder of its own, and removes those of dead processes."""
    (processes := lasting() / "processes").mkdir(exist_ok=True)
    with locked(processes):  # or a new folder could be taken for a dead one's before it is locked
        for folder in processes.iterdir():
            with suppress(BlockingIOError), locked(folder, wait=False):
                shutil.rmtree(folder, ignore_errors=True)
        own = tempfile.mkdtemp(dir=processes)
        _lock(os.open(own, os.O_RDONLY), wait=True)  # never closed, so it is held until the process ends
    tempfile.tempdir = os.environ["TMPDIR"] = own


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Keeps other processes and threads out. The system lets go of the lock if its holder is killed."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        _lock(handle, wait=wait)
        yield
    finally:
        os.close(handle)


def _lock(handle: int, *, wait: bool) -> None:
    import fcntl  # Windows has none, and runs no function either

    fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
