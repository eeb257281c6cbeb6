"""The ways in which other figures add up to a candidate for the total."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.figures import Figure, Role
from postroom.invoices.reader.table import Lines, Table

# Every subset of the adjustments is tried, so their number is bounded.
_MOST_ADJUSTMENTS = 11
_MOST_SUMS = 40


class Step(NamedTuple):
    """A figure as one term of a sum."""

    figure: Figure
    field: str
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

    def passes(self, step: Step) -> bool:
        """Whether the step is printed between the base and the total."""
        return self.start < step.figure.cell.row < self.total.cell.row

    @property
    def is_explained(self) -> bool:
        return all(step.field != "unknown" for step in self.steps)

    def sum_of(self, field: str) -> Decimal:
        return sum((step.value for step in self.steps if step.field == field), Decimal(0))


def find_proofs(figures: list[Figure], candidates: list[Figure], table: Table) -> Iterator[Proof]:
    subtotals: dict[Decimal, Figure] = {}
    is_taught = any(figure.taught for figure in candidates)  # its subtotal's label may be unknown
    for figure in sorted(figures, key=lambda figure: not figure.role & Role.SUBTOTAL):
        if figure.role & (Role.SUBTOTAL | Role.TOTAL) or (is_taught and figure.label and not figure.role):
            subtotals.setdefault(figure.value, figure)
    readings: dict[Decimal, Lines] = {}
    for reading in table.readings:
        readings.setdefault(reading.sum, reading)
    totals = {(figure.value, figure.role, figure.by_heading): figure for figure in candidates}
    if len(totals) > _MOST_SUMS:
        raise Unclear("too many amounts are labelled as a total")
    untaxed = any(figure.role == Role.TAX and not figure.value for figure in figures)
    sums = {sign: _sums(figures, sign) for sign in {1 if value >= 0 else -1 for value, _, _ in totals}}
    for total in totals.values():
        for base in subtotals.keys() | readings.keys():
            subtotal, lines = subtotals.get(base), readings.get(base)
            # A total that is merely printed twice proves nothing.
            if subtotal is total or (base == total.value and not (untaxed or _is_subtotal(subtotal))):
                subtotal = None
            if not lines and not (subtotal and base):
                continue
            for steps in sums[1 if total.value >= 0 else -1].get(total.value - base, ()):
                proof = Proof(total, base, subtotal, lines, steps)
                if all(_may_take(proof, step) for step in steps) and not _counts_twice(steps):
                    yield proof


def _counts_twice(steps: tuple[Step, ...]) -> bool:
    """Whether the steps hold taxes together with their own sum, or a tax both added and taken off."""
    taxes = [step.value for step in steps if step.field == "tax"]
    is_summed = len(taxes) > 2 and any(2 * tax == sum(taxes) for tax in taxes)
    return is_summed or any(step.value == -tax for step in steps for tax in taxes)


def _is_subtotal(figure: Figure | None) -> bool:
    return bool(figure and figure.role & Role.SUBTOTAL)


def _may_take(proof: Proof, step: Step) -> bool:
    """Whether a proof may use a step: no figure twice, and an unknown one only between base and plain total."""
    row, lines = step.figure.cell.row, proof.lines
    if step.figure in (proof.total, proof.subtotal) or not proof.base:
        return False
    if step.field == "tax" and max(abs(step.value), abs(proof.sum_of("tax"))) > abs(proof.total.value) / 2:
        return False
    if lines and lines.column[0].amount.cell.row <= row <= lines.last_row:
        return False
    # What is taken off after the tax, on the way to an amount due, may be a payment.
    if step.field == "allowances" and proof.total.role == Role.DUE and not step.figure.is_withheld:
        return not any(other.field == "tax" and other.figure.cell.row < row for other in proof.steps)
    return step.field != "unknown" or (proof.passes(step) and proof.total.role == Role.TOTAL)


def _sums(figures: list[Figure], sign: int) -> dict[Decimal, list[tuple[Step, ...]]]:
    """The sets of taxes, discounts, charges and roundings, by what they add up to."""
    distinct = {
        (figure.value, figure.label, figure.heading if figure.by_heading else ""): steps
        for figure in figures
        if figure.value and (steps := list(_steps(figure, sign)))
    }

    def precedence(steps: list[Step]) -> tuple[bool, bool, int]:
        figure = steps[0].figure
        return bool(figure.role), not figure.by_heading, figure.cell.row

    choices = sorted(distinct.values(), key=precedence)
    sets: list[tuple[Step, ...]] = [()]
    for steps in choices[: -_MOST_ADJUSTMENTS - 1 : -1]:
        sets += [(*each, step) for each in sets if len(each) < 6 for step in steps]
    sums = defaultdict(list)
    for each in sorted(sets, key=len):
        sums[sum((step.value for step in each), Decimal(0))].append(each)
    return {value: found[:24] for value, found in sums.items()}


def _steps(figure: Figure, sign: int) -> Iterator[Step]:
    if figure.role & Role.TAX:
        if sign * figure.value > 0:
            yield Step(figure, "tax", figure.value)
    elif figure.role & Role.ALLOWANCE:
        yield Step(figure, "allowances", -sign * abs(figure.value))
    elif figure.role & Role.CHARGE:
        yield Step(figure, "charges", figure.value)
    elif figure.role & Role.ROUNDING and abs(figure.value) < 1:
        yield Step(figure, "rounding", figure.value)
        yield Step(figure, "rounding", -figure.value)
    elif not figure.role and figure.label and sign * figure.value > 0 and figure.has_cents:
        yield Step(figure, "unknown", figure.value)


def merit(proof: Proof) -> tuple[int | Decimal, ...]:
    """A sort key, highest for the proof that accounts for most: the lines, the tax, and each row on the way."""
    return (
        proof.is_explained,
        proof.lines.count if proof.lines else 0,
        abs(proof.sum_of("tax")),  # the tax on a fee may pass for a fee
        _is_subtotal(proof.subtotal),
        sum(proof.passes(step) for step in proof.steps if step.field != "tax"),
        -len(proof.steps),
    )
