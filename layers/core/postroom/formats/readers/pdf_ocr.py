"""Reads by OCR what a PDF page shows and has not typed, and puts the typed words among it.

The page is drawn without its text, so a stamp hides nothing, and no typed word is read a second time.
"""

import math
from difflib import SequenceMatcher
from typing import NamedTuple

from PIL.Image import Image

from postroom.formats.readers import ocr
from postroom.formats.readers.page_pictures import MAX_PIXELS
from postroom.formats.readers.pdf_file import open_pdf
from postroom.formats.readers.pdf_layer import Seen, open_layer, overlap
from postroom.formats.readers.reading_order import Line, arrange, stretches
from postroom.formats.text import Box, Word

Size = tuple[float, float]

_DPI = 300
_TILT = 45  # degrees: lines that differ by more do not run the same way
_MARGIN = 4  # points around an inset


class Page(NamedTuple):
    size: Size
    lines: list[Line]
    turn: float = 0


class Scans:
    """Reads the pages of one file. A letterhead is read once, however many pages have it."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._insets: dict[tuple[bytes, int], Page] = {}

    def picture(self, index: int, seen: Seen) -> Image:
        """The page as OCR is to see it."""
        # Opened anew for each page: pdfium keeps every image that it has decoded, and OCR must not hold its lock.
        with open_pdf(self._content) as pdf, open_layer(pdf, index) as layer:
            return layer.untyped_picture(_scale(seen.words.size), seen.words.turns)

    def with_insets(self, index: int, seen: Seen, typed: list[Line]) -> Page:
        lines, askew = _by_direction(typed, seen)
        picture = None
        for inset in seen.need.insets:
            box = seen.words.box(inset.rect)
            if (key := (inset.key, seen.words.turns)) not in self._insets:
                picture = picture or self.picture(index, seen)
                self._insets[key] = _read_inset(picture, box.box, seen.words.size)
            _, scanned, turn = self._insets[key]
            if not turn and any(overlap(word, box) for line in lines for word in line):
                scanned, lines = _each_once(scanned, lines, seen.words.fields)
                lines = _among(lines, scanned)
            elif scanned:  # its rows are not the page's, so it stays in one piece
                at = sum(line[0].top < scanned[0][0].top for line in lines)
                lines = lines[:at] + scanned + lines[at:]
        return Page(seen.words.size, lines + askew)


def read_scan(picture: Image, seen: Seen, typed: list[Line]) -> Page:
    size = seen.words.size
    page = ocr.recognize(picture).scaled(size[0] / picture.width)
    new_size = (page.width, page.height)

    def placed(line: Line) -> Line:
        return [_turned(word, page.turn, size, new_size) for word in line]

    upright, askew = _by_direction(list(map(placed, typed)), seen)
    scanned, upright = _each_once(page.lines, upright, placed(seen.words.fields))
    lines = _among(scanned, upright) if abs(page.turn) < _TILT else scanned + upright
    return Page(new_size, lines + askew, page.turn)


def _scale(size: Size) -> float:
    """The pixels a point at which OCR sees a page."""
    width, height = (max(side, 1) for side in size)
    return min(_DPI / 72, math.sqrt(MAX_PIXELS / (width * height)), 20_000 / max(width, height))


def _read_inset(picture: Image, box: Box, size: Size) -> Page:
    """An inset's lines, with their boxes on the page as it lies."""
    scale = picture.width / size[0]
    left, top = max(box.left - _MARGIN, 0), max(box.top - _MARGIN, 0)
    right, bottom = min(box.right + _MARGIN, size[0]), min(box.bottom + _MARGIN, size[1])
    found = ocr.recognize(picture.crop(Box(left, top, right, bottom).scaled(scale))).scaled(1 / scale)
    # Twice the inset's middle is the size of a page that has the same middle.
    sizes = (found.width, found.height), (left + right, top + bottom)
    lines = [[_turned(word, -found.turn, *sizes) for word in line] for line in found.lines]
    return Page(size, lines, found.turn)


def _by_direction(typed: list[Line], seen: Seen) -> tuple[list[Line], list[Line]]:
    """The upright lines, and those that run up a margin or across the page."""
    upright = len(typed) - len(seen.typed.askew_lines())
    return typed[:upright], typed[upright:]


def _each_once(scanned: list[Line], typed: list[Line], fields: list[Word]) -> tuple[list[Line], list[Line]]:
    """Of a word that is both in the picture and typed on it, keeps one."""
    own = [word for line in typed for word in line]
    twins = {
        word: under
        for line in scanned
        for word in line
        if (under := [each for each in own if overlap(word, each) and _is_alike(word.text, each.text)])
    }
    # A field is drawn with the page, and its words are only roughly where it draws them.
    drawn = {
        word
        for line in scanned
        for word in line
        for field in fields
        if overlap(word, field)
        and any(_is_alike(word.text, each) for each in [field.text, *field.text.split()])
    }
    if len(twins.keys() - drawn) > len(own) / 2 > 5:  # a scanner's text that shows
        words = [word for line in scanned for word in line]
        return scanned, _less(typed, {each for each in own if any(overlap(word, each) for word in words)})
    same = {word for word, under in twins.items() if any(word.text == each.text for each in under)}
    return _less(scanned, same | drawn), typed


def _among(lines: list[Line], added: list[Line]) -> list[Line]:
    """Puts added words in their places. Those that lie on other words follow, so that no two are mixed."""
    words = [word for line in lines for word in line]
    free: dict[Word, Word] = {}
    apart: list[Line] = []
    for stretch in (stretch for line in added for stretch in stretches(line)):
        # A long stamp slopes once its page is straightened, and is still one line.
        level = {word._replace(top=stretch[0].top, bottom=stretch[0].bottom): word for word in stretch}
        if any(overlap(word, other) for word in level for other in words):
            apart.append(stretch)
        else:
            free |= level
    if free:
        lines = [[free.get(word, word) for word in line] for line in arrange([*words, *free])]
    return lines + apart


def _turned(word: Word, degrees: float, size: Size, new_size: Size) -> Word:
    """A word after its page is turned anticlockwise about its middle."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = (word.left + word.right - size[0]) / 2, (word.top + word.bottom - size[1]) / 2
    x, y = new_size[0] / 2 + x * cos + y * sin, new_size[1] / 2 - x * sin + y * cos
    across, down = (word.right - word.left) / 2, (word.bottom - word.top) / 2
    if abs(sin) > abs(cos):
        across, down = down, across
    return word._replace(left=x - across, top=y - down, right=x + across, bottom=y + down)


def _is_alike(text: str, other: str) -> bool:
    return text in other or SequenceMatcher(None, text, other).ratio() > 0.6


def _less(lines: list[Line], gone: set[Word]) -> list[Line]:
    return [kept for line in lines if (kept := [word for word in line if word not in gone])]
