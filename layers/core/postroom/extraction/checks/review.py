"""Judging a whole answer against its schema and its document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from postroom.errors import LastingProblem, Problem
from postroom.extraction.checks.conformance import MISSING, schema_problems, shown
from postroom.extraction.checks.evidence import evidence_of, ground
from postroom.extraction.checks.misreadings import SURE
from postroom.extraction.checks.opinion import Opinion, Settled
from postroom.extraction.checks.places import Grounding
from postroom.extraction.checks.rows import priced_rows, row_problems
from postroom.extraction.checks.strictness import Reader, Standards
from postroom.extraction.checks.sums import CENT, Tally, sum_problems, tallies
from postroom.extraction.checks.totals import dictated_sums, prints_only_totals, unfinished_sums
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.chunks import UnitRange
from postroom.extraction.schema_walker import Path, Schema, Walker, is_in_list, json_path
from postroom.formats.text import Text

_WARNINGS = 10  # for one check


@dataclass
class Review:
    """Checks an answer. Each check returns its problems, and adds to `warnings` what is no cause to refuse.

    An e-invoice's XML and a person's word are not readings of the page, so the page cannot overrule them.
    """

    data: Any
    schema: Schema
    text: Text
    reader: Reader = "model"
    standards: Standards = field(default_factory=Standards)
    # The parts of the document that were read, if not all were.
    covers: Sequence[UnitRange] = ()
    # The schema that says how values are printed, where that is not `schema`.
    annotations: Schema | None = None
    warnings: list[str] = field(default_factory=list)
    opinion: Opinion = field(default_factory=Opinion)

    def of(self, data: Any) -> Self:
        """The review of another answer for the same document, which is not indexed again."""
        other = replace(self, data=data, warnings=[])
        other.finder = self.finder
        return other

    def shape(self) -> list[Problem]:
        problems = schema_problems(self.data, self.schema)
        if problems and self.reader == "einvoice":
            # The issuer wrote that IBAN; nothing was misread.
            return schema_problems(self.data, self.schema, check_ibans=False) or self._warn(problems)
        return [
            LastingProblem(each.path, each.message)
            if each.message == MISSING and self.opinion.lacks(each.path.removeprefix("$."))
            else each
            for each in problems
        ]

    def sums(self) -> list[Problem]:
        strict = self.reader == "model" and self.standards.require_operands
        slack = CENT if self.reader == "einvoice" else Decimal(0)
        problems = sum_problems(
            self.data, self.schema, require_operands=strict, slack=slack, is_printed=self._is_copied
        )
        if self.reader == "asserted":
            return self._warn(problems)
        if problems and strict and prints_only_totals(self.data, self.proofs, self.found, self.finder):
            lists = {json_path((name,)) for name in _lists(self.schema) if name not in self.data}
            problems = [problem for problem in problems if problem.path not in lists]
        if problems or self.reader != "model" or not self.proofs:
            return problems
        unfinished = unfinished_sums(self.data, self.schema, self.proofs, self.finder)
        return unfinished or dictated_sums(self.data, self.proofs, self.finder)

    def grounding(self) -> list[Problem]:
        if not self.was_read or self.standards.grounding == "off":
            return []
        self.warnings += self.found.warnings
        settled = set(map(json_path, self.settled))
        problems = [each for each in dict.fromkeys(self.found.problems) if each.path not in settled]
        problems += self.opinion.objections(self.data) if isinstance(self.data, dict) else ()
        return self._warn(problems) if self.standards.grounding == "warn" else problems

    def rows(self) -> list[Problem]:
        if not self.was_read:
            return []
        read = {unit for each in self.covers for unit in range(each.start, each.end)}
        unread = set(range(len(self.text.units))) - read if self.covers else set()
        return row_problems(self.found, self.finder, [each for each in self.proofs if each.holds()], unread)

    def evidence(self) -> list[dict[str, Any]]:
        return [] if self.standards.grounding == "off" else evidence_of(self.found, self.finder)

    def is_legible(self, path: Path) -> bool:
        """Whether the value is printed just so, in typed words or in those of which OCR is sure."""
        place = self.found.places.get(path)
        if not place or place.approximate:
            return False
        return all(word.confidence >= SURE for word in self.finder.layout.words(*place.spans))

    @property
    def was_read(self) -> bool:
        return self.reader in ("model", "builtin", "own")

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.text, self.standards.locale)

    @cached_property
    def found(self) -> Grounding:
        return ground(self.data, self.annotations or self.schema, self.finder)

    @cached_property
    def proofs(self) -> list[Tally]:
        """The sums that hold."""
        checks = tallies(self.data, self.annotations or self.schema)
        return [tally for each in checks for tally in each if tally.holds_as_printed(self._is_copied)]

    @cached_property
    def settled(self) -> dict[Path, Settled]:
        """The values that the document does not print, and that something else bears out."""
        absent = [path for path in self.found.values if len(path) == 1 and path not in self.found.places]
        known = self.opinion.unprinted(self.data) if absent and isinstance(self.data, dict) else {}
        return {
            (name,): each
            for name, each in known.items()
            if (name,) in absent and each.value == self.data[name]
        }

    def _is_copied(self, path: Path) -> bool:
        return self.reader == "model" and path in self.found.places

    def _warn(self, problems: list[Problem]) -> list[Problem]:
        self.warnings += map(str, problems[:_WARNINGS])
        if len(problems) > _WARNINGS:
            self.warnings.append(f"and {len(problems) - _WARNINGS} more like {problems[0].path}")
        return []


def misread_items(data: Any, schema: Schema, chunk: Text, locale: str | None) -> list[Problem]:
    """The list values that a chunk does not print. Dates and currencies may be in another, and are skipped."""
    grounding = ground(data, schema, _finder_of(chunk, locale))
    local = {
        json_path(path)
        for path, value in grounding.values.items()
        if is_in_list(path) and not re.fullmatch(r"\d{4}-\d\d-\d\d.*|[A-Z]{3}", str(value))
    }
    return [problem for problem in grounding.problems if problem.path in local]


def skipped_items(data: Any, schema: Schema, chunk: Text, locale: str | None) -> list[Problem]:
    """The table rows of one chunk that its answer skips, even if it left out the whole table."""
    finder = _finder_of(chunk, locale)
    grounding = ground(data, schema, finder)
    if grounding.rows or not (lists := _lists(schema)):
        return row_problems(grounding, finder, [], set())
    units = finder.layout.text.units
    rows = priced_rows(units, {place.unit for place in grounding.places.values()})
    if len(rows) < 2:
        return []
    quote = shown(" ".join(units[rows[0]].text.split()))
    return [Problem("$", f"has no {' or '.join(lists)}, but this part has {len(rows)} rows, first {quote}")]


def _finder_of(chunk: Text, locale: str | None) -> Finder:
    units = tuple(replace(unit, id=index) for index, unit in enumerate(chunk.units))
    return Finder(replace(chunk, units=units), locale)


def _lists(schema: Schema) -> list[str]:
    walker = Walker(schema)
    root = walker.root()
    return [name for name in root.each("properties") if walker.child(root, name).says("items")]
