"""What a printed text is as a number, a date, an answer or a choice. None means that it is not surely one."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from postroom.formats.printed import Convention, Match, find_currencies, find_dates, find_numbers, fold
from postroom.invoices.forms.labels import ANSWERS, key_of
from postroom.patterns import lazy_pattern

_NOTHING = {"", "na", "none", "nil", "tbc", "tbd", "notapplicable", "keine", "entfallt", "ka", "neant", "nvt"}
BOX = lazy_pattern(r"([☐□☒☑✓✔■]|\[[ xX]?\]|\([ xX]\))")


def day_in(text: str, convention: Convention) -> Match[date] | None:
    """Its only date. A weekday or a town may come first, but no `before` or `about`."""
    days = find_dates(text, convention)
    is_whole = len(days) == 1 and re.fullmatch(r"(?:\D{2,30}, (?:\w{2,3} )?)?", text[: days[0].start])
    return days[0] if is_whole else None


def number_in(text: str, convention: Convention) -> Match[Decimal] | None:
    """Its only number, which may have a currency or a unit."""
    numbers = find_numbers(re.sub(r"(?<=\b[ck]m)[23]\b|(?<=\bm)[23]\b", "", text), convention)
    if len(numbers) != 1 or find_dates(text, convention):
        return None
    before, after = text[: numbers[0].start], text[numbers[0].end :]
    is_qualified = re.search(r"[^\W\d]{4}|[a-z]$|[<>≤≥]|[A-Za-z]-$", before)
    is_scaled = re.match(r"\w+\d|[kKM]\b| ?(?:thousand|[mb]illion|mio|mrd|tsd|bn)", after, re.IGNORECASE)
    is_in_kelvin = not find_currencies(text) and after.strip() in ("K", "m")
    return None if is_qualified or (is_scaled and not is_in_kelvin) else numbers[0]


def is_nothing(text: str) -> bool:
    """Whether it says that there is no value."""
    return key_of(text) in _NOTHING


def answer_in(text: str) -> bool | None:
    return ANSWERS.get(fold(_ticked(text)).strip("[]. "))


def choice_in(text: str, choices: Sequence[Any]) -> Any:
    return next((each for each in choices if key_of(str(each)) == key_of(_ticked(text))), None)


def _ticked(text: str) -> str:
    """Of options that each follow a box, the one that is ticked."""
    first, *options = BOX.split(text)
    if not options:
        return text
    ticked = [said for box, said in zip(options[::2], options[1::2], strict=True) if box.strip("☐□[]() ")]
    return ticked[0].strip() or "x" if len(ticked) == 1 and not first.strip() else ""
