"""A document as rows of cells that know their neighbours, whether or not its format has boxes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice, zip_longest
from statistics import median
from typing import NamedTuple

from postroom.formats.printed import Convention, fold
from postroom.formats.text import Box, Text, Unit, Word
from postroom.invoices.reader.vocabulary import respelt, terms
from postroom.patterns import lazy_pattern

DIGIT = lazy_pattern(r"\d")
MOST_COLUMNS = 60  # a cell's neighbours are searched for, which takes the square of a row's width

_LEADER = lazy_pattern(r"[._·…]{4,}|[-=*]{4,}")
_SPACED_CELL = lazy_pattern(r"[^\s|]+(?:[ \xa0\u202f][^\s|]+)*")
_CONTENT = lazy_pattern(r"[\w#$€£¥₹%]")
_MAIL_HEADER = lazy_pattern(r"(From|To|Cc|Date|Subject|Attachment): ")
_US_ADDRESS = lazy_pattern(r"\b[A-Z]{2},? \d{5}\b|\bUSA\b|United States")
_GROUPED_POUNDS = lazy_pattern(r"[£$€¥₹₦₱] ?[1-9]\d{0,2},\d{3}\b")  # settles a document that prints no cents
_LOOKALIKES = lazy_pattern(r"\d[OoIlSBZ]\d|\d[OoIl]|[Ool]\d")
_SURE = 0.8
# The made-up geometry of a format that has none.
_HEIGHT, _PITCH, _LETTER, _COLUMN = 10, 17, 5, 10_000


class Unclear(Exception):
    """A field has no candidate, or several. The message says which."""


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    text: str
    plain: str  # folded, and as long as `text`
    row: int
    index: int  # in its row
    page: int
    box: Box
    words: tuple[Word, ...]
    unit: int
    has_digit: bool

    @property
    def height(self) -> float:
        return self.box.bottom - self.box.top

    def overlap(self, box: Box) -> float:
        """The width that the cell shares with a box; negative for the gap between them."""
        left, _, right, _ = self.box  # `min` and `max` would take three times as long
        return (right if right < box.right else box.right) - (left if left > box.left else box.left)


class Spot(NamedTuple):
    """The part of a cell from which a value was read."""

    cell: Cell
    start: int = 0
    end: int | None = None

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def words(self) -> list[Word]:
        found, at, end = [], 0, self.start + len(self.text)
        for word in self.cell.words:
            if (start := self.cell.text.find(word.text, at)) >= 0:
                at = start + len(word.text)
                found += [word] if start < end and at > self.start else []
        return found or list(self.cell.words)

    @property
    def box(self) -> Box:
        if not (words := self.words):
            return self.cell.box
        _, lefts, tops, rights, bottoms, _ = zip(*words, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def confidence(self) -> float:
        return min((word.confidence for word in self.words), default=1)

    def may_be_misread(self, *, is_code: bool) -> bool:
        """Whether OCR is too unsure of a value that no sum checks."""
        has_lookalike = is_code and self.confidence < 1 and _LOOKALIKES.search(self.text)
        return self.confidence < _SURE or bool(has_lookalike)


def _plain(text: str, words: tuple[Word, ...]) -> str:
    plain = fold(text).replace("\xa0", " ")
    return respelt(plain) if words and min(word.confidence for word in words) < 1 else plain


class Layout:
    def __init__(self, text: Text, locale: str | None) -> None:
        units, self.locale = _units_of_invoice(text), locale
        self.has_boxes = any(unit.words for unit in units)
        self.scanned = any(page.ocr for page in text.pages)
        self._heights = {page.number: page.height for page in text.pages}
        self._neighbours: dict[tuple[Cell, int], tuple[Cell, float, float] | None] = {}
        self.rows: list[list[Cell]] = []
        for unit in units:
            row = len(self.rows)
            pieces = (piece for piece in _pieces(unit, row) if _CONTENT.search(piece[0]))
            cells = []
            for index, (piece, box, words) in enumerate(pieces):
                plain, page = _plain(piece, words), unit.page or 1
                cells.append(
                    Cell(piece, plain, row, index, page, box, words, unit.id, bool(DIGIT.search(plain)))
                )
            self.rows += [cells] if cells else []
        self.cells = [cell for row in self.rows for cell in row]
        self.is_too_wide = any(len(row) > MOST_COLUMNS for row in self.rows)
        self.text_height = median([cell.height for cell in self.cells] or [0])
        self._width = max((row[-1].box.right for row in self.rows), default=0) + 1
        self._tallest = max((cell.height for cell in self.cells), default=0)
        self.string = whole = "\n".join(unit.text for unit in units)
        self._unit_ids = [unit.id for unit in units]
        self._unit_starts = [0, *accumulate(len(unit.text) + 1 for unit in units)]
        self.in_us = bool(_US_ADDRESS.search(whole))
        self.convention = Convention.of(whole, locale)
        if not self.convention.decimal_mark and _GROUPED_POUNDS.search(whole):
            self.convention = self.convention._replace(decimal_mark=".")
        elif not self.convention.decimal_mark and re.search(r"\d,-", whole):
            self.convention = self.convention._replace(decimal_mark=",")

    def mentions(self, meaning: str) -> bool:
        return meaning in self._meanings

    @cached_property
    def _meanings(self) -> set[str]:
        return {term.meaning for cell in self.cells for term in terms(cell.plain[:2000])}

    def spot_at(self, start: int, end: int) -> Spot | None:
        """The spot of a span of `string`, if one cell holds it."""
        unit, printed = self._unit_ids[bisect_right(self._unit_starts, start) - 1], self.string[start:end]
        first, last = (bisect_left(self.cells, each, key=lambda cell: cell.unit) for each in (unit, unit + 1))
        cells = (cell for cell in self.cells[first:last] if printed in cell.text)
        return next((Spot(cell, at := cell.text.rfind(printed), at + len(printed)) for cell in cells), None)

    def line_of(self, cell: Cell) -> str:
        """The text of a cell's whole line, with the marks that make no cell."""
        at = bisect_left(self._unit_ids, cell.unit)
        return self.string[self._unit_starts[at] : self._unit_starts[at + 1] - 1]

    def right(self, cell: Cell) -> Cell | None:
        row = self.rows[cell.row]
        return row[cell.index + 1] if cell.index + 1 < len(row) else None

    def left(self, cell: Cell) -> Cell | None:
        return self.rows[cell.row][cell.index - 1] if cell.index else None

    def beside(self, cell: Cell) -> Cell | None:
        """The nearest cell to the left, though a form or a skewed scan may have set it half a line up or down."""
        box, nearest = cell.box, self.left(cell)
        rows = self.rows[cell.row - 1 : cell.row] + self.rows[cell.row + 1 : cell.row + 2]
        for other in (each for row in rows for each in row):
            shared = min(box.bottom, other.box.bottom) - max(box.top, other.box.top)
            is_nearer = (nearest.box.right if nearest else 0) < other.box.left and other.box.right < box.left
            if is_nearer and other.page == cell.page and shared > 0.25 * min(cell.height, other.height):
                nearest = other
        return nearest

    def below(self, cell: Cell, reach: float = 1.6) -> Cell | None:
        """The next cell down, if the gap is no more than `reach` times the height of the text."""
        return self._within(cell, 1, reach)

    def above(self, cell: Cell, reach: float = 1.6) -> Cell | None:
        return self._within(cell, -1, reach)

    def part_over(self, heading: Cell, cell: Cell) -> str:
        """The folded part of a heading that is over the cell, since headings set close together make one cell."""
        row = self.rows[cell.row]
        if not heading.words or sum(each.overlap(heading.box) > 0 for each in row) < 2:
            return heading.plain[:120]
        own = " ".join(
            w.text for w in heading.words if max(row, key=lambda each: each.overlap(w.box)) is cell
        )
        return heading.plain[at : at + len(own)] if (at := heading.text.rfind(own)) >= 0 else ""

    def is_large(self, cell: Cell) -> bool:
        return cell.height > 1.3 * self.text_height

    def is_largest(self, cell: Cell) -> bool:
        return cell.height >= 0.9 * self._tallest

    def side(self, cell: Cell) -> int:
        """The third of the text's width in which a cell begins."""
        return int(3 * cell.box.left / self._width)

    def depth(self, cell: Cell) -> float | None:
        """How far down its page a cell is, from 0 to 1."""
        height = self._heights.get(cell.page)
        return cell.box.top / height if height and self.has_boxes else None

    def _within(self, cell: Cell, step: int, reach: float) -> Cell | None:
        if (key := (cell, step)) not in self._neighbours:
            self._neighbours[key] = self._nearest(cell, step)
        if not (nearest := self._neighbours[key]):
            return None
        other, gap, height = nearest
        return other if gap <= reach * height else None

    def _nearest(self, cell: Cell, step: int) -> tuple[Cell, float, float] | None:
        """The next cell down or up within five rows, the gap to it, and the height of the taller."""
        box, at = cell.box, cell.row
        for row in self.rows[at + 1 : at + 6] if step > 0 else self.rows[max(0, at - 5) : at][::-1]:
            overlaps = [other.overlap(box) for other in row]
            if (most := max(overlaps)) > 0 and (other := row[overlaps.index(most)]).page == cell.page:
                gap = max(other.box.top - box.bottom, box.top - other.box.bottom)
                return other, gap, max(cell.height, other.height)
        return None


def _units_of_invoice(text: Text) -> list[Unit]:
    # Where some units have boxes, the others are the mail that the invoice came with.
    if boxed := [unit for unit in text.units if unit.words]:
        return boxed
    units = list(text.units)
    if text.format == "eml":  # its sender and date may be those of whoever passed it on
        first = next((at for at, unit in enumerate(units) if unit.text.startswith("Attachment: ")), 0)
        units = [unit for unit in units[first:] if not _MAIL_HEADER.match(unit.text)]
    elif text.format == "xlsx":
        units = [unit for unit in units if unit.kind != "heading"]  # the names of the sheets
    return units if text.format == "text" else [line for unit in units for line in _unstacked(unit)]


def _unstacked(unit: Unit) -> list[Unit]:
    """Splits a layout table's row, whose cells hold blocks of lines, into lines. A priced row stays one."""
    blocks = [cell.split("  ") for cell in unit.cells]
    if unit.kind != "row" or all(len(block) == 1 for block in blocks):
        return [unit]
    if len(blocks[-1]) == 1 and re.search(r"\d[.,]\d\d\D{0,4}$", blocks[-1][0]):
        return [replace(unit, text=unit.text.replace("  ", " "))]
    return [replace(unit, text="\t".join(line) + "\t") for line in zip_longest(*blocks, fillvalue="")]


def _pieces(unit: Unit, row: int) -> Iterator[tuple[str, Box, tuple[Word, ...]]]:
    if unit.words:
        remaining = iter(unit.words)
        for cell in unit.cells:
            words = tuple(islice(remaining, len(cell.split()))) or unit.words
            longest = max(words, key=lambda word: len(word.text))
            yield _tidy(cell), Box(words[0].left, longest.top, words[-1].right, longest.bottom), words
        return
    top, bottom = row * _PITCH, row * _PITCH + _HEIGHT * (1.5 if unit.level == 1 else 1)
    if "\t" in unit.text:
        for column, cell in enumerate(unit.cells):
            yield _tidy(cell), Box(column * _COLUMN, top, (column + 0.9) * _COLUMN, bottom), ()
    else:
        for found in _SPACED_CELL.finditer(unit.text):
            yield _tidy(found[0]), Box(found.start() * _LETTER, top, found.end() * _LETTER, bottom), ()


def _tidy(text: str) -> str:
    return _LEADER.sub(" ", text).strip()
