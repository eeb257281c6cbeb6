"""A team's glossary and translation memory."""

from typing import Any

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UnicodeSetAttribute

from postroom.storage.items.base import Item, Key, Listing, digest


class GlossaryTerm(Item, discriminator="term"):
    source = UnicodeAttribute()
    target = UnicodeAttribute()
    locale = UnicodeAttribute(null=True)  # None covers every locale

    @property
    def id(self) -> str:
        """A hash of locale and source, so saving the same term again replaces its target."""
        return digest(self.locale or "", self.source.casefold())

    @staticmethod
    def at(team: str, id: str) -> Key["GlossaryTerm"]:
        return Key(f"glossary#{team}", id)

    @staticmethod
    def of(team: str) -> Listing["GlossaryTerm"]:
        return Listing(f"glossary#{team}")


class MemoryEntry(Item, discriminator="memory"):
    document_id = UnicodeAttribute(null=True)  # None if it is the whole team's
    # The templates whose wording a team's entry may be. It is shown only to their readers, and goes with them.
    read_from = UnicodeSetAttribute(default=set, null=True)
    locale = UnicodeAttribute()
    segment = UnicodeAttribute()
    translation = UnicodeAttribute()
    corrected = BooleanAttribute(default=False)
    corrected_by = UnicodeAttribute(null=True)

    @property
    def id(self) -> str:
        return self.id_of(self.document_id, self.locale, self.segment)

    @staticmethod
    def id_of(document_id: str | None, locale: str, segment: str) -> str:
        return f"{document_id or 'team'}.{locale}.{digest(segment)}"

    @staticmethod
    def at(team: str, id: str) -> Key["MemoryEntry"]:
        owner, _, rest = id.partition(".")
        return Key(f"memory#{team}#{owner}", f"entry#{rest}")

    @staticmethod
    def of(team: str, document_id: str | None = None, locale: str = "") -> Listing["MemoryEntry"]:
        """The team's entries, or one document's."""
        return Listing(f"memory#{team}#{document_id or 'team'}", f"entry#{locale}." if locale else "")

    def place(self) -> Key[Any]:
        return self.at(self.team, self.id)
