"""The signs on a page that show which document it belongs to: title, number, page counter, totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from postroom.formats.text import PageInfo, Unit
from postroom.patterns import lazy_pattern
from postroom.splitting import vocabulary
from postroom.splitting.document_classes import DocumentClass, class_of
from postroom.splitting.headings import LABEL, NUMBERED, PAYABLE, headings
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


@dataclass(frozen=True)
class Signs:
    info: PageInfo
    printed: Sequence[Unit]  # all of it, where `words` may lack a stamp or the middle of a long page
    words: str  # folded
    kind: DocumentClass
    has_title: bool
    numbers: frozenset[str]  # what it gives as its own number
    invoice_numbers: frozenset[str]  # what it gives as an invoice's, whatever it is itself
    references: frozenset[str]  # the numbers of all the documents that it is or names
    counter: PageCounter | None
    margins: frozenset[str]
    letterhead: frozenset[str]
    wording: frozenset[str]  # its cells, without their figures
    amounts: frozenset[int]  # in hundredths, whatever their sign
    totals: frozenset[int]
    closing: frozenset[str]  # what its totals are called
    has_date: bool
    has_addressee: bool
    is_carried_over: bool
    is_enclosure: bool
    is_for_payment: bool  # a slip, or a page on how to pay, with no goods on it
    is_titled_payable: bool  # whatever else it calls itself
    is_separator: bool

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


def signs_of(info: PageInfo, units: Sequence[Unit], stamped: Sequence[Unit] = ()) -> Signs:
    """`stamped` is the whole page, if a stamp was taken out of `units`."""
    printed = stamped or units
    if len(units) > _MOST_LINES:
        units = [*units[: _MOST_LINES // 2], *units[-_MOST_LINES // 2 :]]
    lines = [fold(unit.text[:500]) for unit in units]
    words, top = "\n".join(lines), "\n".join(lines[: max(25, len(lines) // 2)])
    found = headings(units)
    kind = class_of(units, found)
    own = [each for each in found if each.kind == kind or {each.kind, kind} <= {"invoice", "receipt"}]
    labelled = [each.number for each in own if each.weight >= LABEL and each.number]
    payable = [each for each in found if each.kind in PAYABLE and each.weight >= LABEL]
    amounts = amounts_in(words)
    totals = {line: its for line, below in pairwise([*lines, ""]) if (its := _total(line, below))}
    has_title = any(each.weight >= NUMBERED for each in own)
    cells = [cell for line in lines[:_MARGIN] for cell in line.split("\t")]
    head = [cell for line in lines[: 2 * _MARGIN] for cell in line.split("\t")]
    return Signs(
        info=info,
        printed=printed,
        words=words,
        kind=kind,
        has_title=has_title or kind == "receipt",
        numbers=frozenset(labelled[:2]),
        invoice_numbers=frozenset(each.number for each in payable if each.number),
        references=frozenset(each.number for each in found if each.number),
        counter=_counter(lines),
        margins=frozenset(
            letters
            for line in [*lines[:_MARGIN], *lines[-_MARGIN:]]
            if len(letters := letters_of(line)) > 11 and not vocabulary.AMOUNT.search(line)
        ),
        letterhead=frozenset(
            letters
            for cell in head
            if len(letters := letters_of(cell)) > 11 and not vocabulary.PAYMENT.fullmatch(cell)
        ),
        wording=frozenset(
            letters for line in lines for cell in line.split("\t") if (letters := letters_of(cell))
        ),
        amounts=amounts,
        totals=frozenset().union(*totals.values()),
        closing=frozenset(map(letters_of, totals)),
        has_date=bool(vocabulary.DATE.search(words if kind == "receipt" else top)),
        has_addressee=bool(vocabulary.ADDRESSEE.search(top)),
        is_carried_over=bool(vocabulary.CARRIED.search("\n".join(lines[: 2 * _MARGIN]))),
        is_enclosure=any(map(vocabulary.ENCLOSURE.fullmatch, cells))
        and not (kind in PAYABLE and any(each.weight > NUMBERED + 1 for each in own)),
        is_for_payment=any(map(vocabulary.PAYMENT.fullmatch, head)) and not vocabulary.GOODS.search(words),
        is_titled_payable=any(each.weight >= NUMBERED for each in payable),
        is_separator=len(words.split()) < _SEPARATOR_WORDS
        and not amounts
        and bool(vocabulary.SEPARATOR.search(words)),
    )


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
