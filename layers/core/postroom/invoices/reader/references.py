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

_DIGITS = lazy_pattern(r"(?<![\w/.,-])(?:\d{4}(?:\.\d{4}){3}|\d+(?:[ \xa0]\d+)*)(?![\w/-]|[.,]\d)")
_BELGIAN = lazy_pattern(r"[+*]{3}[\d /]{12,20}[+*]{3}|(?<![\d/])\d{3} ?/ ?\d{4} ?/ ?\d{5}(?![\d/])")
_RF = lazy_pattern(r"\bRF\d\d(?: ?[A-Z\d]{4}){0,5}(?: ?[A-Z\d]{1,4})?(?![\w/-]|[.,]\d)")
_SHORTEST_RF = 9  # a shorter one with no label may be a product's name
# What follows these is a reference even if its digits are wrong.
_SURELY = {
    DUTCH: lazy_pattern(r"beta(?:al|lings)(?:kenmerk|referentie)|payment ref"),
    FINNISH: lazy_pattern(r"viitenumero|viitenro|maksuviit|referensnummer|payment ref"),
    SWISS: lazy_pattern(r"referenz|reference|riferimento"),
    RF: lazy_pattern(r"referen|viite|kenmerk|mededeling|communication|verwendungszweck"),
}
# After these the digits must hold. One Finnish number in ten does, so its labels are few.
_PERHAPS = {
    DUTCH: lazy_pattern(r"kenmerk|referen|vermeld|o\.?v\.?v"),
    FINNISH: lazy_pattern(
        r"(?:^|[,.;/] ?|\bthe |\buse )(?:viite\b|ref(?:erence|\.)? ?(?:number|no|nr)\b)|viitteella"
    ),
}
_OF_A_PARTY = lazy_pattern(r"\b(?:y?our|uw|ons|onze|er|var|ihre|asiakkaan|teidan|tilau\w+|order|customer) $")
_AT_THE_END = lazy_pattern(r"\w*\W{0,4}$")
_A_FEW_WORDS_ON = lazy_pattern(r"\w*\W{0,4}(?:[^\W\d]{1,12}\W{1,3}){0,3}$")


class _Found(NamedTuple):
    reference: Reference
    printed: str
    spot: Spot
    is_sure: bool = True

    @property
    def stem(self) -> str:
        """A Finnish reference is often printed a second time, inside an RF one."""
        return self.reference.code[4 if self.reference.scheme is RF else 0 :].lstrip("0")


def give_reference(findings: Findings, layout: Layout) -> None:
    """After the account, whose country says what a row of digits may be."""
    fields = findings.fields
    labelled = fields.get("payment_reference")
    if any(each.reference == labelled for each in findings.text.payment_codes):
        return
    own = {compact(fields.get(name, "")) for name in ("invoice_number", "order_reference")}
    cells = (cell for cell in layout.cells if cell.has_digit)
    every = [each for cell in cells for each in _in_cell(layout, cell, fields.get("iban", ""))]
    every = [each for each in every if each.reference.code not in own or each.reference.scheme is not RF]
    if not (found := [each for each in every if each.is_sure] or every * (not labelled)):
        return
    printed = list({each.stem: each.printed for each in found}.values())
    # The labelled code may be only a piece of it.
    if labelled and not any(compact(labelled) in compact(each.printed) for each in found):
        printed.append(labelled)
    if len(printed) > 1:
        fields.pop("payment_reference", None)
        message = f"It gives several payment references: {' and '.join(printed[:3])}."
        findings.doubt("unclear", message, "payment_reference")
    else:
        findings.give("payment_reference", found[0].printed, found[0].spot)


def _in_cell(layout: Layout, cell: Cell, iban: str) -> Iterator[_Found]:
    text = cell.text[:2000]
    yield from _belgian(layout, cell, text)
    for match in _RF.finditer(text) if "RF" in text else ():
        if found := _found(layout, cell, match, RF):
            is_sound = found.reference.is_valid and len(found.reference.code) >= _SHORTEST_RF
            if is_sound or _is_labelled(layout, found.spot, _SURELY[RF]):
                yield found
    for scheme in (DUTCH, FINNISH, SWISS):
        for match in _DIGITS.finditer(text) if iban.startswith(scheme.countries) else ():
            if not (found := _found(layout, cell, match, scheme)):
                continue
            is_valid = found.reference.is_valid
            if (is_valid and scheme is SWISS) or _is_labelled(layout, found.spot, _SURELY[scheme]):
                yield found
            elif is_valid and _is_labelled(layout, found.spot, _PERHAPS[scheme]):
                yield found._replace(is_sure=False)


def _belgian(layout: Layout, cell: Cell, text: str) -> Iterator[_Found]:
    is_open = text.count("+++") + text.count("***") == 1
    below = layout.below(cell, reach=0.8) if is_open else None
    for match in _BELGIAN.finditer(f"{text} {below.text[:30]}" if below else text):
        reference = in_scheme(match[0], BELGIAN) if match.start() < len(text) else None
        if reference and (reference.is_valid or match[0][0] in "+*"):
            yield _Found(reference, match[0], Spot(cell, match.start(), min(match.end(), len(text))))


def _found(layout: Layout, cell: Cell, match: re.Match[str], scheme: Scheme) -> _Found | None:
    """The match; or it and the next line's start; or all but its last group, since a number may follow."""
    whole, groups = match[0], match[0].split(" ")
    below = layout.below(cell, reach=0.8) if match.end() == len(cell.text) else None
    wrapped = [f"{whole} {onward[0]}"] if below and (onward := _DIGITS.match(below.text)) else []
    if scheme is FINNISH:  # its length is free, so only a sentence is taken to go on
        spellings = [*wrapped * (len(cell.text.split()) > 6), whole]
    else:
        spellings = [whole, *wrapped, *[" ".join(groups[:-1])] * (len(groups) > 2)]
    shaped = [(reference, each) for each in spellings if (reference := in_scheme(each, scheme))]
    if not (best := next((each for each in shaped if each[0].is_valid), next(iter(shaped), None))):
        return None
    return _Found(*best, Spot(cell, match.start(), match.start() + min(len(best[1]), len(whole))))


def _is_labelled(layout: Layout, spot: Spot, label: re.Pattern[str]) -> bool:
    """In its own cell, or else beside or above it. There a sentence must end with the label."""
    cell = spot.cell
    before = cell.plain[: spot.start][-100:]
    near = () if before.strip() else (layout.beside(cell), layout.above(cell))
    texts = [before, *(f"{each.plain[-100:]} " for each in near if each)]
    gap = _A_FEW_WORDS_ON if before.strip() or spot.text == cell.text else _AT_THE_END
    return any(
        gap.match(text[each.end() :]) and not _OF_A_PARTY.search(text[: each.start()])
        for text in texts
        for each in label.finditer(text)
    )
