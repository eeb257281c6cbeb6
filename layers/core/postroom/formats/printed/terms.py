"""Payment terms, such as `2% within 10 days, 30 days net`: by when to pay, and with what discount."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from postroom.formats.printed import term_words as words
from postroom.formats.printed.convention import Convention, find_dates, find_numbers
from postroom.formats.printed.deadlines import PERIOD, Deadline, find_deadlines
from postroom.formats.printed.sentences import Sentence, find_sentences
from postroom.patterns import lazy_pattern

_RATE = lazy_pattern(
    r"(?<![\d.,/])(\d{1,2}(?:[.,]\d{1,3})?)"
    rf"(?: ?(?:%|prozent|percent)(?! ?{words.TAX})|(?=/\d\d?,? (?:nett?[ -]?|n/?|\d/)\d))"
)
_MAY_BE_TERMS = lazy_pattern(rf"{words.WORD_START}(?:{PERIOD.pattern}|{words.UNTIL}.{{0,12}}\d)")
_CLAUSE = lazy_pattern(r".+?(?:[,;] | - |(?<=[a-z]{2})(?<!abzgl)(?<!inkl)\. (?=\d)|$)")
_NO_OTHER_START = lazy_pattern(rf"{words.AT_ONCE}|zahlungseingang|geldeingang")
_HIGHEST_DISCOUNT = 10  # percent; more is a part payment
_CENT = Decimal("0.01")


class Discount(NamedTuple):
    rate: Decimal  # in percent
    amounts: frozenset[Decimal]  # that are printed with it
    is_on_all: bool  # and not on only the goods, say

    def taken_off(self, due: Decimal) -> Decimal | None:
        """What is left of `due`, unless the discount is on another sum."""
        if not (self.is_on_all and 0 < due < 10**15):
            return None
        cut = (due * self.rate / 100).quantize(_CENT, ROUND_HALF_UP)
        return due - cut if self.amounts <= {due, cut, due - cut} else None


class Term(NamedTuple):
    deadline: Deadline
    discount: Discount | None = None
    span: tuple[int, int] = (0, 0)


def find_terms(string: str, convention: Convention) -> list[Term]:
    """Every time to pay in that a text gives. Days for a complaint, a delivery or interest are none."""
    return [
        Term(deadline, discount, sentence.span(deadline.start, deadline.end))
        for sentence in find_sentences(string, _MAY_BE_TERMS.search)
        for deadline, discount in _terms_in(sentence, convention)
    ]


def due_date(terms: list[Term], issued: date) -> date | None:
    """The day by which to pay in full, if all terms for that end on it, and no discount outlasts it."""
    days = {term.deadline.last_day(issued) for term in terms if not term.discount}
    if len(days) != 1 or not (due := days.pop()):
        return None
    return None if any((term.deadline.last_day(issued) or due) > due for term in terms) else due


def first_discount(terms: list[Term], issued: date) -> tuple[date, Discount] | None:
    """The discount that ends first, with its last day."""
    dated = [
        (day, term.discount) for term in terms if term.discount and (day := term.deadline.last_day(issued))
    ]
    return min(dated, key=lambda each: each[0], default=None)


def _terms_in(sentence: Sentence, convention: Convention) -> list[tuple[Deadline, Discount | None]]:
    plain = _CLAUSE.sub(_without_other_subject, sentence.plain)
    found = find_deadlines(plain, dates := find_dates(plain, convention))
    for day in dates:
        plain = plain[: day.start] + "0" * (day.end - day.start) + plain[day.end :]
    is_terse = not re.search(r"[a-z]{2}", words.KNOWN.sub("", PERIOD.sub("", plain)))
    # A label speaks only for a value, and not for a sentence that happens to stand under it.
    said = f"{sentence.label} {plain}" if is_terse else plain
    is_discount = _has(words.DISCOUNT, re.sub(words.IN_FULL, "", said))
    is_net = is_terse and any(each.in_full for each in found) and not _has("total|weight|gewicht", said)
    is_counted = is_terse and _has(f"{words.MONTH_END}|{words.ISSUE}", plain)
    is_on_paying = _has(f"{words.PAYING}|{words.CASH_DISCOUNT}", said) or is_net or is_counted
    if not (found and is_on_paying) or _has(words.OTHER_SUBJECT, said):
        return []
    unknown = [Deadline(each.start, each.end) for each in found if not each.printed]
    if _has(words.OTHER_START, _NO_OTHER_START.sub("", said)):
        return [(each, None) for each in unknown]
    rates = [Decimal(each.replace(",", ".")) for each in _RATE.findall(plain)]
    if not rates:
        goes_on = _RATE.match(sentence.beside) or PERIOD.match(sentence.beside)
        is_conditional = is_discount or goes_on or _has(words.CONDITION, plain)
        return [(each, None) for each in found if each.in_full or not is_conditional]
    in_full, early = _in_full_and_early(found, len(rates))
    is_offer = (is_discount or is_net) and max(rates) <= _HIGHEST_DISCOUNT and not _has_own_condition(plain)
    if not is_offer or len(early) != len(rates):
        return [(each, None) for each in [each for each in found if each.in_full] or unknown]
    numbers = (each.value for each in find_numbers(_RATE.sub("", plain), convention) if each.value)
    amounts = frozenset(abs(each) for each in numbers if each.as_tuple().exponent == -2)
    discounts = (Discount(rate, amounts, not _has(words.OTHER_BASE, plain)) for rate in rates)
    return [*zip(early, discounts, strict=True), *((each, None) for each in in_full)]


def _in_full_and_early(found: list[Deadline], rates: int) -> tuple[list[Deadline], list[Deadline]]:
    """Where none is called net and one has no rate, that one is the latest."""
    in_full = [each for each in found if each.in_full]
    if not in_full and len(found) == rates + 1 and len({each.days is None for each in found}) == 1:
        in_full = [max(found, key=lambda each: (each.days or 0, each.printed))]
    return in_full, [each for each in found if each not in in_full]


def _has_own_condition(plain: str) -> bool:
    """Whether a rate is offered for something else than a deadline, as in `30 days, 2% for cash`."""
    return any(
        _RATE.search(clause) and _has(words.CONDITION, clause) and not _MAY_BE_TERMS.search(clause)
        for clause in _CLAUSE.findall(plain)
    )


def _without_other_subject(clause: re.Match[str]) -> str:
    is_other = _has(words.OTHER_SUBJECT, clause[0]) and not _has(words.OTHER_START, clause[0])
    return " " * len(clause[0]) if is_other else clause[0]


def _has(pattern: str, plain: str) -> bool:
    return bool(re.search(pattern, plain))
