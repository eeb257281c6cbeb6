"""The amounts around a total. Each labelled one, from the lines to the sum to pay, is used or flagged."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, combinations

from postroom.invoices.doubt import Doubt
from postroom.invoices.reader.cells import Layout, Unclear
from postroom.invoices.reader.figures import SUMS, Figure, Role
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.lines import line_items
from postroom.invoices.reader.table import Lines, Table
from postroom.invoices.reader.taxes import TaxLine, contained_tax, find_tax_lines
from postroom.invoices.reader.totals import Total, currencies_of
from postroom.invoices.reader.vocabulary import find

_TERMS = {"allowances": Role.ALLOWANCE, "charges": Role.CHARGE, "tax": Role.TAX, "rounding": Role.ROUNDING}
_MOST_PAYMENTS = 8
_ZERO = Decimal(0)


class Amounts:
    def __init__(self, findings: Findings, layout: Layout, figures: list[Figure], table: Table) -> None:
        self._findings, self._layout, self._figures, self._table = findings, layout, figures, table
        self._used: set[Decimal] = {_ZERO}  # without their signs

    def give(self, total: Total, is_till: bool) -> None:
        """Adds the total and the amounts around it to the findings. Raises `Unclear` if a tax disproves it."""
        proof = total.proofs[0] if total.proofs else None
        bases = [proof.base, total.value - proof.sum_of("tax") - proof.sum_of("rounding")] if proof else []
        printed = {figure.value for figure in self._figures}
        if proof and proof.lines:
            printed |= {line.amount.value for line in proof.lines.column}
        taxes = find_tax_lines(self._layout, self._figures, [base for base in bases if base in printed])
        tax = next(
            (each.sum_of("tax") for each in total.proofs if each.is_explained and each.sum_of("tax")), None
        )
        if proof and proof.is_explained:
            self._give_lines(proof.lines)
            if proof.subtotal:
                self._put("subtotal", proof.base, proof.subtotal)
            for field in _TERMS:
                if value := proof.sum_of(field):
                    first = next(step.figure for step in proof.steps if step.field == field)
                    self._put(field, -value if field == "allowances" else value, first)
        if not (proof and (proof.sum_of("tax") or not proof.is_explained)):
            self._give_contained_tax(total, taxes, tax, is_till)
        self._give_tax_lines(taxes)
        self._put("total", total.value, total.figure)
        self._give_payments(total)
        for each in total.proofs:
            if each.is_explained and (each is proof or each.base != proof.base):  # type: ignore[union-attr]
                steps = sorted(each.steps, key=lambda step: step.figure.cell.row)
                self._used |= {abs(step.value) for step in steps}
                self._used.add(abs(each.sum_of("allowances") + each.sum_of("charges")))
                self._used |= set(map(abs, accumulate((step.value for step in steps), initial=each.base)))
        if not is_till:
            self._check_lines(total)
            self._check_the_rest(total)

    def draft(self, candidates: list[Figure]) -> str:
        """Adds the printed amounts to the findings when no total is proven. Returns how they fail to add up."""
        subtotal = next(
            (each for each in self._figures if each.role == Role.SUBTOTAL and not each.by_heading), None
        )
        readings = self._table.readings
        lines = next(
            (each for each in readings if subtotal and each.sum == subtotal.value),
            readings[0] if readings else None,
        )
        self._give_lines(lines)
        if subtotal:
            self._put("subtotal", subtotal.value, subtotal)
        elif not lines:
            return ""
        named, reached = ["subtotal" if subtotal else "lines"], subtotal.value if subtotal else lines.sum  # type: ignore[union-attr]
        start = subtotal.cell.row if subtotal else lines.last_row  # type: ignore[union-attr]
        total = next((each for each in candidates if each.cell.row > start and each.value != reached), None)
        between = [
            each
            for each in self._figures
            if total and start < each.cell.row < total.cell.row and not each.by_heading
        ]
        for field, role in _TERMS.items():
            if terms := [each for each in between if each.role == role and each.value]:
                value = sum(
                    (abs(each.value) if role == Role.ALLOWANCE else each.value for each in terms), _ZERO
                )
                self._put(field, value, terms[0])
                named.append(field)
                reached += -value if role == Role.ALLOWANCE else value
        if not total or reached == total.value:
            return ""
        *most, last = named
        subject = (
            f"{', '.join(most)} and {last} come to"
            if most
            else "lines come to"
            if last == "lines"
            else "subtotal is"
        )
        called = "amount due" if total.role == Role.DUE else "total"
        return f"the {subject} {reached:,}, but the {called} is {total.value:,}"

    def _put(self, field: str, value: Decimal, figure: Figure) -> None:
        self._findings.give(field, value, figure.spot if abs(value) == abs(figure.value) else None)
        self._used.add(abs(value))

    def _give_lines(self, lines: Lines | None) -> None:
        if lines and (items := line_items(self._layout, lines)):
            self._findings.give("line_items", items)
            for index, line in enumerate(lines.column[: lines.count]):
                self._findings.place(f"line_items[{index}].amount", line.amount.value, line.amount.spot)

    def _give_contained_tax(
        self, total: Total, lines: list[TaxLine], proven: Decimal | None, is_till: bool
    ) -> None:
        taxes = [each for each in self._figures if each.role & Role.TAX and each.value != total.value]
        charged = [tax for tax in taxes if tax.value]
        says_so = any(
            find(each.label, "gross", "with")
            for each in (*charged, *(proof.total for proof in total.proofs), total.figure)
        )
        before_rounding = total.value - self._findings.fields.get("rounding", 0)
        if proven:
            self._put("tax", proven, next((each for each in charged if each.value == proven), total.figure))
        elif before_rounding and (found := contained_tax(before_rounding, lines, charged, says_so)):
            self._put("tax", found[0], next(each for each in self._figures if each.spot is found[1]))
        elif taxes and not charged and not lines and not is_till:
            self._put("tax", taxes[0].value, taxes[0])
        elif not (says_so or is_till) and (
            tax := next((each for each in charged if not each.by_heading), None)
        ):
            raise Unclear(
                f"the tax of {tax.value:,} is neither added to {total.value:,} nor said to be part of it"
            )

    def _give_tax_lines(self, lines: list[TaxLine]) -> None:
        """Adds the tax lines to the findings, but only if they, with any duties, add up to the tax."""
        tax = self._findings.fields.get("tax")
        duties = sum(
            {each.value for each in self._figures if each.role & Role.TAX and find(each.label, "duty")}
        )
        whole = [line for line in lines if line.tax.value == tax]
        lines = whole if len(whole) == 1 else lines
        if lines and sum(line.tax.value for line in lines) in (tax, tax and tax - duties):
            items = [{"rate": line.rate, "base": line.base, "amount": line.tax.value} for line in lines]
            self._findings.give(
                "tax_lines", [{k: v for k, v in item.items() if v is not None} for item in items]
            )
            for index, line in enumerate(lines):
                self._findings.place(f"tax_lines[{index}].amount", line.tax.value, line.tax.spot)
                self._used |= {
                    abs(line.tax.value),
                    abs(line.base or _ZERO),
                    abs((line.base or _ZERO) + line.tax.value),
                }

    def _give_payments(self, total: Total) -> None:
        """Adds the amount due to the findings, with what is paid or withheld on the way to it."""
        own = currencies_of(total.figure)
        dues = [
            each
            for each in self._figures
            if each.role & Role.DUE and (not own or not currencies_of(each) or own & currencies_of(each))
        ]
        dues = [each for each in dues if not each.by_heading] or [each for each in dues if len(dues) == 1]
        due = next((each for each in reversed(dues) if each.value != total.value), None)
        counted = {step.figure for proof in total.proofs[:1] for step in proof.steps}
        withheld = [each for each in self._figures if each.is_withheld and each not in counted]
        due = due or self._remainder(total) or (dues[-1] if dues else None)
        if not due:
            return
        sign, gap = (1 if total.value >= 0 else -1), total.value - due.value
        later = [
            each
            for each in self._figures
            if each.value and each is not due and not each.role & (Role.ASIDE | Role.TAX | Role.CHANGE)
            if each.by_heading or each.role & Role.ROUNDING or not each.role & SUMS
            if each.role & (Role.PAID | Role.EARLIER_BALANCE | Role.ROUNDING)
            or each in withheld
            or each.cell.row > total.figure.cell.row
        ]
        terms = [
            (
                each,
                -each.value if each.role & (Role.EARLIER_BALANCE | Role.ROUNDING) else sign * abs(each.value),
            )
            for each in later[:_MOST_PAYMENTS]
        ]
        sets = (chosen for count in range(len(terms) + 1) for chosen in combinations(terms, count))
        chosen = next((each for each in sets if sum(value for _, value in each) == gap), None)
        if chosen is None and due.value:
            self._doubt(
                f"The total is {total.value:,}, but {due.value:,} is given as due, and nothing printed says why.",
                "amount_due",
            )
            self._used.add(abs(due.value))
            return
        rounding = next(((each, value) for each, value in chosen or () if each.role & Role.ROUNDING), None)
        if rounding and "rounding" in self._findings.fields:
            return
        if rounding:
            self._put("rounding", -rounding[1], rounding[0])
        held = [(each, value) for each, value in chosen or () if each in withheld]
        if kept := sum((value for _, value in held), _ZERO):
            self._put("withheld", kept, held[0][0])
        if prepaid := gap - kept - (rounding[1] if rounding else 0):
            paid = (each for each, _ in chosen or () if each not in withheld)
            self._put("prepaid", prepaid, next(paid, total.figure))
        self._put("amount_due", due.value, due)
        self._used |= {abs(value) for _, value in chosen or ()}
        if sign * prepaid < 0:
            self._doubt(
                f"The {due.value:,} due includes an earlier balance of {-prepaid:,}, which may be on record already.",
                "amount_due",
                code="earlier_balance",
            )

    def _remainder(self, total: Total) -> Figure | None:
        """The figure that equals the total less what is paid or withheld, though its label does not call it due."""
        left = total.value
        for each in (each for each in self._figures if each.cell.row > total.figure.cell.row):
            is_paid = each.role == Role.PAID and not each.by_heading
            if 0 < left == each.value != total.value and not is_paid:
                return each
            if is_paid or each.is_withheld:
                left -= abs(each.value)
        return None

    def _check_lines(self, total: Total) -> None:
        readings = self._table.readings
        if not total.proofs or any(proof.lines for proof in total.proofs) or not readings:
            return
        base = total.proofs[0].base
        nearest = min(readings, key=lambda lines: abs(abs(lines.sum) - abs(base)))
        if abs(abs(nearest.sum) - abs(base)) > Decimal("0.01") * nearest.count:
            # Where the rows are not plainly lines, it is the reading of them that fails.
            items = line_items(self._layout, nearest) or [{}]
            is_plain = (
                all(
                    "unit_price" in item or len(line.columns) < 4
                    for item, line in zip(items, nearest.column, strict=False)
                )
                and items != [{}]
                and bool(nearest.column[0].columns)
            )
            ending = "" if is_plain else " The lines may have been misread, and are left out."
            self._doubt(
                f"The lines come to {nearest.sum:,}, but the subtotal is {base:,}.{ending}",
                "line_items",
                holds=is_plain,
            )

    def _check_the_rest(self, total: Total) -> None:
        proof = total.proofs[0] if total.proofs else None
        unknown = {step.figure for step in proof.steps if step.field == "unknown"} if proof else set()
        if proof and unknown:
            self._used |= {
                abs(proof.base),
                *(abs(step.value) for step in proof.steps if step.figure not in unknown),
            }
        left = {abs(each.value): each for each in self._around(total) if abs(each.value) not in self._used}
        if len(left) > 1 and abs(sum((each.value for each in left.values()), _ZERO)) in self._used:
            return  # the parts of a term that is used
        for figure in left.values():
            label = self._printed_label(figure)
            if figure in unknown:
                message = f"The total includes {figure.value:,} for {label!r}, which may be a tax or a fee."
                self._doubt(message, "tax", holds=False)
            else:
                self._doubt(
                    f"The total of {total.value:,} leaves out {abs(figure.value):,}, printed as {label!r}.",
                    "total",
                )

    def _around(self, total: Total) -> Iterator[Figure]:
        """The labelled amounts in the total's column, from the lines to the sum to pay, and deductions under it."""
        last = total.figure.cell
        start = min(total.proofs[0].start, last.row) if total.proofs else last.row
        dues = (each.cell.row for each in self._figures if each.role & Role.DUE)
        end = max([last.row, *(row for row in dues if row < last.row + 12)])
        for each in self._figures:
            is_between = start < each.cell.row < end and (each.role or each.has_cents)
            is_after = 0 < each.cell.row - last.row <= 3 and each.role & (
                Role.PAID | Role.ALLOWANCE | Role.CHARGE
            )
            is_aside = each.role & (Role.ASIDE | Role.SUBTOTAL) or (
                find(each.label, "tendered") and each.value > total.value
            )
            if is_after and any(other.value == -each.value for other in self._figures):
                continue  # charged, and written off again
            if (
                (is_between or is_after)
                and not is_aside
                and each.label.strip(" :")
                and each.cell.overlap(last.box) > 0
            ):
                yield each

    def _printed_label(self, figure: Figure) -> str:
        row = self._layout.rows[figure.cell.row]
        return next(
            (cell.text[: len(figure.label)] for cell in row if cell.plain.startswith(figure.label)),
            figure.label,
        ).strip(" :")[:80]

    def _doubt(self, message: str, field: str, *, holds: bool = True, code: str = "sums") -> None:
        self._findings.doubts.append(Doubt(code, message, field, holds))
