"""PDF text with word boxes, beside pdfplumber: `python -m benchmarks.pdf_text [FILE.pdf ...]`.

With no files it reads an invented statement. It then shows how time and memory grow from 100 to 1,000 pages,
and what it costs to refuse a file past each limit. Times are CPU times.
"""

import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pdfplumber

from postroom.formats.readers import read
from tests import samples
from tests.oversized import OVERSIZED

MEMORY_CAP = 512 * 2**20
# Runs in a process of its own, so that the peak is that of one file.
MEASURE = f"""
import json, pathlib, re, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
from postroom.formats.readers import pdf, read
from postroom.errors import LimitExceeded
content, start, refused = pathlib.Path(sys.argv[1]).read_bytes(), time.process_time(), False
try:
    read(content)
except LimitExceeded:
    refused = True
seconds = time.process_time() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())
print(json.dumps([refused, seconds, int(peak[1]) / 1024]))
"""


def statement(pages: int) -> bytes:
    def rows(page: int) -> list[str]:
        return [
            f"Ruled notebooks, batch {page}-{row}\t{row} boxes\t4.50\t{4.5 * row:.2f}" for row in range(40)
        ]

    return bytes(samples.pdf(*map(rows, range(pages))))


def with_postroom(content: bytes) -> int:
    return sum(len(unit.words) for unit in read(content).units)


def with_pdfplumber(content: bytes) -> int:
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        return sum(len(page.extract_words()) for page in pdf.pages)


def timed(reader: Callable[[bytes], int], files: list[bytes]) -> tuple[float, int]:
    start = time.process_time()
    words = sum(map(reader, files))
    return time.process_time() - start, words


def alone(content: bytes) -> tuple[bool, float, float]:
    """Whether the file was refused, the seconds, and the peak in MB. Needs Linux."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content)
        refused, seconds, megabytes = json.loads(
            subprocess.check_output([sys.executable, "-c", MEASURE, file.name])
        )
    return refused, seconds, megabytes


def compare(files: list[bytes]) -> None:
    pages = sum(len(read(content).pages) for content in files)
    rounds = [(timed(with_postroom, files), timed(with_pdfplumber, files)) for _ in range(3)]
    (ours, our_words), (theirs, their_words) = map(min, zip(*rounds, strict=True))
    print(f"Postroom   {pages / ours:6.0f} pages/s  {our_words:,} words on {pages} pages")
    print(f"pdfplumber {pages / theirs:6.0f} pages/s  {their_words:,} words")
    print(f"ratio      {theirs / ours:6.1f}x")


def growth() -> None:
    (_, short, short_peak), (_, long, long_peak) = alone(statement(100)), alone(statement(1000))
    print(f"\n  100 pages {short:5.2f} s  {short_peak:4.0f} MB")
    print(f"1,000 pages {long:5.2f} s  {long_peak:4.0f} MB  {long / short:.1f}x the time\n")


def refusals() -> None:
    for name, (_, build) in OVERSIZED.items():
        refused, seconds, peak = alone(build())
        print(f"{name:22} {'refused' if refused else 'NOT REFUSED'} {seconds:5.2f} s  {peak:4.0f} MB")


if __name__ == "__main__":
    compare([Path(name).read_bytes() for name in sys.argv[1:]] or [statement(30)])
    if not sys.argv[1:]:
        growth()
        refusals()
