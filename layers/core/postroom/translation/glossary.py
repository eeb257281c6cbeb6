"""The team's terms for one locale."""

import re
from collections.abc import Iterable

from postroom.formats.locales import lineage
from postroom.translation.memory import Term
from postroom.translation.protected_values import without_tags

# A letter of a script that puts spaces between its words.
_SPACED = "[0-9A-Za-z\u00c0-\u024f\u0370-\u052f]"


class Glossary:
    def __init__(self, terms: Iterable[Term], locale: str) -> None:
        order = [None, *reversed(lineage(locale))]
        # The nearest locale's term comes last, and so wins.
        own = sorted(
            (term for term in terms if term.locale in order), key=lambda term: order.index(term.locale)
        )
        self._terms = {_folded(term.source): term for term in own if term.source.strip()}
        self._longest_first = sorted(self._terms.values(), key=lambda term: -len(term.source))
        self._pattern = re.compile("|".join(map(_pattern, self._longest_first)) or "(?!)", re.IGNORECASE)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(text)]

    def terms_in(self, segment: str) -> list[Term]:
        """The glossary's terms in a segment. Where terms overlap, the longer one counts."""
        matches = self._pattern.finditer(without_tags(segment))
        return list(dict.fromkeys(self._longest_first[(match.lastindex or 0) - 1] for match in matches))

    def missing_from(self, segment: str, translation: str) -> list[Term]:
        words = _folded(without_tags(translation))
        return [term for term in self.terms_in(segment) if _folded(term.target) not in words]

    def whole(self, segment: str) -> str | None:
        """The translation of a segment that is one term and nothing else."""
        term = self._terms.get(_folded(segment))
        if term is None:
            return None
        is_capitalized = segment[0].isupper() and term.source[0].islower()
        return term.target[:1].upper() + term.target[1:] if is_capitalized else term.target


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _pattern(term: Term) -> str:
    """A regex for the term as whole words, or its plural in s."""
    source = term.source.strip()
    before = f"(?<!{_SPACED})" if re.match(_SPACED, source[0]) else ""
    after = f"(?:(?<=\\w{{3}})s)?(?!{_SPACED})" if re.match(_SPACED, source[-1]) else ""
    return "{}({}){}".format(before, r"\s+".join(map(re.escape, source.split())), after)
