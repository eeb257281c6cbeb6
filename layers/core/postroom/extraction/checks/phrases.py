"""Finding a string in a document, whatever its case, spacing and punctuation, but never inside a token."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, takewhile

from postroom.extraction.checks.flat_text import Layout, Sighting, Span
from postroom.formats.printed import LATIN_TWINS, fold
from postroom.patterns import lazy_pattern

# Scripts that are written without spaces: each character may start or end a phrase.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
TOKEN = lazy_pattern(rf"[{_UNSPACED}][\u3099\u309a]?|(?:[^\W_{_UNSPACED}][\u0300-\u036f]*)+")
_BETWEEN_DIGITS = lazy_pattern(r"\s*([-/.,:])\s*")
_GOES_ON = lazy_pattern(r"[-/_][^\W_]|[.,:]\d")
_CAME_FROM = lazy_pattern(r"(?:[^\W_][-/_]|\d[.,:])$")
# A line of a cell ends with the cell, or where the row's figures begin.
_LINE_END = lazy_pattern(r"[^\w\t\n]*(?:[\t\n|]|  |$| \W?\d)")

_KEY_LENGTH = 64
_LONG_CODE = 20  # characters, from which a code may break between two digits
_WRAP = range(1, 4)  # how many lines below a cell its continuation may stand
_LONGEST_LINE = 200
_FEW = 8


def _pieces(string: str) -> Iterator[tuple[str, int, int]]:
    """Each token as it is compared, and its span. Punctuation counts only between digits."""
    last = None
    for token in TOKEN.finditer(string):
        plain = unicodedata.normalize("NFKC", token[0]).casefold().translate(LATIN_TWINS)
        if last and last[0][-1].isdigit() and plain[0].isdigit():
            mark = _BETWEEN_DIGITS.fullmatch(fold(string[last.end() : token.start()]))
            yield mark[1] if mark else "", last.end(), last.end()
        yield plain, *token.span()
        last = token


def _shared_length(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


class Phrases:
    """A suffix array over the document's tokens, run together.

    `at` is an offset in the run-together string; a span is in the document's own. `respelt` stands in for
    that string, and has its length.
    """

    def __init__(self, layout: Layout, respelt: str = "") -> None:
        self._layout = layout
        self._begins: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        parts, length = [], 0
        for plain, start, end in _pieces(respelt or layout.string):
            if end > start:
                self._begins[length], self._ends[length + len(plain)] = start, end
            parts.append(plain)
            length += len(plain)
        self._flat = "".join(parts)
        self._ats, self._offsets = list(self._begins), list(self._begins.values())
        self._sorted = sorted(self._ats, key=self._key)
        # The rows of a table share their first words, so each is looked up once.
        self._line_ends = cache(self._find_line_ends)
        self._units_with = cache(lambda lead: {self._unit(at) for at in self._starting(lead)})

    def find(self, phrase: str) -> list[Sighting]:
        wanted = "".join(plain for plain, _, _ in _pieces(phrase))
        if not wanted:
            marks = re.finditer(re.escape(phrase), self._layout.string) if phrase.strip() else ()
            return [self._layout.sighting(each.span()) for each in marks]
        for candidates in (self._unbroken(wanted), self._wrapped(wanted)):
            if found := sorted({spans for spans in candidates if self._stands_alone(phrase, spans)}):
                return [self._sighting(phrase, spans) for spans in found]
        return []

    def _key(self, at: int) -> str:
        return self._flat[at : at + _KEY_LENGTH]

    def _unit(self, at: int) -> int:
        return self._layout.unit_at(self._begins[at]).id

    def _starting(self, lead: str) -> Iterator[int]:
        """The offsets of the tokens at which the run-together text starts with `lead`."""
        key = lead[:_KEY_LENGTH]
        for index in range(bisect_left(self._sorted, key, key=self._key), len(self._sorted)):
            at = self._sorted[index]
            if not self._flat.startswith(key, at):
                return
            if self._flat.startswith(lead, at):
                yield at

    def _longest_lead(self, wanted: str) -> str:
        """The longest prefix of `wanted` that the document may have anywhere."""
        index = bisect_left(self._sorted, wanted[:_KEY_LENGTH], key=self._key)
        neighbours = self._sorted[max(0, index - 1) : index + 1]
        size = max((_shared_length(wanted, self._key(at)) for at in neighbours), default=0)
        return wanted if size == _KEY_LENGTH else wanted[:size]

    def _sighting(self, phrase: str, spans: tuple[Span, ...]) -> Sighting:
        """The sighting for these spans, with any full stop or bracket that ends the phrase, as in `Ltd.`"""
        start, end = spans[-1]
        closed = not phrase[-1].isalnum() and self._layout.string.startswith(phrase[-1], end)
        return self._layout.sighting(*spans[:-1], (start, end + closed))

    def _stands_alone(self, phrase: str, spans: tuple[Span, ...]) -> bool:
        """Whether a match is whole: `2026` is not printed in `INV-2026-7`, nor `1234` in cells 12 and 34."""
        string, start, end = self._layout.string, spans[0][0], spans[-1][1]
        printed = "\n".join(string[slice(*span)] for span in spans)
        if " " not in phrase and len(phrase) < _LONG_CODE and re.search(r"\d[\t\n]\d", printed):
            return False
        is_code = len(printed.split()) == 1 and (printed.isupper() or re.search(r"[\d_]", printed))
        if _GOES_ON.match(fold(string[end : end + 2])) and (is_code or printed[-1].isdigit()):
            return False
        came_from = _CAME_FROM.search(fold(string[max(0, start - 2) : start]))
        return not (came_from and (is_code or printed[0].isdigit()))

    def _unbroken(self, wanted: str) -> Iterator[tuple[Span, ...]]:
        for at in self._starting(wanted):
            if at + len(wanted) in self._ends:
                yield ((self._begins[at], self._ends[at + len(wanted)]),)

    def _wrapped(self, wanted: str) -> Iterator[tuple[Span, ...]]:
        """Finds the phrase in a cell that wraps, with other cells between its parts in reading order."""
        for size, heads in self._first_lines(wanted):
            units = set(heads) if len(heads) <= _FEW else self._followed_by(heads, wanted[size:])
            found = [spans for unit in units for at in heads[unit] if (spans := self._follow(wanted, at))]
            if found:
                yield from found
                return

    def _first_lines(self, wanted: str) -> Iterator[tuple[int, dict[int, list[int]]]]:
        """Each start of `wanted` that ends a line somewhere, longest first, as its length and those places."""
        for size in range(min(len(self._longest_lead(wanted)), len(wanted) - 1, _LONGEST_LINE), 0, -1):
            if heads := self._line_ends(wanted[:size]):
                yield size, heads

    def _find_line_ends(self, lead: str) -> dict[int, list[int]]:
        """By unit, the places where `lead` ends a line of a cell."""
        found: dict[int, list[int]] = {}
        for at in self._starting(lead):
            if self._ends_line(at + len(lead)):
                found.setdefault(self._unit(at), []).append(at)
        return found

    def _ends_line(self, at: int) -> bool:
        return at in self._ends and bool(_LINE_END.match(self._layout.string, self._ends[at]))

    def _followed_by(self, heads: dict[int, list[int]], rest: str) -> set[int]:
        rest = rest.lstrip("-/.,:")
        tails: Collection[int] = self._units_with(rest) or next(
            (ends for _, ends in self._first_lines(rest)), ()
        )
        if len(tails) < len(heads):
            return {unit - step for unit in tails for step in _WRAP if unit - step in heads}
        return {unit for unit in heads if any(unit + step in tails for step in _WRAP)}

    def _follow(self, rest: str, at: int) -> tuple[Span, ...]:
        """The spans that spell `rest` from the token at `at` on, or none."""
        layout, start, unit = self._layout, self._begins[at], self._unit(at)
        agreed = _shared_length(rest, self._flat[at : at + len(rest)])
        if agreed == len(rest) and at + agreed in self._ends:
            return ((start, self._ends[at + agreed]),)
        line_end = layout.starts[unit + 1]
        sizes = (size for size in range(agreed, 0, -1) if self._ends.get(at + size, line_end) < line_end)
        # The longest may take in the next cell by chance: a quantity of 1, where the next line starts with 15.
        for size in islice((size for size in sizes if self._ends_line(at + size)), 2):
            if spans := self._below((start, self._ends[at + size]), rest[size:].lstrip("-/.,:"), unit):
                return spans
        return ()

    def _below(self, piece: Span, rest: str, unit: int) -> tuple[Span, ...]:
        layout = self._layout
        for below in (unit + step for step in _WRAP if unit + step < len(layout.text.units)):
            for cell in layout.cells(below):
                index = bisect_left(self._offsets, cell[0])
                if index == len(self._ats) or self._offsets[index] >= cell[1]:
                    continue
                fits = self._flat[self._ats[index]] == rest[:1] and self._in_one_column(piece, cell)
                if fits and (spans := self._follow(rest, self._ats[index])):
                    return (piece, *spans)
        return ()

    def _in_one_column(self, piece: Span, lower: Span) -> bool:
        # From the start of its cell, since a label may stand before the first line.
        cells = self._layout.cells(self._layout.unit_at(piece[0]).id)
        start = next(start for start, end in cells if end > piece[0])
        above, below = self._layout.box((start, piece[1])), self._layout.box(lower)
        return above is None or below is None or (below.left < above.right and above.left < below.right)
