"""PDF: each page from its text layer, or by OCR where that is missing or garbled."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.facts import Facts
from postroom.formats.media_types import sniff
from postroom.formats.readers import pdf_glyphs, pdf_scan
from postroom.formats.readers.payment_codes import HINT
from postroom.formats.readers.pdf_file import attached_to, has_layers, open_pdf
from postroom.formats.readers.pdf_hidden import Hidden
from postroom.formats.readers.pdf_words import PageWords, filled_values, page_text
from postroom.formats.readers.reading_order import Line, arrange
from postroom.formats.readers.text_builder import Draft
from postroom.formats.text import Word

if TYPE_CHECKING:
    from PIL.Image import Image

    from postroom import inference

Size = tuple[float, float]

_OCR_DPI = 300
_CODE_PAGES, _CODE_PIXELS = 20, 2400  # a longer file is no invoice with a payment code
_GLYPH_PIXELS = 3500  # along a page, to read single words from


class _Layer(NamedTuple):
    """A page's text layer."""

    page: pdfium.PdfPage
    textpage: pdfium.PdfTextPage
    text: str  # empty if it is garbled
    needs_ocr: bool


class _Seen(NamedTuple):
    """The visible part of a page's text layer."""

    words: PageWords
    needs_ocr: bool
    had_hidden: bool = False
    struck: tuple[Word, ...] = ()
    unclear: tuple[Word, ...] = ()

    def lines(self) -> list[Line]:
        lines = self.words.lines()
        for line in lines if self.unclear else ():
            line[:] = [
                word._replace(confidence=0) if any(_overlap(box, word) for box in self.unclear) else word
                for word in line
            ]
        return lines


def read_pdf(content: bytes, draft: Draft) -> None:
    # OCR comes last, so that a file with too many scans is refused before any is read.
    pages: list[_Seen] = []
    attached: list[tuple[str, bytes]] = []
    scans = 0
    with open_pdf(content) as pdf:
        outline, layered = _outline(pdf), has_layers(content)
        for index in range(len(pdf)):
            with _layer(pdf, index) as layer:
                pages.append(_seen(layer, layered))
                if not index:
                    attached = attached_to(pdf, layer.page)
            scans += pages[-1].needs_ocr
            limits.OCR_PAGES.check(scans)
    typed = [seen.lines() for seen in pages]

    def picture_of(index: int) -> tuple["Image", float]:
        picture = _picture(content, index, _GLYPH_PIXELS)[0]
        return picture, picture.width / max(pages[index].words.size[0], 1)

    pdf_glyphs.mend(typed, picture_of)
    for index, (seen, lines) in enumerate(zip(pages, typed, strict=True)):
        size, turn, picture = seen.words.size, 0.0, None
        if seen.needs_ocr:
            size, lines, turn = _with_ocr(picture := _picture(content, index, 0)[0], size, lines, seen.struck)
        elif len(pages) <= _CODE_PAGES and HINT.search(
            " ".join(word.text for line in lines for word in line)
        ):
            picture = _picture(content, index, _CODE_PIXELS)[0]
        draft.start_page(*size, ocr=seen.needs_ocr, turn=turn)
        draft.add_lines(lines, outline.get(index))
        if picture:
            draft.add_payment_codes(picture)
        if seen.had_hidden:
            draft.left_out("hidden")
        if seen.struck:
            draft.left_out("struck through")
    draft.warnings += _unread_attachments(attached)


def probe_pdf(content: bytes) -> Facts:
    with open_pdf(content) as pdf:
        outline = _outline(pdf)
        chars = scans = 0
        for index in range(len(pdf)):
            with _layer(pdf, index) as layer:
                chars += len(" ".join(layer.text.split()))
                chars += sum(len(value) + 1 for value, _ in filled_values(layer.page))
            scans += layer.needs_ocr
            limits.OCR_PAGES.check(scans)
        return Facts(
            page_count=len(pdf),
            char_count=None if scans else chars,
            has_text_layer=chars > 0,
            is_scanned=scans > 0,
            has_headings=bool(outline),
        )


def pdf_page(content: bytes, number: int, longest_side: int) -> "inference.Image | None":
    from postroom.formats.readers import ocr
    from postroom.formats.readers.page_pictures import encode

    with open_pdf(content) as pdf:
        if not 1 <= number <= len(pdf):
            return None
    picture, is_scan = _picture(content, number - 1, longest_side)
    return encode(ocr.straightened(picture) if is_scan else picture, longest_side)


@contextmanager
def _layer(pdf: pdfium.PdfDocument, index: int) -> Iterator[_Layer]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
        text = page_text(textpage)
        if pdf_scan.is_garbled(textpage, text):
            yield _Layer(page, textpage, "", True)
        else:
            yield _Layer(page, textpage, text, pdf_scan.has_scanned_part(page, textpage, text))


def _seen(layer: _Layer, layered: bool) -> _Seen:
    page, textpage = layer.page, layer.textpage
    hidden = Hidden(page, textpage, layer.text, layered) if layer.text else None
    if hidden is None or not (hidden.gone or hidden.unclear):
        return _Seen(
            PageWords(page, (textpage, pdf_glyphs.with_unknowns(textpage, layer.text))), layer.needs_ocr
        )
    with hidden.without_spoilt_runs():
        sound = page.get_textpage()
    with closing(sound):
        texts = (sound, page_text(sound)), (textpage, hidden.remains())
        words = PageWords(page, *((each, pdf_glyphs.with_unknowns(each, text)) for each, text in texts))
        needs_ocr = layer.needs_ocr or pdf_scan.has_scanned_part(page, sound, texts[0][1] + texts[1][1])
    struck = tuple(words.box(hidden.box(index)) for index in hidden.struck)
    return _Seen(words, needs_ocr, hidden.hides_words, struck, tuple(map(words.box, hidden.unclear)))


def _picture(content: bytes, index: int, longest_side: int) -> tuple["Image", bool]:
    """Renders a page, and says whether it needs OCR. If so, the size is OCR's and not `longest_side`."""
    from postroom.formats.readers.page_pictures import MAX_PIXELS

    # Opened anew for each page: pdfium keeps every image that it has decoded, and OCR must not hold its lock.
    with open_pdf(content, again=True) as pdf, _layer(pdf, index) as layer:
        words, needs_ocr, *_ = _seen(layer, has_layers(content))
        width, height = (max(side, 1) for side in words.size)
        scale = longest_side / max(width, height)
        if needs_ocr:
            scale = min(_OCR_DPI / 72, (MAX_PIXELS / (width * height)) ** 0.5, 20_000 / max(width, height))
        return pdf_scan.draw(layer.page, scale, words.turns), needs_ocr


def _with_ocr(
    picture: "Image", size: Size, lines: list[Line], struck: tuple[Word, ...]
) -> tuple[Size, list[Line], float]:
    """The page as OCR reads it, but with the text layer's exact words wherever it has them."""
    from postroom.formats.readers import ocr

    page = ocr.recognize(picture)
    page = page.scaled(size[0] / picture.width)
    typed = [word for line in lines for word in line]
    if not page.turn and (known := [*typed, *struck]):
        scanned = [
            word for line in page.lines for word in line if not any(_overlap(word, own) for own in known)
        ]
        return size, arrange(typed + scanned), 0
    # On a page that was turned, boxes cannot say which words are the same. Typed lines that OCR missed follow.
    seen = {word.text for line in page.lines for word in line}
    missed = [line for line in lines if any(word.text not in seen for word in line)]
    return (page.width, page.height), page.lines + missed, page.turn


def _overlap(word: Word, other: Word) -> bool:
    middle = (word.top + word.bottom) / 2
    return other.top < middle < other.bottom and word.left < other.right and other.left < word.right


def _outline(pdf: pdfium.PdfDocument) -> dict[int, dict[str, int]]:
    """By page index, each bookmark's title and level."""
    pages: dict[int, dict[str, int]] = {}
    for bookmark in pdf.get_toc():
        if (place := bookmark.get_dest()) and (index := place.get_index()) is not None:
            pages.setdefault(index, {})[bookmark.get_title()] = bookmark.level + 1
    return pages


def _unread_attachments(files: list[tuple[str, bytes]]) -> Iterator[str]:
    for name, file in files:
        if sniff(file) != "xml":
            yield f"The PDF's attachment {name} was not read."
            continue
        from postroom.formats.readers.xml import parse_xml

        try:
            parse_xml(file)
        except UnreadableDocument as error:
            yield f"The PDF's attachment {name} was not read. {error}"
