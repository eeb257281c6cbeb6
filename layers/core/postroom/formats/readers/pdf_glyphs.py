"""Repairs by OCR the words with a glyph that the font maps to no character, as is common for ligatures."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats.readers.reading_order import Line
from postroom.formats.text import Word
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from PIL.Image import Image

UNKNOWN = "\ufffd"

_NAMELESS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff]"
_IN_WORD = lazy_pattern(rf"{_NAMELESS}+")
_MOST_WORDS = 40  # that one document has read from its picture, all in one go
_MOST_PAGES = 10
_ROW = 96  # pixels


def with_unknowns(textpage: pdfium.PdfTextPage, text: str) -> str:
    """The text with `UNKNOWN` for each unmapped glyph in a word. A lone one is a bullet or symbol, and stays."""

    def marked(match: re.Match[str]) -> str:
        start, end = match.span()
        before, after = text[start - 1 : start].isalnum(), text[end : end + 1].isalnum()
        is_private = match[0][0] >= "\ue000" and UNKNOWN not in match[0]
        if is_private:
            return UNKNOWN * len(match[0]) if before and after else match[0]
        left, bottom, right, top = textpage.get_charbox(start)
        has_ink = right - left > 0.1 and top - bottom > 0.1
        if has_ink and (before or after) and raw.FPDFText_IsHyphen(textpage.raw, start) != 1:
            return UNKNOWN * len(match[0])
        return match[0].replace(UNKNOWN, " ") if before or after else match[0]

    return _IN_WORD.sub(marked, text)


def mend(pages: list[list[Line]], picture_of: Callable[[int], tuple["Image", float]]) -> None:
    """Repairs words in place, or sets their confidence to 0. `picture_of` gives a page and its pixels a point."""
    damaged = [
        (page, line, at)
        for page, lines in enumerate(pages)
        for line in lines
        for at, word in enumerate(line)
        if UNKNOWN in word.text and word.text.strip(UNKNOWN)
    ]
    first: dict[str, tuple[int, Word]] = {}
    for page, line, at in damaged:
        first.setdefault(line[at].text, (page, line[at]))
    chosen = list(first.values())[:_MOST_WORDS]
    drawn = sorted({page for page, _ in chosen})[:_MOST_PAGES]
    readings = _read([each for each in chosen if each[0] in drawn], picture_of) if chosen else {}
    for _, line, at in damaged:
        word = line[at]
        line[at] = (
            word._replace(text=found.text, confidence=found.confidence)
            if (found := readings.get(word.text))
            else word._replace(confidence=0)
        )


def _read(
    words: list[tuple[int, Word]], picture_of: Callable[[int], tuple["Image", float]]
) -> dict[str, Word]:
    """Reads damaged words by OCR, stacked on one sheet. A reading counts only if it fits all known letters."""
    from PIL import Image

    from postroom.formats.readers import ocr

    sheet = Image.new("RGB", (1600, max(_ROW * (len(words) + 2), 800)), "white")
    shown = None
    for row, (page, word) in enumerate(words, 1):
        if page != shown:
            shown, (picture, scale) = page, picture_of(page)
        left, top, right, bottom = (scale * side for side in word.box)
        cut = picture.crop((int(left) - 2, int(top), int(right) + 3, int(bottom) + 2))
        sheet.paste(cut.resize((min(cut.width * 56 // cut.height + 1, 1400), 56)), (_ROW, _ROW * row))
    try:
        found = [line[0] for line in ocr.recognize(sheet).lines if len(line) == 1]
    except ocr.OcrUnavailable:
        return {}
    readings = {}
    for _, word in words:
        pattern = r"\S{1,3}".join(map(re.escape, word.text.split(UNKNOWN)))
        # Two damaged words may fit one pattern, and then neither reading is safe.
        if len(fitting := {each.text: each for each in found if re.fullmatch(pattern, each.text)}) == 1:
            readings[word.text] = fitting.popitem()[1]
    return readings
