"""What a person typed, as a clause. There is no syntax but quotation marks, so nothing is an error."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import inf

from postroom.extraction.field_values import folded
from postroom.records.queries import RecordFilter
from postroom.search.index import AllOf, AnyOf, Beginning, Between, Clause, Phrase, tag
from postroom.search.words import GRAM, closed_up, fold, grams, name_form, name_forms, spelled_out, words

MAX_CHARACTERS = 1_100  # a whole key fits
MAX_TERMS = 32
SHORTEST_BEGINNING = 3
NAME_SCORE, BEGINNING_SCORE = 3.0, 0.5
NAMED_SCORE, ORIGINAL_SCORE = 200.0, 2_000.0  # each outweighs all that comes before it

_TERM = re.compile(r'["“„«「]([^"“”»」]*)["“”»」]|(\S+)')
_SPACED_AMOUNT = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\s\d{3})+[.,]\d\d\b")
ORIGINAL, OUTPUT = tag("original"), tag("output")


@dataclass(frozen=True)
class Term:
    typed: str
    quoted: bool = False

    @cached_property
    def name(self) -> str:
        return name_form(fold(self.typed))

    @cached_property
    def spellings(self) -> list[tuple[str, ...]]:
        """The word sequences to look for: Müller is also typed Mueller, and RE-17 is also printed RE17."""
        plain = fold(self.typed)
        spelled = [plain]
        if not self.quoted:
            spelled.append(spelled_out(self.typed))
            spelled += [re.sub(r"(?<=[aou])e(?=\w\w)", "", plain)] if len(plain) > 5 else []
        found = [tuple(words(each)) for each in spelled]
        if len(codes := closed_up(plain)) == 1 and re.sub(r"\W|_", "", plain) in codes:
            found.append(tuple(codes))
        return [each for each in dict.fromkeys(found) if each]

    @cached_property
    def beginnings(self) -> list[str]:
        """The prefixes to look for: `toner` finds Tonerkartusche, and 120 finds 120.50 but not 1200."""
        if self.quoted or not self.spellings or len(self.spellings[0]) > 1:
            return []
        [word] = self.spellings[0]
        if word.isalpha():
            both = dict.fromkeys([word, *words(spelled_out(self.typed))])
            return list(both) if len(word) >= SHORTEST_BEGINNING else []
        return [f"{word}."] if self.name.isdigit() else []

    @property
    def clause(self) -> Clause:
        clauses: list[Clause] = [Phrase("words", each) for each in self.spellings]
        clauses += [Beginning("words", each, BEGINNING_SCORE) for each in self.beginnings]
        return AnyOf((*clauses, *(_part_of("name", each, NAME_SCORE) for each in name_forms(self.typed))))


@dataclass(frozen=True)
class Question:
    text: str

    @cached_property
    def terms(self) -> list[Term]:
        """The query's words and quoted phrases. A document must have them all."""
        text = _SPACED_AMOUNT.sub(lambda amount: "".join(amount[0].split()), self.text[:MAX_CHARACTERS])
        found = _TERM.findall(text)
        terms = dict.fromkeys(Term(quoted or bare, bool(quoted)) for quoted, bare in found)
        named = [term for term in terms if term.name]
        # A sign between words, as in `120 €`, need not be in the document.
        return ([term for term in named if term.spellings] or named)[:MAX_TERMS]

    @cached_property
    def as_one(self) -> Term | None:
        """The whole query as one term, in case it is an IBAN or an amount that was typed in groups."""
        groups = self.text[:MAX_CHARACTERS].split()
        spaced = len(groups) > 1 and len(self.terms) > 1 and re.search(r"\d", groups[-1])
        return Term("".join(groups), quoted=True) if spaced and self.text.count('"') < 2 else None

    @property
    def is_loose(self) -> bool:
        """Whether to search by meaning too. A query with a number or a quoted phrase wants exact matches only."""
        return not re.search(r'[\d"]', self.text)

    def names(self, key: str) -> bool:
        names = " ".join(name_forms(key))
        return all(any(each in names for each in name_forms(term.typed)) for term in self.terms)

    def clause(self, only: RecordFilter) -> Clause:
        readings: list[Clause] = [AllOf(tuple(term.clause for term in self.terms))]
        readings += [self.as_one.clause] if self.as_one else []
        either = (Phrase("tags", (ORIGINAL,), ORIGINAL_SCORE), Phrase("tags", (OUTPUT,), 0))
        return AllOf((AnyOf(tuple(readings)), AnyOf((*either, *self._by_name)), *narrowing(only)))

    @property
    def _by_name(self) -> list[Clause]:
        """These only rank: for `scan 1`, first scan 1.pdf, then scan 1 (2).pdf, then scan 10.pdf."""
        names = name_forms(" ".join(term.typed for term in self.terms))
        score = NAMED_SCORE / len(names)
        whole = [Phrase("tags", (tag("file", name),), score) for name in names]
        return [
            *whole,
            *(_part_of("name", part, score) for name in names for part in (f"_{name}_", f"_{name}")),
        ]


def narrowing(only: RecordFilter) -> list[Clause]:
    """The index clauses for a record filter. They match all that it admits, and leave its `fields` to the table."""
    wanted = {
        "status": only.status or (only.approver is not None and "awaiting_approval"),
        "kind": only.kind and only.kind.casefold(),
        "lane": only.lane,
        "flag": only.flag,
        "vendor_id": only.vendor_id,
        "attention": only.attention and "yes",
        "payable": only.payable is not None and str(only.payable),
    }
    clauses: list[Clause] = [
        Phrase("tags", (tag(name, value),), 0) for name, value in wanted.items() if value
    ]
    clauses += [
        _part_of("name", name, 0) for key in (only.key, only.prefix) if (name := name_form(fold(key or "")))
    ]
    clauses += [
        AnyOf((_part_of("vendor", name, 0), Phrase("tags", (tag("vendor_id", given),), 0)))
        for given in (only.vendor, only.party)
        if given and (name := name_form(folded(given)))
    ]
    if only.since or only.until:
        clauses.append(
            Between("dates", day_number(only.since or "0"), day_number(only.until or "9999-12-31"))
        )
    if only.min_total is not None or only.max_total is not None:
        low, high = (-inf if only.min_total is None else only.min_total), only.max_total
        clauses.append(Between("totals", float(low), inf if high is None else float(high)))
    return clauses


def day_number(day: str) -> float:
    return float(day.replace("-", ""))


def _part_of(field: str, part: str, score: float) -> Clause:
    if len(part) < GRAM:
        return Beginning(field, part, score)
    return Phrase(field, tuple(grams(part)[: len(part) - GRAM + 1]), score)
