"""Judging a whole answer against its schema and its document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import schema_problems, shown
from postroom.extraction.checks.evidence import Grounding, evidence_of, ground
from postroom.extraction.checks.rows import is_total, priced_rows, row_problems
from postroom.extraction.checks.strictness import Reader, Standards
from postroom.extraction.checks.sums import CENT, Tally, sum_problems, tallies
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.chunks import UnitRange
from postroom.extraction.schema_walker import Schema, Walker, is_in_list, is_number, json_path, members
from postroom.formats.text import Text

_REACH = 6  # lines below a total in which the sum may go on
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

    def all(self) -> list[Problem]:
        return self.shape() or self.sums() or self.grounding() or self.rows()

    def shape(self) -> list[Problem]:
        problems = schema_problems(self.data, self.schema)
        if problems and self.reader == "einvoice":
            # The issuer wrote that IBAN; nothing was misread.
            return schema_problems(self.data, self.schema, check_ibans=False) or self._warn(problems)
        return problems

    def sums(self) -> list[Problem]:
        strict = self.reader == "model" and self.standards.require_operands
        slack = CENT if self.reader == "einvoice" else Decimal(0)
        problems = sum_problems(self.data, self.schema, require_operands=strict, slack=slack)
        if self.reader == "asserted":
            return self._warn(problems)
        if problems and strict and self._prints_only_totals():
            lists = {json_path((name,)) for name in _lists(self.schema) if name not in self.data}
            problems = [problem for problem in problems if problem.path not in lists]
        if problems or self.reader != "model" or not self._proofs:
            return problems
        unfinished = _unfinished_sums(self.data, self.schema, self._proofs, self._finder)
        return unfinished or _dictated_sums(self.data, self._proofs, self._finder)

    def grounding(self) -> list[Problem]:
        if not self._was_read or self.standards.grounding == "off":
            return []
        self.warnings += self._grounding.warnings
        problems = self._grounding.problems
        return self._warn(problems) if self.standards.grounding == "warn" else problems

    def rows(self) -> list[Problem]:
        if not self._was_read:
            return []
        read = {unit for each in self.covers for unit in range(each.start, each.end)}
        unread = set(range(len(self.text.units))) - read if self.covers else set()
        return row_problems(self._grounding, self._finder, self._proofs, unread)

    def evidence(self) -> list[dict[str, Any]]:
        return [] if self.standards.grounding == "off" else evidence_of(self._grounding, self._finder)

    @property
    def _was_read(self) -> bool:
        return self.reader in ("model", "builtin", "own")

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.text, self.standards.locale)

    @cached_property
    def _grounding(self) -> Grounding:
        return ground(self.data, self.annotations or self.schema, self._finder)

    @cached_property
    def _proofs(self) -> list[Tally]:
        checks = tallies(self.data, self.annotations or self.schema)
        return [tally for alternatives in checks for tally in alternatives if tally.holds()]

    def _prints_only_totals(self) -> bool:
        """Whether the totals prove each other and account for every amount, so that no lines were left out."""
        if not any(len(proof.operands) > 1 for proof in self._proofs):
            return False
        layout, grounding = self._finder.layout, self._grounding
        # An amount that is printed twice may be a line's as well as a total.
        once = (
            place
            for path, place in grounding.places.items()
            if grounding.times_printed[path] == 1 and is_number(grounding.values[path])
        )
        accounted = {layout.unit_at(start).id for place in once for start, _ in place.spans}
        # From there down to the next total stand the parts of the sum.
        if accounted:
            onward = (unit.id for unit in self.text.units[max(accounted) :][:_REACH] if is_total(unit.text))
            accounted |= set(range(max(accounted), next(onward, 0)))
        known = set(_numbers(self.data))
        return all(
            unit.id in accounted or (is_total(unit.text) and amounts[-1].value in known)
            for unit in self.text.units
            if (amounts := self._finder.amounts(unit.id))
        )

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


def _dictated_sums(data: Any, proofs: list[Tally], finder: Finder) -> list[Problem]:
    """Reports a total that adds up but that only a sentence gives, while the document's own goes unreported."""
    known = {abs(number) for number in _numbers(data)}
    for proof in proofs:
        places = finder.number(proof.stated)
        if is_in_list(proof.result) or not places or not all(map(finder.layout.is_in_sentence, places)):
            continue
        for unit in reversed(finder.layout.text.units):
            is_part = "%" in unit.text  # one of several taxes, which the answer gives as one
            for amount in finder.amounts(unit.id)[-1:] if is_total(unit.text) else ():
                if amount.value and abs(amount.value) not in known and not is_part:
                    own = shown(" ".join(unit.text.split()))
                    cause = (
                        f"is {proof.stated}, which only a sentence gives; the document's totals have {own}"
                    )
                    return [Problem(json_path(proof.result), cause)]
    return []


def _unfinished_sums(data: Any, schema: Schema, proofs: list[Tally], finder: Finder) -> list[Problem]:
    """Reports a total that adds up but stops short: the net amount, with the tax left out or counted as
    included. The document then goes on from that figure to one that the answer lacks."""
    known = set(_numbers(data))
    final = {field.path for field in Walker(schema).fields(data) if field.says("x-final")}
    for proof in proofs:
        if proof.stated and proof.result in final:
            for added, result in _continuations(proof.stated, finder):
                if result not in known:
                    cause = f"is {proof.stated}, but the document goes on to add {added}, making {result}"
                    return [Problem(json_path(proof.result), cause)]
    return []


def _continuations(total: Decimal, finder: Finder) -> Iterator[tuple[Decimal, Decimal]]:
    for place in finder.number(total)[-20:]:
        below = range(place.unit + 1, min(place.unit + 1 + _REACH, len(finder.figures)))
        amounts = [figure.value for unit in below for figure in finder.amounts(unit)]
        for at, added in enumerate(amounts):
            if 0 < added / total < 1 and total + added in amounts[at + 1 :]:
                yield added, total + added


def _lists(schema: Schema) -> list[str]:
    walker = Walker(schema)
    root = walker.root()
    return [name for name in root.each("properties") if walker.child(root, name).says("items")]


def _numbers(value: Any) -> Iterator[Decimal]:
    if is_number(value):
        yield Decimal(value)
    for _, member in members(value):
        yield from _numbers(member)
