"""Finds a page's titles, such as "Invoice", and the document numbers beside them."""

import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from postroom.formats.text import Unit
from postroom.patterns import lazy_pattern
from postroom.splitting import vocabulary
from postroom.splitting.vocabulary import DATE_WORD, NUMBER_WORD, fold

TOP_LINES = 40
LONGEST_CELL = 90
# How surely a cell names its document. Large type adds to each.
MENTION, LABEL, NUMBERED, BARE = 1.0, 2.0, 3.0, 4.0
LARGE = 2.0
PAYABLE = ("invoice", "credit_note", "receipt")

_TITLE = lazy_pattern(
    r"\W{0,6}(?:(?:subject|betreff|betrifft|betreft|objet|re): ?)?(?P<before>(?:[\w.'&]+ ){0,3}?)(?:"
    # Of two that start together the later class is the longer name: a credit invoice, a pro forma invoice.
    + "|".join(
        f"(?P<{kind}>{words})"
        for kind, words in sorted(vocabulary.TITLES.items(), key=lambda x: x[0] == "invoice")
    )
    + rf")(?=\b|s?{NUMBER_WORD}\b|s?datum\b|n numero|\d)(?P<after>.*)"
)
_VALUE = r"(?P<value>(?=[\w/\\.-]*\d)\w[\w/\\.-]*(?: \d[\w/-]*$)?)"
_NUMBER_AFTER = lazy_pattern(
    rf"(?:s|n)?[ .-]*(?:\(\d+\) ?)?(?P<word>{NUMBER_WORD}(?![a-z]))?(?P<gap>[ .:#—–°-]*){_VALUE}?"
)
_NUMBER_BEFORE = lazy_pattern(rf"{NUMBER_WORD}\W* (?:de |di |da |la )*")
_NUMBER_ALONE = lazy_pattern(rf"(?:{NUMBER_WORD}(?![a-z]))?[ .:#—–°-]*{_VALUE}(?: {DATE_WORD}\b.*)?")
_DATE_AFTER = lazy_pattern(rf"s?[ -]?{DATE_WORD}\b")
# Words before a title that make it a reference to another document, or part of a sentence.
_REFERRING = lazy_pattern(
    r"\b(?:your|ihre?|votre|uw|su|zur?|zum|to|for|of|on|per|with|this|the|der|die|de|du|la|sur|van|bij|voor|total"
    r"|original|previous|last|related|ref|laut|gemass|aus|in|as|by|a|an|is)\b"
)


class Heading(NamedTuple):
    kind: str
    weight: float
    number: str  # folded; empty if the cell gives none


def headings(units: Sequence[Unit]) -> list[Heading]:
    """The document titles near the top of a page, the surest first."""
    heights = [word.bottom - word.top for unit in units[: 2 * TOP_LINES] for word in unit.words]
    usual = median(heights) if heights else 0
    top = units[:TOP_LINES]
    rows = [[fold(cell[: 2 * LONGEST_CELL]) for cell in unit.cells[:12] if cell.strip()] for unit in top]
    found = [each for index, unit in enumerate(top) for each in _in_row(unit, rows, index, usual)]
    return sorted(found, key=lambda heading: -heading.weight)


def _in_row(unit: Unit, rows: list[list[str]], index: int, usual: float) -> Iterator[Heading]:
    row = rows[index]
    for column, cell in enumerate(row):
        if len(cell) > LONGEST_CELL or not (match := _TITLE.fullmatch(cell)):
            continue
        kind = next(kind for kind in vocabulary.TITLES if match[kind])
        weight, number = _weigh(kind, match["before"], match["after"])
        if not weight:
            continue
        if weight == BARE and kind not in (*PAYABLE, "reminder") and len(row) > 1:
            weight = LABEL  # a column's head, or a box on a form
        if weight > MENTION and not number and not _DATE_AFTER.match(match["after"]):
            number = _number_near(rows, index, column)
        if weight > MENTION and (unit.level or _is_large(unit, match[kind], usual)):
            weight += LARGE
        if kind in PAYABLE or kind == "reminder":
            weight += 0.5  # an invoice cites orders and delivery notes, and they rarely cite it
        yield Heading(kind, weight + (0.25 if kind in ("reminder", "credit_note") else 0), number)


def _weigh(kind: str, before: str, after: str) -> tuple[float, str]:
    numbered = _NUMBER_AFTER.match(after)
    assert numbered
    number, rest = _as_number(numbered["value"]), after[numbered.end() :].strip()
    if _NUMBER_BEFORE.fullmatch(before):
        return LABEL, number
    if _REFERRING.search(before) and not (
        before in ("your ", "ihre ", "votre ", "uw ", "original ") and kind in PAYABLE
    ):
        return 0, ""
    if not re.search(r"\w|:", after) or re.fullmatch(r" ?\(.*\)", after):
        return BARE, ""
    if numbered["word"] or ":" in numbered["gap"]:
        if kind == "reminder" and _TITLE.fullmatch(rest):
            return BARE, ""  # "Reminder: invoice 12"
        is_title = number and ":" not in numbered["gap"] and not before
        return NUMBERED if is_title else LABEL if number or not rest else 0, number
    if number:
        return NUMBERED, number
    if kind in ("reminder", "credit_note") and re.search(vocabulary.TITLES["invoice"], rest):
        return BARE, ""  # "Zahlungserinnerung zur Rechnung 12"
    if re.fullmatch(r" ?[/|–-] ?[^\d]{3,25}", after) and not _DATE_AFTER.match(after):
        return NUMBERED, ""  # in two languages, or "Invoice - copy"
    return (MENTION if not before else 0), ""


def _number_near(rows: list[list[str]], index: int, column: int) -> str:
    """The document number in the cell after a label, or under it; empty if there is none."""
    row, below = rows[index], rows[index + 1] if index + 1 < len(rows) else []
    under = (
        below[column : column + 1] if len(below) == len(row) else below[-1:] if column == len(row) - 1 else []
    )
    for cell in [*row[column + 1 : column + 2], *under]:
        if (match := _NUMBER_ALONE.fullmatch(cell)) and (number := _as_number(match["value"])):
            return number
    return ""


def _as_number(value: str | None) -> str:
    value = (value or "").rstrip(".-/")
    return "" if vocabulary.DATE.fullmatch(value) or re.fullmatch(r"\d+\.\d\d", value) else value


def _is_large(unit: Unit, title: str, usual: float) -> bool:
    return any(
        word.bottom - word.top > 1.25 * usual
        and (spelled := fold(word.text).strip(".:"))
        and spelled in title
        for word in unit.words
    )
