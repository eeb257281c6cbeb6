"""The lines that no record accounts for yet, and the invoices that they keep out of a payment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from postroom.invoices.statements.lines import Line
from postroom.payables.settling.finder import AHEAD_WITH_ITS_NUMBER, Finder
from postroom.payables.settling.ledger import Ledger
from postroom.records.status import Record
from postroom.storage.items import Team
from postroom.storage.items.statements import BankLine
from postroom.storage.store import Store


def line_of(row: BankLine) -> Line:
    said: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in row.said.items()
    }
    return Line(**said)


def open_lines(store: Store, team: str, oldest_invoice: str) -> Iterator[BankLine]:
    """All that wait, and the unmatched ones that could be about an invoice of that date or a later one."""
    first = max(date.fromisoformat(oldest_invoice), date.min + AHEAD_WITH_ITS_NUMBER) - AHEAD_WITH_ITS_NUMBER
    yield from store.table.all(BankLine.in_state(team, "waiting"))
    yield from store.table.all(replace(BankLine.in_state(team, "unmatched"), start=first.isoformat()))


def perhaps_paid(store: Store, team: Team, records: Sequence[Record]) -> dict[str, str]:
    """By `ref`, the ready records that an open debit may have paid, with what to do. It may be older than they."""
    ready = {each.row.ref: each for each in records if each.status == "ready"}
    rows = (
        open_lines(store.glancing, team.team, min(each.row.date for each in ready.values())) if ready else ()
    )
    if not (debits := [row for row in rows if row.said["amount"] < 0]):
        return {}
    finder, found = Finder(Ledger(store, team, ready.values()), ready), dict[str, str]()
    for row in debits:
        line = line_of(row)
        for ref in [
            *row.candidates,
            *(() if row.is_by_hand else finder.candidates(line, finder.quoted(line))),
        ]:
            advice = "decide on that line" if ref in row.candidates else "match the statements again"
            found[ref] = (
                f"the bank's debit of {-line.amount} {line.currency} on {line.day} may have paid it; {advice} first"
            )
    return found
