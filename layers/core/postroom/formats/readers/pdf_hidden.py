"""Finds the characters of a PDF page that a person cannot see, or sees struck through.

The page is drawn with and without the text in doubt. A letter that changes no pixel is hidden, whether it is
cropped, clipped, covered, transparent, on a layer that is off, or in the colour of its ground.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import addressof, c_double
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, cast

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats.readers.pdf_artwork import joined, without
from postroom.formats.readers.pdf_file import Rect, union
from postroom.formats.readers.pdf_hidden_candidates import Run, Survey, contains
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from PIL.Image import Image

_SCALE = 2
_MOST_PIXELS = 12_000_000
_NOTICED = 8  # of 255: the least change of shade that shows
_INK = 32
_SCAN_SHARE = 0.12  # of the page, as for a pasted scan
_TOKEN = lazy_pattern(r"\S+")


class Hidden:
    """The hidden and struck-through characters of a page, by their index in `text`."""

    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage, text: str, layered: bool) -> None:
        self.unseen: set[int] = set()
        self.struck: set[int] = set()
        self.transcript: set[int] = set()  # a scanner's text: it does not show, but stands where there is ink
        self.unclear: list[Rect] = []  # figures that are partly hidden, or that a long line crosses
        self._page, self._textpage, self._text = page, textpage, text
        self._chars: dict[Run, list[int]] = defaultdict(list)
        self._survey = survey = Survey(page, textpage, upright=_is_upright(textpage, text), doubt_all=layered)
        self._runs = [run for run in survey.runs if run.is_suspect or run.lines or survey.marked]
        self._page_box: Rect = page.get_bbox()
        self._scale: float = min(_SCALE, (_MOST_PIXELS / max(math.prod(page.get_size()), 1)) ** 0.5)
        self._assign_chars()
        if self._chars:
            self._find_unseen()
            self._find_struck()
            self._keep_words_whole()

    @property
    def gone(self) -> set[int]:
        return self.unseen | self.struck

    @property
    def hides_words(self) -> bool:
        return any(self._text[index].isalnum() for index in self.unseen)

    def remains(self, *, transcript: bool) -> str:
        """The visible characters of the runs that `without_spoilt_runs` takes out, with blanks for all others."""
        kept = {index for run in self._spoilt for index in self._chars[run]} - self.gone
        kept -= set() if transcript else self.transcript
        return "".join(char if index in kept else " " for index, char in enumerate(self._text))

    @contextmanager
    def without_spoilt_runs(self) -> Iterator[None]:
        """Switches off runs with hidden or struck letters: pdfium drops a letter typed over an equal one."""
        with without([run.handle for run in self._spoilt]):
            yield

    def box(self, index: int) -> Rect:
        left, right, bottom, top = (c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._textpage.raw, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    @cached_property
    def _spoilt(self) -> list[Run]:
        gone = self.gone | self.transcript
        return [run for run, chars in self._chars.items() if not gone.isdisjoint(chars)]

    def _assign_chars(self) -> None:
        by_address = {addressof(run.handle.contents): run for run in self._runs}
        for index, char in enumerate(self._text if by_address else ""):
            handle = not char.isspace() and raw.FPDFText_GetTextObject(self._textpage.raw, index)
            if handle and (run := by_address.get(addressof(handle.contents))):
                self._chars[run].append(index)

    def _find_unseen(self) -> None:
        from PIL import ImageChops

        unpainted = {run for run in self._chars if not run.is_painted}
        # Where two suspects overlap, the pixels of one must not vouch for the other.
        for is_overprinted in (False, True):
            runs = [run for run in self._runs if run.is_suspect and run.is_overprinted == is_overprinted]
            if drawn := [run for run in runs if run in self._chars and run not in unpainted]:
                change = ImageChops.difference(self._whole, self._draw(runs))
                for run in drawn:
                    self.unseen.update(
                        index
                        for index in self._chars[run]
                        if run.is_speck or self._shades(change, self.box(index))[1] < _NOTICED
                    )
        self.unseen.update(index for run in unpainted for index in self._chars[run])
        self._find_transcript()

    def _find_transcript(self) -> None:
        """Sets apart invisible words where the page has ink: they transcribe a scan, or letters drawn as curves."""
        least = _SCAN_SHARE * math.prod(self._page.get_size())
        scans = [r for r in joined(self._survey.pictures) if (r[2] - r[0]) * (r[3] - r[1]) > least]
        is_most = len(self.unseen) > len("".join(self._text.split())) / 2
        for word in list(self._words(self.unseen)) if scans or is_most else ():
            rect = self._around(word)
            if is_most or any(contains(scan, rect, 2) for scan in scans):
                # OCR's boxes are rough, most of all around a point or a dash.
                slack = 1 if any(self._text[index].isalnum() for index in word) else 6
                if self._has_ink((rect[0] - slack, rect[1] - slack, rect[2] + slack, rect[3] + slack)):
                    self.transcript.update(word)
        self.unseen -= self.transcript

    def _find_struck(self) -> None:
        along, across = self._survey.along, self._survey.across
        crossed: dict[Rect, list[int]] = defaultdict(list)
        for run, chars in self._chars.items():
            for index in chars if run.lines or self._survey.marked else ():
                box = self.box(index)
                x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
                if any(contains(mark, (x, y, x, y)) for mark in self._survey.marked):
                    self.struck.add(index)
                for line in run.lines:
                    if line[along] < (x, y)[along] < line[along + 2] and index not in self.unseen:
                        crossed[line].append(index)
        for line, chars in crossed.items():
            level = (line[across] + line[across + 2]) / 2
            boxes = [self.box(index) for index in chars if self._text[index].isalnum()]
            through = [
                b
                for b in boxes
                if abs(2 * level - b[across] - b[across + 2]) < 0.7 * (b[across + 2] - b[across])
            ]
            if len(through) < max(2, len(boxes) / 2) or not self._has_ink(through[len(through) // 2]):
                continue
            rect = self._around(chars)
            reach = 3 * (rect[across + 2] - rect[across])
            if rect[along] - line[along] < reach and line[along + 2] - rect[along + 2] < reach:
                self.struck.update(chars)
            else:  # a cancelled row, or a table's rule that is out of place
                self.unclear += [
                    self._around(word) for word in self._words(set(chars)) if self._has_digit(word)
                ]

    def _keep_words_whole(self) -> None:
        """Restores a partly hidden word, as half would be another word. Such a figure is marked as unclear."""
        gone = self.gone
        for chars in self._chars.values():
            for word in () if gone.isdisjoint(chars) else self._words(set(chars)):
                lost = [index for index in word if index in gone]
                if 0 < len(lost) < len(word):
                    if not self._has_digit(lost) and self.struck.isdisjoint(word):
                        self.unseen.difference_update(word)
                    elif self._has_digit([index for index in word if index not in lost]):
                        self.unclear.append(self._around(word))

    def _words(self, chars: set[int]) -> Iterator[list[int]]:
        for _, group in groupby(enumerate(sorted(chars)), key=lambda pair: pair[1] - pair[0]):
            yield [index for _, index in group]

    def _has_digit(self, chars: list[int]) -> bool:
        return any(self._text[index].isdigit() for index in chars)

    def _around(self, chars: list[int]) -> Rect:
        return union(*map(self.box, chars))

    def _has_ink(self, rect: Rect) -> bool:
        darkest, lightest = self._shades(self._backdrop, rect)
        return lightest - darkest > _INK

    def _shades(self, picture: "Image", rect: Rect) -> tuple[int, int]:
        """The darkest and the lightest shade in a rectangle of the page."""
        left, top, right, bottom = self._in_pixels(rect)
        x, y, *_ = self._region
        box = (
            max(left - x, 0),
            max(top - y, 0),
            min(right - x, picture.width),
            min(bottom - y, picture.height),
        )
        is_empty = box[0] >= box[2] or box[1] >= box[3]
        return (0, 0) if is_empty else cast("tuple[int, int]", picture.crop(box).getextrema())

    def _in_pixels(self, rect: Rect) -> tuple[int, int, int, int]:
        """A rectangle in pixels, clipped to the page: left, top, right, bottom."""
        left, bottom, right, top = self._page_box
        return (
            int((max(rect[0], left) - left) * self._scale),
            int((top - min(rect[3], top)) * self._scale),
            math.ceil((min(rect[2], right) - left) * self._scale),
            math.ceil((top - max(rect[1], bottom)) * self._scale),
        )

    @cached_property
    def _region(self) -> tuple[int, int, int, int]:
        """The pixel box around the text in doubt, which is all of the page that is drawn."""
        lefts, bottoms, rights, tops = zip(*(run.rect for run in self._chars), strict=True)
        return self._in_pixels((min(lefts) - 6, min(bottoms) - 6, max(rights) + 6, max(tops) + 6))

    @cached_property
    def _whole(self) -> "Image":
        return self._draw([])

    @cached_property
    def _backdrop(self) -> "Image":
        return self._draw(self._survey.runs)

    def _draw(self, runs: list[Run]) -> "Image":
        """Renders the region in grey without these runs, the way up that the page is stored."""
        left, top, right, bottom = self._region
        _, _, width, height = self._in_pixels(self._page_box)
        size = max(right - left, 1), max(bottom - top, 1)
        turns = -self._page.get_rotation() // 90 % 4
        with (
            without([run.handle for run in runs]),
            closing(pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_Gray)) as bitmap,
        ):
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
            raw.FPDF_RenderPageBitmap(bitmap, self._page, -left, -top, width, height, turns, raw.FPDF_ANNOT)
            picture: Image = bitmap.to_pil().copy()
            return picture


def _is_upright(textpage: pdfium.PdfTextPage, text: str) -> bool:
    starts = [match.start() for match in _TOKEN.finditer(text)]
    angles = [raw.FPDFText_GetCharAngle(textpage.raw, index) for index in starts[:: len(starts) // 7 + 1]]
    return sum(abs(math.sin(angle)) > 0.7 for angle in angles) <= len(angles) / 2
