"""PDF: each page from its text layer, or by OCR where that is missing or garbled."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium

from postroom.documents import limits
from postroom.documents.facts import Facts
from postroom.documents.formats import sniff
from postroom.documents.read import pdf_scan
from postroom.documents.read.draft import Draft
from postroom.documents.read.layout import Line, arrange
from postroom.documents.read.pdf_file import embedded_files, open_pdf
from postroom.documents.read.pdf_words import PageWords, filled_values, page_text
from postroom.documents.text import Word
from postroom.errors import UnreadableDocument

if TYPE_CHECKING:
    from PIL.Image import Image

    from postroom import inference

_OCR_DPI = 300


class _Layer(NamedTuple):
    """A page's text layer."""

    page: pdfium.PdfPage
    textpage: pdfium.PdfTextPage
    text: str  # empty if it is garbled
    needs_ocr: bool

    def words(self) -> PageWords:
        return PageWords(self.page, self.textpage, self.text)


def read_pdf(content: bytes, draft: Draft) -> None:
    with open_pdf(content) as pdf:
        outline = _outline(pdf)
        if len(pdf) > limits.OCR_PAGES.most:
            limits.OCR_PAGES.check(_count_scans(pdf))
        for index, layer in enumerate(_layers(pdf, range(len(pdf)))):
            words = layer.words()
            size, lines = words.size, words.lines()
            if layer.needs_ocr:
                size, lines = _with_ocr(layer, words)
            draft.start_page(*size, ocr=layer.needs_ocr)
            draft.add_lines(lines, outline.get(index, {}))
    draft.warnings += _unread_attachments(content)


def probe_pdf(content: bytes) -> Facts:
    with open_pdf(content) as pdf:
        outline = _outline(pdf)
        chars = scans = 0
        for layer in _layers(pdf, range(len(pdf))):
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
    from postroom.documents.read import ocr
    from postroom.documents.read.picture import encode

    with open_pdf(content) as pdf:
        if not 1 <= number <= len(pdf):
            return None
        for layer in _layers(pdf, range(number - 1, number)):
            words = layer.words()
            if layer.needs_ocr:
                picture = ocr.straightened(_scan(layer, words))
            else:
                picture = pdf_scan.draw(layer.page, longest_side / max(words.size), words.turns)
    return encode(picture, longest_side)


def _layers(pdf: pdfium.PdfDocument, indexes: range) -> Iterator[_Layer]:
    """One page at a time, so that memory does not grow with their number."""
    for index in indexes:
        with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
            text = page_text(textpage)
            if pdf_scan.is_garbled(textpage, text):
                yield _Layer(page, textpage, "", True)
            else:
                yield _Layer(page, textpage, text, pdf_scan.has_scanned_part(page, textpage, text))


def _count_scans(pdf: pdfium.PdfDocument) -> int:
    return sum(layer.needs_ocr for layer in _layers(pdf, range(len(pdf))))


def _scan(layer: _Layer, words: PageWords) -> "Image":
    from postroom.documents.read.picture import MAX_PIXELS

    width, height = words.size
    scale = min(_OCR_DPI / 72, (MAX_PIXELS / (width * height)) ** 0.5, 20_000 / max(width, height))
    return pdf_scan.draw(layer.page, scale, words.turns)


def _with_ocr(layer: _Layer, words: PageWords) -> tuple[tuple[float, float], list[Line]]:
    """The page as OCR reads it, but with the text layer's exact words wherever it has them."""
    from postroom.documents.read import ocr

    picture = _scan(layer, words)
    page = ocr.recognize(picture)
    was_turned = (page.width, page.height) != picture.size
    page = page.scaled(words.size[0] / picture.width)
    typed = [word for line in words.lines() for word in line]
    if was_turned or not typed:
        return (page.width, page.height), page.lines
    scanned = [word for line in page.lines for word in line if not any(_overlap(word, own) for own in typed)]
    return words.size, arrange(typed + scanned)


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


def _unread_attachments(content: bytes) -> Iterator[str]:
    for name, file in embedded_files(content):
        if sniff(file) != "xml":
            yield f"The PDF's attachment {name} was not read."
            continue
        from postroom.documents.read.xml import parse_xml

        try:
            parse_xml(file)
        except UnreadableDocument as error:
            yield f"The PDF's attachment {name} was not read. {error}"
