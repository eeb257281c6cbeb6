"""Numbers, with their grouping, decimal mark and sign."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from postroom.formats.printed.match import Match, fold
from postroom.patterns import lazy_pattern

_LONGEST = 40  # characters; a longer run of digits is a code

_DIGITS = lazy_pattern(r"(?:(?<![\w.,)])\.)?\d+(?:[.,']\d+)*")
_NUMBER = lazy_pattern(
    r"(?<![\d.,:/])(?<!\w-)[1-9]\d{0,2}(?:[ \xa0]\d{3}){1,5}(?:[.,]\d+)?(?![.,/]?\d)"
    f"|{_DIGITS.pattern}"
)
_TELLING = lazy_pattern(r"\d[.,]\d\d$|[.,'].*[.,]")
_SHAPES = {
    mark: lazy_pattern(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other}' \xa0])"
        r"(?:\d{2}(?P=group))*\d{3}(?:(?P=group)\d{3})*)"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, other in (".,", ",.")
}

_CURRENCY = r"(?:(?:[a-z]{0,2}[$€£¥₹₩₺₽₪₱฿]|eur|usd|gbp|chf|rm|kr\.?)[ \xa0]?)"
_REACH = 8  # characters before a number, within which its sign stands
_SIGN = lazy_pattern("[-▲△(c]")  # each way to write a negative number has one of these
_MINUS = lazy_pattern(rf"(?:(?<![\w.,%)-])-|[▲△])(?P<gap>[ \xa0])?{_CURRENCY}?$")
_MINUS_AFTER_CURRENCY = lazy_pattern(rf"(?<![a-z]){_CURRENCY}(?P<minus>-[ \xa0]?)$")
_RANGE_START = lazy_pattern(r"\d[ \xa0]$")
_OPENING = lazy_pattern(rf"\( ?{_CURRENCY}?$")
_CLOSING = lazy_pattern(rf"[ \xa0]?{_CURRENCY}?\)")
_TRAILING_MINUS = lazy_pattern(r"-(?![\w$€£-])|(?P<loose>[ \xa0]?cr\b|[ \xa0]-(?=\t|\n|$))")
_NO_CENTS = lazy_pattern(r"[.,]--?(?!\d)")


def scan_numbers(text: str, decimal_mark: str | None) -> Iterator[Match[Decimal]]:
    plain = fold(text)
    for found in _NUMBER.finditer(plain):
        parts: tuple[Match[Decimal], ...] = ()
        if " " in found[0] and " 0" not in found[0]:
            pieces = (_match(plain, *span, decimal_mark) for span in _pieces(plain, *found.span()))
            parts = tuple(piece for piece in pieces if piece)
        if match := _match(plain, *found.span(), decimal_mark, parts):
            yield match


def decimal_marks(text: str) -> Iterator[str]:
    """The decimal mark of each number that shows it beyond doubt, as `27,80` and `1.234.567` do."""
    for digits in _DIGITS.findall(fold(text)):
        if len(digits) <= _LONGEST and not digits.isdigit() and _TELLING.search(digits):
            marks = _readings(digits)
            if len(marks) == 1:
                yield from marks


def _pieces(plain: str, start: int, end: int) -> list[tuple[int, int]]:
    """The span of every shorter run of a spaced number's groups."""
    cuts = [start - 1, *(at for at in range(start, end) if plain[at] == " "), end]
    return [(left + 1, right) for left, right in combinations(cuts, 2) if (left + 1, right) != (start, end)]


@lru_cache(maxsize=4096)
def _readings(digits: str) -> Mapping[str, Decimal]:
    """The value under each decimal mark that fits."""
    return {
        mark: Decimal(re.sub(r"\D", "", shape["whole"]) + "." + (shape["fraction"] or ""))
        for mark, pattern in _SHAPES.items()
        if (shape := pattern.fullmatch(digits))
    }


def _match(
    plain: str, start: int, end: int, decimal_mark: str | None, parts: tuple[Match[Decimal], ...] = ()
) -> Match[Decimal] | None:
    digits = plain[start:end]
    if len(digits) > _LONGEST or not (by_mark := _readings(digits)):
        return None
    if no_cents := _NO_CENTS.match(plain, end):
        decimal_mark, end = plain[end], no_cents.end()
    settled = by_mark.get(decimal_mark or "")
    values = dict.fromkeys(by_mark.values()) if settled is None else [settled]
    is_marked = _SIGN.search(plain, max(0, start - _REACH), end + 2)
    if sign := is_marked and _negative(plain, start, end, bool(re.search(r"[.,]\d\d$", digits))):
        start, end, loose = sign
        return Match(start, end, tuple(-value for value in values), loose, parts)
    return Match(start, end, tuple(values), False, parts)


def _negative(plain: str, start: int, end: int, has_fraction: bool) -> tuple[int, int, bool] | None:
    """The span with the sign, and whether that sign may be punctuation; None for a positive number."""
    near = max(0, start - _REACH)
    if minus := _MINUS_AFTER_CURRENCY.search(plain, near, start):
        return minus.start("minus"), end, minus["minus"] != "-"
    if minus := _MINUS.search(plain, near, start):
        is_range = minus["gap"] and _RANGE_START.search(plain, max(0, minus.start() - 2), minus.start())
        if not is_range or has_fraction:
            return minus.start(), end, bool(minus["gap"])
    if has_fraction and (minus := _TRAILING_MINUS.match(plain, end)):
        return start, minus.end(), bool(minus["loose"])
    if (opening := _OPENING.search(plain, near, start)) and (closing := _CLOSING.match(plain, end)):
        return opening.start(), closing.end(), True
    return None
