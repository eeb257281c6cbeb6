"""Finding a value where OCR may have misread it, and telling a value that is itself garbled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import islice, product
from operator import attrgetter

from postroom.extraction.checks.flat_text import Layout, Sighting
from postroom.extraction.checks.phrases import TOKEN, Phrases
from postroom.extraction.plain_schemas import is_iban
from postroom.formats.printed import fold
from postroom.patterns import lazy_pattern

SURE = 0.95  # OCR's confidence in a word, from which it outweighs a reader who saw other letters

_AMONG_DIGITS = lazy_pattern(r"(?<![^\W_])(?=[OoIl]{0,9}\d)[\dOoIl]+(?![^\W_])|(?<=\d)[OoIl]+(?=\d)")
_AS_DIGITS = str.maketrans("OoIl", "0011")
_LIKE_DIGITS = str.maketrans("OoIlSBZG", "00115826")
# In many typefaces these cannot be told apart, however good the scan.
_SAME_SHAPE = str.maketrans("I10", "llO")
_OTHER_SCRIPT = "\u0386-\u03ce\u0400-\u04ff"
_STRAY = lazy_pattern(r"[|¦~¬^{}\ufffd■□]|\\(?!\d)|^[,;:‘`]|(?<=[^\W\d])!(?=[^\W\d])")
_GARBLED = lazy_pattern(
    r"\b[^\W\d]*[a-z][01]+[a-z][^\W\d]*\b(?![-/]\d)|\b[A-Z][01][a-z]{3,}\b|[a-z]{2}(?:II[a-z]|II?\b)"
    rf"|[A-Za-z][{_OTHER_SCRIPT}][{_OTHER_SCRIPT}A-Za-z]|[{_OTHER_SCRIPT}]{{2}}[A-Za-z]"
)
_LIKENESS = 0.75  # one letter in four may differ
_MOST_SPELLINGS = 16


def debris_in(value: str) -> str | None:
    """A piece that no name or description has unless it was misread: a stray mark, `Qui11fern`, mixed scripts."""
    found = _STRAY.search(value) or _GARBLED.search(value)
    return found[0] if found else None


def debris_added(value: str, typed: str) -> str | None:
    """A stray mark, or a letter of another script, that the typed line which spells the value has none of."""
    foreign = [] if re.search(f"[{_OTHER_SCRIPT}]", typed) else re.findall(f"[{_OTHER_SCRIPT}]", value)
    return next((each for each in (*_STRAY.findall(value), *foreign) if each not in typed), None)


def is_code(value: str) -> bool:
    """Whether a string is a number or an account rather than words."""
    digits = sum(map(str.isdigit, value))
    return bool(digits) and (" " not in value or 2 * digits >= sum(map(str.isalnum, value)))


class Misreadings:
    """Looks on the pages that OCR read. No digit is ever taken for another, and a code has no slips."""

    def __init__(self, layout: Layout, phrases: Phrases) -> None:
        self._layout, self._phrases = layout, phrases
        self._spellings = cache(self._find_spellings)

    def find(self, phrase: str) -> list[Sighting]:
        found = {each for way in self._tries(phrase) for each in way} if self._layout.scanned else ()
        read = (each._replace(approximate=True) for each in found if self._layout.is_from_ocr(each))
        return sorted(read, key=attrgetter("spans"))

    def _tries(self, phrase: str) -> Iterator[list[Sighting]]:
        between, words = TOKEN.split(phrase), TOKEN.findall(phrase)
        choices = product(*(self._spellings(word, is_code(phrase)) for word in words))
        for choice in islice(choices, _MOST_SPELLINGS):
            spelt = "".join(map(str.__add__, between, (*choice, "")))
            yield self._phrases.find(spelt) or self._with_digits.find(spelt)
        # Check digits say whether the 8 that OCR read is a B.
        if is_code(phrase) and is_iban(phrase):
            yield self._all_as_digits.find(phrase.upper().translate(_LIKE_DIGITS))

    @cached_property
    def _all_as_digits(self) -> Phrases:
        return Phrases(self._layout, self._layout.string.translate(_LIKE_DIGITS))

    @cached_property
    def _with_digits(self) -> Phrases:
        """The document with O as 0 and l as 1 among digits. The answer gets no such grace: it would be published."""
        mended = _AMONG_DIGITS.sub(lambda found: found[0].translate(_AS_DIGITS), self._layout.string)
        return Phrases(self._layout, mended)

    def _find_spellings(self, word: str, in_code: bool) -> list[str]:
        """The words on the page that may be OCR's reading of this one, and the word itself."""
        if not word.isalpha() or (in_code and not (word.isupper() and len(word) > 1)):
            return [word]
        if in_code:
            return [*self._by_shape.get(_shape(word), ()), word]
        # OCR drops an accent, or joins r and n, without a doubt. So the answer may have more than it read.
        bare = "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))
        found = [
            each
            for way in (word, bare, word.replace("rn", "m"))
            for each in self._by_shape.get(_shape(way), ())
        ]
        if len(plain := fold(word)) > 3:
            unsure = self._unsure[plain[0]] | self._unsure[plain[-1]]
            near = get_close_matches(plain, set(map(fold, unsure)), cutoff=_LIKENESS)
            found += (each for each in unsure if fold(each) in near)
        return list(dict.fromkeys([*found, word]))

    @cached_property
    def _by_shape(self) -> dict[str, dict[str, None]]:
        index: dict[str, dict[str, None]] = defaultdict(dict)
        for word in TOKEN.findall(self._layout.string):
            index[_shape(word)][word] = None
        return index

    @cached_property
    def _unsure(self) -> dict[str, dict[str, None]]:
        """The words that OCR is not sure of or has garbled, by their first and by their last letter."""
        index: dict[str, dict[str, None]] = defaultdict(dict)
        words = (word for unit in self._layout.text.units for word in unit.words)
        unsure = (word for word in words if word.confidence < SURE or debris_in(word.text))
        for token in (token for word in unsure for token in TOKEN.findall(word.text)):
            plain = fold(token)
            index[plain[0]][token] = index[plain[-1]][token] = None
        return index


def _shape(word: str) -> str:
    return word.translate(_SAME_SHAPE)
