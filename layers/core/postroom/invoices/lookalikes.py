"""Company names that a reader in a hurry would take for one another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Generic, TypeVar

from postroom.formats.printed import LATIN_TWINS
from postroom.invoices.identity import name_words

T = TypeVar("T")

_ALIKE = str.maketrans("01i", "oll")
SHORTEST, LONG = 5, 16  # a name may differ by one letter from the first length on, and by two from the second


class Lookalikes(Generic[T]):
    """Named things, to be found by a name like theirs without comparing it with every one."""

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self._named = list(named)
        self._places: dict[str, set[int]] = defaultdict(set)
        for place, (name, _) in enumerate(self._named):
            for piece in _pieces(name):
                self._places[piece].add(place)

    def of(self, name: str) -> Iterator[T]:
        near = (
            self._named[place] for place in set().union(*(self._places[piece] for piece in _pieces(name)))
        )
        return (thing for other, thing in near if resembles(name, other))


def _pieces(name: str) -> list[str]:
    """Its words, its start and its end. A slip leaves one of them whole."""
    words = _skeleton(name)
    return [*words, f"^{''.join(words)[:2]}", f"{''.join(words)[-2:]}$"]


def resembles(name: str, other: str) -> bool:
    """Whether they differ only by letters that look alike, by a slip, or by a word or two that were added."""
    shorter, longer = sorted((_skeleton(name), _skeleton(other)), key=len)
    if not shorter or _are_numbered_apart(shorter, longer):
        return False
    has_words_added = len(longer) - len(shorter) <= min(2, len(shorter)) and set(shorter) <= set(longer)
    return has_words_added or _is_a_slip("".join(shorter), "".join(longer))


@lru_cache(maxsize=50_000)
def _skeleton(name: str) -> tuple[str, ...]:
    latin = (
        word if word.isdigit() else word.translate(LATIN_TWINS).translate(_ALIKE).replace("rn", "m")
        for word in name_words(name)
    )
    return tuple(name_words(" ".join(latin)))  # a legal form may have been disguised too


def _are_numbered_apart(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Studio 3 is not Studio 8."""
    ours, theirs = ({word for word in each if word.isdigit() or len(word) == 1} for each in (one, other))
    return bool(ours - theirs and theirs - ours)


def _is_a_slip(one: str, other: str) -> bool:
    length = max(len(one), len(other))
    allowed = (length >= SHORTEST) + (length >= LONG)
    if abs(len(one) - len(other)) > allowed or len(set(one) ^ set(other)) > 2 * allowed:
        return False
    return (
        length - sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
        <= allowed
    )
