"""`Match`, a value found in a string, and `fold`, which normalizes text for searching."""

import unicodedata
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    readings: tuple[T, ...]  # never empty
    # Read as negative, though the mark may be mere punctuation: `Fee - 5.00`, `(5.00)`.
    loose_sign: bool = False
    # The separate numbers that it may also be, when only plain spaces hold it together.
    parts: tuple["Match[T]", ...] = ()

    @property
    def ambiguous(self) -> bool:
        return len(self.readings) > 1

    @property
    def value(self) -> T | None:
        return None if self.ambiguous else self.readings[0]


class _PlainCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            plain = str(unicodedata.digit(character))
        elif category == "Pd":
            plain = "-"
        elif category == "Zs":
            plain = "\N{NO-BREAK SPACE}"
        elif category in ("Lu", "Ll", "Lo") or 0xFF00 < code < 0xFFEF:
            plain = unicodedata.normalize("NFKD", character)[0].lower()[0]
        else:
            plain = character
        self[code] = plain
        return plain


_PLAIN = _PlainCharacters(
    {ord(printed): plain for printed, plain in zip(" \u3000−’‘´ʼ٫٬", "  -''''.,", strict=True)}
)


# Small Cyrillic and Greek letters that look like a Latin one, as they are or as capitals.
LATIN_TWINS = str.maketrans("авеікмнорстухѕјԛԝαβεζηικμνορτυχ", "abeikmhopctyxsjqwabezhikmnoptyx")


def fold(text: str) -> str:
    """The text in lower case, unaccented, with ASCII digits and dashes. Its length and offsets are kept."""
    return text.lower() if text.isascii() else text.translate(_PLAIN)
