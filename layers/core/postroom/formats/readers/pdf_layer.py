"""A PDF page's text layer: what of it shows, what is a scanner's, and what it leaves to OCR."""

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats.readers import pdf_fonts, pdf_scan
from postroom.formats.readers.pdf_artwork import Artwork, without
from postroom.formats.readers.pdf_glyphs import with_unknowns
from postroom.formats.readers.pdf_hidden import Hidden
from postroom.formats.readers.pdf_scan import Inset, Need
from postroom.formats.readers.pdf_words import PageWords, page_text
from postroom.formats.readers.reading_order import Line
from postroom.formats.text import Word

if TYPE_CHECKING:
    from PIL.Image import Image


class Seen(NamedTuple):
    """What a page says without OCR. It outlives the open file."""

    words: PageWords  # a scanner's among them
    typed: PageWords
    need: Need
    stands_alone: bool  # its words are worth having if OCR is not to be had
    had_hidden: bool = False
    struck: tuple[Word, ...] = ()
    unclear: tuple[Word, ...] = ()

    def lines(self, *, with_scanners: bool) -> list[Line]:
        lines = (self.words if with_scanners else self.typed).lines()
        for line in lines if self.unclear else ():
            line[:] = [
                word._replace(confidence=0) if any(overlap(box, word) for box in self.unclear) else word
                for word in line
            ]
        return lines


class Layer:
    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage, *, tests_fonts: bool) -> None:
        self.page, self._textpage = page, textpage
        self.artwork = Artwork(page)
        text = page_text(textpage)
        fonts = pdf_fonts.FalseFonts(textpage, text if tests_fonts else "")
        self.text = fonts.blanked(text)
        # A font with few letters on the page cannot be tested, so where most fail none is trusted.
        self._is_garbled = pdf_fonts.is_garbled(textpage, text) or _length(self.text) < 0.67 * _length(text)
        # The runs whose words are to be had only from the picture.
        self._misspelt = fonts.runs_among(self.artwork.texts)
        if self._is_garbled:
            self.text, self._misspelt = "", self.artwork.texts
        self._distrusts_fonts = bool(fonts)
        # Both may draw the page.
        self._seen: dict[bool, Seen] = {}
        self._judged: dict[tuple[int, int], tuple[Need, bool]] = {}

    def untested(self) -> "Layer":
        """The layer as it is without the test of its fonts."""
        return Layer(self.page, self._textpage, tests_fonts=False) if self._distrusts_fonts else self

    @property
    def is_long(self) -> bool:
        return _length(self.text) >= pdf_scan.STAMP_LENGTH

    def untyped_picture(self, scale: float, turns: int) -> "Image":
        """The page without the words that its text layer gives."""
        with without(self.artwork.texts):
            for run in self._misspelt:
                raw.FPDFPageObj_SetIsActive(run, True)
            return self.artwork.draw(scale, turns)

    def glance(self, layered: bool) -> tuple[Need, bool]:
        """The `need` and `stands_alone` of `seen`, without its work on a page that is plainly typed."""
        if pdf_scan.may_be_scan(self.artwork):
            seen = self.seen(layered)
            return seen.need, seen.stands_alone
        return self._judge(_length(self.text), 0)

    def seen(self, layered: bool) -> Seen:
        if layered not in self._seen:
            self._seen[layered] = self._see(layered)
        return self._seen[layered]

    def _see(self, layered: bool) -> Seen:
        page, textpage = self.page, self._textpage
        hidden = Hidden(page, textpage, self.text, layered) if self.text else None
        if hidden is None or not (hidden.gone or hidden.unclear or hidden.transcript):
            words = PageWords(page, (textpage, with_unknowns(textpage, self.text)))
            return Seen(words, words, *self._judge(_length(self.text), 0))
        with without(self._misspelt), hidden.without_spoilt_runs():
            sound = page.get_textpage()
        with closing(sound):
            text = with_unknowns(sound, page_text(sound))
            rest = with_unknowns(textpage, hidden.remains(transcript=True))
            typed = words = PageWords(page, (sound, text), (textpage, rest))
            if hidden.transcript:
                rest = with_unknowns(textpage, hidden.remains(transcript=False))
                typed = PageWords(page, (sound, text), (textpage, rest), turns=words.turns)
        need, stands_alone = self._judge(_length(text + rest), len(hidden.transcript))
        # A scanner's text often misses its ink, and that is no news.
        had_hidden = not need.is_scan and (hidden.hides_words or bool(hidden.transcript and not need))
        struck = tuple(words.box(hidden.box(index)) for index in hidden.struck)
        unclear = tuple(map(words.box, hidden.unclear))
        return Seen(words, typed, need, stands_alone, had_hidden, struck, unclear)

    def _judge(self, typed: int, transcribed: int) -> tuple[Need, bool]:
        if (typed, transcribed) not in self._judged:
            self._judged[typed, transcribed] = self._judgement(typed, transcribed)
        return self._judged[typed, transcribed]

    def _judgement(self, typed: int, transcribed: int) -> tuple[Need, bool]:
        if self._is_garbled:
            return Need(True), False
        need = pdf_scan.need_of(self.artwork, self._textpage, typed, transcribed)
        if self._misspelt and not need.is_scan:
            need = Need(insets=(Inset(self.artwork.bounds, key=uuid.uuid4().bytes),))  # like no other page's
        return need, not need.is_scan or transcribed > typed or typed + transcribed >= pdf_scan.STAMP_LENGTH


@contextmanager
def open_layer(pdf: pdfium.PdfDocument, index: int, *, tests_fonts: bool = True) -> Iterator[Layer]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
        yield Layer(page, textpage, tests_fonts=tests_fonts)


def overlap(word: Word, other: Word) -> bool:
    middle = (word.top + word.bottom) / 2
    return other.top < middle < other.bottom and word.left < other.right and other.left < word.right


def _length(text: str) -> int:
    return len("".join(text.split()))
