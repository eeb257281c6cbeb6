"""A document as Postroom has read it. Every reader produces this, and every later stage starts from it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple


class Box(NamedTuple):
    """A rectangle, in points from the top left corner of the page as it is displayed."""

    left: float
    top: float
    right: float
    bottom: float

    def scaled(self, factor: float) -> "Box":
        return Box(*(edge * factor for edge in self))


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    confidence: float = 1  # OCR's, from 0 to 1, in the character of which it is least sure

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)


@dataclass(frozen=True, slots=True)
class Unit:
    """A line of a page, a table row, a paragraph or a heading: the smallest piece that is never split."""

    id: int  # its index in `Text.units`
    text: str  # cells are separated by a tab
    kind: Literal["line", "row", "paragraph", "heading"] = "line"
    page: int | None = None  # from 1; a slide or a sheet counts as a page
    words: tuple[Word, ...] = ()  # left to right; empty where the format has no geometry
    level: int = 0  # of a heading, from 1

    @property
    def cells(self) -> list[str]:
        return self.text.split("\t")


@dataclass(frozen=True, slots=True)
class PageInfo:
    number: int
    width: float = 0
    height: float = 0
    ocr: bool = False  # some or all of its words were recognised from pixels
    turn: float = 0  # degrees, anticlockwise, by which its picture was turned to be read
    by_scanner: bool = False  # a scan whose words are the file's own: OCR is not installed, or over its limit


@dataclass(frozen=True, slots=True)
class PaymentCode:
    """What a Swiss QR-bill or an EPC QR code asks to be paid. What it leaves open is empty."""

    standard: Literal["swiss", "epc"]
    page: int
    box: Box
    creditor: str
    iban: str
    currency: str = ""
    amount: Decimal | None = None
    reference: str = ""


@dataclass(frozen=True, slots=True)
class Text:
    format: str
    units: tuple[Unit, ...]
    pages: tuple[PageInfo, ...] = ()
    warnings: tuple[str, ...] = ()
    payment_codes: tuple[PaymentCode, ...] = ()

    def __str__(self) -> str:
        return "\n".join(unit.text for unit in self.units)
