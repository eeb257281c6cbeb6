"""Finding invoices' numbers and references in the words of a statement's line."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

MAX_WORDS = 12  # of a reference; a longer one is known by these
_WORD = re.compile(r"\d+|[^\W\d_]+")
_WITHIN_A_NUMBER = re.compile(r"\d[./-]\d")


def keys_of(reference: str) -> set[str]:
    """A text quotes the reference if `keys_in` gives one of these."""
    words = _WORD.findall(_plain(reference))[:MAX_WORDS]
    bare = words[1:] if words and not words[0].isdigit() else []
    spellings = [words, bare] if sum(map(str.isdigit, "".join(bare))) >= 4 else [words]
    return {key for each in spellings if each for key in ("".join(each), "".join(map(_unpadded, each)))}


def keys_in(text: str) -> Iterator[str]:
    """Each run of words, as it is and without padding. None begins or ends inside a number such as 2031-04."""
    plain = _plain(text)
    found = list(_WORD.finditer(plain))
    words = [each[0] for each in found]
    unpadded = list(map(_unpadded, words))
    goes_on = [bool(_WITHIN_A_NUMBER.match(plain, each.end() - 1)) for each in found]
    for start in range(len(words)):
        if not (start and goes_on[start - 1]):
            span = slice(start, start + MAX_WORDS)
            for spelling in (words, unpadded):
                runs = zip(accumulate(spelling[span]), goes_on[span], strict=True)
                yield from (key for key, is_cut in runs if not is_cut)


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def _unpadded(word: str) -> str:
    return f"{word.lstrip('0')}."
