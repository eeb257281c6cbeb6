"""VAT by rate, and the tax that a total contains. Each figure is held to its rate."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from postroom.formats.printed import find_numbers
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.roles import Role
from postroom.invoices.reader.vocabulary import find
from postroom.patterns import lazy_pattern

SLACK = Decimal("0.025")  # tax may have been rounded line by line
_HIGHEST_RATE, HIGHEST_SHARE = 28, Decimal("0.22")  # in percent of the net amount; of the gross one
_RATE = lazy_pattern(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")


class TaxLine(NamedTuple):
    rate: Decimal
    base: Decimal | None
    tax: Figure

    def as_data(self) -> dict[str, Decimal]:
        base = {} if self.base is None else {"base": self.base}
        return {"rate": self.rate, **base, "amount": self.tax.value}


def rates_in(text: str) -> list[Decimal]:
    return [Decimal(rate.replace(",", ".")) for rate in _RATE.findall(text)]


def find_tax_lines(layout: Layout, figures: list[Figure], bases: list[Decimal]) -> list[TaxLine]:
    """Each tax whose row gives a rate, once. `bases` are the sums that may have been taxed as a whole."""
    rows: dict[int, list[Figure]] = defaultdict(list)
    for figure in figures:
        rows[figure.cell.row].append(figure)
    found: dict[tuple[Decimal, Decimal, str], TaxLine] = {}
    for row in rows.values():
        for line in _in_row(layout, row, bases):
            # India's central and state taxes are two, though their figures are the same.
            twin = "".join(re.findall(r"\b(?:[cs]|ut)gst", line.tax.label))
            key = line.rate, line.tax.value, twin
            if key not in found or (found[key].base is None and line.base is not None):
                found[key] = line
    return list(found.values())


def _in_row(layout: Layout, row: list[Figure], bases: list[Decimal]) -> Iterator[TaxLine]:
    cells = layout.rows[row[0].cell.row]
    for tax in row:
        if find(tax.label, "duty", "withheld") or tax.role & (Role.ALLOWANCE | Role.CHARGE) or not tax.value:
            continue
        near = [cell for cell in cells if cell is not tax.cell and len(cell.text) < 120]
        texts = [tax.cell.text[: tax.spot.start], *(cell.text for cell in near)]
        rates = [rate for text in texts for rate in rates_in(text)]
        is_named = tax.role & Role.TAX
        if not (rates or is_named):
            continue
        found = (each for text in texts for each in find_numbers(_RATE.sub("", text), layout.convention))
        numbers = [each.value for each in found if each.value]
        # Under a heading, a rate needs no sign.
        bare = [number for number in numbers if 0 < number <= _HIGHEST_RATE] if is_named and not rates else []
        possible = [rate for rate in rates + bare if 0 < rate <= _HIGHEST_RATE]
        pairs = product(possible, numbers + (bases if is_named else []))
        fitting = [(rate, base) for rate, base in pairs if abs(base * rate / 100 - tax.value) <= SLACK]
        is_alone = sum(each.label == tax.label for each in row) == 1
        if fitting and (is_named or not tax.label or tax.role or len(row) > 1):
            yield TaxLine(*fitting[0], tax)
        elif is_named and is_alone and not tax.by_heading and len(own := rates_in(tax.label)) == 1:
            yield TaxLine(own[0], None, tax)


def contained_tax(
    total: Decimal, lines: list[TaxLine], taxes: list[Figure], says_so: bool
) -> tuple[Decimal, Figure] | None:
    """The tax in a total of gross prices, if the rates bear it out, or if there is only one way to read it."""
    for line in lines:
        if abs(total * line.rate / (100 + line.rate) - line.tax.value) <= SLACK:
            return line.tax.value, line.tax
    whole = sum((line.tax.value for line in lines), Decimal(0))
    gross = sum(line.tax.value * (100 + line.rate) / line.rate for line in lines if line.rate)
    if lines and abs(gross - total) <= sum(SLACK * 100 / line.rate for line in lines if line.rate):
        return whole, lines[0].tax
    labelled = [tax for tax in taxes if not tax.by_heading] + [line.tax for line in lines]
    said = {each.value: each for each in labelled}
    return said.popitem() if says_so and len(said) == 1 and 0 < min(said) / total < HIGHEST_SHARE else None
