"""Amounts, and the part that each one's label gives it in the sums."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Flag, auto
from functools import lru_cache

from postroom.formats.printed import Convention, find_currencies, find_dates, find_numbers
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.vocabulary import find, gist, is_only

_MEANINGS = frozenset(
    {
        "total",
        "grand",
        "subtotal",
        "net",
        "gross",
        "tax",
        "duty",
        "withheld",
        "due",
        "paid",
        "applied",
        "count",
    }
    | {"allowance", "charge", "rounding", "carried", "earlier_balance", "tendered", "change", "filler"}
)
_LONGEST_LABEL = 120
_HIGHEST_RATE = Decimal("0.28")


class Role(Flag):
    """The part that an amount plays in the sums. A label may allow several, and the sums choose."""

    NONE = 0
    SUBTOTAL = auto()
    ALLOWANCE = auto()
    CHARGE = auto()
    TAX = auto()
    ROUNDING = auto()
    TOTAL = auto()
    PAID = auto()
    DUE = auto()
    EARLIER_BALANCE = auto()
    TENDERED = auto()
    CHANGE = auto()
    ASIDE = auto()  # carried forward, or offered for early payment


SUMS = Role.SUBTOTAL | Role.TOTAL | Role.DUE


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    value: Decimal
    cell: Cell
    label: str  # folded; before it in its row
    heading: str  # folded; above it
    role: Role
    by_heading: bool  # only the heading gives it a role
    spot: Spot
    taught: bool = False  # a person's correction gives it its role

    @property
    def is_withheld(self) -> bool:
        said = self.heading if self.by_heading else self.label
        return self.role == Role.ALLOWANCE and bool(find(said, "withheld"))

    @property
    def has_cents(self) -> bool:
        return self.value.as_tuple().exponent == -2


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
                if re.search(r"[^\W\d]\.?[^\W\d]", _without_values(cell.plain)) and not is_count:
                    label = cell.plain
                continue
            # Two letters before an amount are a misread currency sooner than a label.
            label = label if label and len(found[0].strip()) < 3 else found[0] or label
            figures.append(_figure(layout, Spot(cell, *found[2]), found[1], label, bare=not found[0]))
        figures[start:] = _as_net_tax_gross(figures[start:])
    return figures


def _as_net_tax_gross(row: list[Figure]) -> list[Figure]:
    """Marks a `Total` row's last three figures as net, tax and gross if they add up: headings may be far up."""
    if len(row) >= 3 and all(figure.role == Role.TOTAL for figure in row[-3:]):
        net, tax, gross = row[-3:]
        if net.value + tax.value == gross.value and 0 < abs(tax.value) < abs(net.value) * _HIGHEST_RATE:
            return [*row[:-3], replace(net, role=Role.SUBTOTAL), replace(tax, role=Role.TAX), gross]
    return row


@lru_cache(maxsize=1024)
def role_of(label: str) -> Role:
    """The roles that a label allows its amount. A sum's label must be plain: `Total care plan` is a product."""
    if len(label) > _LONGEST_LABEL:
        return Role.NONE
    if find(label, "early_payment"):
        return Role.ASIDE
    if re.search(r"[\d%] off\)?$", label):  # a coupon, under any name
        return Role.ALLOWANCE
    if (
        (tax := find(label, "tax"))
        and find(label, "allowance", "charge")
        and re.match(r"[ .-]*%", label[tax.end :])
    ):
        label = label[: tax.start] + label[tax.end :]  # `VAT % 19, freight` gives only the fee's rate
    label, is_rated = _without_values(label), "%" in label  # `Items, VAT 19%` is a tax
    # In `Total (incl. VAT)` and `Discount (VAT 19%)`, the first words say what the amount is.
    qualifier = find(label, "with", "without")
    bracket = re.search(r"(?<=[a-z]) *\(", label)
    cut = min(qualifier.start if qualifier else len(label), bracket.start() if bracket else len(label))
    head, tail = _meanings(label[:cut]), _meanings(label[cut:])
    role = _role_of_head(head - {"subtotal"} if "tax" in head and is_rated else head)
    if qualifier and qualifier.meaning == "without":
        role = Role.SUBTOTAL if tail and (not head or role & SUMS or {"tax", "total"} <= head) else role
    elif qualifier and "tax" in head | tail and not role & (Role.CHARGE | Role.ALLOWANCE):
        if role & (SUMS | Role.PAID) and "tax" not in head:
            role = Role.TOTAL if role == Role.PAID and "total" in head else role
        else:
            role |= Role.TAX | (Role.TOTAL if not head or "total" in head else Role.NONE)
    elif not qualifier and role in (Role.TOTAL, Role.NONE):
        role = _role_of_head(head | tail)
    # `Total … incl. VAT` is plain enough to bear one word that is unknown or misread.
    unknown = max(0, unknown_words(label[:cut]) - bool(qualifier and "total" in head and "tax" in tail))
    return Role.NONE if unknown > 4 else role & ~(SUMS | Role.ASIDE) if unknown else role


def unknown_words(label: str) -> int:
    return gist(_without_values(label), _MEANINGS).unknown


def _role_of_head(meanings: set[str]) -> Role:
    if "count" in meanings and "tax" not in meanings:
        return Role.NONE
    if "change" in meanings:
        return Role.CHANGE
    if "earlier_balance" in meanings:
        return Role.EARLIER_BALANCE
    if "carried" in meanings:
        return Role.ASIDE
    if "withheld" in meanings:
        return Role.ALLOWANCE
    if meanings & {"tax", "duty"} and not meanings & {"net", "gross", "subtotal"}:
        return Role.TAX
    if "due" in meanings and "applied" not in meanings:
        return Role.DUE
    if "rounding" in meanings:
        return Role.ROUNDING | (Role.TOTAL if "total" in meanings else Role.NONE)
    if "paid" in meanings:
        return Role.PAID
    if "tendered" in meanings and not meanings & {"allowance", "charge"}:
        return Role.TENDERED
    if "allowance" in meanings:
        return Role.ALLOWANCE
    if "charge" in meanings:
        # `Charges` are also what a service's bill calls its lines.
        also_total = Role.TOTAL if {"total", "subtotal"} <= meanings else Role.NONE
        return Role.CHARGE | also_total | (Role.SUBTOTAL if "subtotal" in meanings else Role.NONE)
    if meanings & {"net", "subtotal"}:
        return Role.TOTAL if {"net", "gross"} <= meanings else Role.SUBTOTAL  # `Total net TTC`
    return Role.TOTAL if meanings & {"total", "gross", "grand"} else Role.NONE


def _meanings(label: str) -> set[str]:
    return set(gist(label, _MEANINGS).meanings) - {"filler"}


def _figure(layout: Layout, spot: Spot, value: Decimal, label: str, bare: bool) -> Figure:
    cell, role = spot.cell, role_of(label)
    heading, above = _heading(layout, cell) if bare else ("", [])
    column = role_of(heading)
    if find(heading, "cost_column") or re.fullmatch(r"\D*%\D*", heading):
        column &= ~Role.TAX  # `Price incl. VAT`, `VAT %`
    if role and column in (Role.TAX, Role.SUBTOTAL) and not role & Role.ASIDE and _is_grid(layout, cell.row):
        # In a breakdown of the tax, a row named `Total` or `VAT 19%` has a base, a tax and maybe their sum.
        role = column if role & (SUMS | Role.TAX) else role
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
    while len(amounts) < 5:
        above = layout.above(cell, reach=2.5)
        if not above:
            break
        if not (found := _split(above.text, above.plain, layout.convention)):
            return above.plain, amounts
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
    numbers = find_numbers(text, convention) if len(text) < 2 * _LONGEST_LABEL else []
    if not numbers or (value := numbers[-1].value) is None:
        return None
    number = numbers[-1]
    before, after = plain[: number.start], _without_currencies(plain[number.end :])
    # What may follow an amount: a footnote's mark, a tax code, `TTC`.
    if not re.fullmatch(r"[\s*().:#]*(?:[a-z]|sr|zrl?|[^\x00-\u2e7f])?", after) and not is_only(
        after, "net", "gross"
    ):
        return None
    label = before if re.search(r"[\w%]", _without_currencies(before)) else ""
    has_cents = re.search(r"[.,](\d\d|-)\D*$", plain[number.start : number.end])
    if label and not (has_cents or find_currencies(text[max(0, number.start - 5) :]) or ":" in before[-3:]):
        return None
    # `1O5.00` is a damaged amount, and no 5.00.
    if re.search(r"\d[-/:]$|\d[a-wyz]$|(?<![a-z])[oli]$", before) or re.search(
        r"\d{8}", plain[number.start : number.end]
    ):
        return None
    is_separator = number.loose_sign and label and plain[number.start] == "-"
    return label, -value if is_separator else value, (number.start, number.end)


@lru_cache(maxsize=1024)
def _without_values(label: str) -> str:
    for date in reversed(find_dates(label, Convention())):
        label = label[: date.start] + label[date.end :]
    return re.sub(r"[\d%]+", " ", _without_currencies(label))


def _without_currencies(plain: str) -> str:
    return plain and "".join(_between_currencies(plain))


def _between_currencies(plain: str) -> Iterator[str]:
    start = 0
    # Beside an amount, a short word such as `kr` is a currency too.
    for currency in find_currencies(f"0.00 {plain.upper()} 0.00") if len(plain) == len(plain.upper()) else ():
        yield plain[start : currency.start - 5]
        start = currency.end - 5
    yield plain[start:]
