"""The last release's code, for a benchmark to race."""

import compileall
import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMIT = "99758e9"
ROOT = Path(__file__).parents[1]


@contextmanager
def released() -> Iterator[Path]:
    """A temporary folder with the release's files. To run it, put its `layers/core` on PYTHONPATH."""
    packed = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with tempfile.TemporaryDirectory() as name, tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(name, filter="data")
        compileall.compile_dir(Path(name, "layers/core"), quiet=1)
        yield Path(name)
