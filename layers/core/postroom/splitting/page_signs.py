"""The signs on a page that show which document it belongs to: title, number, page counter, totals."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from postroom.formats.text import PageInfo, Unit
from postroom.patterns import lazy_pattern
from postroom.splitting import vocabulary
from postroom.splitting.document_classes import titled
from postroom.splitting.headings import LABEL, NUMBERED, PAYABLE
from postroom.splitting.vocabulary import OF_WORD, PAGE_WORD, fold, letters_of

_MARGIN = 6  # lines of a letterhead or a footer
_MOST_LINES = 300
_SEPARATOR_WORDS = 40
COUNTER = lazy_pattern(
    rf"\b{PAGE_WORD}(?:[ .:]*|[ .:]*\t(?=\d+ ?/))(\d{{1,3}})(?:\s*(?:/|\(|{OF_WORD})\s*(\d{{1,3}})\b|\s*$|(?=\t))"
)
_CELL_START = lazy_pattern(r"(?:^|\t) *(?:[^\W\d]+ ?/ ?)?$")
_BARE_COUNTER = lazy_pattern(rf"[- ]*(\d{{1,3}})(?: ?(?:/|{OF_WORD}) ?(\d{{1,3}}))?[- ]*")


class PageCounter(NamedTuple):
    page: int
    of: int  # 0 if it does not say


class Signs:
    """`stamped` is the whole page, if a stamp was taken out of `units`.

    The signs that compare it with other pages are read when they are first asked for, as most files have one.
    """

    def __init__(self, info: PageInfo, units: Sequence[Unit], stamped: Sequence[Unit] = ()) -> None:
        self.info = info
        # All of it, where `words` may lack a stamp or the middle of a long page.
        self.printed = stamped or units
        if len(units) > _MOST_LINES:
            units = [*units[: _MOST_LINES // 2], *units[-_MOST_LINES // 2 :]]
        self._lines = lines = [fold(unit.text[:500]) for unit in units]
        self.words = "\n".join(lines)  # folded
        self._top = "\n".join(lines[: max(25, len(lines) // 2)])
        self._head = [cell for line in lines[: 2 * _MARGIN] for cell in line.split("\t")]
        kind, found = titled(tuple(units))
        own = [each for each in found if each.kind == kind or {each.kind, kind} <= {"invoice", "receipt"}]
        payable = [each for each in found if each.kind in PAYABLE and each.weight >= LABEL]
        self.kind = kind
        self.has_title = kind == "receipt" or any(each.weight >= NUMBERED for each in own)
        self._is_plainly_payable = kind in PAYABLE and any(each.weight > NUMBERED + 1 for each in own)
        # Whatever else it calls itself.
        self.is_titled_payable = any(each.weight >= NUMBERED for each in payable)
        # What it gives as its own number.
        self.numbers = frozenset([each.number for each in own if each.weight >= LABEL and each.number][:2])
        # What it gives as an invoice's, whatever it is itself.
        self.invoice_numbers = frozenset(each.number for each in payable if each.number)
        # The numbers of all the documents that it is or names.
        self.references = frozenset(each.number for each in found if each.number)

    @cached_property
    def counter(self) -> PageCounter | None:
        return _counter(self._lines)

    @cached_property
    def margins(self) -> frozenset[str]:
        return frozenset(
            letters
            for line in [*self._lines[:_MARGIN], *self._lines[-_MARGIN:]]
            if len(letters := letters_of(line)) > 11 and not vocabulary.AMOUNT.search(line)
        )

    @cached_property
    def letterhead(self) -> frozenset[str]:
        return frozenset(
            letters
            for cell in self._head
            if len(letters := letters_of(cell)) > 11 and not vocabulary.PAYMENT.fullmatch(cell)
        )

    @cached_property
    def wording(self) -> frozenset[str]:
        """Its cells, without their figures."""
        cells = (cell for line in self._lines for cell in line.split("\t"))
        return frozenset(filter(None, map(letters_of, cells)))

    @cached_property
    def amounts(self) -> frozenset[int]:
        """In hundredths, whatever their sign."""
        return amounts_in(self.words)

    @cached_property
    def totals(self) -> frozenset[int]:
        return frozenset().union(*self._totals_by_line.values())

    @cached_property
    def closing(self) -> frozenset[str]:
        """What its totals are called."""
        return frozenset(map(letters_of, self._totals_by_line))

    @cached_property
    def _totals_by_line(self) -> dict[str, frozenset[int]]:
        return {line: its for line, below in pairwise([*self._lines, ""]) if (its := _total(line, below))}

    @cached_property
    def has_date(self) -> bool:
        return bool(vocabulary.DATE.search(self.words if self.kind == "receipt" else self._top))

    @cached_property
    def has_addressee(self) -> bool:
        return bool(vocabulary.ADDRESSEE.search(self._top))

    @cached_property
    def is_carried_over(self) -> bool:
        return bool(vocabulary.CARRIED.search("\n".join(self._lines[: 2 * _MARGIN])))

    @cached_property
    def is_enclosure(self) -> bool:
        cells = (cell for line in self._lines[:_MARGIN] for cell in line.split("\t"))
        return not self._is_plainly_payable and any(map(vocabulary.ENCLOSURE.fullmatch, cells))

    @cached_property
    def is_for_payment(self) -> bool:
        """A slip, or a page on how to pay, with no goods on it."""
        return any(map(vocabulary.PAYMENT.fullmatch, self._head)) and not vocabulary.GOODS.search(self.words)

    @cached_property
    def is_separator(self) -> bool:
        is_bare = len(self.words.split()) < _SEPARATOR_WORDS and not self.amounts
        return is_bare and bool(vocabulary.SEPARATOR.search(self.words))

    @property
    def has_total(self) -> bool:
        return bool(self.totals)

    @property
    def opens(self) -> int:
        """How many marks of a first page it has, out of four."""
        return sum((self.has_title, bool(self.numbers), self.has_date, self.has_addressee))

    def shows(self, number: str) -> bool:
        """Whether the page prints a document number. A short one needs a label: it may be a house or count."""
        label = (
            ""
            if len(number) > 5
            else rf"(?:{vocabulary.TITLES['invoice']}|{vocabulary.NUMBER_WORD})\W{{0,3}}"
        )
        return number in self.words and shows(self.words, number, label)


def shows(words: str, number: str, label: str = "") -> bool:
    return bool(re.search(rf"(?<![^\W_]){label}{re.escape(number)}(?![^\W_])", words))


def amounts_in(words: str) -> frozenset[int]:
    figures = (re.sub(r"[^\d.,]", "", each) for each in vocabulary.AMOUNT.findall(words))
    return frozenset(
        int(re.sub(r"\D", "", each)) * (1 if re.search(r"[.,]\d\d$", each) else 100) for each in figures
    )


def _total(line: str, below: str) -> frozenset[int]:
    """The amounts of a line that is a total, or of a row of figures under it. A column's head has none."""
    if not vocabulary.TOTAL.search(line):
        return frozenset()
    return amounts_in(line) or amounts_in("" if re.search(r"[^\W\d]{4}", below) else below)


def _counter(lines: list[str]) -> PageCounter | None:
    matches = [match for line in lines if (match := COUNTER.search(line)) and len(line) < 200]
    # "See page 2" stands in a sentence, and a counter says "of" or is a cell of its own, perhaps in two languages.
    matches = [each for each in matches if each[2] or _CELL_START.search(each.string, 0, each.start())]
    for line in [*lines[-1:], *lines[:1]]:
        cell = line.split("\t")[-1]
        if (bare := _BARE_COUNTER.fullmatch(cell)) and (bare[2] or cell == line):
            matches.append(bare)
    counters = [PageCounter(int(match[1]), int(match[2] or 0)) for match in matches]
    return next((each for each in counters if 0 < each.page <= (each.of or each.page)), None)
