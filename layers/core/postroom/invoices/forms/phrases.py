"""Values that no label has to itself: those in a sentence, and those that stand alone."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from postroom.formats.printed import find_currencies, find_dates
from postroom.invoices.forms.entries import Form
from postroom.invoices.forms.labels import PARTICLES, gap, is_sentence, key_of
from postroom.invoices.reader.cells import Cell, Spot
from postroom.invoices.reader.vocabulary import find, is_only
from postroom.patterns import lazy_pattern

_WORD = lazy_pattern(r"(?:[^\W\d]\.){2,}|[^\s,;:(“„\"]\S*(?<![,;:.)”“\"])")
_CODE = lazy_pattern(r"\S*\d\S*(?: [A-Z]*\d[A-Z\d]*(?=[\s,.;]|$))*(?<![,;:.)])")
_LONGEST_LEAD, _MOST_WORDS = 3, 12


class Token(NamedTuple):
    """A word, or a whole date, amount or code."""

    text: str
    spot: Spot  # its first line
    key: str  # the same for all figures
    cells: tuple[Cell, ...]  # all its lines

    @property
    def is_figure(self) -> bool:
        return self.key == "9"


class Phrase(NamedTuple):
    text: str
    spot: Spot
    follower: str  # the word after it; empty for a figure, and a full stop at the end of a paragraph


class Sentences:
    def __init__(self, form: Form) -> None:
        self._form, self._layout = form, form.layout

    @cached_property
    def paragraphs(self) -> list[list[Token]]:
        """Each cell outside the tables is one, unless it is a line of running text."""
        in_tables = set[Cell]().union(*(table.cells for table in self._form.tables))
        blocks: list[list[Cell]] = []
        for cell in (cell for cell in self._layout.cells if cell not in in_tables):
            if blocks and self._runs_into(blocks[-1][-1], cell):
                blocks[-1].append(cell)
            else:
                blocks.append([cell])
        return [tokens for block in blocks if (tokens := list(self._tokens(block)))]

    def _runs_into(self, upper: Cell, lower: Cell) -> bool:
        is_next = upper.row == lower.row or (upper.page == lower.page and gap(upper, lower) < 0.8)
        is_open = len(upper.text.split()) > 7 and not upper.text.endswith(":")
        return is_next and is_open and (self._layout.has_boxes or not upper.text.endswith("."))

    def _tokens(self, block: list[Cell]) -> Iterator[Token]:
        string, at = " ".join(cell.text for cell in block), 0
        starts = [0, *accumulate(len(cell.text) + 1 for cell in block)]
        days = {each.start: each.end for each in find_dates(string, self._layout.convention)}
        signs = {each.start: each.end for each in find_currencies(string)}
        while word := _WORD.search(string, at):
            start, at = word.span()
            if start in days:
                at = days[start]
            elif code := _CODE.match(string, start) or (start in signs and _CODE.match(string, at + 1)):
                at = signs.get(code.end() + 1, code.end())
            text = string[start:at]
            key = "9" if re.search(r"\d", text) else key_of(text)
            first, last = (bisect_right(starts, each) - 1 for each in (start, at - 1))
            spot = Spot(block[first], start - starts[first], min(at - starts[first], len(block[first].text)))
            yield Token(text, spot, key, tuple(block[first : last + 1]))

    @cached_property
    def labelled(self) -> list[tuple[list[Token], list[str]]]:
        """Each figure, and each name in a sentence, with the labels that it may have, the shortest first.

        A label is all the words before it. In a sentence it may be their last few, but not the last alone:
        `Date` is no label of `the due date 3 May`.
        """
        found = []
        for tokens in self.paragraphs:
            start, is_prose = 0, is_sentence(" ".join(each.text for each in tokens))
            for at, token in enumerate(tokens):
                words = [each.text for each in tokens[max(start, at - _MOST_WORDS) : at]]
                value = [token] if token.is_figure else _name_at(tokens, at) if is_prose and at else []
                fewest = 2 if token.is_figure else 3
                counts = range(fewest, min(len(words), 6) + 1) if is_prose else [len(words)]
                if value and words and (token.is_figure or counts):
                    found.append((value, [" ".join(words[-count:]) for count in counts or [1]]))
                start = at + 1 if token.is_figure else start
        return found

    @cached_property
    def starts(self) -> dict[str, list[tuple[list[Token], int]]]:
        """Each word's place in its paragraph, under the words that lead up to it."""
        found, before = defaultdict(list), list[Token]()
        for tokens in self.paragraphs:
            for at in range(len(tokens)):
                # What stands over a paragraph may change from one document to the next.
                leading = tokens[max(0, at - _LONGEST_LEAD) : at] or before[-_LONGEST_LEAD:]
                if (lead := " ".join(each.key for each in leading)).strip("9 "):
                    found[lead].append((tokens, at))
            before = tokens
        return dict(found)

    def phrases(self, lead: str) -> Iterator[Phrase]:
        """Each figure, and each run of words, that follows these words."""
        for tokens, at in self.starts[lead]:
            if (token := tokens[at]).is_figure:
                yield Phrase(token.text, token.spot, "")
            for end in range(at + 1 + token.is_figure, min(at + _MOST_WORDS, len(tokens)) + 1):
                follower = (tokens[end].key or "&") if end < len(tokens) else "."
                yield Phrase(text_of(tokens[at:end]), span_of(tokens[at:end]), follower)

    def lone_figures(self) -> Iterator[tuple[Token, str]]:
        """The first page's figures that have no label, each with its shape and its turn among those like it."""
        labelled = {each.value.cell for each in self._form.entries if each.value and each.side != "under"}
        own = [tokens[0] for tokens in self.paragraphs if len(tokens) == 1 and tokens[0].is_figure]
        first = (each for each in own if each.spot.cell.page == self._layout.cells[0].page)
        shapes = {each: self._shape(each.text) for each in first if each.spot.cell not in labelled}
        counts, seen = Counter(shapes.values()), Counter[str]()
        for token, shape in shapes.items():
            seen[shape] += 1
            yield token, f"{shape} {seen[shape]}/{counts[shape]}"

    def _shape(self, text: str) -> str:
        return "day" if find_dates(text, self._layout.convention) else re.sub(r"\d+", "9", text)


def _name_at(tokens: list[Token], at: int) -> list[Token]:
    """The capitalised words that begin here, amid a sentence. None where an `and` leaves their end open."""
    before = tokens[at - 1]
    if not before.text.islower() or before.spot.cell.text[before.spot.end :].startswith("."):
        return []
    name: list[Token] = []
    for end, token in enumerate(tokens[at : at + _MOST_WORDS], at + 1):
        if token.text[0].isupper() and not token.is_figure:
            name = tokens[at:end]
            is_initial = len(token.text) == 1
            if re.match(r"[,;:)]" if is_initial else r"[,;:.)]| \(", token.spot.cell.text[token.spot.end :]):
                break
        elif not name or not (token.text == "&" or token.key in PARTICLES):
            goes_on = is_only(token.key, "conjunction") and any(
                each.text[0].isupper() for each in tokens[end : end + 1]
            )
            return [] if name and goes_on and not find(name[-1].key, "legal_form") else name
    return name


def span_of(tokens: list[Token]) -> Spot:
    first = tokens[0].spot
    return first._replace(end=max(each.spot.end or 0 for each in tokens if each.spot.cell is first.cell))


def text_of(tokens: list[Token]) -> str:
    """As printed, with the commas between its words."""
    text = tokens[0].text
    for one, other in pairwise(tokens):
        is_one_line = one.spot.cell is other.spot.cell
        between = one.spot.cell.text[one.spot.end : other.spot.start if is_one_line else None]
        text += between + " " * (not is_one_line) + other.text
    return text
