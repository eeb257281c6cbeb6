"""The phrases of vocabulary.toml, found in folded text."""

import re
import tomllib
from bisect import bisect_right
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_lowercase
from typing import NamedTuple

from postroom.formats.printed import fold
from postroom.patterns import lazy_pattern

_WORD = lazy_pattern(r"[^\W\d_]+|[#№]")
_LONG_WORD = lazy_pattern(r"[^\W\d_]{2,}")
_JOINT = lazy_pattern(r"[^\w#]{0,3}")
_LONGEST_PHRASE = 7  # words
_LONGEST_WORD = 40
_LONGEST_TEXT = 2000
_LINKS = ("", "s", "n", "en", "e")  # between the parts of a compound, as in Rechnung-s-nummer
# Their words are short or are names, so they would turn up inside any long word.
_NOT_IN_COMPOUNDS = frozenset(
    {"legal_form", "particle", "conjunction", "honorific", "before_date", "dated", "link", "filler", "unless"}
    | {"not_the_number", "offer"}
)


class Term(NamedTuple):
    start: int
    end: int
    meaning: str


_NO_TERM = Term(0, 0, "")


class Gist(NamedTuple):
    meanings: frozenset[str]
    unknown: int  # how many words have none of them
    in_order: tuple[str, ...]


@lru_cache(maxsize=8192)
def terms(plain: str) -> tuple[Term, ...]:
    """Every phrase in a text, by its start and the longest first. Phrases may overlap."""
    words, found, phrases = list(_WORD.finditer(plain)), [], _phrases()
    for at, first in enumerate(words):
        (start, end), joined = first.span(), first[0]
        for left, right, meaning in _in_word(joined):
            found.append(Term(start + left, start + right, meaning))
        for word in words[at + 1 : at + _LONGEST_PHRASE]:
            if not _goes_on(joined):
                break
            if word.start() - end > 1 and not _JOINT.fullmatch(plain, end, word.start()):
                break
            joined, end = joined + word[0], word.end()
            if joined in phrases and not plain[word.start() - 1].isdigit():
                found += [Term(start, end, meaning) for meaning in phrases[joined]]
    if len(found) > 1:
        found.sort(key=lambda term: (term.start, -term.end, term.meaning))
    return tuple(found)


@lru_cache(maxsize=8192)
def find(plain: str, *meanings: str) -> Term | None:
    """The first phrase with one of these meanings."""
    for term in terms(plain[:_LONGEST_TEXT]):
        if term.meaning in meanings:
            return term
    return None


def opening(plain: str, *meanings: str) -> Term | None:
    """The phrase with one of these meanings with which a text starts."""
    term = find(plain, *meanings)
    return term if term and not re.search(r"\w", plain[: term.start]) else None


@lru_cache(maxsize=8192)
def gist(plain: str, among: frozenset[str]) -> Gist:
    """A label's meanings and unknown words. A phrase hides those inside it: `tax invoice` is not about tax."""
    meanings, covered, last = [], bytearray(len(plain)), _NO_TERM
    for term in terms(plain):
        if term.meaning in among and (term.end > last.end or term[:2] == last[:2]):
            meanings.append(term.meaning)
            covered[term.start : term.end], last = b"\1" * (term.end - term.start), term
    unknown = [not (covered[word.start()] and covered[word.end() - 1]) for word in _LONG_WORD.finditer(plain)]
    return Gist(frozenset(meanings), sum(unknown), tuple(meanings))


def is_only(plain: str, *meanings: str) -> bool:
    for term in terms(plain):
        if term.meaning in meanings:
            return not gist(plain, frozenset(meanings)).unknown and not re.search(r"\d", plain)
    return False


def respelt(plain: str) -> str:
    """The text with vocabulary words that OCR got one letter wrong in corrected. The length is kept."""
    return re.sub(r"\b(?=\w*[a-z]{3})[a-z015]{5,24}\b", lambda word: _respelt(word[0]), plain)


@lru_cache(maxsize=4096)
def _respelt(word: str) -> str:
    if _in_word(word):
        return word
    # Short words lie close together, so in them only a lookalike is put right.
    places = (at for at, letter in enumerate(word) if len(word) > 6 or letter in "015il")
    others = (word[:at] + letter + word[at + 1 :] for at in places for letter in ascii_lowercase)
    return next((other for other in others if other in _phrases()), word)


@lru_cache(maxsize=8192)
def _goes_on(start: str) -> bool:
    """Whether a longer phrase begins with these letters."""
    phrases = _in_order()
    return (at := bisect_right(phrases, start)) < len(phrases) and phrases[at].startswith(start)


@lru_cache(maxsize=8192)
def _in_word(word: str) -> tuple[tuple[int, int, str], ...]:
    if len(word) > _LONGEST_WORD:
        return ()
    if not (parts := _parts(word, 0, depth=4)):
        return tuple((0, len(word), meaning) for meaning in _meanings(word))
    whole = [(0, len(word), meaning) for meaning in _phrases().get(word, ())]
    return *whole, *((start, end, each) for start, end in parts for each in _meanings(word[start:end]))


def _parts(word: str, start: int, depth: int) -> list[tuple[int, int]]:
    """The known words that make up a compound, or that OCR ran together."""

    def is_part(part: str) -> bool:
        meanings = _phrases().get(part, frozenset()) - _NOT_IN_COMPOUNDS
        return bool(meanings) and (len(part) > 2 or bool(start and meanings & {"number", "tax_number"}))

    if start and is_part(word[start:]):
        return [(start, len(word))]
    for end in range(len(word) - 2, start + 2, -1) if depth > 1 else ():
        for link in _LINKS if is_part(word[start:end]) else ():
            if word.startswith(link, end) and (rest := _parts(word, end + len(link), depth - 1)):
                return [(start, end), *rest]
    return []


def _meanings(word: str) -> set[str]:
    phrases = _phrases()
    # The first part of a compound keeps its link, as in `Rechnungs-Nr.`
    is_linked = word not in phrases and word.endswith(("ungs", "rags", "ifts", "eits"))
    found = set(phrases.get(word[:-1] if is_linked else word, ()))
    for length in range(3, len(word) + 1):
        found.update(phrases.get(f"{word[:length]}*", ()), phrases.get(f"*{word[-length:]}", ()))
    return found.union(*(meanings for stem, meanings in _stems() if stem in word))


@cache
def _in_order() -> tuple[str, ...]:
    return tuple(sorted(_phrases()))


@cache
def _stems() -> list[tuple[str, frozenset[str]]]:
    return [(key[1:-1], meanings) for key, meanings in _phrases().items() if key[0] == "*" == key[-1]]


@cache
def _phrases() -> dict[str, frozenset[str]]:
    """The meanings of each phrase, keyed by the phrase without spaces or punctuation."""
    meanings = defaultdict(set)
    tables = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
    for meaning, languages in tables.items():
        for phrase in re.sub(r"[^\w#№*,]", "", fold(",".join(languages.values()))).split(","):
            meanings[phrase].add(meaning)
            meanings[phrase.strip("*")].add(meaning)
    return {phrase: frozenset(found) for phrase, found in meanings.items()}
