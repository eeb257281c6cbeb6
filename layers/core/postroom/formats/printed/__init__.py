"""Numbers, dates and currencies, found in a string as people print them.

Measure the document's `Convention` once, then search any part of the document with it:

    convention = Convention.of(str(text), locale="de-DE")  # the locale is an optional hint
    for match in find_numbers("Summe 1.234,56 EUR", convention):
        match.start, match.end  # 6, 14: offsets into the string that was given
        match.value             # Decimal("1234.56")

`find_dates` gives `datetime.date`s and `find_currencies` ISO 4217 codes. Matches come in order and do not
overlap, and time is linear in the length of the string.

What nothing settles is never guessed. `1.234`, `03/04/2026` and `$` then have several `readings`, the match
is `ambiguous` and its `value` is None. To check a claimed value, look in `match.readings`, and in
`match.parts` too: `2 100,00` is one number, or a quantity and a price.
"""

from postroom.formats.printed.convention import Convention, find_dates, find_numbers
from postroom.formats.printed.currencies import find_currencies
from postroom.formats.printed.match import LATIN_TWINS, Match, fold

__all__ = ["LATIN_TWINS", "Convention", "Match", "find_currencies", "find_dates", "find_numbers", "fold"]
