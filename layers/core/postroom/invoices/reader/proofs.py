"""The ways in which other figures add up to an amount."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.roles import SUMS, Role
from postroom.invoices.reader.table import Lines, Table

_MOST_ADJUSTMENTS = 8  # every subset of them is tried
_MOST_STEPS = 6
_ZERO = Decimal(0)
FIELDS = {"tax": Role.TAX, "allowances": Role.ALLOWANCE, "charges": Role.CHARGE, "rounding": Role.ROUNDING}


class Step(NamedTuple):
    """A figure as one term of a sum."""

    figure: Figure
    field: str  # `unknown` if only the sum speaks for it
    value: Decimal  # what it adds


class Proof(NamedTuple):
    """A sum in which `base` and `steps` come to `total`. The base is a subtotal, the lines' sum, or both."""

    total: Figure
    base: Decimal
    subtotal: Figure | None
    lines: Lines | None
    steps: tuple[Step, ...]

    @property
    def start(self) -> int:
        """The row of the base."""
        return self.lines.last_row if self.lines else self.subtotal.cell.row if self.subtotal else 0

    @property
    def is_explained(self) -> bool:
        return all(step.field != "unknown" for step in self.steps)

    def sum_of(self, field: str) -> Decimal:
        return sum((step.value for step in self.steps if step.field == field), _ZERO)

    @property
    def merit(self) -> tuple[int | Decimal, ...]:
        """Highest for the proof that accounts for most: the lines, the tax, and each row on the way."""
        passed = (step for step in self.steps if self.start < step.figure.cell.row < self.total.cell.row)
        return (
            self.is_explained,
            self.lines.count if self.lines else 0,
            abs(self.sum_of("tax")),  # the tax on a fee may pass for a fee
            bool(self.subtotal and self.subtotal.role & Role.SUBTOTAL),
            sum(step.field != "tax" for step in passed),
            -len(self.steps),
        )


def find_proofs(figures: list[Figure], table: Table) -> Iterator[Proof]:
    """Any figure may be the result, whatever its label."""
    bases: dict[Decimal, Figure] = {}
    for figure in sorted(figures, key=lambda each: (not each.role & Role.SUBTOTAL, not each.role & SUMS)):
        if figure.value and (figure.role & (Role.SUBTOTAL | Role.TOTAL) or not figure.role):
            bases.setdefault(figure.value, figure)
    readings = {lines.sum: lines for lines in reversed(table.readings)}
    untaxed = any(figure.role == Role.TAX and not figure.value for figure in figures)
    named = {sign: _sums(figures, sign) for sign in {-1 if each.value < 0 else 1 for each in figures}}
    for at, total in enumerate(figures):
        if total.role and not total.role & (SUMS | Role.PAID | Role.ROUNDING | Role.CHARGE):
            continue
        sums, found = named[-1 if total.value < 0 else 1], list[Proof]()
        for base in (each for each in {**bases, **readings} if total.value - each in sums):
            subtotal, lines = bases.get(base), readings.get(base)
            is_named = subtotal and subtotal.role & SUMS == Role.SUBTOTAL
            # A total that is merely printed twice proves nothing.
            if subtotal is total or (base == total.value and not (is_named or (untaxed and total.role))):
                subtotal = None
            proofs = (Proof(total, base, subtotal, lines, steps) for steps in sums[total.value - base])
            found += filter(_is_sound, proofs) if base and (lines or subtotal) else ()
        yield from found or _down_the_column(figures[max(0, at - 12) : at], total, readings)


def _is_sound(proof: Proof) -> bool:
    """Whether it uses no figure twice, and no tax or payment that cannot be one."""
    taxes = [step for step in proof.steps if step.field == "tax"]
    tax, rows = proof.sum_of("tax"), [step.figure.cell.row for step in proof.steps]
    is_taxed_twice = len(taxes) > 2 and any(2 * step.value == tax for step in taxes)
    # What is taken off after the tax, on the way to an amount due, may be a payment.
    cuts = (step.figure for step in proof.steps if step.field == "allowances" and not step.figure.is_withheld)
    follows_tax = any(cut.cell.row > each.figure.cell.row for cut in cuts for each in taxes)
    may_be_paid = proof.total.role == Role.DUE and follows_tax
    return not (
        is_taxed_twice
        or may_be_paid
        or abs(tax) > abs(proof.total.value) / 2
        or any(step.figure in (proof.total, proof.subtotal) for step in proof.steps)
        or any(step.value == -each.value for step in proof.steps for each in taxes)
        or (proof.lines and any(proof.lines.column[0].amount.cell.row <= row <= proof.start for row in rows))
    )


def _sums(figures: list[Figure], sign: int) -> dict[Decimal, list[tuple[Step, ...]]]:
    """The sets of taxes, discounts, charges and roundings, by what they add up to."""
    distinct = {
        (figure.value, figure.label, figure.heading if figure.by_heading else ""): steps
        for figure in figures
        if figure.value and figure.role and (steps := list(_steps(figure, sign)))
    }
    choices = sorted(
        distinct.values(), key=lambda steps: (steps[0].figure.by_heading, -steps[0].figure.cell.row)
    )
    sets: list[tuple[Decimal, tuple[Step, ...]]] = [(_ZERO, ())]
    for steps in choices[:_MOST_ADJUSTMENTS]:
        short = [each for each in sets if len(each[1]) < _MOST_STEPS]
        sets += [(sum + step.value, (*each, step)) for sum, each in short for step in steps]
    sums = defaultdict(list)
    for value, each in sorted(sets, key=lambda each: len(each[1])):
        sums[value].append(each)
    return {value: found[:24] for value, found in sums.items()}


def _steps(figure: Figure, sign: int) -> Iterator[Step]:
    if figure.role & Role.TAX and not figure.role & Role.CHARGE and sign * figure.value > 0:
        yield Step(figure, "tax", figure.value)
    elif figure.role & Role.ALLOWANCE:
        yield Step(figure, "allowances", -sign * abs(figure.value))
    elif figure.role & Role.CHARGE:
        yield Step(figure, "charges", figure.value)
    elif figure.role & Role.ROUNDING and abs(figure.value) < 1:
        yield from (Step(figure, "rounding", value) for value in (figure.value, -figure.value))
    elif not figure.role:
        yield from (Step(figure, "unknown", value) for value in (figure.value, -figure.value))


def _down_the_column(before: list[Figure], total: Figure, readings: dict[Decimal, Lines]) -> Iterator[Proof]:
    """The sum of all the figures from one further up down to the total, where some have no label that is known."""
    over = (each for each in before if each.value and each.cell.row < total.cell.row)
    column = [each for each in over if each.cell.overlap(total.cell.box) > -total.cell.height][-5:]
    ways: list[tuple[Step, ...]] = [()]
    for figure, above in zip(column[::-1], [*column[-2::-1], None], strict=False):
        ways = [(step, *each) for each in ways for step in _steps(figure, -1 if total.value < 0 else 1)]
        for steps in ways:
            base = total.value - sum(step.value for step in steps)
            is_base = above and above.value == base and (above.role & SUMS or not above.role)
            subtotal = above if is_base else None
            proof = Proof(total, base, subtotal, readings.get(base), steps)
            if (subtotal or proof.lines) and abs(base) > abs(steps[0].value) and _is_sound(proof):
                yield proof
