"""How translation reaches a team's translation memory and glossary.

A locale here is always in its canonical BCP 47 form (`ja`, `es-MX`). A segment is a sentence or a label in
which protected values and formatting stand as tags: `Total <x1/> is <g1>due</g1>`.

An entry belongs to the team (`document=None`) or to one document, named by its id. A document's own text,
its field values and a private template's wording belong to that document: they are looked up only while
working on it, and may be listed only to those who can read it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Entry:
    translation: str
    corrected: bool = False  # by a person; it wins over the shipped wording and the model's


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary entry: wherever `source` stands, the translation must hold `target`."""

    source: str
    target: str
    locale: str | None = None  # `es` covers `es-MX` too; None covers every locale, as for a brand name


class TranslationMemory(Protocol):
    def glossary(self) -> Sequence[Term]:
        """Every term of the team. Translation picks those of its locale."""

    def look_up(self, locale: str, segments: Collection[str], document: str | None) -> Mapping[str, Entry]:
        """The entries of exactly this locale and owner, by segment. Unknown segments are left out."""

    def remember(self, locale: str, translations: Mapping[str, str], document: str | None) -> None:
        """Store the model's translations. They replace earlier ones, but never a corrected entry."""


class InProcessMemory:
    """A memory that lasts as long as the process."""

    def __init__(self, glossary: Iterable[Term] = ()) -> None:
        self._terms = tuple(glossary)
        self._entries: dict[tuple[str, str | None, str], Entry] = {}

    def glossary(self) -> Sequence[Term]:
        return self._terms

    def look_up(self, locale: str, segments: Collection[str], document: str | None) -> Mapping[str, Entry]:
        found = ((segment, self._entries.get((locale, document, segment))) for segment in segments)
        return {segment: entry for segment, entry in found if entry}

    def remember(self, locale: str, translations: Mapping[str, str], document: str | None) -> None:
        for segment, translation in translations.items():
            known = self._entries.get((locale, document, segment))
            if not (known and known.corrected):
                self._entries[locale, document, segment] = Entry(translation)

    def correct(self, locale: str, segment: str, translation: str, document: str | None = None) -> None:
        self._entries[locale, document, segment] = Entry(translation, corrected=True)
