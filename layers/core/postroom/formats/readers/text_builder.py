"""`Draft`, which builds a `Text`. Each format's reader adds its pages and units to one."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from postroom.formats import limits
from postroom.formats.readers.payment_codes import codes_in
from postroom.formats.readers.reading_order import Line, line_text
from postroom.formats.readers.superscripts import without_typed_marks
from postroom.formats.text import PageInfo, PaymentCode, Text, Unit, Word
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from PIL.Image import Image

Kind = Literal["line", "row", "paragraph", "heading"]

# A terminal's colour codes, control characters, soft hyphens and the like.
_INVISIBLE = lazy_pattern(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


@dataclass
class Draft:
    units: list[Unit] = field(default_factory=list)
    pages: list[PageInfo] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    payment_codes: list[PaymentCode] = field(default_factory=list)
    page: int | None = None  # the page that new units are on

    def start_page(
        self,
        width: float = 0,
        height: float = 0,
        *,
        ocr: bool = False,
        turn: float = 0,
        by_scanner: bool = False,
    ) -> None:
        self.page = len(self.pages) + 1
        limits.PAGES.check(self.page)
        self.pages.append(PageInfo(self.page, width, height, ocr, turn, by_scanner))

    def add(self, text: str, kind: Kind = "line", *, level: int = 0, words: tuple[Word, ...] = ()) -> None:
        text = unicodedata.normalize("NFC", without_typed_marks(_INVISIBLE.sub("", text))).rstrip()
        if text:
            self.units.append(Unit(len(self.units), text, kind, self.page, words, level))

    def add_paragraph(self, text: str, level: int = 0) -> None:
        """Adds a paragraph, or a heading if it has a level. A line break inside it starts a new unit."""
        for line in text.split("\n"):
            self.add(line.strip(), "heading" if level else "paragraph", level=level)

    def add_row(self, cells: Iterable[str]) -> None:
        self.add("\t".join(map(_on_one_line, cells)), "row")

    def add_lines(self, lines: list[Line], headings: Mapping[str, int] | None = None) -> None:
        """Adds a page's lines. One that spells a title in `headings` is a heading of that level."""
        levels = {_letters(title): level for title, level in (headings or {}).items() if _letters(title)}
        for line in lines:
            text = line_text(line)
            level = levels.pop(_letters(text), 0) if levels else 0
            kind: Kind = "heading" if level else "row" if "\t" in text else "line"
            self.add(text, kind, level=level, words=tuple(line))
        if self.pages[-1].ocr and not lines:
            self.warnings.append(f"OCR found no text on page {self.page}.")

    def add_payment_codes(self, picture: "Image") -> None:
        """Adds the page's payment QR codes, each also as a line, so that a model and the checks see it."""
        page = self.pages[-1]
        for code in codes_in(picture, page.number, page.width):
            self.payment_codes.append(code)
            said = f"QR code: IBAN {code.iban}" + (
                f", payment reference {code.reference}" if code.reference else ""
            )
            self.add(said)

    def left_out(self, what: Literal["hidden", "struck through"]) -> None:
        """Warns that text was left out. It is not quoted, so that nobody takes it for the document's."""
        warning = f"Text that is {what}{f' on page {self.page}' if self.page else ''} was left out."
        if warning not in self.warnings[-2:]:
            self.warnings.append(warning)

    def append(self, text: Text) -> None:
        """Appends another document, with its pages numbered on from these."""
        pages, units = len(self.pages), len(self.units)
        self.pages += [replace(page, number=pages + page.number) for page in text.pages]
        self.payment_codes += [replace(code, page=pages + code.page) for code in text.payment_codes]
        self.units += [
            replace(unit, id=units + unit.id, page=unit.page and pages + unit.page) for unit in text.units
        ]

    def finish(self, format: str) -> Text:
        warnings = tuple(dict.fromkeys(self.warnings))
        return Text(format, tuple(self.units), tuple(self.pages), warnings, tuple(self.payment_codes))


def _letters(title: str) -> str:
    """A title's letters in lower case, for matching: a bookmark often leaves out its heading's number."""
    return "".join(filter(str.isalpha, title.casefold()))


def _on_one_line(cell: str) -> str:
    """Joins a cell's lines. Three or more, as in an address, stay two spaces apart, to be split again."""
    lines = [" ".join(words) for line in cell.splitlines() if (words := line.split())]
    return ("  " if len(lines) > 2 else " ").join(lines)
