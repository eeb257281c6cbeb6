"""A PDF page's text layer: what of it shows, what is a scanner's, and what it leaves to OCR."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium

from postroom.formats.readers import pdf_fonts, pdf_scan
from postroom.formats.readers.pdf_artwork import Artwork
from postroom.formats.readers.pdf_glyphs import with_unknowns
from postroom.formats.readers.pdf_hidden import Hidden
from postroom.formats.readers.pdf_scan import Need
from postroom.formats.readers.pdf_words import PageWords, page_text
from postroom.formats.readers.reading_order import Line
from postroom.formats.text import Word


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
    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> None:
        self.page, self._textpage = page, textpage
        self.artwork = Artwork(page)
        text = page_text(textpage)
        self.is_garbled = pdf_fonts.is_garbled(textpage, text)
        self.text = "" if self.is_garbled else text

    def glance(self, layered: bool) -> tuple[Need, bool]:
        """The `need` and `stands_alone` of `seen`, without its work on a page that is plainly typed."""
        if pdf_scan.may_be_scan(self.artwork):
            seen = self.seen(layered)
            return seen.need, seen.stands_alone
        return self._judge(_length(self.text), 0)

    def seen(self, layered: bool) -> Seen:
        page, textpage = self.page, self._textpage
        hidden = Hidden(page, textpage, self.text, layered) if self.text else None
        if hidden is None or not (hidden.gone or hidden.unclear or hidden.transcript):
            words = PageWords(page, (textpage, with_unknowns(textpage, self.text)))
            return Seen(words, words, *self._judge(_length(self.text), 0))
        with hidden.without_spoilt_runs():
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
        had_hidden = hidden.hides_words and not need.is_scan
        struck = tuple(words.box(hidden.box(index)) for index in hidden.struck)
        return Seen(
            words, typed, need, stands_alone, had_hidden, struck, tuple(map(words.box, hidden.unclear))
        )

    def _judge(self, typed: int, transcribed: int) -> tuple[Need, bool]:
        need = Need(True) if self.is_garbled else pdf_scan.need_of(self.artwork, typed, transcribed)
        return need, not need.is_scan or transcribed > typed or typed + transcribed >= pdf_scan.STAMP_LENGTH


@contextmanager
def open_layer(pdf: pdfium.PdfDocument, index: int) -> Iterator[Layer]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
        yield Layer(page, textpage)


def overlap(word: Word, other: Word) -> bool:
    middle = (word.top + word.bottom) / 2
    return other.top < middle < other.bottom and word.left < other.right and other.left < word.right


def _length(text: str) -> int:
    return len("".join(text.split()))
