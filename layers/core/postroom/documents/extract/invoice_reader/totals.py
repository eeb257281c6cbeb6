"""The total that the other figures prove, and the amounts that go with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from postroom.documents.extract.invoice_reader.figures import Figure, Role
from postroom.documents.extract.invoice_reader.layout import Unclear
from postroom.documents.extract.invoice_reader.table import Lines, Table
from postroom.documents.extract.invoice_reader.vocabulary import phrases
from postroom.documents.extract.printed import find_currencies

_CENT = Decimal("0.01")
# Every subset of the adjustments is tried, so their number is bounded.
_MOST_ADJUSTMENTS = 11
_MOST_SUMS = 40


@dataclass(frozen=True, slots=True)
class Step:
    """A figure as one term of a sum."""

    figure: Figure
    field: str
    value: Decimal  # what it adds


@dataclass(frozen=True, slots=True)
class Proof:
    """`base` and `steps` come to `total`. The base is a printed subtotal, the sum of the lines, or both."""

    total: Figure
    base: Decimal
    subtotal: Figure | None
    lines: Lines | None
    steps: tuple[Step, ...]

    def sum_of(self, field: str) -> Decimal:
        return sum((step.value for step in self.steps if step.field == field), Decimal(0))


@dataclass(frozen=True, slots=True)
class Totals:
    amounts: dict[str, Decimal]
    lines: Lines | None
    printed: list[Figure]  # each place where the total stands


def find_totals(figures: list[Figure], table: Table) -> Totals:
    figures = [figure for figure in figures if figure.cell.row not in table.rows]
    candidates = [figure for figure in figures if figure.role & (Role.TOTAL | Role.DUE)]
    if not candidates:
        raise Unclear("no amount is labelled as the total")
    proofs: dict[Decimal, list[Proof]] = defaultdict(list)
    for proof in _proofs(figures, candidates, table):
        proofs[proof.total.value].append(proof)
    if not proofs:
        raise Unclear("the lines, subtotal and tax do not add up to any amount labelled as the total")
    total = _final(proofs)
    printed = [figure for figure in candidates if figure.value == total]
    _check_nothing_follows(printed, figures)
    proof = max(proofs[total], key=_merit)
    amounts = _amounts(proof, proofs[total], figures)
    return Totals(amounts | _payments(proof, printed[0], figures), proof.lines, printed)


def _proofs(figures: list[Figure], candidates: list[Figure], table: Table) -> Iterator[Proof]:
    subtotals: dict[Decimal, Figure] = {}
    for figure in sorted(figures, key=lambda figure: not figure.role & Role.SUBTOTAL):
        if figure.role & (Role.SUBTOTAL | Role.TOTAL):
            subtotals.setdefault(figure.value, figure)
    readings = {lines.sum: lines for lines in sorted(table.readings, key=lambda lines: -lines.count)}
    totals = {(figure.value, figure.role, figure.by_heading): figure for figure in candidates}
    if len(totals) > _MOST_SUMS:
        raise Unclear("too many amounts are labelled as a total")
    untaxed = any(figure.role == Role.TAX and not figure.value for figure in figures)
    sums = {sign: _sums(figures, sign) for sign in {1 if value >= 0 else -1 for value, _, _ in totals}}
    for total in totals.values():
        for base in subtotals.keys() | readings.keys():
            subtotal, lines = subtotals.get(base), readings.get(base)
            for steps in sums[1 if total.value >= 0 else -1].get(total.value - base, ()):
                if any(step.figure in (total, subtotal) for step in steps) or (steps and not base):
                    continue
                if lines and any(_is_line(step.figure, lines) for step in steps):
                    continue
                # A total that is merely printed twice proves nothing.
                is_second = subtotal and subtotal is not total and (untaxed or subtotal.role & Role.SUBTOTAL)
                if steps or lines or (is_second and base):
                    yield Proof(total, base, subtotal if steps or is_second else None, lines, steps)


def _is_line(figure: Figure, lines: Lines) -> bool:
    return lines.column[0].amount.cell.row <= figure.cell.row <= lines.last_row


def _sums(figures: list[Figure], sign: int) -> dict[Decimal, list[tuple[Step, ...]]]:
    """The sets of taxes, discounts, charges and roundings, by what they add up to."""
    distinct = {
        (figure.value, figure.label, figure.heading if figure.by_heading else ""): steps
        for figure in figures
        if figure.value and (steps := list(_steps(figure, sign)))
    }
    choices = sorted(
        distinct.values(), key=lambda steps: (not steps[0].figure.by_heading, steps[0].figure.cell.row)
    )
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


def _final(proofs: dict[Decimal, list[Proof]]) -> Decimal:
    """Of the proven totals, the one that is not just a stage on the way to another."""
    labelled = {value for value, found in proofs.items() if any(not each.total.by_heading for each in found)}
    left = labelled or set(proofs)
    counts = {value: max(each.lines.count if each.lines else 0 for each in proofs[value]) for value in left}
    # The total of a section rests on only the first of the lines.
    left = {value for value in left if counts[value] in (0, max(counts.values()))}
    for value in sorted(left):
        is_total = any(proof.total.role & Role.TOTAL for proof in proofs[value])
        for proof in proofs[value]:
            if proof.base == value or proof.base not in proofs:
                continue
            was_taxed = any(earlier.sum_of("tax") for earlier in proofs[proof.base])
            if not is_total and all(step.field == "rounding" for step in proof.steps):
                left = left - {value}
            elif is_total or not was_taxed:
                left = left - {proof.base}
    if len(left) != 1:
        shown = " and ".join(map(str, sorted(left or proofs)[-3:]))
        raise Unclear(f"{shown} each add up as a total")
    return left.pop()


def _check_nothing_follows(printed: list[Figure], figures: list[Figure]) -> None:
    """A figure that the vocabulary lacks may turn what looks like the total into a subtotal."""
    total, last = printed[-1].value, printed[-1].cell
    if any(figure.role & Role.EARLIER_BALANCE and figure.value for figure in figures):
        if any(figure.role & Role.TOTAL for figure in printed):
            return
        raise Unclear("the amount due may include an earlier balance")
    own = _currencies(printed[-1])
    after = [figure for figure in figures if last.row < figure.cell.row <= last.row + 8]
    settling = Role.PAID | Role.ROUNDING | Role.ASIDE
    changes = {abs(figure.value) for figure in after if figure.value and not figure.role & settling}
    for figure in after + [figure for figure in figures if figure.role == Role.DUE]:
        if figure.role & (settling | Role.SUBTOTAL) or (
            own and (other := _currencies(figure)) and not own & other
        ):
            continue
        is_money = figure.role or figure.value.as_tuple().exponent == total.as_tuple().exponent != 0
        is_more = is_money and abs(figure.value) >= abs(total) + 1
        is_less = figure.role == Role.TOTAL and not figure.by_heading and abs(total - figure.value) in changes
        if is_more or (is_less and figure.cell.index == last.index and not figure.heading):
            raise Unclear(f"{total} adds up as the total, but {figure.value} may be the final amount")


def _currencies(figure: Figure) -> set[str]:
    found = find_currencies(f"{figure.label.upper()} {figure.cell.text}")
    return {code for currency in found for code in currency.readings}


def _merit(proof: Proof) -> tuple[bool, bool, bool, int, int]:
    """The proof that accounts for most of the invoice: its lines, its tax, and each row on the way."""
    is_printed = bool(proof.subtotal and proof.subtotal.role & Role.SUBTOTAL)
    start = proof.lines.last_row if proof.lines else proof.subtotal.cell.row if proof.subtotal else 0
    on_the_way = {step.field for step in proof.steps if start < step.figure.cell.row < proof.total.cell.row}
    adjustments = sum(step.field in on_the_way - {"tax"} for step in proof.steps)
    return bool(proof.lines), bool(proof.sum_of("tax")), is_printed, adjustments, -len(proof.steps)


def _amounts(proof: Proof, others: list[Proof], figures: list[Figure]) -> dict[str, Decimal]:
    amounts = {"subtotal": proof.base} if proof.subtotal else {}
    for field in ("allowances", "charges", "tax", "rounding"):
        if value := proof.sum_of(field):
            amounts[field] = -value if field == "allowances" else value
    taxes = [figure for figure in figures if figure.role & Role.TAX and figure.value != proof.total.value]
    if taxes and "tax" not in amounts and (tax := _included_tax(proof, others, taxes)) is not None:
        amounts["tax"] = tax
    return amounts | {"total": proof.total.value}


def _included_tax(proof: Proof, others: list[Proof], taxes: list[Figure]) -> Decimal | None:
    """The tax that a total of gross prices contains. A tax that is neither added nor contained is a fault."""
    total = proof.total.value
    if proven := {other.sum_of("tax") for other in others} - {0}:
        return proven.pop() if len(proven) == 1 else None
    charged = [tax for tax in taxes if tax.value]
    if not charged:
        return taxes[0].value
    for tax in charged:
        rates = [Decimal(rate.replace(",", ".")) for rate in re.findall(r"(\d\d?(?:[.,]\d+)?) ?%", tax.label)]
        if any(abs(total * rate / (100 + rate) - tax.value) <= 2 * _CENT for rate in rates):
            return tax.value
    if included := {tax.value for tax in charged if phrases("with").search(f"{tax.label} {tax.heading}")}:
        return included.pop() if len({tax.value for tax in charged}) == 1 else None
    if any(not tax.by_heading for tax in charged) and not phrases("gross", "with").search(proof.total.label):
        raise Unclear(f"the tax of {charged[0].value} is neither added to {total} nor said to be part of it")
    return None


def _payments(proof: Proof, total: Figure, figures: list[Figure]) -> dict[str, Decimal]:
    """What is paid and what is due, if the two make the total."""
    dues = {figure.value for figure in figures if figure.role & Role.DUE and not figure.by_heading}
    if len(dues) > 1:
        dues.discard(total.value)
    if len(dues) != 1:
        return {}
    due = dues.pop()
    if due == total.value:
        return {"amount_due": due}
    sign = 1 if total.value >= 0 else -1
    paid = [sign * abs(figure.value) for figure in figures if figure.role & Role.PAID and figure.value][:8]
    roundings = [figure.value for figure in figures if figure.role & Role.ROUNDING and figure.value]
    for rounding in [Decimal(0), *([] if proof.sum_of("rounding") else roundings[:1])]:
        for count in range(len(paid) + 1):
            for chosen in combinations(paid, count):
                if total.value - (prepaid := sum(chosen, Decimal(0))) + rounding == due:
                    found = {"rounding": rounding, "prepaid": prepaid}
                    return {field: value for field, value in found.items() if value} | {"amount_due": due}
    return {}
