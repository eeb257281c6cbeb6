"""The amounts that a document prints, each with its label and its heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from postroom.formats.printed import Convention, find_currencies, find_numbers
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.roles import (
    LONGEST_LABEL,
    SUMS,
    Role,
    role_of,
    unknown_words,
    without_currencies,
    without_values,
)
from postroom.invoices.reader.vocabulary import find, is_only

_HIGHEST_RATE = Decimal("0.28")


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    value: Decimal
    cell: Cell
    label: str  # folded; before it in its row
    heading: str  # folded; above it
    role: Role
    by_heading: bool  # only the heading gives it a role
    spot: Spot

    @property
    def is_withheld(self) -> bool:
        said = self.heading if self.by_heading else self.label
        return self.role == Role.ALLOWANCE and bool(find(said, "withheld"))

    def in_role(self, role: Role) -> "Figure":
        return self if role == self.role else replace(self, role=role, by_heading=False)

    @property
    def has_cents(self) -> bool:
        return self.value.as_tuple().exponent == -2

    @property
    def is_count(self) -> bool:
        """Whether it is a bare whole number."""
        return bool(self.value) and self.spot.text.isdigit() and not self.currencies

    @property
    def currencies(self) -> set[str]:
        found = find_currencies(f"{self.label.upper()} {self.cell.text}")
        return {code for currency in found for code in currency.readings}


def amount_in(cell: Cell, convention: Convention) -> Decimal | None:
    """The value of a cell that holds an amount and nothing else."""
    found = _split(cell.text, cell.plain, convention)
    return found[1] if found and not found[0] else None


def find_figures(layout: Layout) -> list[Figure]:
    """Every amount that ends a cell."""
    figures: list[Figure] = []
    for row in layout.rows:
        if not any(_split(cell.text, cell.plain, layout.convention) for cell in row):
            continue
        label, start = "", len(figures)
        for cell in row:
            found = _split(cell.text, cell.plain, layout.convention)
            following = layout.right(cell)
            if not found or (found[0] and following and amount_in(following, layout.convention) is not None):
                is_count = label and re.fullmatch(r"[\d.,]+ ?%? ?[a-z.]+", cell.plain) and role_of(label)
                if re.search(r"[^\W\d]\.?[^\W\d]", without_values(cell.plain)) and not is_count:
                    label = cell.plain
                continue
            # Two letters before an amount are a misread currency sooner than a label.
            label = label if label and len(found[0].strip()) < 3 else found[0] or label
            near = None if found[0] else layout.beside(cell)
            if near and near.row != cell.row and role_of(near.plain):
                label = label if near.has_digit and "%" not in near.plain else near.plain
            figures.append(_figure(layout, Spot(cell, *found[2]), found[1], label, bare=not found[0]))
        figures[start:] = _as_net_tax_gross(figures[start:])
    return figures


def in_sentences(layout: Layout, cells: list[Cell]) -> Iterator[Figure]:
    """The sums of money that more words follow, as in `Please pay $12.00 by Friday`."""
    for cell in (each for each in cells if each.has_digit and each.text.count(" ") > 1):
        text = cell.text[: 2 * LONGEST_LABEL]
        signs = find_currencies(text)
        for each in find_numbers(text, layout.convention) if signs else ():
            is_money = any(max(sign.start - each.end, each.start - sign.end) < 2 for sign in signs)
            if is_money and each.value and re.search(r"[a-z]{2}", without_currencies(cell.plain[each.end :])):
                label = " ".join(cell.plain[: each.start].split()[-4:])
                spot = Spot(cell, each.start, each.end)
                yield Figure(each.value, cell, label, "", Role.NONE, by_heading=False, spot=spot)


def _as_net_tax_gross(row: list[Figure]) -> list[Figure]:
    """Marks a `Total` row's last three figures as net, tax and gross if they add up: headings may be far up."""
    if len(row) >= 3 and all(figure.role == Role.TOTAL for figure in row[-3:]):
        net, tax, gross = row[-3:]
        if net.value + tax.value == gross.value and 0 < abs(tax.value) < abs(net.value) * _HIGHEST_RATE:
            return [*row[:-3], replace(net, role=Role.SUBTOTAL), replace(tax, role=Role.TAX), gross]
    return row


def _figure(layout: Layout, spot: Spot, value: Decimal, label: str, bare: bool) -> Figure:
    cell, role = spot.cell, role_of(label)
    heading, above = _heading(layout, cell) if bare else ("", [])
    column = role_of(heading)
    if find(heading, "cost_column") or re.fullmatch(r"\D*%\D*", heading):
        column &= ~Role.TAX  # `Price incl. VAT`, `VAT %`
    is_of_sums = role & (SUMS | Role.TAX) and column in (Role.TAX, Role.SUBTOTAL, Role.TOTAL)
    if is_of_sums and _is_grid(layout, cell.row) and not (column == Role.TOTAL and unknown_words(label)):
        # In a breakdown of the tax, a row named `Total` or `VAT 19%` has a base, a tax and maybe their sum.
        return Figure(value, cell, label, heading, column, by_heading=not role & (SUMS | column), spot=spot)
    if role:
        return Figure(value, cell, label, heading, role, by_heading=False, spot=spot)
    under = layout.below(cell)
    is_foot = len(above) > 1 and sum(above) == value and not label
    if (above and not is_foot) or (under and amount_in(under, layout.convention) is not None):
        column &= Role.TAX  # one of a column of amounts is no sum, unless it adds up the others
    return Figure(value, cell, label, heading, column, by_heading=True, spot=spot)


def _is_grid(layout: Layout, row: int) -> bool:
    return sum(amount_in(each, layout.convention) is not None for each in layout.rows[row]) > 1


def _heading(layout: Layout, cell: Cell) -> tuple[str, list[Decimal]]:
    """The text over a short column of amounts, and the amounts on the way up to it."""
    amounts: list[Decimal] = []
    while len(amounts) < 5 and (above := layout.above(cell, reach=2.5)):
        if not (found := _split(above.text, above.plain, layout.convention)):
            return layout.part_over(above, cell), amounts
        amounts.append(found[1])
        cell = above
    return "", []


@lru_cache(maxsize=4096)
def _split(text: str, plain: str, convention: Convention) -> tuple[str, Decimal, tuple[int, int]] | None:
    """The label, the value and its span, of a cell that ends in an amount."""
    # A shop prints `4.95 via Post` and `64.85 (includes 11.26 VAT)`.
    remark = re.match(r"(\W*\d[\d.,]*[.,]\d\d\W{0,2}) (?:via |\((\w+))", plain)
    if remark and (not remark[2] or is_only(remark[2], "with")):
        text, plain = text[: remark.end(1)], remark[1]
    numbers = find_numbers(text, convention) if len(text) < 2 * LONGEST_LABEL else []
    if not numbers or (value := numbers[-1].value) is None:
        return None
    number = numbers[-1]
    before, own, after = plain[: number.start], plain[number.start : number.end], plain[number.end :]
    # What may follow an amount: a footnote's mark, a tax code, `TTC`.
    after = without_currencies(after)
    is_last = re.fullmatch(r"[\s*().:#|/-]*(?:[a-z]|sr|zrl?|[^\x00-\u2e7f])?", after)
    # `1O5.00` is a damaged amount, and no 5.00.
    is_glued = re.search(r"\d[-/:]$|\d[a-wyz]$|(?<![a-z])[oli]$", before)
    is_damaged = is_glued or re.search(r"\d{8}[^.,]|\d{8}$", own)
    if is_damaged or not (is_last or is_only(after, "net", "gross")):
        return None
    before = re.split(r"\d[.,]\d\d (?=.*[a-z]{3})(?!%)", before)[-1]  # a line may hold a whole sum
    label = before if re.search(r"[\w%]", without_currencies(before)) else ""
    has_cents = re.search(r"[.,](\d\d|-)\D*$", own)
    if label and not (has_cents or find_currencies(text[max(0, number.start - 5) :]) or ":" in before[-3:]):
        return None
    is_separator = number.loose_sign and label and plain[number.start] == "-"
    return label, -value if is_separator else value, (number.start, number.end)
