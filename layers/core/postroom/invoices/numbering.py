"""Comparing invoice numbers, however they are padded, prefixed or punctuated."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from postroom.extraction.field_values import Fields, folded
from postroom.patterns import lazy_pattern

# What OCR takes for one another.
_LOOKALIKES = str.maketrans("OIL", "011")
_YEAR = lazy_pattern(r"20[1-4]\d")
MAX_GROUPS = 12


@dataclass(frozen=True)
class Number:
    """`RE-2026-0042` has the prefix `re`, and the groups 2026 and 42."""

    exact: str = ""  # all its letters and digits
    prefix: str = ""
    groups: tuple[str, ...] = ()

    @classmethod
    def of(cls, printed: str) -> Self:
        plain = folded(printed.replace(".", " "))
        words = [
            each.lstrip("0") or "0"
            for word in re.findall(r"\d+|[^\d ]+", re.sub(r"(?<!\d)0+(?=\d)", "", plain))
            for each in ([word[:4], word[4:]] if _YEAR.match(word) and len(word) > 5 else [word])
        ]
        start = next((at for at, word in enumerate(words) if word.isdigit()), 0)
        exact = plain.replace(" ", "").upper().translate(_LOOKALIKES)
        return cls(exact.lstrip("0") or exact, "".join(words[:start]), tuple(words[start:][-MAX_GROUPS:]))

    @property
    def serials(self) -> list[str]:
        """The last few groups that are no year. Two similar numbers share one."""
        return [each for each in self.groups if each.isdigit() and not _YEAR.fullmatch(each)][-3:] or [
            *self.groups[-1:]
        ]

    def hidden(self, hide: Callable[[str], str]) -> Self:
        return type(self)(hide(self.exact), hide(self.prefix), tuple(map(hide, self.groups)))

    def equals(self, other: "Number") -> bool:
        """Two different prefixes may be two series, as in JAN-2026 and FEB-2026. And 1/11 is not 11/1."""
        if self.groups == other.groups:
            return bool(self.exact) and (
                self.exact == other.exact or len({self.prefix, other.prefix} - {""}) < 2
            )
        return self.exact == other.exact and len(self.groups) != len(other.groups)

    def resembles(self, other: "Number") -> bool:
        """Whether one has all the groups of the other, as RP-4/2026 has those of RP-4."""
        ours, theirs = Counter(self.groups), Counter(other.groups)
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def referred_to(fields: Fields) -> list[str]:
    """The numbers of the invoices that it credits or replaces."""
    named = fields.get("refers_to")
    return [each for each in named if isinstance(each, str)] if isinstance(named, list) else []
