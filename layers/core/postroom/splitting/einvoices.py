"""Which pages show an e-invoice."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from postroom.formats.text import Text
from postroom.splitting.document_classes import DocumentClass
from postroom.splitting.page_signs import shows
from postroom.splitting.vocabulary import fold


class Carried(NamedTuple):
    xml: bytes
    number: str  # empty if the XML is faulty, which its own run will say
    total: Decimal | None
    kind: DocumentClass

    def is_same(self, other: "Carried") -> bool:
        return self.xml == other.xml or (bool(self.number) and self[1:] == other[1:])

    def is_numbered_in(self, words: str) -> bool:
        return bool(self.number) and shows(words, fold(self.number))

    def is_shown_by(self, text: Text) -> bool:
        from postroom.extraction.checks.value_finder import Finder

        if self.total is None or not self.is_numbered_in(fold(str(text))):
            return False
        return any(map(Finder(text).number, (self.total, -self.total)))


# Gives the e-invoices that a file is or carries.
CarriedBy = Callable[[bytes], list[Carried]]
