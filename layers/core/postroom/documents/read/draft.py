"""A `Text` in the making. Each format's reader adds its pages and units to one."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from postroom.documents import limits
from postroom.documents.text import Page, Text, Unit, Word

Kind = Literal["line", "row", "paragraph", "heading"]

_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


@dataclass
class Draft:
    units: list[Unit] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    page: int | None = None  # the page that new units are on

    def start_page(self, width: float = 0, height: float = 0, *, ocr: bool = False) -> None:
        self.page = len(self.pages) + 1
        limits.PAGES.check(self.page)
        self.pages.append(Page(self.page, width, height, ocr))

    def add(self, text: str, kind: Kind = "line", *, level: int = 0, words: tuple[Word, ...] = ()) -> None:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).rstrip()
        if text:
            limits.ROWS.check(len(self.units) + 1)
            self.units.append(Unit(len(self.units), text, kind, self.page, words, level))

    def add_paragraph(self, text: str, level: int = 0) -> None:
        """A paragraph, or a heading if it has a level. A line break inside it starts a new unit."""
        for line in text.split("\n"):
            self.add(line.strip(), "heading" if level else "paragraph", level=level)

    def add_row(self, cells: Iterable[str]) -> None:
        self.add("\t".join(" ".join(cell.split()) for cell in cells), "row")

    def finish(self, format: str) -> Text:
        return Text(format, tuple(self.units), tuple(self.pages), tuple(dict.fromkeys(self.warnings)))
