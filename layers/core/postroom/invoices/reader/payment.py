"""Whether and how the invoice is to be paid: its status, its account and any discount for paying early."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from postroom.formats.printed import find_dates, find_numbers, fold
from postroom.formats.printed.terms import find_terms
from postroom.invoices.amounts import is_credit
from postroom.invoices.identity import leading_iban
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.figures import Figure, amount_in
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.payees import assignment_notice, give_payee, is_the_factors
from postroom.invoices.reader.ranker import Candidate, Choice
from postroom.invoices.reader.references import give_reference
from postroom.invoices.reader.roles import Role
from postroom.invoices.reader.taxes import rates_in
from postroom.invoices.reader.vocabulary import find, is_only
from postroom.invoices.references import Mention, referred_to
from postroom.invoices.terms import fields_by_terms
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
        has_value = cell.plain.endswith(":") or (right and amount_in(right, layout.convention) is not None)
        if not term or (has_value and not cell.plain[term.end :].strip(" :")):
            continue
        if any(find(each, meaning) and not find(each, "unless", "not") for each in _sentences(layout, cell)):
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
        later = (each for each in figures if each.cell.row > payments[-1].cell.row)
        return not any(each.role == Role.DUE and each.value for each in later)
    if is_till and any(each.role == Role.CHANGE for each in figures):
        return True
    is_stamped = layout.mentions("settled") and any(_is_stamp(layout, cell) for cell in layout.cells)
    return is_stamped or (not any(each.value for each in payments) and _states(layout, "has_been_paid"))


def _is_stamp(layout: Layout, cell: Cell) -> bool:
    """Whether a cell says `PAID` of the invoice, and does not head an amount."""
    if not is_only(cell.plain.rpartition(":")[2], "settled") or cell.plain == "payee":
        return False
    before, after = (layout.left(cell), layout.above(cell)), (layout.right(cell), layout.below(cell))
    is_heading = any(each and amount_in(each, layout.convention) is not None for each in after)
    labels = [cell.plain.partition(":")[0], *(each.plain for each in before if each)]
    stands_out = cell.text.isupper() or any(is_only(each, "status") for each in labels)
    return layout.is_large(cell) or (stands_out and not is_heading)


def give_account(findings: Findings, layout: Layout, printed: list[tuple[str, Spot]]) -> None:
    """Adds the IBAN (a payment code's, or the only valid one to be paid into), its holder and its reference."""
    barred = {number for number, spot in printed if _is_barred(layout, spot)}
    found = {number: spot for number, spot in reversed(printed) if number not in barred}
    has_accounts = bool(found)
    if notice := assignment_notice(layout):
        found = {
            each: spot for each, spot in printed if each in found and is_the_factors(layout, notice, spot)
        }
    coded = {code.iban for code in findings.text.payment_codes}
    if len(coded) == 1 and not coded & barred and (not found or coded <= found.keys()):
        findings.give("iban", number := min(coded), found.get(number))
        if reference := findings.text.payment_codes[0].reference:
            findings.give("payment_reference", reference)
    elif coded and found:
        message = f"The payment code pays {min(coded)}, but the page gives {min(found)}."
        findings.doubt("differs_from_page", message, "iban")
    elif len(found) == 1:
        findings.give("iban", *found.popitem())
    findings.offer("iban", (Choice(1, Candidate(*each)) for each in found.items()))
    due = findings.fields.get("amount_due", findings.fields.get("total"))
    asked = {code.amount for code in findings.text.payment_codes if code.amount}
    if due and asked and due not in asked and due != sum(asked):
        message = f"The payment code asks for {min(asked):,}, but the page for {due:,}."
        findings.doubt("differs_from_page", message, "total")
    give_payee(findings, layout, notice, has_accounts=has_accounts)
    give_reference(findings, layout)


def find_ibans(layout: Layout) -> Iterator[tuple[str, Spot]]:
    for cell in layout.cells:
        for match in _IBAN.finditer(cell.text[:2000]):
            onward = layout.below(cell, reach=0.8), layout.right(cell)
            for more in ("", *(each.text for each in onward if each and match.end() == len(cell.text))):
                if valid := leading_iban(re.sub(r"\s", "", match[0] + more)):
                    own = re.compile(r"\s?".join(valid)).match(cell.text, match.start()) or match
                    yield valid, Spot(cell, *own.span())
                    break


def _is_barred(layout: Layout, spot: Spot) -> bool:
    """Whether an IBAN is not to be used, or the buyer's. If debiting is mentioned, only a footer's is safe."""
    cell = spot.cell
    sentence = _sentences(layout, cell)[len(_SENTENCE_END.findall(cell.plain[: spot.start]))]
    near = layout.left(cell), layout.above(cell, reach=0.8)
    labels = [each.plain for each in near if each and not _IBAN.search(each.text)]
    if any(find(each, "not_this_account") for each in (sentence, *labels)):
        return True
    in_footer = (layout.depth(cell) or 0) > 0.85
    rows = layout.rows[max(0, cell.row - 4) : cell.row + 3] if in_footer else layout.rows
    return layout.mentions("debiting") and any(find(each.plain, "debiting") for row in rows for each in row)


def _early_payment(layout: Layout, fields: dict[str, Any]) -> dict[str, Any]:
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
        named = right and find(cell.plain, "total", "due") and amount_in(right, layout.convention)
        for number in (each for each in numbers if total * Decimal("0.9") <= each < total):
            if number == named or any(abs(total - cut - number) < Decimal("0.011") for cut in cuts):
                found["amount"] = number
        clauses = (each for each in re.split(r", |;", text) if find(fold(each), "early_payment"))
        printed = (day.value for clause in clauses for day in find_dates(clause, layout.convention))
        days = [str(day) for day in printed if day and fields.get("date", str(day)) < str(day)]
        if (days := [day for day in days if day != fields.get("due_date")]) and (found or rates_in(text)):
            found["due_date"] = min(days)
        if found:
            break
    return found


def give_terms(findings: Findings, layout: Layout, days: list[Candidate], is_till: bool) -> None:
    """Adds what follows from terms in days to what is printed outright, which wins."""
    terms, fields = [] if is_till else find_terms(layout.string, layout.convention), findings.fields
    spots = (layout.spot_at(*each.span) for each in terms)
    is_legible = not any(spot.may_be_misread(is_code=False) for spot in spots if spot)
    counted = fields_by_terms(terms if is_legible else [], fields)
    day = findings.day_by_terms = counted.get("due_date")
    # Another day may be labelled as due, though none was clear enough to give.
    offers = {"discount", "says:early_payment"}
    labelled = (each for each in days if "says:due" in each.features and not each.features & offers)
    if day and "due_date" not in fields and all(day in map(date.isoformat, each.value) for each in labelled):
        findings.give("due_date", day)
    printed, offered = _early_payment(layout, fields), counted.get("early_payment", {})
    if printed.get("due_date") in (None, offered.get("due_date")):
        printed = offered | printed
    if printed:
        findings.give("early_payment", printed)


def give_references(
    findings: Findings, layout: Layout, mentions: list[Mention], titles: list[Candidate]
) -> None:
    """Adds the invoices that it credits or replaces."""
    plain, fields = (each for each in titles if "colon" not in each.features), findings.fields
    corrects = is_credit(fields) or any({"says:corrected", "is:invoice"} <= each.features for each in plain)
    found = referred_to(mentions, fields.get("invoice_number", ""), corrects=corrects)
    if any((spot := layout.spot_at(*each.span)) and spot.may_be_misread(is_code=True) for each in found):
        message = f"OCR may have misread the invoice that it refers to: {found[0].number!r}."
        findings.doubt("unclear", message, "refers_to")
    elif found:
        findings.give("refers_to", [each.number for each in found])
