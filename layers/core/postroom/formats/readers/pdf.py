"""PDF: typed words from the text layer, and all other writing by OCR."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.facts import Facts
from postroom.formats.media_types import sniff
from postroom.formats.readers import pdf_glyphs
from postroom.formats.readers.payment_codes import HINT
from postroom.formats.readers.pdf_file import attached_to, has_layers, open_pdf
from postroom.formats.readers.pdf_layer import Layer, Seen, open_layer
from postroom.formats.readers.pdf_words import filled_values
from postroom.formats.readers.reading_order import Line
from postroom.formats.readers.text_builder import Draft

if TYPE_CHECKING:
    from PIL.Image import Image

    from postroom import inference

_Page = tuple[Seen, list[tuple[str, bytes]]]  # the first comes with the attached files

_CODE_PAGES, _CODE_PIXELS = 20, 2400  # a longer file is no invoice with a payment code
_PAGES_READ_AHEAD = 20  # the probe of a longer file stays quick, as no reading may follow it
_GLYPH_PIXELS = 3500  # along a page, to read single words from


def read_pdf(content: bytes, draft: Draft) -> None:
    # OCR comes last, so that a file with too many scans is refused before any is read.
    pages: list[Seen] = []
    attached: list[tuple[str, bytes]] = []
    bare_scans = 0
    with open_pdf(content) as pdf:
        outline, layered = _outline(pdf), has_layers(content)
        for index in range(len(pdf)):
            if not (page := _read_by_probe(content).pop(index, None)):
                with open_layer(pdf, index) as layer:
                    page = _read_page(pdf, index, layer, layered)
            seen, files = page
            pages.append(seen)
            attached += files
            bare_scans += not seen.stands_alone
            limits.OCR_PAGES.check(bare_scans)
    obstacle = _obstacle_to_ocr(pages)
    by_ocr = [bool(seen.need) and not (obstacle and seen.stands_alone) for seen in pages]
    typed = [
        seen.lines(with_scanners=seen.need.is_scan and not is_read)
        for seen, is_read in zip(pages, by_ocr, strict=True)
    ]

    def picture_of(index: int) -> tuple["Image", float]:
        picture = _picture(content, index, pages[index], _GLYPH_PIXELS)
        return picture, picture.width / max(pages[index].words.size[0], 1)

    pdf_glyphs.mend(typed, picture_of)
    if any(by_ocr):
        from postroom.formats.readers import pdf_ocr

        scans = pdf_ocr.Scans(content)
    for index, (seen, lines) in enumerate(zip(pages, typed, strict=True)):
        size, turn, picture = seen.words.size, 0.0, None
        is_scan = seen.need.is_scan
        if by_ocr[index] and is_scan:
            size, lines, turn = pdf_ocr.read_scan(picture := scans.picture(index, seen), seen, lines)
        elif by_ocr[index]:
            size, lines, turn = scans.with_insets(index, seen, lines)
        if not picture and len(pages) <= _CODE_PAGES and _speaks_of_a_code(lines):
            picture = _picture(content, index, seen, _CODE_PIXELS)
        has_ocr = (by_ocr[index] and is_scan) or any(
            0 < word.confidence < 1 for line in lines for word in line
        )
        draft.start_page(*size, ocr=has_ocr, turn=turn, by_scanner=is_scan and not by_ocr[index])
        draft.add_lines(lines, outline.get(index))
        if picture:
            draft.add_payment_codes(picture)
        if seen.had_hidden:
            draft.left_out("hidden")
        if seen.struck:
            draft.left_out("struck through")
    if obstacle:
        draft.warnings += _unread_writing(pages, obstacle)
    draft.warnings += _unread_attachments(attached)


def probe_pdf(content: bytes) -> Facts:
    with open_pdf(content) as pdf:
        outline, layered = _outline(pdf), has_layers(content)
        chars = bare_scans = 0
        needs_ocr = is_scanned = False
        reads_ahead = len(pdf) <= _PAGES_READ_AHEAD
        for index in range(len(pdf)):
            with open_layer(pdf, index, tests_fonts=reads_ahead) as opened:
                if reads_ahead:
                    _read_by_probe(content)[index] = _read_page(pdf, index, opened, layered)
                layer = opened.untested()  # so that no fact depends on the file's length
                chars += len(" ".join(layer.text.split()))
                chars += sum(len(value) + 1 for value, _ in filled_values(layer.page))
                if is_scanned and layer.is_long:  # it can change no fact
                    continue
                need, stands_alone = layer.glance(layered)
            needs_ocr, is_scanned = needs_ocr or bool(need), is_scanned or need.is_scan
            bare_scans += not stands_alone
            limits.OCR_PAGES.check(bare_scans)
        return Facts(
            page_count=len(pdf),
            char_count=None if needs_ocr else chars,
            has_text_layer=chars > 0,
            is_scanned=is_scanned,
            has_headings=bool(outline),
        )


def _read_page(pdf: pdfium.PdfDocument, index: int, layer: Layer, layered: bool) -> _Page:
    return layer.seen(layered), [] if index else attached_to(pdf, layer.page)


@lru_cache(maxsize=1)
def _read_by_probe(content: bytes) -> dict[int, _Page]:
    """The last file's pages by index, for the reading that follows its probe to take: opening one parses it all."""
    return {}


def pdf_page(content: bytes, number: int, longest_side: int, turn: float | None) -> "inference.Image | None":
    from postroom.formats.readers import ocr, pdf_ocr
    from postroom.formats.readers.page_pictures import encode

    with open_pdf(content) as pdf:
        if not 1 <= number <= len(pdf):
            return None
        with open_layer(pdf, number - 1) as layer:
            seen = layer.seen(has_layers(content))
    if turn is None:
        turn = ocr.turn_of(pdf_ocr.Scans(content).picture(number - 1, seen)) if seen.need.is_scan else 0
    return encode(ocr.straightened(_picture(content, number - 1, seen, longest_side), turn), longest_side)


def _obstacle_to_ocr(pages: list[Seen]) -> str:
    """Why the pages that can do without OCR must do so, with the remedy; empty if nothing is in the way."""
    if not any(seen.need and seen.stands_alone for seen in pages):
        return ""
    from postroom.formats.readers import ocr

    letterheads = {seen.need.insets for seen in pages if seen.need.insets}
    most, of, remedy = limits.OCR_PAGES
    if sum(seen.need.is_scan for seen in pages) + len(letterheads) > most:
        return f"the file has over {most:,} {of}. {remedy}"
    return "" if ocr.is_installed() else ocr.NOT_INSTALLED


def _unread_writing(pages: list[Seen], obstacle: str) -> Iterator[str]:
    unread = [(number, seen.need) for number, seen in enumerate(pages, 1) if seen.stands_alone]
    if scans := [number for number, need in unread if need.is_scan]:
        yield f"The scan on {_named(scans)} was not read, and the file's own text stands for it: {obstacle}"
    if insets := [number for number, need in unread if need.insets]:
        yield f"Writing that only the picture shows on {_named(insets)} was not read: {obstacle}"


def _named(numbers: list[int]) -> str:
    return f"page {numbers[0]}" + (f" and {len(numbers) - 1:,} more" if numbers[1:] else "")


def _speaks_of_a_code(lines: list[Line]) -> bool:
    return bool(HINT.search(" ".join(word.text for line in lines for word in line)))


def _picture(content: bytes, index: int, seen: Seen, longest_side: int) -> "Image":
    """The page as a person sees it."""
    with open_pdf(content) as pdf, open_layer(pdf, index) as layer:
        return layer.artwork.draw(longest_side / max(*seen.words.size, 1), seen.words.turns)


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
        from postroom.formats.readers.einvoice import unknown_syntaxes

        try:
            yield from (f"The PDF's attachment {name} was not read. {why}" for why in unknown_syntaxes(file))
        except UnreadableDocument as error:
            yield f"The PDF's attachment {name} was not read. {error}"
