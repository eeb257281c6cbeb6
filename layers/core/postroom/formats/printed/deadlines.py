"""The periods and last days that a sentence names, whatever they are for."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

from postroom.formats.printed import term_words as words
from postroom.formats.printed.match import Match
from postroom.patterns import lazy_pattern

# Whether the month ends before the days are counted or after. `mostly` leaves room for the other way.
MonthEnd = Literal["", "first", "mostly first", "mostly last"]

_COUNT = rf"(?<![\w.,])(?P<count>\d{{1,3}}|{'|'.join(words.COUNTS)})\)?(?: \([a-z\d -]+\))?[ -]?"
_UNIT = rf"(?:(?P<working>{words.WORKING_DAYS})|{words.DAYS}|(?P<weeks>{words.WEEKS}))"
# These two have no word for days: `net 30`, and the 10 of `2/10 net 30`.
_NET = (
    r"\b(?:nett?[ -]?|(?<=[\d,] )n/?)(?P<net>\d{1,3})"
    rf"(?! ?(?:{words.WORKING_DAYS}|{words.DAYS}|{words.WEEKS}))"
    rf"(?= *$|[.,;)-](?!\d)| [a-z]{{4}}| \d[\d.,]* ?%| {words.MONTH_END}| {words.FROM})"
)
_EARLY = r"(?:(?<=\d/)|(?<=%/)|(?<=% ))(?P<early>\d{1,2})(?=,? (?:nett?[ -]?|n/?)\d|, \d%?/\d)"
PERIOD = lazy_pattern(f"{_COUNT}{_UNIT}|{_NET}|{_EARLY}|(?P<now>{words.AT_ONCE})")

_IN_FULL = rf"(?!nett?[ -]?\d+\b(?! ?%))(?:rein |{words.PAYING} )?(?P<in_full>{words.IN_FULL})"
_MONTH_END = rf"(?P<after>{words.FROM} (?:{words.ARTICLE} )?)?(?P<month_end>{words.MONTH_END})"
_FROM_ISSUE = rf"(?:(?:{words.FROM}|{words.ARTICLE})[ ']){{0,4}}{words.ISSUE}"
_QUALIFIERS = lazy_pattern(rf"(?:[ .'(]*{_IN_FULL}|[ ,.'(]*(?:{_MONTH_END}|{_FROM_ISSUE}))*")
_FROM_ELSEWHERE = lazy_pattern(
    rf"\.? ?(?:{words.FROM}(?! (?:our|account|the account|the bank))|{words.BEFORE}|(?:le|il|al|\+) ?\d)"
)
_LEADS = "|".join(
    (words.WITHIN, words.PAYING, words.IN_FULL, words.DISCOUNT, words.MONTH_END, words.OTHERWISE, words.DAYS)
)
_BEFORE_DAYS = lazy_pattern(rf"(?:^|[:,;%(/+-]|\. |{_LEADS}) *(?:[a-z]+ ?\(|(?:\d+ ?[/-] ?){{1,5}})?$")
_BEFORE_IN_FULL = lazy_pattern(
    rf"{words.IN_FULL}[ :]*(?:(?:{words.WITHIN}|{words.UNTIL}|{words.PAYING}) ){{0,3}}$"
)
_BEFORE_DATE = lazy_pattern(rf"{words.UNTIL}[ :]*$")
_FROM_DAYS_TO_DATE = lazy_pattern(
    rf" ?(?:\(|[(-]? ?{words.UNTIL}[ :]*|, (?:also|i\.e\.|d\.h\.|soit) .{{0,20}})"
)
_MOST_APART = timedelta(3)


class Deadline(NamedTuple):
    """With neither `days` nor `printed`, nothing says when it ends."""

    start: int
    end: int
    days: int | None = None  # from the invoice's date
    month_end: MonthEnd = ""
    printed: tuple[date, ...] = ()  # the readings of its last day
    in_full: bool = False  # it is called `net`, or the like

    def last_days(self, issued: date) -> tuple[date, ...]:
        """Each day on which it may end, the likeliest first."""
        if self.printed or self.days is None or issued.year > date.max.year - 30:
            return self.printed
        days = timedelta(self.days)
        first, last = _end_of_month(issued) + days, _end_of_month(issued + days)
        ways = {"first": (first,), "mostly first": (first, last), "mostly last": (last, first)}
        return ways.get(self.month_end, (issued + days,))

    def last_day(self, issued: date) -> date | None:
        """The day on which it ends, unless the ways to read it are far apart."""
        days = [day for day in self.last_days(issued) if day >= issued]
        return days[0] if days and max(days) - min(days) <= _MOST_APART else None


def find_deadlines(plain: str, dates: list[Match[date]]) -> list[Deadline]:
    """The deadlines of a folded sentence, in order. `dates` are all that it has."""
    found: list[Deadline] = []
    days = (
        Deadline(each.start, each.end, printed=each.readings)
        for each in dates
        if not _ends_a_range(plain[: each.start], dates)
    )
    for each in sorted([*_periods(plain), *days], key=lambda each: each.start):
        before = plain[found[-1].end if found else 0 : each.start]
        if each.printed and found and not found[-1].printed and _FROM_DAYS_TO_DATE.fullmatch(before):
            each = found.pop()._replace(end=each.end, printed=each.printed)
        elif each.printed and not _BEFORE_DATE.search(before):
            continue
        after = _qualifiers(plain, each.end)
        in_full = each.in_full or after["in_full"] or _BEFORE_IN_FULL.search(before)
        found.append(each._replace(end=after.end(), in_full=bool(in_full)))
    return found


def _ends_a_range(before: str, dates: list[Match[date]]) -> bool:
    """As in `1 March 2026 until 31 March 2026`, but not `invoice of 1 March 2026, by 31 March 2026`."""
    link = re.search(r" (?:until|bis|bis zum|tot|jusqu'au|hasta el) $", before)
    first = before[: link.start()] if link else ""
    return bool(link and (any(each.end == len(first) for each in dates) or re.search(r"\d\.$", first)))


def _periods(plain: str) -> Iterator[Deadline]:
    for period in PERIOD.finditer(plain):
        before, after = plain[: period.start()], _qualifiers(plain, period.end())
        if period["count"] and not _BEFORE_DAYS.search(before):
            continue  # `after 30 days`, `for 30 days`
        if period["now"] and not _says_when_to_pay(before, period[0], plain[period.end() :]):
            continue
        is_one_of_several = period["count"] and re.search(r"\d ?[/-] ?$", before)
        is_unknown = period["working"] or is_one_of_several or _FROM_ELSEWHERE.match(plain, after.end())
        yield Deadline(
            period.start(),
            after.end(),
            None if is_unknown else _days(period),
            _month_end(before, period, after),
            in_full=bool(period["net"] or after["in_full"]),
        )


def _qualifiers(plain: str, at: int) -> re.Match[str]:
    """The words after a deadline that call it net, or say that it is counted from the invoice or its month."""
    found = _QUALIFIERS.match(plain, at)
    assert found
    return found


def _says_when_to_pay(before: str, own: str, after: str) -> bool:
    """Whether `immediately` stands by a word for paying. `Sofort` is also a way to pay."""
    if re.match(r"\W*uberweisung", after) or re.search(r"(?:zahlungsart|methode?)\W*$", before):
        return False
    is_followed = re.match(rf" (?:zur )?(?:{words.PAYING}|{words.IN_FULL})", after)
    return bool(is_followed or re.search(rf"(?:^|{words.PAYING})\W*$", before) or re.match(words.PAYING, own))


def _days(period: re.Match[str]) -> int:
    count = period["count"] or period["net"] or period["early"] or "0"
    return (words.COUNTS.get(count) or int(count)) * (7 if period["weeks"] else 1)


def _month_end(before: str, period: re.Match[str], after: re.Match[str]) -> MonthEnd:
    if after["after"] or re.search(rf"{words.MONTH_END}[ +,a]*$", before):
        return "first"
    if not after["month_end"]:
        return ""
    is_english = period["net"] or "day" in period[0]
    return "mostly first" if is_english else "mostly last"


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
