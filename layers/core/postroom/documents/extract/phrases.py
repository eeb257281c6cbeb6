"""Finding a string in a document, whatever its case, spacing and punctuation, but never inside a token."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from postroom.documents.extract.layout import Layout, Sighting, Span
from postroom.documents.extract.printed import fold

# Scripts that are written without spaces: each character may start or end a phrase.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
_TOKEN = re.compile(rf"[{_UNSPACED}][\u3099\u309a]?|(?:[^\W_{_UNSPACED}][\u0300-\u036f]*)+")
_BETWEEN_DIGITS = re.compile(r"\s*([-/.,:])\s*")
_GOES_ON = re.compile(r"[-/_][^\W_]|[.,:]\d")
_CAME_FROM = re.compile(r"(?:[^\W_][-/_]|\d[.,:])$")
# No two digits are ever taken for each other.
_LOOKALIKES = str.maketrans("odqiljsbzgcv", "0001115826eu")

_KEY_LENGTH = 64
_LONG_CODE = 20  # characters, from which a code may break between two digits
_WRAP_REACH = 3  # how many lines below a cell its continuation may stand
_COMMON = 100  # a word on more lines than this is no lead for a phrase that has a word on none


def _pieces(string: str, lookalikes: bool) -> Iterator[tuple[str, int, int]]:
    """Each token as it is compared, and its span. Punctuation counts only between digits."""
    last = None
    for token in _TOKEN.finditer(string):
        plain = unicodedata.normalize("NFKC", token[0]).casefold()
        if lookalikes:
            plain = fold(plain).replace("rn", "m").replace("vv", "w").translate(_LOOKALIKES)
        elif last and last[0][-1].isdigit() and plain[0].isdigit():
            mark = _BETWEEN_DIGITS.fullmatch(fold(string[last.end() : token.start()]))
            yield mark[1] if mark else "", last.end(), last.end()
        yield plain, *token.span()
        last = token


class Phrases:
    """An index of the tokens, run together. With `lookalikes`, O is 0, l is 1 and so on."""

    def __init__(self, layout: Layout, *, lookalikes: bool = False) -> None:
        self._layout, self._lookalikes = layout, lookalikes
        # From an offset in the run-together string to the document's own, for each token's two ends.
        self._begins: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        self._lines: dict[str, list[int]] = defaultdict(list)
        parts, length = [], 0
        for plain, start, end in _pieces(layout.string, lookalikes):
            if end > start:
                self._begins[length], self._ends[length + len(plain)] = start, end
                self._lines[plain].append(start)
            parts.append(plain)
            length += len(plain)
        self._flat = "".join(parts)
        self._sorted = sorted(self._begins, key=self._key)

    def _key(self, at: int) -> str:
        return self._flat[at : at + _KEY_LENGTH]

    @cached_property
    def _flat_offsets(self) -> tuple[list[int], list[int]]:
        return list(self._begins.values()), list(self._begins)

    def find(self, phrase: str) -> list[Sighting]:
        tokens = [plain for plain, _, _ in _pieces(phrase, self._lookalikes)]
        wanted = "".join(tokens)
        if not wanted:
            marks = re.finditer(re.escape(phrase), self._layout.string) if phrase.strip() else ()
            return [self._layout.sighting(each.span()) for each in marks]
        for candidates in (self._unbroken(wanted), self._wrapped(wanted, tokens)):
            if found := sorted(spans for spans in candidates if self._stands_alone(phrase, spans)):
                return [self._sighting(phrase, spans) for spans in found]
        return []

    def _sighting(self, phrase: str, spans: tuple[Span, ...]) -> Sighting:
        """With the full stop or bracket that ends the phrase, as in `Ltd.`"""
        start, end = spans[-1]
        closed = not phrase[-1].isalnum() and self._layout.string.startswith(phrase[-1], end)
        return self._layout.sighting(*spans[:-1], (start, end + closed), approximate=self._lookalikes)

    def _unbroken(self, wanted: str) -> Iterator[tuple[Span, ...]]:
        for at in self._starting(wanted[:_KEY_LENGTH]):
            if at + len(wanted) in self._ends and self._flat.startswith(wanted, at):
                yield ((self._begins[at], self._ends[at + len(wanted)]),)

    def _starting(self, lead: str) -> Iterator[int]:
        """The tokens from which the document goes on with `lead`."""
        for index in range(bisect_left(self._sorted, lead, key=self._key), len(self._sorted)):
            if not self._flat.startswith(lead, self._sorted[index]):
                return
            yield self._sorted[index]

    def _stands_alone(self, phrase: str, spans: tuple[Span, ...]) -> bool:
        """A code must be whole: `2026` is not printed in `INV-2026-7`, nor `1234` in two cells 12 and 34."""
        string, start, end = self._layout.string, spans[0][0], spans[-1][1]
        printed = "\n".join(string[slice(*span)] for span in spans)
        if " " not in phrase and len(phrase) < _LONG_CODE and re.search(r"\d[\t\n]\d", printed):
            return False
        is_code = len(printed.split()) == 1 and (printed.isupper() or re.search(r"[\d_]", printed))
        if _GOES_ON.match(fold(string[end : end + 2])) and (is_code or printed[-1].isdigit()):
            return False
        came_from = _CAME_FROM.search(fold(string[max(0, start - 2) : start]))
        return not (came_from and (is_code or printed[0].isdigit()))

    def _wrapped(self, wanted: str, tokens: list[str]) -> Iterator[tuple[Span, ...]]:
        """The phrase as a cell that goes on below, with other cells between its parts in reading order."""
        for at in self._possible_starts(wanted, [token for token in tokens if token.isalnum()]):
            if spans := self._follow(wanted, at, []):
                yield spans

    def _possible_starts(self, wanted: str, words: list[str]) -> Iterator[int]:
        if len(words) == 1:
            yield from islice(self._starting(wanted[:6]), _COMMON if len(wanted) >= 12 else 0)
            return
        known = [self._lines[word] for word in words if word in self._lines]
        rarest = min(known, key=len, default=[])
        if len(known) < len(words) and len(rarest) > _COMMON:
            return
        layout, (offsets, flats) = self._layout, self._flat_offsets
        reach = min(len(words), 12) + _WRAP_REACH
        units = {layout.unit_at(start).id for start in rarest}
        for unit in {each for last in units for each in range(max(0, last - reach), last + 1)}:
            first, end = (bisect_left(offsets, layout.starts[each]) for each in (unit, unit + 1))
            yield from (at for at in flats[first:end] if self._flat.startswith(words[0], at))

    def _follow(self, rest: str, at: int, before: list[Span]) -> tuple[Span, ...]:
        """The spans that spell `rest` from the token at `at` on, or none."""
        layout, (offsets, flats) = self._layout, self._flat_offsets
        start = self._begins[at]
        unit = layout.unit_at(start).id
        this = next(cell for cell in layout.cells(unit) if cell[1] > start)
        cell_end = this[1]
        agreed = sum(takewhile(bool, map(str.__eq__, rest, self._flat[at : at + len(rest)])))
        if agreed == len(rest) and at + agreed in self._ends:
            return (*before, (start, self._ends[at + agreed]))
        stops = (size for size in range(agreed, 0, -1) if self._ends.get(at + size, cell_end + 1) <= cell_end)
        if not (size := next(stops, 0)):
            return ()
        end = self._ends[at + size]
        # A line of a cell ends with the cell, or where the row's figures begin.
        if not re.match(r"\W*(?:\d|$)", layout.string[end:cell_end]):
            return ()
        rest = rest[size:].lstrip("-/.,:")
        for below in range(unit + 1, min(unit + 1 + _WRAP_REACH, len(layout.text.units))):
            for cell in layout.cells(below):
                index = bisect_left(offsets, cell[0])
                leads = (
                    index < len(flats) and offsets[index] < cell[1] and self._flat[flats[index]] == rest[:1]
                )
                fits = leads and self._in_one_column(this, cell)
                if fits and (spans := self._follow(rest, flats[index], [*before, (start, end)])):
                    return spans
        return ()

    def _in_one_column(self, upper: Span, lower: Span) -> bool:
        above, below = self._layout.box(upper), self._layout.box(lower)
        return above is None or below is None or (below.left < above.right and above.left < below.right)
