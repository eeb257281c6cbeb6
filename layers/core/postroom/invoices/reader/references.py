"""The structured reference that a page asks the payer to quote, wherever it stands. Its check digits bear it out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from postroom.invoices.identity import compact
from postroom.invoices.payment_references import (
    BELGIAN,
    DUTCH,
    FINNISH,
    RF,
    SWISS,
    Reference,
    Scheme,
    in_scheme,
)
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.findings import Findings
from postroom.patterns import lazy_pattern

_RUN_OF_DIGITS = lazy_pattern(r"(?<![\w/.,-])\d+(?:[ \xa0]\d+)*(?![\w/-]|[.,]\d)")
_BELGIAN = lazy_pattern(r"(?<![\d/])(?:[+*]{3} ?)?\d{3} ?/ ?\d{4} ?/ ?\d{5}(?: ?[+*]{3})?(?![\d/])")
_RF = lazy_pattern(r"\bRF ?\d\d(?: ?[A-Z\d]{4}){0,5}(?: ?[A-Z\d]{1,4})?\b")
# What follows these is a reference even if its digits are wrong.
_SURELY = {
    DUTCH: lazy_pattern(r"betalingskenmerk"),
    FINNISH: lazy_pattern(r"viitenumero|viitenro|maksuviit|referensnummer"),
    SWISS: lazy_pattern(r"referenz|reference|riferimento"),
}
_PERHAPS = lazy_pattern(
    r"(?<!your )(?<!our )(?<!uw )(?<!ons )(?<!order )(?<!customer )(?<!client )"
    r"\b(?:kenmerk|viite\b|viitetta|viitteella|ref(?:erence|erens)?\b)"
)
_TO_ITS_NUMBER = r"\w*\W{0,3}(?:[^\W\d]{1,12}\W{1,3}){0,3}$"


class _Found(NamedTuple):
    reference: Reference
    printed: str
    spot: Spot


def give_reference(findings: Findings, layout: Layout) -> None:
    """After the account, whose country says what a row of digits may be."""
    fields = findings.fields
    if any(each.reference == fields.get("payment_reference") for each in findings.text.payment_codes):
        return
    own = {compact(fields.get(name, "")) for name in ("invoice_number", "order_reference")}
    cells = (cell for cell in layout.cells if cell.has_digit)
    every = [each for cell in cells for each in _in_cell(layout, cell, fields.get("iban", ""))]
    every = [each for each in every if each.reference.code not in own or each.reference.scheme is not RF]
    found = [each for each in every if each.reference.is_valid] or every
    # A Finnish reference is often printed a second time inside an RF one.
    distinct = {_stem(each.reference): each for each in reversed(found)}
    if len(distinct) > 1:
        fields.pop("payment_reference", None)
        listed = " and ".join(each.printed for each in list(distinct.values())[::-1][:3])
        findings.doubt("unclear", f"It gives several payment references: {listed}.", "payment_reference")
    elif found:
        findings.give("payment_reference", found[0].printed, found[0].spot)


def _stem(reference: Reference) -> str:
    return reference.code[4 if reference.scheme is RF else 0 :].lstrip("0")


def _in_cell(layout: Layout, cell: Cell, iban: str) -> Iterator[_Found]:
    text = cell.text[:2000]
    for match in _BELGIAN.finditer(text) if "/" in text else ():
        found = _found(layout, cell, match, BELGIAN)
        if found and (found.reference.is_valid or match[0][0] in "+*"):
            yield found
    for match in _RF.finditer(text) if "RF" in text else ():
        if (found := _found(layout, cell, match, RF)) and (found.reference.is_valid or " " in match[0]):
            yield found
    for scheme, label in _SURELY.items():
        for match in _RUN_OF_DIGITS.finditer(text) if iban.startswith(scheme.countries) else ():
            if found := _found(layout, cell, match, scheme):
                is_valid = found.reference.is_valid
                labels = [label, *[_PERHAPS] * is_valid]
                if (is_valid and scheme is SWISS) or any(_is_labelled(layout, found.spot, x) for x in labels):
                    yield found


def _found(layout: Layout, cell: Cell, match: re.Match[str], scheme: Scheme) -> _Found | None:
    """The match, or with sound digits a part of it (a number may follow), or it and the next line's start."""
    whole, groups = match[0], match[0].split(" ")
    spellings = [whole]
    if scheme is not FINNISH:  # whose length is free, so that one try in ten would pass
        below = layout.below(cell, reach=0.8) if match.end() == len(cell.text) else None
        onward = _RUN_OF_DIGITS.match(below.text) if below else None
        spellings += [f"{whole} {onward[0]}"] if onward else []
        spellings += [" ".join(groups[:-1])] if len(groups) > 2 else []
    shaped = [(reference, each) for each in spellings if (reference := in_scheme(each, scheme))]
    if not (best := next((each for each in shaped if each[0].is_valid), next(iter(shaped), None))):
        return None
    return _Found(*best, Spot(cell, match.start(), match.start() + min(len(best[1]), len(whole))))


def _is_labelled(layout: Layout, spot: Spot, label: re.Pattern[str]) -> bool:
    cell = spot.cell
    before = cell.plain[: spot.start][-100:]
    beside = () if before.strip() else (layout.beside(cell), layout.above(cell))
    texts = [before, *(f"{each.plain[-100:]} " for each in beside if each)]
    return any(
        re.match(_TO_ITS_NUMBER, text[each.end() :]) for text in texts for each in label.finditer(text)
    )
