"""Each currency that a sign or a code on the page may mean, as a candidate for that of the total."""

import re
from collections import Counter
from collections.abc import Iterator

from postroom.formats.printed import Match, find_currencies
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.countries import country_of
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.ranker import Candidate, holding
from postroom.invoices.reader.vocabulary import find, opening


def find_currencies_of(layout: Layout, totals: list[Figure], seller: str, is_taxed: bool) -> list[Candidate]:
    """`totals` are the printings of the total, and `seller` is the seller's address, folded."""
    mentions, home, found = list(_mentions(layout, totals)), country_of(layout.locale), dict[str, Candidate]()
    codes = Counter(match.value for _, match, where in mentions if match.value and where != "word")
    declared = {match.value for _, match, where in mentions if where == "declared"}
    beside = {code for _, match, where in mentions if where == "total" for code in match.readings}
    for cell, match, where in mentions:
        # A currency's code begins with its country's. `R` may be a tax code as well.
        near = {code for code in match.readings if layout.mentions(code) or code[:2] in home}
        how = "sign" if match.ambiguous or cell.text[match.start : match.end] == "R" else "code"
        likely = declared.intersection(match.readings) or {match.readings[0], *near, *codes}
        for code in filter(likely.__contains__, match.readings):
            # Where `$` is the local sign too, an exporter that charges no tax may mean either.
            is_backed = code in near and (is_taxed or code[:2] in home or "USD" not in match.readings)
            signs = holding(
                country=code in near,
                sellers=find(seller, code),
                sellers_other=find(seller, *near - {code}),
                other_country=near - {code} or (layout.mentions("other_dollar") and not layout.in_us),
                other_code=any(other in codes for other in match.readings if other != code),
                in_us=layout.in_us,
                backed=is_backed,
                unbacked=not (is_backed or code in ("USD", "JPY") or (code in codes and match.ambiguous)),
            )
            each = found.setdefault(code, Candidate(code, Spot(cell, match.start, match.end)))
            each.features |= {f"{where}:{how}", f"={code}", *(signs if how == "sign" else ())}
    coded = {(code, sign) for code, each in found.items() for sign in each.features if sign.endswith(":code")}
    for code, each in found.items():
        each.features |= {f"rival&{sign}" for other, sign in coded if other != code}
        each.features |= holding(commonest=codes[code] > codes.total() / 2, only=len(found) == 1)
        each.features |= holding(elsewhere=beside and code not in beside)
        each.features |= holding(undeclared=declared - {None} and code not in declared | beside)
    return list(found.values())


def may_mean(currency: Candidate) -> set[str]:
    """What it might be instead, if the page has only a sign for it."""
    if any(f"{where}:code" in currency.features for where in ("total", "amount", "declared", "heading")):
        return set()
    return {code for each in find_currencies(f"{currency.spot.text} 0.00") for code in each.readings}


def _mentions(layout: Layout, totals: list[Figure]) -> Iterator[tuple[Cell, Match[str], str]]:
    """Each kind of mention once, those beside the total first."""
    seen: set[object] = set()
    beside = [cell for each in totals for cell in (each.cell, *_short_neighbours(layout, each))]
    for at, cell in enumerate([*beside, *layout.cells]):
        # Beside an amount, a short word such as `kr` is a currency too.
        is_beside = at < len(beside)
        for match in find_currencies(f"{cell.text[:400]} 0.00" if is_beside else cell.text[:400]):
            where = "total" if is_beside else _where(layout, cell, match)
            key = match.readings, where, cell.text if where == "amount" and len(seen) < 12 else ""
            if key not in seen:
                seen.add(key)
                yield cell, match, where


def _short_neighbours(layout: Layout, total: Figure) -> list[Cell]:
    cell = total.cell
    near = () if find_currencies(cell.text) else (layout.left(cell), layout.right(cell), layout.below(cell))
    return [each for each in near if each and (len(each.text) < 5 or each.plain == total.label)]


def _where(layout: Layout, cell: Cell, match: Match[str]) -> str:
    before, after = cell.plain[: match.start], cell.plain[match.end :]
    labels = (each for each in (cell, layout.left(cell), layout.above(cell)) if each)
    if re.search(r"\d[\s(]*$", before) or re.match(r"[\s$-]*\d", after):
        return "amount"
    if find(before, "stated_in") or any(opening(each.plain, "currency") for each in labels):
        return "declared"
    is_prose = len(cell.text) >= 40 or find(cell.plain, "bank_details") or re.match(r" [a-z]{5}", after)
    return "word" if is_prose else "heading"
