"""Tells whether a PDF's fonts give the characters that their glyphs show.

A font may give wrong letters that look ordinary. Its glyphs then have the wrong shapes for them, in any language.
"""

import math
import re
from collections import defaultdict
from ctypes import addressof, c_double, cast
from statistics import median_low

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.patterns import lazy_pattern

_NO_MEANING = lazy_pattern(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_WORD = lazy_pattern(r"\S{2,}")
# In any typeface, small capitals included, the letters of each group are equally tall.
_OF_ONE_HEIGHT = ("acemnorsuvwxz", "ABCDEFGHIKLMNOPRSTUVWXYZ")
_ANGULAR, _ROUND = "47", "3689"
_SAMPLE = 120  # words of a page


def is_garbled(textpage: pdfium.PdfTextPage, text: str) -> bool:
    """Whether the page's fonts fail to say which characters their glyphs are."""
    indexes = [index for index, char in enumerate(text) if char not in " \r\n"]
    sample = indexes[:: len(indexes) // 60 + 1]
    meaningless = sum(not text[index].isspace() and bool(_NO_MEANING.match(text, index)) for index in sample)
    # Without a mapping pdfium takes a glyph's code for its character, which is sometimes right.
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(textpage.raw, index) == 1 for index in sample)
    words = re.findall(r"[A-Za-z]{4,}", text) if unmapped else []
    reads = sum(word[1:].islower() and bool(re.search("[aeiou]", word)) for word in words) > len(text) / 30
    return meaningless > 0.15 * len(sample) or (unmapped > 0.15 * len(sample) and not reads)


class FalseFonts:
    """The fonts of a page whose glyphs cannot be the characters that they are said to be."""

    def __init__(self, textpage: pdfium.PdfTextPage, text: str) -> None:
        self._textpage = textpage
        words = list(_WORD.finditer(text))
        samples: dict[int, dict[str, int]] = defaultdict(dict)
        for word in words[:: len(words) // _SAMPLE + 1]:
            samples[self._font_at(word.start())].update(zip(word[0], range(*word.span()), strict=True))
        # A word may change its font midway, so a font that fails is tried again on what is surely its own.
        self._fonts = {
            font
            for font, sample in samples.items()
            if font
            and self._fails(font, sample)
            and self._fails(font, {char: at for char, at in sample.items() if self._font_at(at) == font})
        }

    def __bool__(self) -> bool:
        return bool(self._fonts)

    def blanked(self, text: str) -> str:
        """The text with a blank for each of their characters."""
        if not self._fonts:
            return text
        return "".join(
            " " if self._font_at(index) in self._fonts else char for index, char in enumerate(text)
        )

    def runs_among(self, runs: list[raw.FPDF_PAGEOBJECT]) -> list[raw.FPDF_PAGEOBJECT]:
        return [run for run in runs if _font_of(run) in self._fonts] if self._fonts else []

    def _font_at(self, index: int) -> int:
        return _font_of(raw.FPDFText_GetTextObject(self._textpage.raw, index))

    def _fails(self, font: int, sample: dict[str, int]) -> bool:
        return _has_wrong_heights(self._textpage, sample) or _has_wrong_digits(
            cast(font, raw.FPDF_FONT), sample
        )


def _font_of(run: raw.FPDF_PAGEOBJECT) -> int:
    """The address of a text object's font."""
    font = raw.FPDFTextObj_GetFont(run)
    return addressof(font.contents) if font else 0


def _has_wrong_heights(textpage: pdfium.PdfTextPage, sample: dict[str, int]) -> bool:
    groups = [[sample[letter] for letter in group if letter in sample] for group in _OF_ONE_HEIGHT]
    for indexes in (group[:10] for group in groups if len(group) >= 5):
        heights = [height for index in indexes if (height := _height(textpage, index)) > 0.01]
        usual = median_low(heights or [0])
        if sum(abs(height - usual) > 0.2 * usual for height in heights) >= max(2, len(heights) / 5):
            return True
    return False


def _height(textpage: pdfium.PdfTextPage, index: int) -> float:
    """The height of a glyph's ink, as a share of its line's."""
    left, right, bottom, top, line = c_double(), c_double(), c_double(), c_double(), raw.FS_RECTF()
    raw.FPDFText_GetCharBox(textpage.raw, index, left, right, bottom, top)
    raw.FPDFText_GetLooseCharBox(textpage.raw, index, line)
    if abs(math.sin(raw.FPDFText_GetCharAngle(textpage.raw, index))) > 0.7:
        return float((right.value - left.value) / max(line.right - line.left, 0.01))
    return float((top.value - bottom.value) / max(line.top - line.bottom, 0.01))


def _has_wrong_digits(font: raw.FPDF_FONT, sample: dict[str, int]) -> bool:
    """Digits are all equally tall, but a round one takes more curves to draw than an angular one."""

    def segments(digits: str) -> list[int]:
        paths = (raw.FPDFFont_GetGlyphPath(font, ord(digit), 1) for digit in digits if digit in sample)
        return [raw.FPDFGlyphPath_CountGlyphSegments(path) for path in paths if path]

    angular = segments(_ANGULAR)
    return bool(angular) and max(angular) > 1.4 * min(segments(_ROUND), default=math.inf)
