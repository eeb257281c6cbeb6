"""The sentences of a text whose lines are rows of cells, each with the label that stands beside or over it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from postroom.formats.printed.match import fold
from postroom.patterns import lazy_pattern

_CELL = lazy_pattern(r"[^\s|·•]+(?:[^\S\t\n][^\s|·•]+)*")
_END = lazy_pattern(
    r"(?<!\b(?i:incl|inkl|zzgl|abzg|fatt|fact|rech|vert))(?<!\b(?i:abzgl|urspr))(?<!\b(?i:ref|rif|inv|gem))"
    r"(?<!\b(?i:nr|no|gg|rg|re))(?<!\b\w)(?<!\b\d\d)[.!?] (?=[A-ZÀ-Ý])|(?<=[Nn]et \d\d)\. "
)
_OWN_LABEL = lazy_pattern(r"[^\d:]{2,30}:")
_OPENER = lazy_pattern(r"(?:Payment|Please) [a-z]")  # English has these capitals only where a sentence starts
_VALUE = lazy_pattern(r"\d|: *\w")
_PROSE = 6  # words, from which a line that has no full stop goes on in the next
_LONGEST = 1000  # characters


class Sentence(NamedTuple):
    text: str
    plain: str  # folded, and as long as `text`
    offsets: list[int]  # of each character, in the string that it came from
    label: str  # folded: the words in the cell before it, or else over it
    beside: str  # folded: the cells after it in its row

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.offsets[start], self.offsets[end - 1] + 1


@dataclass(eq=False, slots=True)
class _Paragraph:
    label: str
    beside: list[re.Match[str]]
    cells: list[re.Match[str]]


def find_sentences(string: str, having: Callable[[str], object]) -> Iterator[Sentence]:
    """The sentences whose folded text, after its label, `having` is true of. One may run over several lines."""
    for paragraph, text, whole in _passages(string):
        if not having(whole):
            continue
        plain, beside = _plain(text), _plain(" ".join(cell[0][:60] for cell in paragraph.beside))
        offsets = [at for cell in paragraph.cells for at in range(cell.start(), cell.end() + 1)]
        cuts = [0, *(found.end() for found in _END.finditer(text)), len(text)]
        for start, end in pairwise(cuts):
            label = "" if start else paragraph.label
            if end - start <= _LONGEST and having(f"{label} {plain[start:end]}"):
                yield Sentence(text[start:end], plain[start:end], offsets[start:end], label, beside)


@lru_cache(maxsize=1)  # a document is searched for its references, then for its terms
def _passages(string: str) -> tuple[tuple[_Paragraph, str, str], ...]:
    """Each paragraph with its text, and with that folded after its label."""
    texts = ((each, " ".join([cell[0] for cell in each.cells])) for each in _paragraphs(string))
    return tuple((each, text, f"{each.label} {_plain(text)}") for each, text in texts)


def _paragraphs(string: str) -> list[_Paragraph]:
    found: list[_Paragraph] = []
    above: list[_Paragraph] = []
    for line in re.finditer(r".+", string):
        row, own = list(_CELL.finditer(string, *line.span())), []
        for index, cell in enumerate(row):
            over = _over(above, index, len(row))
            if not (over and over not in own and _goes_on(over.cells[-1][0], cell[0], not index)):
                # In a grid, a heading is over a row of values. Elsewhere a label is before its value.
                labels = [row[index - 1][0]] if index else []
                labels += [over.cells[-1][0]] if over and len(above) == len(row) else []
                label = next(filter(_is_label, labels), "")
                found.append(over := _Paragraph(_plain(label), row[index + 1 : index + 4], []))
            over.cells.append(cell)
            own.append(over)
        above = own
    return found


def _over(above: list[_Paragraph], index: int, count: int) -> _Paragraph | None:
    """The paragraph over a cell. Of rows with unlike numbers of cells, only the ends are known to line up."""
    if len(above) == count or (above and not index and (count > 1 or not _ends_in_prose(above))):
        return above[index]
    return above[-1] if above and index == count - 1 else None


def _ends_in_prose(row: list[_Paragraph]) -> bool:
    return len(row[-1].cells[-1][0].split()) > len(row[0].cells[-1][0].split())


def _goes_on(line: str, following: str, opens_row: bool) -> bool:
    if line.endswith((".", "!", "?", ":")) or _OWN_LABEL.match(following) or _OPENER.match(following):
        return False
    is_rest = following[0].islower() or bool(opens_row and re.match(r"-?\d[\d.,]* ?%", following))
    return len(line.split()) >= _PROSE or line.endswith(",") or (is_rest and " " in line)


def _is_label(text: str) -> bool:
    return len(text) <= 45 and not _VALUE.search(text)


def _plain(text: str) -> str:
    return fold(text).replace("\xa0", " ")
