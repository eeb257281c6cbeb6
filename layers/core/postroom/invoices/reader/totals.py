"""Every amount as a candidate for the total, with what its labels, its place and the sums say of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from itertools import accumulate, islice

from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.proofs import Proof, find_proofs
from postroom.invoices.reader.ranker import Candidate, holding
from postroom.invoices.reader.roles import SUMS, Role, label_signs
from postroom.invoices.reader.table import Table
from postroom.invoices.reader.taxes import SLACK, rates_in
from postroom.invoices.reader.vocabulary import find, opening

_MOST_FIGURES = 80  # of a long document, those whose label has a role, and the last
_BEARING_OUT = {"less_change", "is_paid", "has_tax", "row_sum", "column_sum"}
_PAYMENTS = Role.PAID | Role.TENDERED


@dataclass(eq=False)
class Total(Candidate):
    """A feature that begins with `!` speaks against it."""

    printings: list[Figure] = field(default_factory=list)  # the likeliest first
    proofs: list[Proof] = field(default_factory=list)  # the fullest first

    @property
    def is_borne_out(self) -> bool:
        return bool(self.proofs or self.features & _BEARING_OUT)

    @property
    def is_only_due(self) -> bool:
        return all(each.role == Role.DUE for each in self.printings if each.role)

    @property
    def warnings(self) -> set[str]:
        return {each for each in self.features if each.startswith("!")}


class Totals:
    def __init__(self, layout: Layout, every: list[Figure], table: Table) -> None:
        self._layout, self._every, self._table = layout, every, table
        lines = table.rows - {max(table.rows, default=0)}  # the last may be no line
        outside = (each for each in every if each.cell.row not in lines)
        kept = set(sorted(outside, key=lambda each: (not each.role, -each.cell.row))[:_MOST_FIGURES])
        self._figures = [each for each in every if each in kept]
        self._proofs = sorted(find_proofs(self._figures, table), key=lambda proof: proof.merit, reverse=True)
        self._money = [each for each in self._figures if each.value and (each.role or not each.is_count)]
        self._sums = [each for each in self._money if each.role & SUMS]
        self._with = cache(lambda roles: {each.value for each in self._money if each.role & roles})

    def candidates(self, quoted: list[Figure], page: set[str]) -> Iterator[Total]:
        """`quoted` are the amounts in sentences, and `page` the features of the whole."""
        printed: dict[Decimal, list[Figure]] = defaultdict(list)
        for each in (*self._figures, *quoted[:_MOST_FIGURES]):
            printed[each.value].append(each)
        for value, own in printed.items():
            proofs = [proof for proof in self._proofs if proof.total.value == value]
            end = max((step.figure.cell.row for proof in proofs[:1] for step in proof.steps), default=0)
            own.sort(key=lambda each: (*_how_unlike_a_total(each), each.cell.row < end))
            if proofs or any(each.role or not each.is_count for each in own):
                total = Total(value, own[0].spot, label=own[0].label, printings=own, proofs=proofs)
                total.features = page.union(
                    self._places(total), self._arithmetic(total), self._payments(total)
                )
                is_named = any(each.role & SUMS or each in quoted for each in own)
                total.features |= holding(
                    "!", unfounded=len(printed) > 1 and not (is_named or total.is_borne_out)
                )
                yield total

    def _places(self, total: Total) -> Iterator[str]:
        value, layout, rows = total.value, self._layout, self._table.rows
        for each in total.printings[:6]:
            yield from (f"{'under' if each.by_heading else 'as'}:{role.name}" for role in each.role)
            yield from (sign for sign in label_signs(each.label or each.heading) if ">" not in sign)
            yield from holding(
                large=layout.is_large(each.cell), currency=each.currencies, cents=each.has_cents
            )
            yield from holding(head=each.cell.row < min(rows, default=0), in_table=each.cell.row in rows)
            yield from holding(ends_row=not layout.right(each.cell), bare=not each.label)
            yield from holding(last=each in self._money[-1:], last_sum=each in self._sums[-1:])
        for each in (each for each in self._money if abs(each.cell.row - total.spot.cell.row) <= 4):
            side = "then" if each.cell.row > total.spot.cell.row else "after"
            role = next(iter(each.role), Role.NONE)
            if each.value != value:
                yield f"{side}{'_more' * (abs(each.value) > abs(value))}:{role.name}"
        yield f"times:{min(len(total.printings), 4)}"
        for name, others in (("larger", self._money), ("larger_sums", self._sums)):
            yield f"{name}:{min(len({each.value for each in others if abs(each.value) > abs(value)}), 3)}"
        yield from holding(
            "!", faint=layout.scanned and max(each.spot.confidence for each in total.printings) < 0.9
        )
        yield from holding("!", zero=not value, negative=value < 0 < max(self._with(SUMS), default=0))
        is_named = any(each.role & SUMS and not each.by_heading for each in total.printings)
        later = (each for each in self._sums if each.cell.row > total.spot.cell.row and not each.by_heading)
        is_less = any(each.has_cents and abs(each.value) > abs(value) + 1 for each in later)
        yield from holding("!", part=is_less and not is_named)
        yield from holding("!", capital=find(total.spot.cell.plain, "own_details"))

    def _arithmetic(self, total: Total) -> Iterator[str]:
        value, is_taxed = total.value, any(proof.sum_of("tax") for proof in total.proofs)
        for proof in total.proofs[:3]:
            yield from (f"by:{step.field}{'+-'[step.value * value < 0]}" for step in proof.steps)
            yield from (f"from:{role.name}" for role in (proof.subtotal.role if proof.subtotal else ()))
            yield from holding(from_lines=proof.lines, explained=proof.is_explained)
        for proof in (each for each in self._proofs if each.base == value):
            yield from (f"!leads:{step.field}{'+-'[step.value * value < 0]}" for step in proof.steps)
        for tax in (each for each in self._money if each.role & Role.TAX):
            may_be_added = tax.cell.row > total.spot.cell.row and not (is_taxed or self._with(Role.CHANGE))
            for rate in rates_in(tax.label):
                is_in, is_on = (abs(value * rate / whole - tax.value) <= SLACK for whole in (100 + rate, 100))
                yield from holding(has_tax=is_in) | holding("!", taxed=is_on and may_be_added and not is_in)
        for figure in (each for each in total.printings[:4] if each in self._money):
            earlier = self._every[: self._every.index(figure)][:-200:-1]
            row = (each.value for each in earlier if each.cell.row == figure.cell.row)
            column = (each.value for each in earlier if each.cell.overlap(figure.cell.box) > 0)
            for name, run in (("row_sum", row), ("column_sum", column)):
                yield from [name] * (value in islice(accumulate(filter(None, run)), 1, None))
        is_net = all(each.role == Role.SUBTOTAL for each in total.printings) and not self._with(_PAYMENTS)
        yield from holding("!", net=is_net and not (is_taxed or self._layout.mentions("no_tax")))
        yield from holding("!", unproven=not total.proofs)
        yield from holding(lines_sum=any(lines.sum == value for lines in self._table.readings))

    def _payments(self, total: Total) -> Iterator[str]:
        value, others, row = total.value, self._with(SUMS) - {total.value}, total.spot.cell.row
        paid = set(map(abs, self._with(_PAYMENTS)))
        paid |= {sum(paid, Decimal(0))} if paid else set()
        kept = paid | {abs(each.value) for each in self._money if each.is_withheld}
        earlier = {each - part for each in self._with(Role.EARLIER_BALANCE) for part in paid | {0}} - {0}
        yield from holding(leaves_due=any(value - each in others for each in kept))
        yield from holding(with_earlier=any(value + each in others for each in earlier))
        yield from holding("!", remainder=any(value + each in others for each in kept))
        yield from holding("!", has_earlier=any(value - each in others for each in earlier))
        rounding = max((abs(each) for each in self._with(Role.ROUNDING) if abs(each) < 1), default=0)
        if misses := [abs(value + abs(change) - each) for change in self._with(Role.CHANGE) for each in paid]:
            yield "less_change" if min(misses) <= rounding else "not_the_change"
        yield from holding(
            is_paid=value in paid and not all(each.role & _PAYMENTS for each in total.printings)
        )
        yield from holding(is_reversed=value > 0 and any(each.value == -value for each in self._money))
        yield from holding(rounded=rounding and any(abs(value - each) == rounding for each in others))
        yield from holding(round=(is_round := value % Decimal("0.05") == 0))
        is_paid_rounded = any(abs(value - each) == rounding for each in paid) and not self._with(Role.DUE)
        yield from holding("!", unrounded=rounding and not is_round and is_paid_rounded)
        yield from self._deductions(total, kept)
        if not any(proof.is_explained for proof in total.proofs):
            over = {role for each in self._money if 0 < row - each.cell.row < 3 for role in each.role}
            yield from holding("!", left=total.is_only_due and over & {Role.PAID, Role.ALLOWANCE})
            yield from holding("!", owed_before=earlier and Role.EARLIER_BALANCE in over)

    def _deductions(self, total: Total, paid: set[Decimal]) -> Iterator[str]:
        """Whether a deduction leads from it to a later sum, or to it from an earlier one."""
        value, row, others = total.value, total.spot.cell.row, self._with(SUMS) - {total.value}
        under = [each for each in self._money if each.cell.row > row]
        cuts = {abs(each.value) for each in under if _may_be_a_discount(each)} - paid
        yield from holding("!", cut=any(value - each.value in cuts for each in under if each.role & SUMS))
        # `Credits` between a total and a balance may be a payment.
        is_credited = any(value + abs(each) in self._with(Role.TOTAL) for each in self._with(Role.ALLOWANCE))
        is_left = is_credited or any(value + each in others for each in paid)
        yield from holding("!", left=total.is_only_due and is_left)
        # What stands right over the change was handed over, even if OCR has lost the change's amount.
        changes = self._with(Role.CHANGE)
        is_over = any(
            opening(each.plain, "change") for own in self._layout.rows[row + 1 : row + 2] for each in own
        )
        is_lost = is_over and not any(each.role & Role.CHANGE for each in self._every)
        yield from holding("!", tendered=is_lost or any(value - abs(each) in others for each in changes))


def _may_be_a_discount(figure: Figure) -> bool:
    return figure.role in (Role.NONE, Role.ALLOWANCE, Role.CHARGE) and bool(figure.label)


def _how_unlike_a_total(figure: Figure) -> tuple[bool, ...]:
    return not figure.role & SUMS, figure.by_heading, not figure.role & Role.TOTAL
