"""Values that are not printed, but follow from printed payment terms. A schema marks them with `x-terms`."""

from datetime import date
from decimal import Decimal
from typing import Any

from postroom.extraction.checks.flat_text import Sighting
from postroom.extraction.checks.value_finder import Finder
from postroom.extraction.field_values import number_in
from postroom.extraction.schema_walker import Field


def terms_that_give(leaf: Field, answer: Any, finder: Finder) -> list[Sighting]:
    """Where the terms are printed that give the value, from the answer's own date and sum to pay."""
    if not (kind := leaf.says("x-terms")):
        return []
    from postroom.formats.printed.terms import find_terms

    terms = find_terms(finder.layout.string, finder.convention)
    if kind == "discounted_amount":
        sums = _sums_to_pay(answer, finder)
        giving = [
            each for each in terms if each.discount and leaf.value in map(each.discount.taken_off, sums)
        ]
    else:
        starts = [day for day in finder.dates if answer.get("date") in (None, day.isoformat())]
        giving = [
            each
            for each in terms
            if bool(each.discount) == (kind == "discount_date")
            and any(leaf.value in map(date.isoformat, each.deadline.last_days(day)) for day in starts)
        ]
    return [finder.layout.sighting(each.span) for each in giving]


def _sums_to_pay(answer: Any, finder: Finder) -> set[Decimal]:
    """What the answer leaves to pay. Where a schema asks for no total, any printed amount may be it."""
    due, total, *deducted = (
        number_in(answer, name) for name in ("amount_due", "total", "prepaid", "withheld")
    )
    if due is not None:
        return {due}
    if total is not None:
        return {total - sum(filter(None, deducted))}
    return {figure.value for row in finder.figures for figure in row}
