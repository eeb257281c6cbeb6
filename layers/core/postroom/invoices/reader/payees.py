"""Whom the page says to pay, where that is not the seller: a factor, or another holder of the account."""

from collections.abc import Iterator
from typing import NamedTuple

from postroom.formats.printed import fold
from postroom.invoices.payees import is_another
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.names import LABELS, company_in, name_in
from postroom.invoices.reader.vocabulary import find, terms
from postroom.patterns import lazy_pattern

_NEAR = 3  # rows between an account and its holder
_HOLDER = lazy_pattern(
    r"\b(?:account (?:holder|name|owner)|name on account|(?:beneficiary|payee)(?:\Ws)?(?: name)?"
    r"|kontoinhaber(?:\W?in\)?)?|zahlungsempfanger|begunstig(?:ter|de)|rekeninghouder|saaja|betalningsmottagare"
    r"|titulaire(?: du compte)?|beneficiaire|titular(?: de la cuenta)?|beneficiario|intestatario"
    r"|(?:konto|account|compte) ?/ ?(?:zahlbar an|payable to|payable a)) ?(?::\s*|$)"
    r"|\b(?:t\.? ?n\.? ?v\.?|ten name van|intestato a):?\s+"
)
# Anything may follow these, so only a company counts.
_PAY_TO = lazy_pattern(
    r"\b(?:(?:payable|pay|remit(?: payment)?) to|zahlbar an|payable a|a l\Wordre de|kontoinhaber|account holder)"
    r"\b[\s:]*"
)
_END_OF_NAME = lazy_pattern(r"\s+(?:(?i:iban|bic|swift|o\.?v\.?v)|onder|te|in)\b|(?<=[a-z]{3})\.(?: |$)")
_AT_A_BANK = lazy_pattern(r"\b(?:bei|bij|at|with|chez|aupres de|presso)(?: (?:der|de|the|la))? $")
_NOT_YET = lazy_pattern(r"\b(?:will|may|kann|konnen) ")


class Notice(NamedTuple):
    """The line which says that the claim now belongs to another, and the companies that it names."""

    cell: Cell
    companies: list[tuple[str, Spot | None]]


def assignment_notice(layout: Layout) -> Notice | None:
    cells = layout.cells if layout.mentions("assigned") else ()
    lines = (each for each in cells if find(each.plain, "assigned") and len(each.plain.split()) > 4)
    return next((Notice(each, list(_companies_from(layout, each))) for each in lines), None)


def is_the_factors(layout: Layout, notice: Notice, account: Spot) -> bool:
    """Whether an account is in the notice, or has a company that the notice names as its holder, right beside it."""
    holder = next((name for name, _ in _holders(layout, account, reach=1)), None)
    return holder in dict(notice.companies) or _follows(layout, notice.cell, account)


def _follows(layout: Layout, notice: Cell, spot: Spot) -> bool:
    """Whether a spot is in the notice's own paragraph, and is not the usual footer."""
    cell = spot.cell
    is_footer = (layout.depth(cell) or 0) > 0.85 and (layout.depth(notice) or 0) < 0.85
    between = (each for row in layout.rows[notice.row + 1 : cell.row + 1] for each in row)
    is_near = 0 <= cell.row - notice.row <= _NEAR and layout.below(notice, reach=3) is not None
    is_cut_off = is_footer or any(find(each.plain, "own_details", "tax_number") for each in between)
    return (is_near or cell is notice) and not is_cut_off


def give_payee(findings: Findings, layout: Layout, notice: Notice | None, *, has_accounts: bool) -> None:
    """After the vendor and the account. Beside an account, a `notice` is a doubt even if it names nobody."""
    fields, account = findings.fields, findings.spot_of("iban")
    coded = [(each.creditor, None) for each in findings.text.payment_codes if each.iban == fields.get("iban")]
    named = [*coded, *(_holders(layout, account) if account else ())]
    if notice:
        named += notice.companies
    parties = [each for each in ((fields | findings.guesses).get("vendor"), fields.get("buyer")) if each]
    others = (each for each in named if all(is_another(each[0], party) for party in parties))
    # Without a notice, the surest name for the holder decides, also if it is the seller's.
    if (payee := next(others, None)) and (notice or payee == named[0]):
        findings.give("payee", *payee)
    elif notice and has_accounts:
        findings.doubt("payee", f"Check whom to pay: the invoice says {notice.cell.text[:200]!r}.", "iban")


def _holders(layout: Layout, account: Spot, reach: int = _NEAR) -> Iterator[tuple[str, Spot | None]]:
    """The names that are labelled as the holder's near an account, the nearest first."""
    at = account.cell
    near = (each for row in layout.rows[max(0, at.row - reach) : at.row + reach + 1] for each in row)
    for cell in sorted(near, key=lambda each: abs(each.row - at.row)):
        sure = _HOLDER.search(cell.plain[:400])
        if cell.page != at.page or not (label := sure or _PAY_TO.search(cell.plain[:400])):
            continue
        start = label.end()
        if start == len(cell.plain):
            cell, start = _value_of(layout, cell, at), 0
        name = name_in(_END_OF_NAME.split(cell.text[start:][:200])[0])
        if name and (name.is_legal or (sure and _is_a_persons(name.text))):
            yield name.text, Spot(cell, start, start + len(name.text))


def _value_of(layout: Layout, label: Cell, account: Cell) -> Cell:
    """What stands beside a label, or else under it."""
    value = layout.right(label)
    if not value or find(value.plain, *LABELS):
        value = layout.below(label) or label
    return (layout.below(value) or value) if value is account else value  # a QR-bill has the account first


def _is_a_persons(name: str) -> bool:
    words = name.split()
    is_capitalised = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
    return is_capitalised and not find(fold(name), "bank_details", "payee", "debiting")


def _companies_from(layout: Layout, notice: Cell) -> Iterator[tuple[str, Spot | None]]:
    """The companies in the notice's sentence, which may run over three lines."""
    lines = [layout.above(notice, reach=0.7), notice, layout.below(notice, reach=0.7)]
    cells = [each for each in lines if each and (each is notice or len(each.plain.split()) > 2)]
    text = " ".join(each.text[:300] for each in cells)
    ends = sorted({each.end for each in terms(fold(text)) if each.meaning == "legal_form"})
    for start in () if _NOT_YET.search(notice.plain) else (0, *ends[:3]):  # the seller may be named first
        name = company_in(text[start:])
        if name and not _AT_A_BANK.search(fold(text[: text.find(name.text, start)])):
            spots = (
                Spot(each, at, at + len(name.text))
                for each in cells
                if (at := each.text.find(name.text)) >= 0
            )
            yield name.text, next(spots, None)
