"""The amounts around a total. Each labelled one, from the lines to the sum to pay, is used or flagged."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import accumulate, combinations
from math import ceil

from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.reader.lines import line_items
from postroom.invoices.reader.proofs import FIELDS
from postroom.invoices.reader.roles import SUMS, Role
from postroom.invoices.reader.table import Lines
from postroom.invoices.reader.taxes import HIGHEST_SHARE, TaxLine, contained_tax, find_tax_lines
from postroom.invoices.reader.totals import Total
from postroom.invoices.reader.vocabulary import find

_MOST_PAYMENTS = 8
_ZERO = Decimal(0)
_ADDED = Role.EARLIER_BALANCE | Role.ROUNDING  # on the way from the total to what is due


def _sum(values: Iterable[Decimal]) -> Decimal:
    return sum(values, _ZERO)


def _excess(stated: Decimal, reached: Decimal) -> int:
    """By how many tenths an amount is too high. A sum that was let pass once does not excuse a larger one."""
    return max(0, ceil(10 * (abs(stated) / abs(reached) - 1))) if reached else -1


class Amounts:
    def __init__(self, findings: Findings, known: Knowledge, total: Total) -> None:
        self._findings, self._known, self._found, self._total = findings, known, known.found, total
        self._figure, self._proof = total.printings[0], next(iter(total.proofs), None)
        # Among amounts with cents, a bare whole number counts something.
        has_cents, self._steps = self._figure.has_cents, self._proof.steps if self._proof else ()
        self._figures = [each for each in known.found.figures if not (has_cents and each.is_count)]
        self._column = [each for each in self._figures if each.cell.overlap(self._figure.cell.box) > 0]
        self._used = {_ZERO, abs(total.value)}  # without their signs

    def mismatch(self) -> str:
        """How the labelled amounts over a total that nothing proves fail to reach it. They go into the draft."""
        row, readings = self._figure.cell.row, self._found.table.readings
        over = [each for each in self._column if 0 < row - each.cell.row < 9]
        subtotal = next((each for each in over if each.role == Role.SUBTOTAL and not each.by_heading), None)
        lines = min(readings, key=lambda each: not subtotal or each.sum != subtotal.value, default=None)
        start = subtotal.cell.row if subtotal else lines.last_row if lines else row
        steps = [each for each in over if each.cell.row > start and each.value]
        is_under_lines = 0 < row - start < 4 and all(each.role for each in steps)
        if self._total.is_borne_out or not (subtotal or is_under_lines):
            return ""
        terms = {"subtotal": subtotal.value} if subtotal else {"lines": lines.sum if lines else _ZERO}
        figures = {"subtotal": subtotal} if subtotal else {}
        for field, role in FIELDS.items():
            if own := [each for each in steps if each.role == role]:
                terms[field] = _sum(
                    -abs(each.value) if role == Role.ALLOWANCE else each.value for each in own
                )
                figures[field] = own[0]
        (*first, last), reached, total = terms, _sum(terms.values()), self._total.value
        if reached != total and self._known.excuses(f"total {_excess(total, reached)}"):
            return ""
        self._give_lines(lines)
        for field, figure in figures.items():
            self._put(field, -terms[field] if field == "allowances" else terms[field], figure)
        alone = "subtotal is" if subtotal else "lines come to"
        subject = f"{', '.join(first)} and {last} come to" if first else alone
        called = "amount due" if self._figure.role == Role.DUE else "total"
        return f"the {subject} {reached:,}, but the {called} is {total:,}" if reached != total else ""

    def give(self) -> None:
        """Adds all but the total itself to the findings."""
        proof, total = self._proof, self._total
        bases = [proof.base, total.value - proof.sum_of("tax") - proof.sum_of("rounding")] if proof else []
        printed = {each.value for each in self._found.every_figure}
        taxes = find_tax_lines(self._found.layout, self._figures, [base for base in bases if base in printed])
        if proof and proof.is_explained:
            self._give_lines(proof.lines)
            if proof.subtotal:
                self._put("subtotal", proof.base, proof.subtotal)
            for step in reversed(proof.steps):
                if value := proof.sum_of(step.field):
                    self._put(step.field, -value if step.field == "allowances" else value, step.figure)
        if not proof or (proof.is_explained and not proof.sum_of("tax")):
            self._give_contained_tax(taxes)
        self._give_tax_lines(taxes)
        if due := self._due():
            self._give_payments(due)
        others = (each for each in total.proofs if proof and each.is_explained and each.base != proof.base)
        for each in (*total.proofs[:1], *others):
            steps = sorted(each.steps, key=lambda step: step.figure.cell.row)
            self._used |= {abs(step.value) for step in steps if step.field != "unknown"}
            self._used.add(abs(each.sum_of("allowances") + each.sum_of("charges")))
            self._used |= set(map(abs, accumulate((step.value for step in steps), initial=each.base)))
        if not self._found.is_till:
            self._check_lines()
            self._check_the_rest()

    def _put(self, field: str, value: Decimal, figure: Figure) -> None:
        self._findings.give(field, value, figure.spot if abs(value) == abs(figure.value) else None)
        self._used.add(abs(value))

    def _give_lines(self, lines: Lines | None) -> None:
        if lines and (items := line_items(self._found.layout, lines)):
            self._findings.give("line_items", items)
            for index, line in enumerate(lines.column[: lines.count]):
                self._findings.place(f"line_items[{index}].amount", line.amount.value, line.amount.spot)

    def _give_contained_tax(self, lines: list[TaxLine]) -> None:
        total, gross = self._total, self._total.value - self._findings.fields.get("rounding", 0)
        taxes = [each for each in self._figures if each.role & Role.TAX and each.value != total.value]
        charged = [tax for tax in taxes if tax.value]
        says_so = any(find(each.label, "gross", "with") for each in (*charged, *total.printings))
        explained = (each.sum_of("tax") for each in total.proofs if each.is_explained)
        if proven := next(filter(None, explained), None):
            self._put("tax", proven, next((each for each in charged if each.value == proven), self._figure))
        elif gross and (found := contained_tax(gross, lines, charged, says_so)):
            self._put("tax", *found)
        elif taxes and not (charged or lines or self._found.is_till):
            self._put("tax", taxes[0].value, taxes[0])

    def _give_tax_lines(self, lines: list[TaxLine]) -> None:
        """Only if they, with any duties, add up to the tax."""
        tax = self._findings.fields.get("tax")
        taxes = (each for each in self._figures if each.role & Role.TAX)
        duties = sum({each.value for each in taxes if find(each.label, "duty")})
        lines = whole if len(whole := [line for line in lines if line.tax.value == tax]) == 1 else lines
        if lines and sum(line.tax.value for line in lines) in (tax, tax and tax - duties):
            self._findings.give("tax_lines", [line.as_data() for line in lines])
            for index, (_, base, figure) in enumerate(lines):
                self._findings.place(f"tax_lines[{index}].amount", figure.value, figure.spot)
                self._used |= {abs(figure.value), abs(base or _ZERO), abs((base or _ZERO) + figure.value)}

    def _give_payments(self, due: Figure) -> None:
        """Adds the amount due, with what is paid or withheld on the way to it."""
        total, counted, row = self._total.value, {step.figure for step in self._steps}, self._figure.cell.row
        sign, gap = (1 if total >= 0 else -1), total - due.value
        withheld = [each for each in self._figures if each.is_withheld and each not in counted]
        later = [
            each
            for each in self._figures
            if each.value and each is not due and not each.role & (Role.ASIDE | Role.TAX | Role.CHANGE)
            if each.by_heading or each.role & Role.ROUNDING or not each.role & SUMS
            if each.role & (Role.PAID | _ADDED) or each in withheld or each.cell.row > row
        ][:_MOST_PAYMENTS]
        terms = {each: -each.value if each.role & _ADDED else sign * abs(each.value) for each in later}
        sets = (chosen for count in range(len(terms) + 1) for chosen in combinations(terms, count))
        chosen = next((each for each in sets if sum(map(terms.__getitem__, each)) == gap), ())
        self._used |= {abs(due.value), *(abs(each.value) for each in chosen)}
        if gap and due.value and not chosen:
            said = f"The total is {total:,}, but {due.value:,} is given as due"
            self._findings.doubt("sums", f"{said}, and nothing printed says why.", "amount_due")
            return
        rounding = [each for each in chosen if each.role & Role.ROUNDING]
        held = [each for each in chosen if each in withheld]
        if rounding and "rounding" in self._findings.fields:
            return
        for field, own, way in (("rounding", rounding, -1), ("withheld", held, 1)):
            if value := _sum(terms[each] for each in own):
                self._put(field, way * value, own[0])
                gap -= value
        if gap:
            self._put("prepaid", gap, next((each for each in chosen if each not in withheld), self._figure))
        self._put("amount_due", due.value, due)
        if sign * gap < 0:
            message = f"The {due.value:,} due includes an earlier balance of {-gap:,}, which may be on record already."
            self._findings.doubt("earlier_balance", message, "amount_due")

    def _due(self) -> Figure | None:
        own, left = self._figure.currencies, self._total.value
        dues = [each for each in self._figures if each.role & Role.DUE]
        dues = [each for each in dues if not own or not each.currencies or own & each.currencies]
        dues = [each for each in dues if not each.by_heading] or [each for each in dues if len(dues) == 1]
        if other := next((each for each in reversed(dues) if each.value != left), None):
            return other
        # One may equal the total less what is paid or withheld, though its label does not call it due.
        for each in (each for each in self._figures if each.cell.row > self._figure.cell.row):
            is_paid = each.role == Role.PAID and not each.by_heading
            if 0 < left == each.value != self._total.value and not is_paid:
                return each
            left -= abs(each.value) * (is_paid or each.is_withheld)
        return dues[-1] if dues else None

    def _check_lines(self) -> None:
        readings, base = self._found.table.readings, self._proof.base if self._proof else None
        if base is None or any(proof.lines for proof in self._total.proofs) or not readings:
            return
        nearest = min(readings, key=lambda lines: abs(abs(lines.sum) - abs(base)))
        if abs(abs(nearest.sum) - abs(base)) > Decimal("0.01") * nearest.count:
            # Where the rows are not plainly lines, it is the reading of them that fails.
            rows = list(zip(line_items(self._found.layout, nearest) or [], nearest.column, strict=False))
            are_plain = ("unit_price" in item or 0 < len(line.columns) < 4 for item, line in rows)
            ending = "" if rows and all(are_plain) else " The lines may have been misread, and are left out."
            message = f"The lines come to {nearest.sum:,}, but the subtotal is {base:,}.{ending}"
            holds = not (ending or self._known.excuses(f"lines {_excess(base, nearest.sum)}"))
            self._findings.doubt("sums", message, "line_items", holds=holds)
            if rows:
                self._findings.suggestions["line_items"] = [item for item, _ in rows]

    def _check_the_rest(self) -> None:
        unknown = {step.figure: step.value for step in self._steps if step.field == "unknown"}
        left = {abs(each.value): each for each in self._around() if abs(each.value) not in self._used}
        if len(left) > 1 and abs(_sum(each.value for each in left.values())) in self._used:
            return  # the parts of a term that is used
        for value, figure in left.items():
            row, plain = self._found.layout.rows[figure.cell.row], figure.label
            label = next((each.text for each in row if each.plain.startswith(plain)), plain)[: len(plain)]
            label = repr(label.strip(" :")[:80])
            if figure in unknown:
                message = f"The total counts {value:,} for {label}, which may be a tax, a fee or a discount."
                field, holds = "tax", self._may_be_owed_before(unknown[figure])
            else:
                message = f"The total of {self._total.value:,} leaves out {value:,}, printed as {label}."
                field, holds = "total", True
            # To leave out a payment is to pay it twice, whatever was let pass before.
            if holds and not (figure.role & Role.PAID or figure.is_withheld):
                holds = not self._known.excuses("label " + re.sub(r"\d", "", plain))
            self._findings.doubt("sums", message, field, holds=holds)

    def _may_be_owed_before(self, added: Decimal) -> bool:
        """Whether an amount with no known label is too large for a tax, or is added after one to what is due."""
        follows_tax = self._figure.role == Role.DUE and any(step.field == "tax" for step in self._steps)
        total: Decimal = self._total.value
        return added * total > (0 if follows_tax else HIGHEST_SHARE) * total**2

    def _around(self) -> Iterator[Figure]:
        """The labelled amounts in the total's column, from the lines to the sum to pay, and deductions under it."""
        row, values = self._figure.cell.row, {each.value for each in self._figures}
        start = min(self._proof.start, row) if self._proof else row
        dues = (each.cell.row for each in self._figures if each.role & Role.DUE)
        end = max([row, *(each for each in dues if each < row + 12)])
        for each in (each for each in self._column if each.label.strip(" :")):
            is_between = start < each.cell.row < end and (each.role or each.has_cents)
            is_after = 0 < each.cell.row - row <= 3 and each.role & (Role.PAID | Role.ALLOWANCE | Role.CHARGE)
            is_tendered = find(each.label, "tendered") and each.value > self._total.value
            is_written_off = is_after and -each.value in values
            is_aside = each.role & (Role.ASIDE | Role.SUBTOTAL) or is_tendered or is_written_off
            if (is_between or is_after) and not is_aside:
                yield each
