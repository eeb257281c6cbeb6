"""Whom the page says to pay, where that is not the seller: a factor, or another holder of the account."""

import re
from collections.abc import Iterator

from postroom.formats.printed import fold
from postroom.invoices.payees import is_another, names_a_holder
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.names import company_in, name_in
from postroom.invoices.reader.vocabulary import find, is_only, terms

_NEAR = 3  # rows between an account and its holder


def assignment_notice(layout: Layout) -> Cell | None:
    """The line which says that the claim now belongs to another."""
    cells = layout.cells if layout.mentions("assigned") else ()
    return next(
        (each for each in cells if find(each.plain, "assigned") and len(each.plain.split()) > 4), None
    )


def is_the_factors(layout: Layout, notice: Cell, account: Spot) -> bool:
    """Whether an account is in the notice, or has a company that the notice names as its holder, right beside it."""
    factors = [name for name, _ in _companies_from(layout, notice)]
    holder = next((name for name, _ in _holders(layout, account, reach=1)), None)
    return holder in factors or _follows(layout, notice, account)


def _follows(layout: Layout, notice: Cell, spot: Spot) -> bool:
    """Whether a spot is in the notice's own paragraph, and is not the usual footer."""
    cell = spot.cell
    is_footer = (layout.depth(cell) or 0) > 0.85 and (layout.depth(notice) or 0) < 0.85
    between = (each for row in layout.rows[notice.row + 1 : cell.row + 1] for each in row)
    is_near = 0 <= cell.row - notice.row <= _NEAR and layout.below(notice, reach=3) is not None
    is_cut_off = is_footer or any(find(each.plain, "own_details", "tax_number") for each in between)
    return (is_near or cell is notice) and not is_cut_off


def give_payee(findings: Findings, layout: Layout, notice: Cell | None, *, has_accounts: bool) -> None:
    """After the vendor and the account. Beside an account, a `notice` is a doubt even if it names nobody."""
    fields, account = findings.fields, findings.spot_of("iban")
    coded = [(each.creditor, None) for each in findings.text.payment_codes if each.iban == fields.get("iban")]
    named = [*coded, *(_holders(layout, account) if account else ())]
    if notice:
        named += _companies_from(layout, notice)
    parties = [each for each in ((fields | findings.guesses).get("vendor"), fields.get("buyer")) if each]
    others = (each for each in named if all(is_another(each[0], party) for party in parties))
    # Without a notice, the surest name for the holder decides, also if it is the seller's.
    if (payee := next(others, None)) and (notice or payee == named[0]):
        findings.give("payee", *payee)
    elif notice and has_accounts:
        findings.doubt("payee", f"Check whom to pay: the invoice says {notice.text[:200]!r}.", "iban")


def _holders(layout: Layout, account: Spot, reach: int = _NEAR) -> Iterator[tuple[str, Spot | None]]:
    """The names that are labelled as the holder's near an account, the nearest first."""
    at = account.cell
    near = (each for row in layout.rows[max(0, at.row - reach) : at.row + reach + 1] for each in row)
    for cell in sorted(near, key=lambda each: abs(each.row - at.row)):
        if cell.page != at.page or not (label := find(cell.plain, "payee")):
            continue
        rest = re.match(r"(?:in\b|\(in\))?[\s.:/]*", cell.plain[label.end :])
        start = label.end + (rest.end() if rest else 0)
        if start == len(cell.plain):
            cell, start = layout.right(cell) or layout.below(cell) or cell, 0
        text = re.split(r"(?i)\s+(?:iban|bic|swift|o\.v\.v|onder)\b", cell.text[start:][:200])[0]
        name = name_in(text.removesuffix(".") if not find(fold(text), "legal_form") else text)
        is_named = name and name.text[0].isupper() and names_a_holder(name.text)
        if name and is_named and not is_only(fold(name.text), "payee", "bank_details"):
            yield name.text, Spot(cell, start, start + len(name.text))


def _companies_from(layout: Layout, notice: Cell) -> Iterator[tuple[str, Spot | None]]:
    """The companies in the notice's sentence, which may run over three lines."""
    lines = [layout.above(notice, reach=0.7), notice, layout.below(notice, reach=0.7)]
    cells = [each for each in lines if each and (each is notice or len(each.plain.split()) > 2)]
    text = " ".join(each.text[:300] for each in cells)
    ends = sorted({each.end for each in terms(fold(text)) if each.meaning == "legal_form"})
    for start in (0, *ends[:3]):  # the seller may be named before the factor
        if name := company_in(text[start:]):
            spots = (
                Spot(each, at, at + len(name.text))
                for each in cells
                if (at := each.text.find(name.text)) >= 0
            )
            yield name.text, next(spots, None)
