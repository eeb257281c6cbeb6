"""Reads by OCR what a PDF page shows and has not typed, and puts the typed words among it.

The page is drawn without its text, so a stamp hides nothing, and no typed word is read a second time.
"""

import math
from difflib import SequenceMatcher
from typing import NamedTuple

from PIL.Image import Image

from postroom.formats.readers import ocr
from postroom.formats.readers.page_pictures import MAX_PIXELS
from postroom.formats.readers.pdf_artwork import without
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
        self._insets: dict[tuple[bytes, int], tuple[list[Line], bool]] = {}

    def picture(self, index: int, seen: Seen) -> Image:
        """The page as OCR is to see it."""
        # Opened anew for each page: pdfium keeps every image that it has decoded, and OCR must not hold its lock.
        with (
            open_pdf(self._content, again=True) as pdf,
            open_layer(pdf, index) as layer,
            without([] if layer.is_garbled else layer.artwork.texts),
        ):
            return layer.artwork.draw(scale_for(seen.words.size), seen.words.turns)

    def with_insets(self, index: int, seen: Seen, typed: list[Line]) -> Page:
        level: list[Line] = []
        sideways: list[Line] = []
        picture = None
        for inset in seen.need.insets:
            if (key := (inset.key, seen.words.turns)) not in self._insets:
                picture = picture or self.picture(index, seen)
                self._insets[key] = _read_inset(picture, seen.words.box(inset.rect).box, seen.words.size)
            lines, is_level = self._insets[key]
            (level if is_level else sideways).extend(lines)
        scanned, typed = _each_once(level, typed, seen.words.fields)
        return Page(seen.words.size, _among(typed, scanned) + sideways)


def read_scan(picture: Image, seen: Seen, typed: list[Line]) -> Page:
    size = seen.words.size
    page = ocr.recognize(picture).scaled(size[0] / picture.width)
    new_size = (page.width, page.height)

    def placed(word: Word) -> Word:
        return _turned(word, page.turn, size, new_size)

    if not typed:
        return Page(new_size, page.lines, page.turn)
    fields = [placed(field) for field in seen.words.fields]
    scanned, typed = _each_once(page.lines, [list(map(placed, line)) for line in typed], fields)
    return Page(new_size, _among(scanned, typed) if abs(page.turn) < _TILT else scanned + typed, page.turn)


def scale_for(size: Size) -> float:
    """The pixels a point at which OCR sees a page."""
    width, height = (max(side, 1) for side in size)
    return min(_DPI / 72, math.sqrt(MAX_PIXELS / (width * height)), 20_000 / max(width, height))


def _read_inset(picture: Image, box: Box, size: Size) -> tuple[list[Line], bool]:
    """An inset's lines, in points on the page, and whether they run the way that the page's do."""
    scale = picture.width / size[0]
    left, top = max(box.left - _MARGIN, 0), max(box.top - _MARGIN, 0)
    right, bottom = min(box.right + _MARGIN, size[0]), min(box.bottom + _MARGIN, size[1])
    found = ocr.recognize(picture.crop(Box(left, top, right, bottom).scaled(scale))).scaled(1 / scale)
    # Twice the inset's middle is the size of a page that has the same middle.
    sizes = (found.width, found.height), (left + right, top + bottom)
    lines = [[_turned(word, -found.turn, *sizes) for word in line] for line in found.lines]
    return lines, abs(found.turn) < 1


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
    free: Line = []
    apart: list[Line] = []
    for line in added:
        for stretch in stretches(line):
            if any(overlap(word, other) for word in stretch for other in words):
                apart.append(stretch)
            else:
                free += stretch
    return (arrange(words + free) if free else lines) + apart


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
