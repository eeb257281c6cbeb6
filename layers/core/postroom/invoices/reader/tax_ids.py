"""The seller's VAT number and the buyer's."""

import re
from collections import defaultdict
from collections.abc import Iterator

from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.vocabulary import find
from postroom.patterns import lazy_pattern

_FORMS = (
    r"ATU\d{8}|BE[01]\d{9}|CHE\d{9}|CZ\d{8,10}|DE\d{9}|DK\d{8}|ES[A-Z\d]\d{7}[A-Z\d]|EU\d{9}|FI\d{8}|FR[A-Z\d]{2}\d{9}"
    r"|(?:GB|XI)\d{9}|HU\d{8}|IE\d[A-Z\d]\d{5}[A-Z]{1,2}|IT\d{11}|LU\d{8}|NL\d{9}B\d\d|NO\d{9}MVA|PL\d{10}|PT\d{9}"
    r"|SE\d{12}|SK\d{10}|\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]Z[A-Z\d]"
)
_SHORTEST = 8
_CODE = lazy_pattern(r"\b(?:[A-Z]{2,3}[ -]?)?[A-Z]?\d[A-Z\d]*(?:[ .-]\d[A-Z\d]*| ?B\d\d| MVA)*")
# Only after these is a number with no country's letters a VAT number.
_NATIONAL = lazy_pattern(r"\b(?:vat|gst|nip|nif|cif|abn|p\W*iva|partita iva)\b[a-z .:#/]{0,22}$")
TaxId = tuple[str, Spot, str]  # with its place and its label


def owned_tax_ids(
    layout: Layout, numbers: list[TaxId], seller: list[Cell], buyer: list[Cell], footer: int
) -> dict[str, tuple[str, Spot]]:
    """The VAT ids by field. One is a party's if its label or its block says so, and nothing says otherwise."""
    owners: dict[str, set[str]] = defaultdict(set)
    spots: dict[str, Spot] = {}
    for number, spot, label in numbers:
        spots.setdefault(number, spot)
        near = {spot.cell, layout.left(spot.cell) if not spot.start else None}
        long_words = re.sub(r"\b\w{1,4}\b", "", label)
        if find(long_words, "buyer") or find(label, "your") or near.intersection(buyer):
            owners[number].add("buyer_vat_id")
        elif near.intersection(seller) or spot.cell.row >= footer or find(long_words, "seller"):
            owners[number].add("vendor_vat_id")
    found = {}
    for field in ("vendor_vat_id", "buyer_vat_id"):
        if len(own := [number for number, fields in owners.items() if fields == {field}]) == 1:
            found[field] = own[0], spots[own[0]]
    return found


def find_tax_ids(layout: Layout) -> Iterator[TaxId]:
    for cell in layout.cells if layout.mentions("tax_number") else ():
        for match in _CODE.finditer(cell.text[:400]):
            if len(match[0]) < _SHORTEST:
                continue
            start, word = match.start(), re.match(r"[A-Z]{2,3} ", match[0])
            is_whole = re.fullmatch(_FORMS, re.sub(r"\W", "", match[0]))
            if word and not is_whole and find(word[0].lower(), "tax_number", "number"):
                start += word.end()
            spot = Spot(cell, start, match.end())
            number = re.sub(r"\W", "", spot.text)
            if not _SHORTEST <= len(number) <= 15:
                continue
            beside = layout.left(cell) or layout.above(cell)
            before = re.split(r"[|·•]|\d{3}", cell.plain[:start])[-1]
            label = beside.plain if beside and not start else before
            is_national = _NATIONAL.search(label) and re.fullmatch(r"[A-Z]?\d{7,12}[A-Z]?", number)
            is_vat = is_national or re.fullmatch(_FORMS, number)
            if is_vat and find(label, "tax_number") and spot.confidence > 0.9:
                yield number, spot, label
