"""Company names that a reader in a hurry would take for one another."""

from difflib import SequenceMatcher
from functools import lru_cache

from postroom.invoices.identity import name_words

# Cyrillic and Greek letters, and digits, that look like Latin ones in either case.
_LATIN = str.maketrans("авеікмнорстухѕјԛԝαβεζηικμνορτυχ01i", "abelkmhopctyxsjqwabezhlkmnoptyxoll")
SHORTEST, LONG = 5, 16  # a name may differ by one letter from the first length on, and by two from the second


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
        word if word.isdigit() else word.translate(_LATIN).replace("rn", "m") for word in name_words(name)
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
