"""Finding a file by a part of its name, however that is typed."""

import unicodedata
from collections.abc import Callable

_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "æ": "ae", "œ": "oe", "å": "aa"})
_UNSTROKED = str.maketrans("øłđı", "oldi")


def finder_of(sought: str) -> Callable[[str], bool]:
    """Tells whether a name has every word of `sought` in it. `märz`, `MARZ` and `Maerz` all find `März`."""
    words = [_spellings(word) for word in sought.split()]

    def is_found(name: str) -> bool:
        spellings = _spellings(name)
        return all(any(each in spelling for each in word for spelling in spellings) for word in words)

    return is_found if words else lambda _: True


def _spellings(text: str) -> set[str]:
    lower = unicodedata.normalize("NFKC", text).casefold()
    apart = (unicodedata.normalize("NFD", lower.translate(table)) for table in (_SPELLED_OUT, _UNSTROKED))
    return {"".join(letter for letter in each if not unicodedata.combining(letter)) for each in apart}
