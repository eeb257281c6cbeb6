"""Whether and how the invoice is to be paid: its status, its account and any discount for paying early."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from postroom.formats.printed import find_dates, find_numbers, fold
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import leading_iban
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.figures import Figure, Role, amount_in
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.taxes import rates_in
from postroom.invoices.reader.vocabulary import find, is_only
from postroom.patterns import lazy_pattern

_IBAN = lazy_pattern(r"(?:\b|(?<=IBAN))[A-Z]{2} ?\d\d(?:[ \xa0]?[A-Z\d]){4,30}")
_SENTENCE_END = lazy_pattern(r"(?<=[a-z]{3})[.!?] | [|·•] ")


def _sentences(layout: Layout, cell: Cell) -> list[str]:
    """A cell's sentences, completed from the lines above and below it."""
    above, under = layout.above(cell, reach=0.7), layout.below(cell, reach=0.7)
    before = _SENTENCE_END.split(f"{above.plain} ")[-1] if above and len(above.plain.split()) > 5 else ""
    after = _SENTENCE_END.split(under.plain)[0] if under and len(cell.plain.split()) > 5 else ""
    own = _SENTENCE_END.split(f"{cell.plain} ")
    own[0] = f"{before}{own[0]}"
    own[-1] += after if own[-1] else ""
    return own


def _states(layout: Layout, meaning: str) -> bool:
    """Whether something is said outright, and not as a condition, an offer or an empty box on a form."""
    for cell in layout.cells if layout.mentions(meaning) else ():
        term, right = find(cell.plain, meaning), layout.right(cell)
        is_label = (
            term
            and not cell.plain[term.end :].strip(" :")
            and (cell.plain.endswith(":") or (right and amount_in(right, layout.convention) is not None))
        )
        if (
            term
            and not is_label
            and any(
                find(each, meaning) and not find(each, "unless", "not") for each in _sentences(layout, cell)
            )
        ):
            return True
    return False


def payment_status(
    layout: Layout, fields: dict[str, Any], figures: list[Figure], is_till: bool
) -> str | None:
    total, due = fields.get("total"), fields.get("amount_due")
    if not total or total < 0 or fields.get("document_type") == "credit_note":
        return None
    if due == 0 or (due in (None, total) and _is_settled(layout, total, figures, is_till)):
        return "paid"
    if _states(layout, "direct_debit"):
        return "direct_debit"
    return "due" if fields.keys() & {"due_date", "amount_due", "iban"} and not is_till else None


def _is_settled(layout: Layout, total: Decimal, figures: list[Figure], is_till: bool) -> bool:
    payments = [each for each in figures if each.role in (Role.PAID, Role.TENDERED) and not each.by_heading]
    if any(abs(each.value) == total and (each.role == Role.PAID or is_till) for each in payments):
        return not any(
            each.role == Role.DUE and each.value for each in figures if each.cell.row > payments[-1].cell.row
        )
    if is_till and any(each.role == Role.CHANGE for each in figures):
        return True
    for cell in layout.cells if layout.mentions("settled") else ():
        neighbours = (
            each for each in (layout.right(cell), layout.below(cell)) if each and not layout.is_large(cell)
        )
        is_heading = any(amount_in(each, layout.convention) is not None for each in neighbours)
        beside = [
            each for each in (layout.left(cell), layout.above(cell)) if each and is_only(each.plain, "status")
        ]
        is_stamp = cell.text.isupper() or layout.is_large(cell) or beside or _has_status_label(cell)
        if (
            is_stamp
            and is_only(cell.plain.rpartition(":")[2], "settled")
            and not is_heading
            and cell.plain != "payee"
        ):
            return True
    return not any(each.value for each in payments) and _states(layout, "has_been_paid")


def _has_status_label(cell: Cell) -> bool:
    return is_only(cell.plain.partition(":")[0], "status")


def give_account(findings: Findings, layout: Layout) -> None:
    """Adds the IBAN to the findings: a payment code's, or the seller's only valid one to be paid into."""
    printed = list(_ibans(layout))
    barred = {number for number, spot in printed if _is_barred(layout, spot)}
    found = {number: spot for number, spot in reversed(printed) if number not in barred}
    notice = (
        next(
            (cell for cell in layout.cells if find(cell.plain, "assigned") and len(cell.plain.split()) > 4),
            None,
        )
        if layout.mentions("assigned")
        else None
    )
    if notice and found:
        found = {
            number: spot
            for number, spot in printed
            if number in found
            and 0 <= spot.cell.row - notice.row <= 3
            and layout.below(notice, reach=3)
            and _follows(layout, notice, spot.cell)
        }
        findings.doubts.append(
            Doubt("payee", f"Check whom to pay: the invoice says {notice.text[:200]!r}.", "iban")
        )
    coded = {code.iban for code in findings.text.payment_codes}
    if len(coded) == 1 and not coded & barred and (not found or coded <= found.keys()):
        findings.give("iban", number := min(coded), found.get(number))
        if reference := findings.text.payment_codes[0].reference:
            findings.give("payment_reference", reference)
    elif coded and found:
        findings.doubts.append(
            Doubt(
                "differs_from_page",
                f"The payment code pays {min(coded)}, but the page gives {min(found)}.",
                "iban",
            )
        )
    elif len(found) == 1:
        findings.give("iban", *found.popitem())
    findings.offer("iban", found.items())
    due = findings.fields.get("amount_due", findings.fields.get("total"))
    asked = {code.amount for code in findings.text.payment_codes if code.amount}
    if due and asked and due not in asked and due != sum(asked):
        findings.doubts.append(
            Doubt(
                "differs_from_page",
                f"The payment code asks for {min(asked):,}, but the page for {due:,}.",
                "total",
            )
        )


def _follows(layout: Layout, notice: Cell, cell: Cell) -> bool:
    """Whether a cell is in the notice's own paragraph, and is not the usual footer."""
    is_footer = (layout.depth(cell) or 0) > 0.85 and (layout.depth(notice) or 0) < 0.85
    between = (each for row in layout.rows[notice.row + 1 : cell.row + 1] for each in row)
    return not is_footer and not any(find(each.plain, "own_details", "tax_number") for each in between)


def _ibans(layout: Layout) -> Iterator[tuple[str, Spot]]:
    for cell in layout.cells:
        for match in _IBAN.finditer(cell.text[:2000]):
            onward = (
                (layout.below(cell, reach=0.8), layout.right(cell)) if match.end() == len(cell.text) else ()
            )
            for more in ("", *(each.text for each in onward if each)):
                if valid := leading_iban(re.sub(r"\s", "", match[0] + more)):
                    own = re.compile(r"\s?".join(valid)).match(cell.text, match.start()) or match
                    yield valid, Spot(cell, *own.span())
                    break


def _is_barred(layout: Layout, spot: Spot) -> bool:
    """Whether an IBAN is not to be used, or the buyer's. If debiting is mentioned, only a footer's is safe."""
    cell = spot.cell
    sentence = _sentences(layout, cell)[len(_SENTENCE_END.findall(cell.plain[: spot.start]))]
    labels = [
        each.plain
        for each in (layout.left(cell), layout.above(cell, reach=0.8))
        if each and not _IBAN.search(each.text)
    ]
    if any(find(each, "not_this_account") for each in (sentence, *labels)):
        return True
    in_footer = (layout.depth(cell) or 0) > 0.85
    rows = layout.rows[max(0, cell.row - 4) : cell.row + 3] if in_footer else layout.rows
    return layout.mentions("debiting") and any(find(each.plain, "debiting") for row in rows for each in row)


def early_payment(layout: Layout, fields: dict[str, Any]) -> dict[str, Any]:
    """The deadline and the reduced sum of a discount for paying early, as far as they are printed."""
    total: Decimal = fields.get("amount_due", fields.get("total", Decimal()))
    found: dict[str, Any] = {}
    for cell in layout.cells if total and layout.mentions("early_payment") else ():
        if not find(cell.plain, "early_payment"):
            continue
        right = layout.right(cell)
        text = f"{cell.text[:400]}  {right.text[:40] if right else ''}"
        numbers = [each.value for each in find_numbers(text, layout.convention) if each.value]
        cuts = [*(total * rate / 100 for rate in rates_in(text)), *map(abs, numbers)]
        for number in numbers:
            is_named = (
                right and amount_in(right, layout.convention) == number and find(cell.plain, "total", "due")
            )
            if total * Decimal("0.9") <= number < total and (
                is_named or any(abs(total - cut - number) < Decimal("0.011") for cut in cuts)
            ):
                found["amount"] = number
        issued, due = (
            date.fromisoformat(fields[name]) if name in fields else None for name in ("date", "due_date")
        )
        days = [
            day.value
            for clause in re.split(r", |;", text)
            if find(fold(clause), "early_payment")
            for day in find_dates(clause, layout.convention)
            if day.value and issued and issued < day.value != due
        ]
        if days and (found or rates_in(text)):
            found["due_date"] = min(days).isoformat()
        if found:
            break
    return found
