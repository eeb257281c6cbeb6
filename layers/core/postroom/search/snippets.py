"""Snippets: the line of a document that best matches a query, with its highlights."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from postroom.search.index import PAGE_BREAK, Entry
from postroom.search.query_parser import Question, Term
from postroom.search.words import fold, name_forms

LENGTH = 200
LEAD = 60  # characters before the first match, in a longer line
MATCHES_A_TERM = 20

Matched = Literal["text", "field", "name", "meaning"]


@dataclass(frozen=True)
class Snippet:
    text: str
    matched: Matched
    page: int | None = None
    highlights: tuple[tuple[int, int], ...] = ()


class Highlighter:
    def __init__(self, question: Question) -> None:
        self._question = question
        terms = [*question.terms, *filter(None, [question.as_one])]
        self._patterns = [re.compile(_pattern(term)) for term in terms if term.spellings]
        # Any part of a name is found, also one digit of a number.
        names = (name for term in question.terms for name in name_forms(term.typed))
        self._in_names = [re.compile(_umlauts(re.escape(name)).replace("_", r"[\W_]+")) for name in names]

    def snippet(self, entry: Entry) -> Snippet:
        """The line with most of the terms, in the text or else in the fields. Or the name, if it has more."""
        found, line, page = self._best_line(entry.text)
        matched: Matched = "text"
        if found < len(self._patterns):
            in_fields, field, _ = self._best_line(entry.fields.replace("\t", ": "))
            if in_fields > found:
                found, line, page, matched = in_fields, field, None, "field"
        if not found or (found < len(self._question.terms) and self._question.names(entry.key)):
            return self._cut(entry.key, "name", None, self._in_names)
        return self._cut(line, matched, page, self._patterns)

    def _best_line(self, text: str) -> tuple[int, str, int | None]:
        folded = fold(text)
        terms_in_line: Counter[int] = Counter()
        ends: dict[int, int] = {}  # by the start of a line, where its last match ends
        for pattern in self._patterns:
            spans = [each.span() for each in islice(pattern.finditer(folded), MATCHES_A_TERM)]
            # A match inside a word or a number is not what the index found, unless there is no other.
            whole = [span for span in spans if not folded[span[0] - 1 : span[0]].isalnum()]
            lines = {folded.rfind("\n", 0, start) + 1: end for start, end in whole or spans}
            terms_in_line.update(lines.keys())
            ends |= {start: max(end, ends.get(start, 0)) for start, end in lines.items()}
        if not terms_in_line:
            return 0, "", None
        start = min(terms_in_line, key=lambda start: (-terms_in_line[start], start))
        first, last = folded.count("\n", 0, start), folded.count("\n", 0, ends[start])
        shown = text.split("\n", last + 1)[first : last + 1]
        page = folded.count(PAGE_BREAK, 0, start) + shown[0].count(PAGE_BREAK)
        return terms_in_line[start], " ".join(shown), page or None

    def _cut(self, line: str, matched: Matched, page: int | None, patterns: list[re.Pattern[str]]) -> Snippet:
        if len(line := " ".join(line.split())) > LENGTH:
            folded = fold(line)
            first = min((found.start() for each in patterns if (found := each.search(folded))), default=0)
            # Folding changes the length a little.
            start = max(0, first * len(line) // max(1, len(folded)) - LEAD)
            line = "…" * (start > 0) + line[start : start + LENGTH] + "…" * (start + LENGTH < len(line))
        return Snippet(line, matched, page, self._highlights(line, patterns))

    def _highlights(self, line: str, patterns: list[re.Pattern[str]]) -> tuple[tuple[int, int], ...]:
        folded = fold(line)
        spans = sorted(found.span() for pattern in patterns for found in pattern.finditer(folded))
        if len(folded) != len(line):
            ends = [len(fold(line[:end])) for end in range(len(line) + 1)]
            spans = [
                (sum(each <= start for each in ends) - 1, sum(each <= end for each in ends) - 1)
                for start, end in spans
            ]
        merged: list[tuple[int, int]] = []
        for start, end in spans:
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return tuple(merged)


def _pattern(term: Term) -> str:
    return "|".join(r"[\W_]{0,3}".join(map(_word_pattern, spelling)) for spelling in term.spellings)


def _umlauts(pattern: str) -> str:
    """A line is folded, so what was typed as maerz may be marz in it."""
    return re.sub("(?<=[aou])e", "e?", pattern)


def _word_pattern(word: str) -> str:
    """A regex for the word as it may be printed: with umlauts, separators in a code or amount, and trailing zeros."""
    if word.isalpha():
        return _umlauts(word)
    whole, _, fraction = word.partition(".")
    ending = rf"[.,]{fraction}0*" if fraction else r"(?:[.,]0+)?"
    return r"[-/._,'’ ]?".join(map(re.escape, whole)) + ending + (r"(?!\d)" if word[-1].isdigit() else "")
