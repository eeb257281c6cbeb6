"""The total that the other figures prove."""

from collections import Counter, defaultdict
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from postroom.formats.printed import find_currencies
from postroom.invoices.reader.cells import Spot, Unclear
from postroom.invoices.reader.figures import SUMS, Figure, Role
from postroom.invoices.reader.proofs import Proof, find_proofs, merit
from postroom.invoices.reader.table import Table
from postroom.invoices.reader.vocabulary import find

_SETTLING = Role.PAID | Role.ROUNDING | Role.ASIDE | Role.TENDERED | Role.CHANGE


class Unproven(Unclear):
    """Nothing adds up to a total."""


class Total(NamedTuple):
    figure: Figure
    proofs: list[
        Proof
    ]  # the fullest first; none if only a payment, or the lack of any other amount, bears it out

    @property
    def value(self) -> Decimal:
        return self.figure.value


def labelled_totals(figures: list[Figure], tax_free: bool) -> list[Figure]:
    """The candidates for the total. With `tax_free` (the document disclaims tax), a net total may be one."""
    return (
        [each for each in figures if each.role & (Role.TOTAL | Role.DUE)]
        or [each for each in figures if tax_free and each.role & Role.SUBTOTAL and not each.by_heading]
        or [each for each in figures if each.role == Role.PAID and find(each.label, "total")]
        # A design may set the total apart by its size alone, under the tax.
        or [
            each
            for tax, each in pairwise(figures)
            if tax.role == Role.TAX and not each.label and each.cell.row == tax.cell.row + 1
        ]
    )


def find_total(figures: list[Figure], candidates: list[Figure], table: Table, is_till: bool) -> Total:
    proofs: dict[Decimal, list[Proof]] = defaultdict(list)
    for proof in find_proofs(figures, candidates, table):
        proofs[proof.total.value].append(proof)
    paid = _handed_over(figures) if is_till else None
    if paid or (paid := _only_amount(figures, table) if not proofs else None):
        return Total(paid, sorted(proofs[paid.value], key=merit, reverse=True))
    if not candidates:
        raise Unclear("no amount is labelled as the total")
    if not proofs:
        raise Unproven("the lines, subtotal and tax do not add up to any amount labelled as the total")
    total = _final(_without_remainders(proofs))
    printed = [figure for figure in candidates if figure.value == total]
    _check_nothing_follows(printed, figures)
    found = sorted(proofs[total], key=merit, reverse=True)
    last_step = max((step.figure.cell.row for step in found[0].steps), default=0)
    return Total(
        max(
            printed,
            key=lambda each: (
                not each.by_heading,
                bool(each.role & Role.TOTAL),
                each.cell.row >= max(last_step, found[0].start),
            ),
        ),
        found,
    )


def _handed_over(figures: list[Figure]) -> Figure | None:
    """A till receipt's total: the figure that equals the money handed over, less the change."""
    tenders = [each for each in figures if each.role in (Role.TENDERED, Role.PAID) and each.value]
    changes = {abs(each.value) for each in figures if each.role == Role.CHANGE}
    roundings = {each.value for each in figures if each.role & Role.ROUNDING and 0 < abs(each.value) < 1}
    paid = {abs(tender.value) - change for tender in tenders for change in changes or {Decimal(0)}}
    sums = [each for each in figures if each.role & SUMS and not each.by_heading and each.value > 0]
    # A rounded total may have no label, or share the rounding's.
    rounded = {each.value + sign * rounding for each in sums for rounding in roundings for sign in (1, -1)}
    sums += [each for each in figures if each.value in rounded and each.role in (Role.NONE, Role.ROUNDING)]
    found = [each for each in sums if each.value in paid]
    if changes and not found:  # the sum has no label, or is printed only as it was before rounding
        found = [
            each for each in figures if each.value in paid and not each.role & _SETTLING and each.value > 0
        ] or [
            each
            for each in sums
            if each.role == Role.TOTAL and any(abs(each.value - one) in map(abs, roundings) for one in paid)
        ]
    if len({each.value for each in found}) != 1:
        return None
    # One of two payments may equal a subtotal.
    largest = max(each.value for each in sums + found)
    if not changes and largest > found[0].value + 1 and not found[-1].role & (Role.TOTAL | Role.DUE):
        return None
    if len({each.value for each in tenders}) > 1 and sum(each.value for each in tenders) - sum(changes) in {
        each.value for each in sums
    }:
        return None
    return max(reversed(found), key=lambda each: bool(each.role & (Role.TOTAL | Role.DUE)))


def _only_amount(figures: list[Figure], table: Table) -> Figure | None:
    """The total of a document that has no other amount. OCR must have read it twice, or be sure of it."""
    money = [
        each
        for each in figures
        if each.value and (each.has_cents or each.role or find_currencies(each.cell.text))
    ]
    if len({each.value for each in money}) != 1 or any(
        lines.sum != money[0].value for lines in table.readings
    ):
        return None
    named = [
        each
        for each in money
        if each.role & (Role.TOTAL | Role.DUE) or (each.by_heading and each.role & SUMS)
    ]
    return named[-1] if named and (len(money) > 1 or Spot(named[0].cell).confidence > 0.95) else None


def _without_remainders(proofs: dict[Decimal, list[Proof]]) -> dict[Decimal, list[Proof]]:
    """Leaves out a sum that is only another total less what is withheld."""

    def is_remainder(proof: Proof) -> bool:
        withheld = sum(step.value for step in proof.steps if step.figure.is_withheld)
        return bool(withheld) and proof.total.value - withheld in proofs

    return {value: found for value, found in proofs.items() if not any(map(is_remainder, found))} or proofs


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
            # What is only taken off a total, on the way to an amount due, may be a payment.
            may_be_paid = proof.sum_of("allowances") and not proof.sum_of("tax")
            if not is_total and all(step.field == "rounding" for step in proof.steps):
                left = left - {value}
            elif is_total or not (was_taxed or may_be_paid):
                left = left - {proof.base}
    if len(left) != 1:
        shown = " and ".join(map(str, sorted(left or proofs)[-3:]))
        raise Unclear(f"{shown} each add up as a total")
    return left.pop()


def _check_nothing_follows(printed: list[Figure], figures: list[Figure]) -> None:
    """Raises `Unclear` if another figure, perhaps with an unknown label, may make the total a subtotal."""
    total, last = printed[-1].value, printed[-1].cell
    if any(figure.role & Role.EARLIER_BALANCE and figure.value for figure in figures):
        if any(figure.role & Role.TOTAL for figure in printed):
            return
        raise Unclear("the amount due may include an earlier balance")
    own = currencies_of(printed[-1])
    after = [figure for figure in figures if last.row < figure.cell.row <= last.row + 8]
    is_rounded = any(figure.role & Role.ROUNDING and figure.value for figure in after)
    if is_rounded and not any(figure.role & Role.DUE for figure in after):
        raise Unclear(f"{total} adds up as the total, but a rounding follows it")
    changes = {
        abs(each.value) for each in after if each.value and not (each.role & _SETTLING or each.is_withheld)
    }
    per_row = Counter(figure.cell.row for figure in after)
    for figure in after + [figure for figure in figures if figure.role == Role.DUE]:
        is_converted = own and (other := currencies_of(figure)) and not own & other
        if (
            figure.role & (_SETTLING | Role.SUBTOTAL)
            or is_converted
            or find(figure.label, "own_details", "count")
        ):
            continue
        is_more = (figure.role or figure.has_cents) and abs(figure.value) >= abs(total) + 1
        is_lone_total = figure.role == Role.TOTAL and not figure.by_heading and per_row[figure.cell.row] == 1
        if is_more or (is_lone_total and figure.value and abs(total - figure.value) in changes):
            raise Unclear(f"{total} adds up as the total, but {figure.value} may be the final amount")


def currencies_of(figure: Figure) -> set[str]:
    found = find_currencies(f"{figure.label.upper()} {figure.cell.text}")
    return {code for currency in found for code in currency.readings}
