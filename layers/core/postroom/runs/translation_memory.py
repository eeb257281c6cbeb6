"""The team's translation memory and glossary, as one run sees them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from postroom.catalogue.translations import note_translations, terms_of
from postroom.storage.items import MemoryEntry
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Write, batched
from postroom.translation.memory import Entry, Term

# In characters, segment and translation together. So 25 entries fit in a transaction's 4 MB.
MAX_ENTRY = 30_000


class StoredMemory:
    """The `TranslationMemory` in the table. `admit` checks access to a document; `read` gives the ids read so far."""

    def __init__(
        self, store: Store, team: str, admit: Callable[[str], None], read: Callable[[], set[str]] = set
    ) -> None:
        self._table, self._team, self._admit, self._read = store.table, team, admit, read
        self.is_empty = False  # set by whoever has read the team's row, to spare the look-ups

    def glossary(self) -> Sequence[Term]:
        return [] if self.is_empty else self._terms

    @cached_property
    def _terms(self) -> list[Term]:
        return terms_of(self._table, self._team)

    def look_up(self, locale: str, segments: Collection[str], document: str | None) -> Mapping[str, Entry]:
        if self.is_empty:
            return {}
        if document and segments:
            self._admit(document)
        keys = (
            MemoryEntry.at(self._team, MemoryEntry.id_of(document, locale, segment)) for segment in segments
        )
        return {
            each.segment: Entry(each.translation, each.corrected)
            for each in self._table.get_many(keys)
            if each
        }

    def remember(self, locale: str, translations: Mapping[str, str], document: str | None) -> None:
        if document and translations:
            self._admit(document)
        if translations and self.is_empty:
            self._table.write(note_translations(self._team))
            self.is_empty = False
        uncorrected = ABSENT | (MemoryEntry.corrected == False)  # noqa: E712
        entries = (
            MemoryEntry(
                team=self._team,
                document_id=document,
                read_from=set() if document else self._read(),
                locale=locale,
                segment=segment,
                translation=text,
            )
            for segment, text in translations.items()
            if len(segment) + len(text) <= MAX_ENTRY
        )
        for batch in batched(entries, 25):
            writes: list[Write] = [Put(entry, uncorrected) for entry in batch]
            while writes and (corrected := self._table.unmet(*writes)):
                writes = [write for write in writes if write not in corrected]
