"""What the readers of camt and MT940 share: pages and their joining, balances, clean values and the count."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from postroom.errors import InvalidInput
from postroom.formats import limits
from postroom.invoices.statements.lines import Entry, Statement
from postroom.patterns import lazy_pattern

Format = Literal["camt.052", "camt.053", "camt.054", "MT940"]

MAX_TEXT, MAX_VALUE = 1_000, 140
WANTED = "Export the statement from your bank as camt.053, camt.052, camt.054 or MT940."
# The German banks' transaction codes (GVC) for a direct debit or a transfer that came back.
GERMAN_RETURNS = frozenset({"108", "109", "159", "160", "181", "184"})

_TICK_EVERY = 200
_MOST_REFERENCES = 100
_NO_REFERENCE = frozenset({"NOTPROVIDED", "NOT PROVIDED", "NONREF"})
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_PAGE = "It is only a part of a statement. Import the other pages too."


class Balance(NamedTuple):
    amount: Decimal
    currency: str
    day: str  # empty if the bank gives none


@dataclass(slots=True)
class Page:
    """A statement, or one piece of it: banks cut a long one up."""

    format: Format
    account: str
    entries: list[Entry] = field(default_factory=list)
    opening: Balance | None = None
    closing: Balance | None = None
    first_day: str = ""
    last_day: str = ""
    # What ties it to the page before and the page after: a page's number, or a balance. None at either end.
    starts_at: int | Decimal | None = None
    ends_at: int | Decimal | None = None


@dataclass(slots=True)
class Progress:
    """Holds the limit on lines over all the files in a ZIP, and calls `tick` as the work goes on."""

    tick: Callable[[], None]
    lines: int = 0
    _steps: int = 0

    def step(self, lines: int = 0) -> None:
        self.lines += lines
        self.expect(0)
        self._steps += 1
        if self._steps % _TICK_EVERY == 0:
            self.tick()

    def expect(self, lines: int) -> None:
        limits.STATEMENT_ENTRIES.check(self.lines + lines)


def damaged(fault: str) -> InvalidInput:
    return InvalidInput(f"The statement is damaged: {fault}. Download it from your bank again.")


def cleaned(*parts: str, most: int = MAX_VALUE) -> str:
    """The parts as one line, each once, with no control characters, cut to `most` characters."""
    joined = " ".join(dict.fromkeys(parts))
    return " ".join(_CONTROL.sub("", joined[: 10 * most]).split())[:most].rstrip()


def reference(text: str) -> str:
    """The reference, or nothing if it is a bank's word for having none."""
    value = cleaned(text)
    return "" if value.upper() in _NO_REFERENCE else value


def references(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(map(reference, texts))))[:_MOST_REFERENCES]


def account_number(text: str) -> str:
    return reference(text).replace(" ", "").upper()


def day_after(day: str) -> str:
    """The first day of a statement that opens with the closing balance of `day`."""
    return day and str(date.fromisoformat(day) + timedelta(days=1))


def statements_of(pages: Iterable[Page]) -> list[Statement]:
    """Joins each page to the one that it follows."""
    joined: list[Page] = []
    waiting: dict[object, Page] = {}
    for page in pages:
        if whole := waiting.pop((page.format, page.account, page.starts_at), None):
            whole.entries += page.entries
            whole.closing, whole.last_day, whole.ends_at = page.closing, page.last_day, page.ends_at
        else:
            joined.append(whole := page)
        if page.ends_at is not None:
            waiting[page.format, page.account, page.ends_at] = whole
    return [_statement(each) for each in joined]


def imbalance(page: Page) -> str:
    """A warning if the booked entries do not lead from the opening balance to the closing one."""
    if not page.opening or not page.closing:
        return ""
    lines = (line for entry in page.entries if entry.is_booked for line in entry.lines)
    reached = page.opening.amount + sum(line.amount for line in lines)
    if (reached, page.opening.currency) == (page.closing.amount, page.closing.currency):
        return ""
    return (
        f"Its opening balance and its entries come to {reached:,f} {page.opening.currency}, but its closing "
        f"balance is {page.closing.amount:,f} {page.closing.currency}. An entry may be missing."
    )


def _statement(page: Page) -> Statement:
    is_whole = page.starts_at is None and page.ends_at is None
    days = []
    if is_whole and page.format != "camt.054":
        days = [entry.lines[0].day for entry in page.entries if entry.is_booked]
        # A statement may open and close on the same day, and then the day after is none of its own.
        days += filter(None, (min(page.first_day, page.last_day or page.first_day), page.last_day))
    warnings = tuple(filter(None, ("" if is_whole else _PAGE, imbalance(page))))
    return Statement(
        page.format, page.account, tuple(page.entries), min(days, default=""), max(days, default=""), warnings
    )
