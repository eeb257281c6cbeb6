"""The signs on a page that show which document it belongs to: title, number, page counter, totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from postroom.formats.text import PageInfo, Unit
from postroom.splitting import vocabulary
from postroom.splitting.document_classes import DocumentClass, class_of
from postroom.splitting.headings import LABEL, NUMBERED, PAYABLE, headings
from postroom.splitting.vocabulary import OF_WORD, PAGE_WORD, fold

_MARGIN = 6  # lines of a letterhead or a footer
_MOST_LINES = 300
_SEPARATOR_WORDS = 40
_COUNTER = re.compile(rf"\b{PAGE_WORD}[ .:]*(\d{{1,3}})(?:\s*(?:/|\(|{OF_WORD})\s*(\d{{1,3}})\b|\s*$|(?=\t))")
_BARE_COUNTER = re.compile(rf"[- ]*(\d{{1,3}})(?: ?(?:/|{OF_WORD}) ?(\d{{1,3}}))?[- ]*")


class PageCounter(NamedTuple):
    page: int
    of: int  # 0 if it does not say


@dataclass(frozen=True)
class Signs:
    info: PageInfo
    words: str  # folded
    kind: DocumentClass
    has_title: bool
    numbers: frozenset[str]  # what it gives as its own number
    counter: PageCounter | None
    margins: frozenset[str]
    amounts: frozenset[str]
    has_total: bool
    has_date: bool
    has_addressee: bool
    is_carried_over: bool
    is_enclosure: bool
    is_separator: bool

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


def signs_of(info: PageInfo, units: Sequence[Unit]) -> Signs:
    if len(units) > _MOST_LINES:
        units = [*units[: _MOST_LINES // 2], *units[-_MOST_LINES // 2 :]]
    lines = [fold(unit.text[:500]) for unit in units]
    words, top = "\n".join(lines), "\n".join(lines[: max(25, len(lines) // 2)])
    found = headings(units)
    kind = class_of(units, found)
    own = [each for each in found if each.kind == kind or {each.kind, kind} <= {"invoice", "receipt"}]
    labelled = [each.number for each in own if each.weight >= LABEL and each.number]
    amounts = frozenset(vocabulary.AMOUNT.findall(words))
    has_title = any(each.weight >= NUMBERED for each in own)
    cells = [cell for line in lines[:_MARGIN] for cell in line.split("\t")]
    return Signs(
        info=info,
        words=words,
        kind=kind,
        has_title=has_title or kind == "receipt",
        numbers=frozenset(labelled[:2]),
        counter=_counter(lines),
        margins=frozenset(
            letters
            for line in [*lines[:_MARGIN], *lines[-_MARGIN:]]
            if len(letters := re.sub(r"[\W\d]", "", line)) > 11 and not vocabulary.AMOUNT.search(line)
        ),
        amounts=amounts,
        has_total=any(map(_is_total, lines, [*lines[1:], ""])),
        has_date=bool(vocabulary.DATE.search(words if kind == "receipt" else top)),
        has_addressee=bool(vocabulary.ADDRESSEE.search(top)),
        is_carried_over=bool(vocabulary.CARRIED.search("\n".join(lines[: 2 * _MARGIN]))),
        is_enclosure=any(map(vocabulary.ENCLOSURE.fullmatch, cells))
        and not (kind in PAYABLE and any(each.weight > NUMBERED + 1 for each in own)),
        is_separator=len(words.split()) < _SEPARATOR_WORDS
        and not amounts
        and bool(vocabulary.SEPARATOR.search(words)),
    )


def _is_total(line: str, below: str) -> bool:
    """Whether a line is a total, and no column head: it has an amount, or a row of figures is under it."""
    is_figures = not re.search(r"[^\W\d]{4}", below)
    return bool(
        vocabulary.TOTAL.search(line) and vocabulary.AMOUNT.search(f"{line}\n{below}" if is_figures else line)
    )


def _counter(lines: list[str]) -> PageCounter | None:
    matches = [match for line in lines if (match := _COUNTER.search(line)) and len(line) < 200]
    # "See page 2" stands in a sentence, and a counter says "of" or is a cell of its own.
    matches = [each for each in matches if each[2] or not each.string[: each.start()].split("\t")[-1].strip()]
    for line in [*lines[-1:], *lines[:1]]:
        cell = line.split("\t")[-1]
        if (bare := _BARE_COUNTER.fullmatch(cell)) and (bare[2] or cell == line):
            matches.append(bare)
    counters = [PageCounter(int(match[1]), int(match[2] or 0)) for match in matches]
    return next((each for each in counters if 0 < each.page <= (each.of or each.page)), None)
