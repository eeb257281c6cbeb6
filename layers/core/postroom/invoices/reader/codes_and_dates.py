"""Every code and every date outside the table, with the features by which they are ranked."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from postroom.formats.printed import Convention, Match, find_dates
from postroom.invoices.reader.cells import DIGIT, Cell, Layout, Spot
from postroom.invoices.reader.labels import label_features
from postroom.invoices.reader.names import has_postcode
from postroom.invoices.reader.ranker import Candidate, holding
from postroom.invoices.reader.vocabulary import find, is_only, opening
from postroom.patterns import lazy_pattern

_CODE = lazy_pattern(
    r"(?<![^\W_°º])(?:(?:[Nn][Oo°º]|N[Rr]|nr)[.°]?(?=\d))?"
    r"(?P<code>(?:[A-Z]{1,4}(?: | - )(?=\d)|F[RST] )?(?=[\w./\\-]{0,40}\d|[A-Z]{1,4} )[^\W_º][\w./\\-]*"
    r"(?:(?<=\d)(?: ?/ ?\d[\w./-]*| - \d+\b| \d[\dA-Z]+(?![\w./,:-])| [A-Z]$))*)"
)
_LABEL_WORDS = ("number", "of_invoice", "invoice", "document", "reference", "dated", "date", "tax")
_SHAPES = {
    "letters": lazy_pattern("[A-Za-z]"),
    "spaced": lazy_pattern(" "),
    "phone": lazy_pattern(r"^\d{3}\W\d{3}\W\d{4}$"),
    "dated": lazy_pattern(r"^\d\d?/\d\d?/\d{4}$"),
    "money": lazy_pattern(r"\d\.\d\d\D?$"),
    "year": lazy_pattern(r"^20\d\d$"),
    "prefix": lazy_pattern(r"(?i)^(inv|re|rg|fa|fv|f)\W?\d"),
}
_MAY_BE_A_CODE = lazy_pattern(r"\d+(?:/(?:0\d|1[0-2])/\d{4})?")  # a date, or `Faktura nr 12/04/2025`
_CENTS = lazy_pattern(r"\d[.,]\d\d\D{0,4}$")
_AMOUNT = lazy_pattern(r"(?:[A-Z]{1,3} )?(?!20\d\d\.)\d+\.\d\d")
_COUNT = lazy_pattern(r"\bnet (\d{1,3})\b|\b(\d{1,3}) ?(\w+)")
_TERMS, _MOST_DAYS = (14, 15, 30, 45, 60), 50
_LONGEST = 400  # characters of a cell that are searched


def find_codes(layout: Layout, cells: list[Cell], kind: str, body: range) -> list[Candidate]:
    found = []
    for spot in (spot for cell in cells if cell.has_digit for spot in _codes_in(cell, layout)):
        (label, features), code = label_features(layout, spot, kind), spot.text
        features |= {f"after:{_what_follows(spot)}", f"length:{min(len(code), 20).bit_length()}"}
        features |= {name for name, shape in _SHAPES.items() if shape.search(code)}
        features |= holding(postcode=len(code) < 9 and has_postcode(spot.cell.plain))
        found.append(Candidate(code, spot, features, label))
    return _placed(layout, found, kind, body)


def _codes_in(cell: Cell, layout: Layout) -> Iterator[Spot]:
    text = cell.text[:_LONGEST].replace("–", "-")
    for start, end, *_ in _days_in(cell, layout):
        if not _MAY_BE_A_CODE.fullmatch(text[start:end]) or (layout.in_us and "/" in text):
            text = text[:start] + "~" * (end - start) + text[end:]
    for match in _CODE.finditer(text):
        start, code = match.start("code"), match["code"].rstrip("./- ")
        # In `NO 17` and `No.17` the letters are the label. In `Number: INV 17` they are not.
        word = re.match(r"([^\W\d]+)(?:\. ?| )", code)
        if word and is_only(cell.plain[start : start + word.end(1)], *_LABEL_WORDS):
            above = layout.above(cell)
            is_labelled = start or cell.index or (above and find(above.plain, "number", "invoice"))
            if not (is_labelled and is_only(word[1].lower(), "of_invoice")):
                start, code = start + word.end(), code[word.end() :]
        end = start + len(code)
        is_part = re.match(r"[,:]\d| ?%|@", text[end:]) or re.search(r"\d[,:]$", text[:start])
        if DIGIT.search(code) and len(code) <= 40 and not (is_part or _AMOUNT.fullmatch(code)):
            yield Spot(cell, start, end)


def _what_follows(spot: Spot) -> str:
    rest = spot.cell.plain[spot.end :][:80].strip(" .")
    if re.match(r"(?:\w{1,3}|[/(]) ?\d{1,2}\)?$", rest):
        return "count"  # `Invoice 1 of 2`
    if not rest or rest[0] in "|·•;(-/":
        return "separator" if rest else "nothing"
    return "digits" if DIGIT.search(rest[:20]) else "words"


def find_days(layout: Layout, cells: list[Cell], kind: str, body: range) -> list[Candidate]:
    """Each date as a candidate, valued as its readings."""
    printed = ((cell, _days_in(cell, layout)) for cell in cells if cell.has_digit)
    found = [_as_candidate(layout, cell, day, days, kind) for cell, days in printed for day in days]
    every = list(dict.fromkeys(day for each in found for day in each.value))[:_MOST_DAYS]
    for each in (each for each in found if each.value):
        # Whatever the labels, terms of payment count from the day of issue.
        waits = ((other - day).days for day in each.value for other in every)
        each.features |= {f"terms:{wait > 0}" for wait in waits if abs(wait) in _TERMS}
        each.features.add(f"later:{min(sum(day > max(each.value) for day in every), 3)}")
    return _placed(layout, found, kind, body)


def _as_candidate(
    layout: Layout, cell: Cell, day: Match[date], days: list[Match[date]], kind: str
) -> Candidate:
    spot, row, right = Spot(cell, day.start, day.end), layout.rows[cell.row], layout.right(cell)
    label, features = label_features(layout, spot, kind)
    before, after = cell.plain[: day.start], cell.plain[day.end :][:60] or (right.plain[:9] if right else "")
    # In `Pay by 3 May less 2%, by 23 May in full`, the label is the second date's too.
    if opening(after, "in_full") and find(before, "due_date"):
        features = {"label:due", "says:due", "before:True", "unknown:0"}
    features |= holding(
        period=any(0 < max(each.start - day.end, day.start - each.end) < 8 for each in days),
        priced=len(row) > 2 and _CENTS.search(row[-1].text),
        after_place=re.fullmatch(r"[^\d:]{3,30}, ?(\w{1,4} )?", before),
        timed=re.match(r"\W{0,3}(?:t|a |um )?\d\d?:\d\d", after) or re.search(r"\d:\d\d\D{0,4}$", before),
        in_a_row=features & {"label:none", "label:own"}
        and sum(bool(_days_in(each, layout)) for each in row) > 1,
        digits=spot.text.isdigit(),
        in_sentence=len(cell.plain.split()) > 8,
        discount=find(re.split(r"[,;]", after)[0], "early_payment"),
    )
    found = Candidate(day.readings, spot, features, label)
    # `03.04.2026` is day first, but a US document that does not settle it may mean either.
    if layout.in_us and layout.convention.day_first is None:
        found.value = both_orders(layout, found)
    return found


def both_orders(layout: Layout, day: Candidate) -> tuple[date, ...]:
    """Its readings whatever the locale, the day first before the month first, unless the page shows the order."""
    orders = (True, False) if Convention.of(layout.string).day_first is None else ()
    readings = (find_dates(day.spot.text, Convention(day_first=order)) for order in orders)
    return tuple(dict.fromkeys(each.readings[0] for found in readings for each in found)) or day.value


def _days_in(cell: Cell, layout: Layout) -> list[Match[date]]:
    days = find_dates(cell.text[:_LONGEST], layout.convention)
    return [each for each in days if _is_whole(cell, each)]


def _is_whole(cell: Cell, day: Match[date]) -> bool:
    """Whether a date is whole: not part of a code, nor of a damaged date like `l2/03/26` or `1 8 March 2026`."""
    before, own, after = cell.plain[: day.start], cell.plain[day.start : day.end], cell.plain[day.end :]
    glued = re.search(r"[^\W\d]+$", before)
    return not (
        (glued and not find(glued[0], "date", "dated", "due_date"))
        or re.search(r"(?<![\w.])[a-z\d]+[/_-]$", before)
        or re.match(r"(?!t\d\d:|r\b|time)[a-z]|[/_-][a-z\d]+(?![\w./:])", after)
        or (re.search(r"(?<![^\s:])[0-3] $", before) and re.match(r"\d\D", own))
        or (re.search(r"\D20$", own) and re.match(r" \d\d?(?![\d:.])", after))
    )


def _placed(layout: Layout, found: list[Candidate], kind: str, body: range) -> list[Candidate]:
    """Adds where each stands. A bare `No.` or `Date` counts for less where another has the document's own label."""
    times = Counter(each.value for each in found)
    is_named = any({"says:own", "unknown:0"} <= each.features for each in found)
    for each in found:
        cell, signs = each.spot.cell, each.features
        signs |= holding(
            head=cell.row < body.start, top=cell.row < 12, later_page=cell.page > layout.cells[0].page
        )
        signs |= holding(
            large=layout.is_large(cell), alone=each.spot.text == cell.text, first=each is found[0]
        )
        signs |= holding(repeated=times[each.value] > 1, only=len(times) == 1)
        signs |= holding(other_is_own=is_named and "says:own" not in signs) | {kind}
        signs |= holding(unnamed="label:unknown" in signs and not signs & {"only", "repeated", "after_place"})
        if {"receipt", "only", "timed"} <= signs:
            signs.discard("foreign")  # a till prints its clock beside anything
    return found


def order_by_terms(layout: Layout, issued: tuple[date, ...], due: tuple[date, ...]) -> bool | None:
    """Whether the day is first, if just one order fits terms like `30 days`, or puts the due date second."""
    waits = {day_first: (due[at] - issued[at]).days for day_first, at in ((True, 0), (False, -1))}
    waits = {day_first: wait for day_first, wait in waits.items() if wait >= 0}
    counts = (each for cell in layout.cells for each in _COUNT.findall(cell.plain))
    terms = {int(net or days) for net, days, word in counts if net or is_only(word, "days")}
    fitting = [day_first for day_first, wait in waits.items() if wait in terms]
    if not terms:
        fitting = list(waits) if all(wait <= 92 for wait in waits.values()) else []
    return fitting[0] if len(fitting) == 1 else None
