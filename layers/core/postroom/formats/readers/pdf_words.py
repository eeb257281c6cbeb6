"""The words of a PDF page's text layer and form fields, with boxes on the page turned upright."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_ushort, string_at
from itertools import pairwise, repeat
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats.readers.pdf_file import Rect, annotations, union
from postroom.formats.readers.reading_order import Line, arrange
from postroom.formats.readers.superscripts import MARK, raised, without_typed_marks
from postroom.formats.text import Word
from postroom.patterns import lazy_pattern

# pdfium marks a hyphen at the end of a line with one of these, and leaves out the line break.
_WORD = lazy_pattern(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?")
_DIGIT_OR_MARK = lazy_pattern(r"[\d*†‡]")
_LEADER = lazy_pattern(r"[._·…]{5,}")  # leads the eye to a value, or is there to be written on
_SPELLED_OUT = {0x02: "-", 0xFFFE: "-", 0xAD: "-"} | {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))  # ligatures, and radicals for ideographs
}
_SLANTED = -1  # in place of a number of quarter turns: a diagonal stamp or watermark


def page_text(textpage: pdfium.PdfTextPage) -> str:
    """The page's characters, at the indexes that pdfium knows them by."""
    count = textpage.count_chars()
    buffer = (c_ushort * (2 * count + 1))()
    length = raw.FPDFText_GetText(textpage, 0, count, buffer) - 1
    text = string_at(buffer, 2 * max(length, 0)).decode("utf-16-le", "replace")
    if len(text) == count:
        return text
    return "".join(
        chr(min(raw.FPDFText_GetUnicode(textpage.raw, i) or 0xFFFD, 0x10FFFF)) for i in range(count)
    )


class PageWords:
    """A page's words, by the quarter turns clockwise that make them upright."""

    def __init__(
        self, page: pdfium.PdfPage, *texts: tuple[pdfium.PdfTextPage, str], turns: int | None = None
    ) -> None:
        self._bounds: Rect = page.get_bbox()
        self._rect = raw.FS_RECTF()
        self._found: dict[int, list[tuple[str, Rect]]] = defaultdict(list)
        for textpage, text in texts:
            self._textpage = textpage.raw
            self._collect(text)
        if turns is None:  # the page is read the way up that most of its text is
            upright = [each for each in self._found if each != _SLANTED]
            turns = max(upright, key=lambda n: len(self._found[n]), default=page.get_rotation() // 90)
        self.turns: int = turns
        self.fields = [self._word(value, rect, turns) for value, rect in filled_values(page)]
        self._filled = [word for field in self.fields for word in _spread(field)]

    @property
    def size(self) -> tuple[float, float]:
        whole = self._word("", self._bounds, self.turns)
        return whole.right, whole.bottom

    def lines(self) -> list[Line]:
        """The upright text in reading order, then any that runs up a margin or across the page."""
        words = [self._word(*found, self.turns) for found in self._found[self.turns]]
        return arrange(_without_marks(words) + self._filled) + self.askew_lines()

    def askew_lines(self) -> list[Line]:
        lines: list[Line] = []
        for turns, found in self._found.items():
            if turns == _SLANTED:
                lines += [[self._word(text, rect, self.turns)] for text, rect in found]
            elif turns != self.turns:
                placed = {self._word(*each, turns): self._word(*each, self.turns) for each in found}
                lines += [[placed[word] for word in line] for line in arrange(placed)]
        return lines

    def box(self, rect: Rect) -> Word:
        return self._word("", rect, self.turns)

    def _collect(self, text: str) -> None:
        end, last_turns = 0, None
        for match in _WORD.finditer(_LEADER.sub(lambda dots: " " * len(dots[0]), text)):
            turns = self._turns_at(match.start())
            found = self._found[turns]
            # pdfium breaks the line between letters that were placed one by one, unless they run level.
            broken = turns == last_turns and text[end : match.start()] == "\r\n"
            for start, stop, rect in self._pieces(match, turns):
                word = text[start:stop]
                if not word.isascii() or word[-1] == "\x02":
                    word = (
                        word.translate(_SPELLED_OUT)
                        .encode("utf-16", "surrogatepass")
                        .decode("utf-16", "replace")
                    )
                if (
                    broken
                    and abs(_gap(found[-1][1], rect, turns)) < 0.08
                    and not _is_mark(found[-1], (word, rect))
                ):
                    before, before_rect = found.pop()
                    word, rect = before + word, union(before_rect, rect)
                found.append((word, rect))
                broken = False
            end, last_turns = match.end(), turns

    def _turns_at(self, index: int) -> int:
        quarters: float = raw.FPDFText_GetCharAngle(self._textpage, index) / (math.pi / 2)
        if not quarters:
            return 0
        if abs(quarters - round(quarters)) > 0.28:  # more than an italic leans
            return _SLANTED
        mirrored = raw.FPDFText_GetFontSize(self._textpage, index) < 0
        return int(2 * mirrored - round(quarters)) % 4

    def _pieces(self, match: re.Match[str], turns: int) -> Iterator[tuple[int, int, Rect]]:
        """Splits a word where pdfium left out a space, which could glue a quantity to a price.

        Two boxes settle an ordinary word. One with digits, or spread too wide, is measured letter by letter.
        """
        start, stop = match.span()
        if stop - start == 1:
            yield start, stop, self._char(start)
            return
        if not _DIGIT_OR_MARK.search(match[0]):
            first, last = self._char(start), self._char(stop - 1)
            if -0.6 <= _gap(first, last, turns) <= 0.05 + 0.62 * (stop - start - 2):
                yield start, stop, union(first, last)
                return
        rects = list(map(self._char, range(start, stop)))
        gaps = list(map(_gap, rects, rects[1:], repeat(turns)))
        widest = 0.15 + min(max(min(gaps), 0), 0.45)  # letters may be spaced out evenly
        # Some fonts give a box that fits the ink, which leaves room around a narrow ideograph such as 日.
        word = match[0]
        cuts = [
            index
            for index, gap in enumerate(gaps, 1)
            if not -2 <= gap <= widest
            and not -2 <= gap <= widest + 0.3 * (max(word[index - 1], word[index]) >= "\u3000")
        ]
        if turns == 0 and _is_raised(rects[0], rects[-1]):
            mark = next(index for index, rect in enumerate(rects) if _is_raised(rects[0], rect))
            is_unit = match[0][mark - 1].isalpha() and raised(match[0][:mark], match[0][mark:])
            if (
                MARK.fullmatch(match[0], mark)
                and not is_unit
                and self._baseline(stop - 1) > self._baseline(start) + 1
            ):
                cuts = sorted({*cuts, mark})
        for begin, end in pairwise([0, *cuts, len(rects)]):
            yield start + begin, start + end, union(*rects[begin:end])

    def _baseline(self, index: int) -> float:
        x, y = c_double(), c_double()
        raw.FPDFText_GetCharOrigin(self._textpage, index, x, y)
        return y.value

    def _char(self, index: int) -> Rect:
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._textpage, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    def _word(self, text: str, rect: Rect, turns: int) -> Word:
        left, bottom, right, top = self._bounds
        x0, y0, x1, y1 = rect
        if turns == 0:
            return Word(text, x0 - left, top - y1, x1 - left, top - y0)
        if turns == 1:
            return Word(text, y0 - bottom, x0 - left, y1 - bottom, x1 - left)
        if turns == 2:
            return Word(text, right - x1, y0 - bottom, right - x0, y1 - bottom)
        return Word(text, top - y1, right - x1, top - y0, right - x0)


def _spread(box: Word) -> Iterator[Word]:
    """A field's words, laid out evenly in its box: a value has no geometry of its own."""
    lines = [line for line in box.text.splitlines() if line.strip()]
    height = max(min(12.0, (box.bottom - box.top) / max(len(lines), 1)), 1)
    top = (box.top + box.bottom - height) / 2 if len(lines) == 1 and box.bottom - box.top < 36 else box.top
    for line in lines:
        step = min(0.45 * height, (box.right - box.left) / len(line))
        for match in re.finditer(r"\[ \]|\S+", line):
            yield Word(
                match[0],
                box.left + step * match.start(),
                top,
                box.left + step * match.end(),
                top + height,
            )
        top += height


def _is_raised(before: Rect, rect: Rect) -> bool:
    height = before[3] - before[1]
    return rect[3] - rect[1] < 0.85 * height and 0.2 * height < rect[1] - before[1] < 0.8 * height


def _is_mark(first: tuple[str, Rect], second: tuple[str, Rect]) -> bool:
    """Whether either of two neighbours is a superscript to the other."""
    return any(
        MARK.fullmatch(one[0]) and _is_raised(other[1], one[1])
        for one, other in ((first, second), (second, first))
    )


def _without_marks(words: list[Word]) -> list[Word]:
    """Drops footnote marks, and joins exponents on: small words that begin where another ends, higher up."""
    marks = [(index, word) for index, word in enumerate(words) if MARK.fullmatch(word.text)]
    ends: dict[int, list[int]] = defaultdict(list)
    for index, word in enumerate(words if marks else ()):
        ends[int(word.right // 4)].append(index)
    kept = dict(enumerate(words))
    for index, mark in marks:
        column = int(mark.left // 4)
        for at in (*ends[column], *ends[column - 1], *ends[column + 1]):
            word = words[at]
            if (
                word.top < mark.bottom < word.bottom
                and at in kept
                and -1 < mark.left - word.right < 0.3 * (word.bottom - word.top)
                and _is_raised((0, -word.bottom, 0, -word.top), (0, -mark.bottom, 0, -mark.top))
            ):
                if rest := raised(word.text, mark.text):
                    kept[at] = word._replace(text=word.text + rest, right=mark.right)
                del kept[index]
                break
    return [
        word if word.text.isascii() else word._replace(text=without_typed_marks(word.text))
        for word in kept.values()
    ]


def _gap(before: Rect, rect: Rect, turns: int) -> float:
    """How far along the line `rect` follows `before`, in line heights; infinite if it is on another line."""
    if turns == _SLANTED:
        return 0
    if turns % 2:
        (low, start, high, end), (own_low, own_start, own_high, own_end) = before, rect
    else:
        (start, low, end, high), (own_start, own_low, own_end, own_high) = before, rect
    height = max(high - low, own_high - own_low, 0.01)
    drift = abs(own_low + own_high - low - high) / 2
    distance = own_start - end if turns < 2 else start - own_end
    return distance / height if drift <= 0.45 * height else math.inf


def filled_values(page: pdfium.PdfPage) -> Iterator[tuple[str, Rect]]:
    """What has been typed or ticked on top of the page: form fields and typewriter notes."""
    rect = raw.FS_RECTF()
    for annotation in annotations(page):
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
            continue
        if subtype == raw.FPDF_ANNOT_FREETEXT:
            value = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif subtype == raw.FPDF_ANNOT_WIDGET:
            value = _field_value(page.formenv, annotation)
        else:
            continue
        if value.strip() and raw.FPDFAnnot_GetRect(annotation, byref(rect)):
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            x0, y0, x1, y1 = page.get_bbox()
            if max(left, x0) < min(right, x1) and bottom < y1 and top > y0:
                yield value, (left, bottom, right, top)


def _field_value(form: pdfium.PdfFormEnv | None, annotation: raw.FPDF_ANNOTATION) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind == -1:  # a widget that has lost its form, as merging PDFs often leaves them
        if state := _string(raw.FPDFAnnot_GetStringValue, annotation, b"AS"):
            return "[ ]" if state == "Off" else "[x]"
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "[x]" if raw.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return "[signed]" if raw.FPDFAnnot_HasKey(annotation, b"V") else ""
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
