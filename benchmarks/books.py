"""Export and backup on the local stack: `python -m benchmarks.books`."""

import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from postroom.cli.remote.client import Client
from postroom.cli.remote.common import AT_ONCE
from tests.e2e.harness import POSTROOM, postroom_local
from tests.e2e.ledger import enter


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def postroom(*arguments: str | Path) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    started, process = (
        time.perf_counter(),
        subprocess.Popen([POSTROOM, *arguments], stdout=subprocess.DEVNULL),
    )
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, used.ru_maxrss / 1024


def fill(team: Any, numbers: range) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: enter(team, f"A-{n}", date=f"2031-{n % 12 + 1:02}-15"), numbers))


def fetch_each_file() -> None:
    """How the first release exported: a link and a download for each invoice."""
    client = Client()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda each: client.download(each["id"], io.BytesIO()), client.items("/documents")))


def main(folder: Path) -> None:
    with postroom_local(folder / "state") as stack:
        os.environ["POSTROOM_STATE"], team, backups = str(stack.state), stack.own_team(), []
        for numbers in (range(100), range(100, 1_000)):
            fill(team, numbers)
            backups.append(postroom("backup", folder / f"backup-{numbers.stop}"))
            print(f"Backing up {numbers.stop} documents: {backups[-1][0]:.1f} s, {backups[-1][1]:.0f} MB")
        print(f"Ten times the documents took {backups[1][0] / backups[0][0]:.1f} times as long")
        ours, theirs = postroom("export", "--out", folder / "all.csv")[0], timed(fetch_each_file)
        print(
            f"Exporting 1,000: {ours:.1f} s; fetching a file for each: {theirs:.1f} s; {ours / theirs:.2f}×"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
