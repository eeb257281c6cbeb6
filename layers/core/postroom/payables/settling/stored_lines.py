"""Reading the lines that statements have left."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from postroom.invoices.statements.lines import Line
from postroom.payables.settling.finder import AHEAD_WITH_ITS_NUMBER
from postroom.storage.items.statements import BankLine
from postroom.storage.store import Store


def line_of(row: BankLine) -> Line:
    said: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in row.said.items()
    }
    return Line(**said)


def open_lines(store: Store, team: str, oldest_invoice: date) -> Iterator[BankLine]:
    """All that wait, and the unmatched ones that could be about an invoice of that date or a later one."""
    first = (oldest_invoice - AHEAD_WITH_ITS_NUMBER).isoformat()
    yield from store.table.all(BankLine.in_state(team, "waiting"))
    yield from store.table.all(replace(BankLine.in_state(team, "unmatched"), start=first))
