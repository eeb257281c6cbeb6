"""Every code and every date outside the table, with the features by which they are ranked."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from postroom.formats.printed import Match, find_dates
from postroom.invoices.reader.cells import DIGIT, Cell, Layout, Spot
from postroom.invoices.reader.labels import label_features
from postroom.invoices.reader.ranker import Candidate
from postroom.invoices.reader.vocabulary import find, is_only, opening
from postroom.patterns import lazy_pattern

_CODE = lazy_pattern(
    r"(?<![^\W_°º])(?:(?:[Nn][Oo°º]|N[Rr]|nr)[.°]?(?=\d))?"
    r"(?P<code>(?:[A-Z]{1,4}(?: | - )(?=\d))?(?=[\w./\\-]{0,40}\d|[A-Z]{1,4} )[^\W_º][\w./\\-]*"
    r"(?:(?<=\d)(?: ?/ ?\d[\w./-]*| - \d+\b| \d{2,}(?![\w./,:-])))*)"
)
_LABEL_WORDS = (
    "number",
    "of_invoice",
    "invoice",
    "document",
    "reference",
    "payment_reference",
    "dated",
    "date",
)
_SHAPES = {
    "spaced": lazy_pattern(" "),
    "phone": lazy_pattern(r"^\d{3}\W\d{3}\W\d{4}$"),
    "year": lazy_pattern(r"^20\d\d$"),
    "prefix": lazy_pattern(r"(?i)^(inv|re|rg|fa|fv|f)\W?\d"),
}
_LONGEST = 400  # characters of a cell that are searched


def find_codes(layout: Layout, cells: list[Cell], kind: str, table_start: int) -> list[Candidate]:
    found = []
    for cell in cells:
        for spot in _codes_in(cell, layout):
            label, features = label_features(layout, spot, kind)
            code = spot.text
            features |= _place(layout, spot, table_start) | {
                f"after:{_what_follows(layout, spot)}",
                f"length:{min(len(code), 20).bit_length()}",
                f"letters:{bool(re.search('[A-Za-z]', code))}",
            }
            features |= {name for name, shape in _SHAPES.items() if shape.search(code)}
            found.append(Candidate(code, spot, features, label))
    return _with_repeats(found)


def _codes_in(cell: Cell, layout: Layout) -> Iterator[Spot]:
    if not cell.has_digit:
        return
    text = cell.text[:_LONGEST]
    for day in find_dates(text, layout.convention):
        if _is_whole(cell, day) and not text[day.start : day.end].isdigit():
            text = text[: day.start] + "~" * (day.end - day.start) + text[day.end :]
    for match in _CODE.finditer(text):
        start, code = match.start("code"), match["code"].rstrip("./- ")
        if not DIGIT.search(code):
            continue
        # In `NO 17` and `No.17` the letters are the label. In `Number: INV 17` they are not.
        word = re.match(r"([^\W\d]+)(?:\. ?| )", code)
        if word and is_only(cell.plain[start : start + word.end(1)], *_LABEL_WORDS):
            above = layout.above(cell)
            is_labelled = (
                cell.plain[:start].strip() or cell.index or (above and find(above.plain, "number", "invoice"))
            )
            if not (is_labelled and is_only(word[1].lower(), "of_invoice")):
                start, code = start + word.end(), code[word.end() :]
        end = start + len(code)
        is_figure = re.fullmatch(r"(?!20\d\d\.)\d+\.\d\d", code) or re.match(r"[,:]\d| ?%|@", text[end:])
        if (
            DIGIT.search(code)
            and len(code) <= 40
            and not is_figure
            and not re.search(r"\d[,:]$", text[:start])
        ):
            yield Spot(cell, start, end)


def _what_follows(layout: Layout, spot: Spot) -> str:
    rest = spot.cell.plain[spot.end :][:80].strip(" .")
    if not rest:
        return "nothing"
    days = find_dates(rest, layout.convention)
    if days and days[0].start < 16:
        return "date"
    if re.match(r"(?:\w{1,3}|[/(]) ?\d{1,2}\)?$", rest):
        return "count"  # `Invoice 1 of 2`
    if rest[0] in "|·•;(-/)":
        return "separator"
    return "label" if ":" in rest[:25] or opening(rest, "date", "number") else "words"


def find_days(layout: Layout, cells: list[Cell], kind: str, table_start: int, number: str) -> list[Candidate]:
    """Each date as a candidate, valued as its readings. `number` is the invoice's, often beside its date."""
    found = []
    for cell in cells:
        days = find_dates(cell.text[:_LONGEST], layout.convention)
        for day in filter(lambda day: _is_whole(cell, day), days):
            spot = Spot(cell, day.start, day.end)
            label, features = label_features(layout, spot, kind)
            row = layout.rows[cell.row]
            before = " ".join(
                [*(each.text for each in row[max(0, cell.index - 2) : cell.index]), cell.text[: day.start]]
            )
            right, above = layout.right(cell), layout.above(cell)
            after = cell.plain[day.end :][:60] or (right.plain[:9] if right else "")
            signs = {
                "period": any(
                    other is not day and max(other.start - day.end, day.start - other.end) < 8
                    for other in days
                ),
                "by_number": number and re.search(rf"(?<!\w){re.escape(number)}\b\D{{0,16}}$", before),
                "under_number": number and above and number in above.text.split(),
                "after_place": re.fullmatch(r"[^\d:]{3,30}, ?(\w{1,4} )?", cell.plain[: day.start]),
                "timed": re.match(r"\W{0,3}(?:t|a |um )?\d\d?:\d\d", after)
                or re.search(r"\d:\d\d\D{0,4}$", before),
                "digits": spot.text.isdigit(),
                "in_sentence": len(cell.plain.split()) > 8,
                "discount": find(re.split(r"[,;]", after)[0], "early_payment"),
                "in_full": opening(after, "in_full"),
            }
            # In `Pay by 3 May less 2%, by 23 May in full`, the label is the second date's too.
            if signs["in_full"] and find(cell.plain[: day.start], "due_date"):
                features = {"label:due", "says:due", "before:True", "unknown:0"}
            features |= _place(layout, spot, table_start) | {name for name, holds in signs.items() if holds}
            found.append(Candidate(_either_way(layout, spot, day), spot, features, label))
    values = sorted({each.value for each in found})
    for each in found:
        order = "only" if len(values) == 1 else "latest" if each.value == values[-1] else "earlier"
        each.features |= {f"order:{order}", f"{kind == 'receipt'}&{order}"}
    return _with_repeats(found)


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


def _either_way(layout: Layout, spot: Spot, day: Match[date]) -> tuple[date, ...]:
    """A date's readings. `03.04.2026` is day first, but a US document that does not settle it gets both."""
    if layout.convention.day_first is not None or not layout.in_us:
        return day.readings
    others = find_dates(spot.text, layout.convention._replace(day_first=False))
    return tuple(dict.fromkeys([*day.readings, *(each for other in others for each in other.readings)]))


def _place(layout: Layout, spot: Spot, table_start: int) -> set[str]:
    cell = spot.cell
    signs = {"head": cell.row < table_start, "large": layout.is_large(cell), "alone": spot.text == cell.text}
    return {name for name, holds in signs.items() if holds}


def _with_repeats(candidates: list[Candidate]) -> list[Candidate]:
    times = Counter(each.value for each in candidates)
    for each in candidates:
        each.features |= {"repeated"} if times[each.value] > 1 else set()
    return candidates


def settle_order(layout: Layout, issued: tuple[date, ...], due: tuple[date, ...]) -> tuple[date, date] | None:
    """The issue and due date, if just one order of day and month fits terms like `30 days`, or puts due second."""
    pairs = [(issued[at], due[at]) for at in (0, -1) if issued[at] <= due[at]]
    counts = (
        found
        for cell in layout.cells
        for found in re.findall(r"\bnet (\d{1,3})\b|\b(\d{1,3}) ?(\w+)", cell.plain)
    )
    terms = {int(net or days) for net, days, word in counts if net or is_only(word, "days")}
    fitting = [pair for pair in pairs if (pair[1] - pair[0]).days in terms]
    if not terms:
        fitting = pairs if all((due - issued).days <= 92 for issued, due in pairs) else []
    return fitting[0] if len(fitting) == 1 else None
