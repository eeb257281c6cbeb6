"""The parts that a label allows its amount in the sums. A network reads them from its words and letters."""

import re
from enum import Flag, auto
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from postroom.formats.printed import Convention, find_currencies, find_dates
from postroom.invoices.reader.ranker import holding, letters, network_for
from postroom.invoices.reader.vocabulary import gist

LONGEST_LABEL = 120
# A label may have several roles, but one that only its letters speak for must be plain.
_LIKELY, _LIKELY_BY_LETTERS = 0.2, 0.9
_MEANINGS = frozenset(
    {"total", "grand", "subtotal", "net", "gross", "tax", "duty", "withheld", "due", "paid", "applied"}
    | {"allowance", "charge", "rounding", "carried", "earlier_balance", "tendered", "change", "filler"}
    | {"with", "without", "early_payment", "count"}
)


class Role(Flag):
    """A label may allow several, and the sums choose."""

    NONE = 0
    SUBTOTAL = auto()
    ALLOWANCE = auto()
    CHARGE = auto()
    TAX = auto()
    ROUNDING = auto()
    TOTAL = auto()
    PAID = auto()
    DUE = auto()
    EARLIER_BALANCE = auto()
    TENDERED = auto()
    CHANGE = auto()
    ASIDE = auto()  # carried forward, or offered for early payment

    # The library's own operators took a tenth of the reader's time.
    if not TYPE_CHECKING:
        __hash__ = object.__hash__
        __and__, __or__, __bool__ = map(cache, (Flag.__and__, Flag.__or__, Flag.__bool__))


SUMS = Role.SUBTOTAL | Role.TOTAL | Role.DUE


@lru_cache(maxsize=2048)
def role_of(label: str) -> Role:
    if not label or len(label) > LONGEST_LABEL:
        return Role.NONE
    odds = network_for("TOTAL").odds(signs := label_signs(label))
    enough = (_LIKELY_BY_LETTERS if ">" in signs else _LIKELY) * (1 + sum(odds.values()))
    return Role(sum(Role[name].value for name, each in odds.items() if each >= enough))


@lru_cache(maxsize=2048)
def label_signs(label: str) -> frozenset[str]:
    words = without_values(label)
    said = gist(words, _MEANINGS)
    order = [each for each in said.in_order if each != "filler"]
    signs = holding(rate="%" in label, bracket="(" in words) | {f"unknown:{min(said.unknown, 4)}"}
    pairs = (f"{one}>{other}" for one, other in pairwise(["", *order, ""]))  # `>` alone if no word is known
    return letters(words).union(signs, pairs, (f"says:{each}" for each in order))


def unknown_words(label: str) -> int:
    return gist(without_values(label), _MEANINGS).unknown


@lru_cache(maxsize=1024)
def without_values(label: str) -> str:
    for date in reversed(find_dates(label, Convention())):
        label = label[: date.start] + label[date.end :]
    return re.sub(r"[\d%]+", " ", without_currencies(label))


@lru_cache(maxsize=1024)
def without_currencies(plain: str) -> str:
    # Beside an amount, a short word such as `kr` is a currency too.
    found = find_currencies(f"0.00 {plain.upper()} 0.00") if len(plain) == len(plain.upper()) > 0 else []
    for currency in reversed(found):
        plain = plain[: currency.start - 5] + plain[currency.end - 5 :]
    return plain
