"""Libraries that a Lambda carries as an archive, because unzipped they would pass its 250 MB."""

import hashlib
import shutil
import sys
import zipfile
from functools import cache
from pathlib import Path

from postroom import scratch

SUFFIX = ".packed.zip"


@cache
def unpack(layer: str) -> Path:
    """Makes the layer's libraries importable, and returns their folder. Outside a Lambda they are installed."""
    for root in filter(None, sys.path):
        if (archive := Path(root, layer + SUFFIX)).is_file():
            folder = _unpacked(layer, archive)
            sys.path.append(str(folder))
            return folder
    return Path(sys.prefix)


def _unpacked(layer: str, path: Path) -> Path:
    """The archive's one copy on this disk, which an earlier process may have made. It is named only once whole."""
    (copies := scratch.lasting() / layer).mkdir(exist_ok=True)
    with zipfile.ZipFile(path) as archive, scratch.locked(copies):
        listed = repr([(member.filename, member.CRC) for member in archive.infolist()])
        folder, partial = copies / hashlib.sha256(listed.encode()).hexdigest()[:16], copies / "partial"
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            archive.extractall(partial)
            partial.rename(folder)
    return folder
