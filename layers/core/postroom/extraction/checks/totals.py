"""Totals that add up and are printed, but are not the document's own."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.places import Grounding
from postroom.extraction.checks.rows import is_total
from postroom.extraction.checks.sums import Tally
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.schema_walker import Schema, Walker, is_in_list, is_number, json_path, members
from postroom.formats.printed import fold
from postroom.patterns import lazy_pattern

_REACH = 6  # lines below a total in which the sum may go on
# A fee that hangs on how or when one pays, and a till's change.
_NOT_OWED = lazy_pattern(
    r"\bif (?:you )?pa(?:y|id)|\bafter (?:(?:the )?due|\d+[ /.-]\w+[ /.-]\d|[a-z]{3,9}\.? \d\d?,)|\bbei zahlung\b"
    r"|^\W*(?:change|ruckgeld|wechselgeld)\W*(?:\t|  |\d)"
)


def prints_only_totals(data: Any, proofs: list[Tally], grounding: Grounding, finder: Finder) -> bool:
    """Whether the totals prove each other and account for every amount, so that no lines were left out."""
    layout, known = finder.layout, set(_numbers(data))
    priced = [(unit, amounts) for unit in layout.text.units if (amounts := finder.amounts(unit.id))]
    # A lone amount has nothing to be confused with, unless it is repeated in a table.
    printed = [abs(each.value) for _, amounts in priced for each in amounts if each.value]
    has_table = len(printed) > 1 and any(len(layout.cells(unit.id)) > 2 for unit, _ in priced)
    if len(set(printed)) == 1 and printed[0] in known and not has_table:
        return True
    if not any(len(proof.operands) > 1 for proof in proofs):
        return False
    # An amount that is printed twice may be a line's as well as a total.
    once = (
        place
        for path, place in grounding.places.items()
        if grounding.times_printed[path] == 1 and is_number(grounding.values[path])
    )
    accounted = {layout.unit_at(start).id for place in once for start, _ in place.spans}
    # From there down to the next total stand the parts of the sum.
    if accounted:
        onward = (unit.id for unit in layout.text.units[max(accounted) :][:_REACH] if is_total(unit.text))
        accounted |= set(range(max(accounted), next(onward, 0)))
    return all(
        unit.id in accounted or (is_total(unit.text) and amounts[-1].value in known)
        for unit, amounts in priced
    )


def dictated_sums(data: Any, proofs: list[Tally], finder: Finder) -> list[Problem]:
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


def unfinished_sums(data: Any, schema: Schema, proofs: list[Tally], finder: Finder) -> list[Problem]:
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
        owed = (unit for unit in below if not _NOT_OWED.search(fold(finder.layout.text.units[unit].text)))
        amounts = [figure.value for unit in owed for figure in finder.amounts(unit)]
        for at, added in enumerate(amounts):
            if 0 < added / total < 1 and total + added in amounts[at + 1 :]:
                yield added, total + added


def _numbers(value: Any) -> Iterator[Decimal]:
    if is_number(value):
        yield Decimal(value)
    for _, member in members(value):
        yield from _numbers(member)
