"""A spreadsheet's stored number, as a value and as its cell shows it."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from postroom.patterns import lazy_pattern

# The formats that a file names by number alone. Dates are shown in ISO order whatever their format.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 46: "[h]:mm:ss"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((14, 15, 16, 17, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 45, 47), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
}
_TOKEN = lazy_pattern(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|General|.', re.IGNORECASE)
_SIGNIFICANT = Context(prec=15)  # all that a spreadsheet keeps; further digits are binary noise
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class _Style(NamedTuple):
    kind: Literal["general", "fixed", "date", "time", "duration"]
    prefix: str = ""
    suffix: str = ""
    least_digits: int = 1
    least_places: int = 0
    most_places: int = 0
    percent: bool = False


def number_cell(stored: str, code: str, epoch: datetime) -> tuple[Decimal | str, str]:
    """A cell's value and its displayed text. Thousands are not grouped, as their mark depends on the country."""
    number = _SIGNIFICANT.create_decimal(stored).normalize(_SIGNIFICANT)
    if not number.is_finite() or abs(number.adjusted()) > 308:
        return stored, stored
    value = Decimal(f"{number:f}")
    style = _style(code)
    if style.kind in ("date", "time", "duration") and 0 <= value < 2_900_000:
        moment = _moment(value, style.kind, epoch)
        return moment, moment.replace("T", " ")
    shown = abs(number) * (100 if style.percent else 1)
    if style.kind == "fixed":
        shown = shown.quantize(Decimal(1).scaleb(-style.most_places), context=_EXACT)
    whole, _, places = f"{shown:f}".partition(".")
    places = places.rstrip("0").ljust(style.least_places, "0")
    digits = whole.zfill(style.least_digits) + (f".{places}" if places else "")
    sign = "-" if value < 0 and shown else ""
    return value, f"{sign}{style.prefix}{digits}{style.suffix}".strip()


def _moment(days: Decimal, kind: str, epoch: datetime) -> str:
    seconds = round(days * 86_400)
    if kind == "duration" or (kind == "time" and days < 1):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if epoch.year < 1900 and days < 60:  # Excel counts a 29 February 1900
        seconds += 86_400
    return (epoch + timedelta(seconds=seconds)).isoformat().removesuffix("T00:00:00")


@lru_cache(maxsize=256)
def _style(code: str) -> _Style:
    """Parses a number format code. Only its positive section is used, so a negative always gets its minus."""
    tokens = _TOKEN.findall(code[:255])
    if ";" in tokens:
        tokens = tokens[: tokens.index(";")]
    symbols = "".join(token for token in tokens if len(token) == 1).lower()
    if any(re.fullmatch(r"\[(h+|m+|s+)\]", token) for token in tokens):
        return _Style("duration")
    if re.search("[ydhsm]", symbols):
        return _Style("time" if re.search("[hs]", symbols) and not re.search("[yd]", symbols) else "date")
    digits = [index for index, token in enumerate(tokens) if token.lower() in ("0", "#", "?", "general")]
    if not digits or re.search(r"e[+-]|/|[0#],(?![0#])", symbols):  # scientific, fractions, in thousands
        return _Style("general")
    whole, _, places = symbols.partition(".")
    return _Style(
        kind="fixed" if re.search("[0#]", symbols) else "general",
        prefix="".join(map(_literal, tokens[: digits[0]])),
        suffix="".join(map(_literal, tokens[digits[-1] + 1 :])),
        least_digits=whole.count("0"),
        least_places=places.count("0"),
        most_places=len(re.findall("[0#?]", places)),
        percent="%" in symbols,
    )


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, a condition, or a currency such as [$€-407]
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*." else token.strip('"').removeprefix("\\")
