"""PDF: each page from its text layer, or by OCR where that is missing or garbled."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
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

Size = tuple[float, float]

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
    # OCR comes last, so that a file with too many scans is refused before any is read.
    pages: list[tuple[Size, list[Line]]] = []
    scans: set[int] = set()
    with open_pdf(content) as pdf:
        outline = _outline(pdf)
        for index in range(len(pdf)):
            with _layer(pdf, index) as layer:
                words = layer.words()
            pages.append((words.size, words.lines()))
            if layer.needs_ocr:
                scans.add(index)
                limits.OCR_PAGES.check(len(scans))
    for index, (size, lines) in enumerate(pages):
        if index in scans:
            size, lines = _with_ocr(_picture(content, index, 0)[0], size, lines)
        draft.start_page(*size, ocr=index in scans)
        draft.add_lines(lines, outline.get(index))
    draft.warnings += _unread_attachments(content)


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
    from postroom.documents.read import ocr
    from postroom.documents.read.picture import encode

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


def _picture(content: bytes, index: int, longest_side: int) -> tuple["Image", bool]:
    """The page, and whether it needs OCR. If it does, it is drawn at the size that OCR wants instead."""
    from postroom.documents.read.picture import MAX_PIXELS

    # Opened anew for each page: pdfium keeps every image that it has decoded, and OCR must not hold its lock.
    with open_pdf(content, again=True) as pdf, _layer(pdf, index) as layer:
        words = layer.words()
        width, height = (max(side, 1) for side in words.size)
        scale = longest_side / max(width, height)
        if layer.needs_ocr:
            scale = min(_OCR_DPI / 72, (MAX_PIXELS / (width * height)) ** 0.5, 20_000 / max(width, height))
        return pdf_scan.draw(layer.page, scale, words.turns), layer.needs_ocr


def _with_ocr(picture: "Image", size: Size, lines: list[Line]) -> tuple[Size, list[Line]]:
    """The page as OCR reads it, but with the text layer's exact words wherever it has them."""
    from postroom.documents.read import ocr

    page = ocr.recognize(picture)
    page = page.scaled(size[0] / picture.width)
    typed = [word for line in lines for word in line]
    if not page.was_turned and typed:
        scanned = [
            word for line in page.lines for word in line if not any(_overlap(word, own) for own in typed)
        ]
        return size, arrange(typed + scanned)
    # On a page that was turned, boxes cannot say which words are the same. Typed lines that OCR missed follow.
    seen = {word.text for line in page.lines for word in line}
    missed = [line for line in lines if any(word.text not in seen for word in line)]
    return (page.width, page.height), page.lines + missed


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
