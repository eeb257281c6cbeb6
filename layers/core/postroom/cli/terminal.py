"""Printing. File names and documents' words are shown as text, never as markup or control codes."""

import re
import sys
from collections.abc import Iterable, Sequence

from postroom import jsondata
from postroom.cli.hints import with_hint

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub("\ufffd", str(text))


def say(text: object) -> None:
    print(printable(text), flush=True)


def complain(text: object, level: str = "error") -> None:
    print(f"{level}: {with_hint(printable(text))}", file=sys.stderr, flush=True)


def show_progress(text: str) -> None:
    """A line on stderr, which on a terminal the next one replaces."""
    print(f"{text}…", end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(jsondata.dumps(jsondata.loads(jsondata.pack(value)), indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # An id is there to be copied, so it is never folded.
    heads = (Column(name, overflow="fold", no_wrap=name in ("Id", "Run")) for name in columns)
    table = Table(*heads, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    # A pipe has no width: a row stays on one line, where grep can find it.
    Console(width=None if sys.stdout.isatty() else 1_000).print(table)
