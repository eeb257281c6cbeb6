"""Libraries that a Lambda carries as an archive, because unzipped they would pass its 250 MB."""

import shutil
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

SUFFIX = ".packed.zip"

_one_at_a_time = threading.Lock()


def unpack(layer: str) -> Path:
    """Makes the layer's libraries importable, and returns their folder. Outside a Lambda they are installed."""
    with _one_at_a_time:
        folder = _unpacked(layer)
    return Path(folder.name if folder else sys.prefix)


@cache
def _unpacked(layer: str) -> tempfile.TemporaryDirectory[str] | None:
    for root in filter(None, sys.path):
        if (archive := Path(root, layer + SUFFIX)).is_file():
            folder = tempfile.TemporaryDirectory(prefix=f"{layer}-")
            shutil.unpack_archive(archive, folder.name)
            sys.path.append(folder.name)
            return folder  # the cache keeps it for as long as the process lives
    return None
