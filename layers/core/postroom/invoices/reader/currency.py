"""The currency of the total."""

import re
from collections.abc import Iterable, Iterator

from postroom.formats.printed import find_currencies
from postroom.invoices.reader.cells import Cell, Layout, Unclear
from postroom.invoices.reader.countries import country_of, currencies_of
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.vocabulary import find, opening

_COUNTRIES = {"CAD", "AUD", "NZD", "SGD", "MXN", "INR", "SEK", "NOK", "DKK"}  # whose signs the vocabulary has


def find_currency(
    layout: Layout, totals: list[Figure], taxed: bool, locale: str | None, usual: str = ""
) -> str:
    """The currency beside the total, narrowed by the rest of the document where it is only a symbol.

    `usual` is the currency that a person gave this vendor's last invoice.
    """
    everywhere = _readings(cell.text for cell in layout.cells if _is_about_money(cell))
    beside = _readings(text for total in totals for text in _around(layout, total))
    found = beside or _readings(_declared(layout)) or everywhere
    if not found:
        raise Unclear("no currency is printed")
    codes = set.intersection(*found)
    if not codes:
        raise Unclear("the document has amounts in several currencies, and the total names no single one")
    if codes == {"ZAR"} and not layout.mentions("ZAR"):
        raise Unclear("the R beside the total may be a tax code or a misread symbol")
    if len(codes) > 1 and (named := {code for each in everywhere if len(each) == 1 for code in each} & codes):
        codes = named
    elif len(codes) > 1:
        codes = codes & {usual} or _by_country(layout, codes, taxed, locale)
    if len(codes) != 1:
        raise Unclear("the currency's symbol is that of several countries, and no code says which")
    return codes.pop()


def _readings(texts: Iterable[str]) -> list[set[str]]:
    return [set(currency.readings) for text in texts for currency in find_currencies(text)]


def _is_about_money(cell: Cell) -> bool:
    """Whether a cell names a currency of amounts, and not a word (`CAD drawings`) or one of several accounts."""
    if not (currencies := find_currencies(cell.text)):
        return False
    before, after = cell.plain[: currencies[0].start], cell.plain[currencies[0].end :]
    is_by_amount = re.search(r"\d[\s(]*$", before) or re.match(r"[\s$-]*\d", after)
    is_alone = not re.search(r"[a-z]", before + after)
    return bool(
        is_by_amount
        or is_alone
        or find(before, "amount_column", "total", "cost_column", "currency", "stated_in")
    )


def _around(layout: Layout, total: Figure) -> Iterator[str]:
    if find_currencies(total.cell.text):
        yield total.cell.text
        return
    left, right = layout.left(total.cell), layout.right(total.cell)
    if left and (len(left.text) < 5 or left.plain == total.label):
        yield f"{left.text} 0.00"
    if right and len(right.text) < 5:
        yield f"0.00 {right.text}"


def _declared(layout: Layout) -> Iterator[str]:
    for cell in layout.cells:
        if opening(cell.plain, "currency"):
            yield " ".join(each.text for each in (cell, layout.right(cell), layout.below(cell)) if each)


def _by_country(layout: Layout, codes: set[str], taxed: bool, locale: str | None) -> set[str]:
    """Narrows a symbol's codes by the country that the document or locale points to. `$` defaults to USD."""
    hinted = currencies_of(country_of(locale), {}) & codes
    signs = {code for code in codes & _COUNTRIES if layout.mentions(code)}
    if "USD" not in codes:
        return signs or hinted
    in_us = layout.in_us
    if signs:
        # Exporters there often bill in US dollars, but then they charge no local tax.
        return signs if not in_us and (taxed or signs == hinted) else set()
    if layout.mentions("other_dollar") and not in_us:
        return hinted - {"USD"}
    return {"USD"} if in_us else hinted or {"USD"}
