"""A document as one string, and the way back from a place in that string to its unit, page and box."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from postroom.formats.text import Box, Text, Unit, Word
from postroom.patterns import lazy_pattern

Span = tuple[int, int]

# A cell ends at a tab, or at the wide gap or bar with which plain text draws a table.
CELL = lazy_pattern(r"[^\s|]+(?:[^\S\t\n][^\s|]+)*")
SENTENCE = 8  # words


class Sighting(NamedTuple):
    """One place at which a value is printed."""

    unit: int
    spans: tuple[Span, ...]  # several where it runs over lines
    # The other values that the same print may mean.
    also: tuple[str, ...] = ()
    # Found only by allowing for OCR's confusions.
    approximate: bool = False


class Layout:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.string = str(text)
        self.starts = [0, *accumulate(len(unit.text) + 1 for unit in text.units)]
        self.scanned = {page.number for page in text.pages if page.ocr}
        self.by_scanner = {page.number for page in text.pages if page.by_scanner}

    def unit_at(self, offset: int) -> Unit:
        return self.text.units[bisect_right(self.starts, offset) - 1]

    def sighting(self, *spans: Span, also: tuple[str, ...] = (), approximate: bool = False) -> Sighting:
        return Sighting(self.unit_at(spans[0][0]).id, spans, also, approximate)

    def cells(self, unit: int) -> list[Span]:
        return [cell.span() for cell in CELL.finditer(self.string, self.starts[unit], self.starts[unit + 1])]

    def is_in_sentence(self, sighting: Sighting) -> bool:
        at = sighting.spans[0][0]
        start, end = next((cell for cell in self.cells(sighting.unit) if cell[1] > at), (at, at))
        return len(self.string[start:end].split()) >= SENTENCE

    def quote(self, sighting: Sighting) -> str:
        return " ".join(" ".join(self.string[start:end] for start, end in sighting.spans).split())

    def words(self, *spans: Span) -> list[Word]:
        """The words that the spans touch on their first page; none if there is no geometry."""
        page = self.unit_at(spans[0][0]).page
        words = []
        for start, end in spans:
            for unit in self.text.units[self.unit_at(start).id : self.unit_at(end - 1).id + 1]:
                offset, at = self.starts[unit.id], 0
                for word in unit.words if unit.page == page else ():
                    if (found := unit.text.find(word.text, at)) >= 0:
                        at = found + len(word.text)
                        if offset + found < end and offset + at > start:
                            words.append(word)
        return words

    def box(self, *spans: Span) -> Box | None:
        if not (words := self.words(*spans)):
            return None
        _, lefts, tops, rights, bottoms, _ = zip(*words, strict=True)
        return Box(round(min(lefts), 1), round(min(tops), 1), round(max(rights), 1), round(max(bottoms), 1))

    def is_from_ocr(self, sighting: Sighting) -> bool:
        """Whether OCR read any of it. A page may have typed words beside a picture."""
        if self.page_of(sighting) not in self.scanned:
            return False
        words = self.words(*sighting.spans)
        return not words or any(word.confidence < 1 for word in words)

    def lines_of(self, sighting: Sighting) -> str:
        first, last = self.unit_at(sighting.spans[0][0]), self.unit_at(sighting.spans[-1][1] - 1)
        return self.string[self.starts[first.id] : self.starts[last.id + 1]]

    def page_of(self, sighting: Sighting) -> int | None:
        return self.text.units[sighting.unit].page
