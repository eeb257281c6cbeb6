"""What a person can pick from a page: its words, and the numbers, dates and currencies that they spell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from postroom.extraction.checks.flat_text import Layout
from postroom.formats.printed import Convention, Match, find_currencies, find_dates, find_numbers
from postroom.formats.text import Box, Text

Kind = Literal["word", "number", "date", "currency"]


@dataclass(frozen=True, slots=True)
class Pick:
    kind: Kind
    quote: str
    readings: Sequence[Any]  # several if the document does not settle which is meant
    box: Box


def picks_on(text: Text, page: int) -> list[Pick]:
    """The words, numbers, dates and currencies on a page, line by line in reading order."""
    layout = Layout(text)
    convention = Convention.of(layout.string)
    picks: list[Pick] = []
    for unit in (unit for unit in text.units if unit.page == page and unit.words):
        start = layout.starts[unit.id]
        picks += (Pick("word", word.text, [word.text], word.box) for word in unit.words)
        found: dict[Kind, Iterable[Match[Any]]] = {
            "number": (
                each for whole in find_numbers(unit.text, convention) for each in (whole, *whole.parts)
            ),
            "date": find_dates(unit.text, convention),
            "currency": find_currencies(unit.text),
        }
        picks += (
            Pick(kind, unit.text[match.start : match.end], match.readings, box)
            for kind, matches in found.items()
            for match in matches
            if (box := layout.box((start + match.start, start + match.end)))
        )
    return picks
