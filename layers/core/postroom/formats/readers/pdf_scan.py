"""Decides whether a PDF page needs OCR, and draws pages."""

import re
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats import limits
from postroom.formats.readers.pdf_file import Rect

if TYPE_CHECKING:
    from PIL.Image import Image

_NO_MEANING = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_STAMP_LENGTH = 200  # a scanner's or a mail room's imprint, as opposed to a page's own text
_OUTLINED_SEGMENTS = 400  # more than rules and boxes come to: letters drawn as curves


def is_garbled(textpage: pdfium.PdfTextPage, text: str) -> bool:
    """Whether the page's fonts fail to say which characters their glyphs are."""
    indexes = [match.start() for match in re.finditer(r"[^ \r\n]", text)]
    sample = indexes[:: len(indexes) // 60 + 1]
    meaningless = sum(not text[index].isspace() and bool(_NO_MEANING.match(text, index)) for index in sample)
    # Without a mapping pdfium takes a glyph's code for its character, which is sometimes right.
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(textpage.raw, index) == 1 for index in sample)
    words = re.findall(r"[A-Za-z]{4,}", text) if unmapped else []
    reads = sum(word[1:].islower() and bool(re.search("[aeiou]", word)) for word in words) > len(text) / 30
    return meaningless > 0.15 * len(sample) or (unmapped > 0.15 * len(sample) and not reads)


def has_scanned_part(page: pdfium.PdfPage, textpage: pdfium.PdfTextPage, text: str) -> bool:
    """Whether the page shows writing that its text layer does not have."""
    left, bottom, right, top = page.get_bbox()
    area = max((right - left) * (top - bottom), 1)
    images = _images(page)
    covered = sum(_area(rect) for rect in images) / area
    length = len("".join(text.split()))
    if not length:
        return covered > 0.01 or _has_outlined_text(page)
    if length < _STAMP_LENGTH and (covered > 0.5 or _has_outlined_text(page)):
        return True
    # A large picture with no text over it is a pasted scan if it looks like paper, and else an illustration.
    bare = [
        rect for rect in images if _area(rect) > 0.12 * area and len(textpage.get_text_bounded(*rect)) < 20
    ]
    return any(_looks_like_paper(page, rect) for rect in bare[:4])


def draw(page: pdfium.PdfPage, scale: float, turns: int) -> "Image":
    """Renders the page, turned by `turns` quarter turns from the way it is stored."""
    _images(page)
    with closing(page.render(scale, rotation=(90 * turns - page.get_rotation()) % 360)) as bitmap:
        picture: Image = bitmap.to_pil().convert("RGB")
        return picture


def _images(page: pdfium.PdfPage) -> list[Rect]:
    """Where the page's images are. One with too many pixels is refused before anything decodes it."""
    rects = []
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        handle = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            image = pdfium.PdfObject(handle, page=page)
            width, height = image.get_px_size()
            limits.PIXELS.check(width * height)
            rects.append(image.get_bounds())
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            form = pdfium.PdfObject(handle, page=page)
            for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=form, level=1):
                width, height = image.get_px_size()
                limits.PIXELS.check(width * height)
                rect, container = image.get_bounds(), image.container
                while container is not None:
                    rect, container = container.get_matrix().on_rect(*rect), container.container
                rects.append(rect)
    return rects


def _has_outlined_text(page: pdfium.PdfPage) -> bool:
    counts = (raw.FPDFPath_CountSegments(path) for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
    return bool(sum(count for count in counts if count > 10) > _OUTLINED_SEGMENTS)


def _looks_like_paper(page: pdfium.PdfPage, rect: Rect) -> bool:
    left, bottom, right, top = page.get_bbox()
    scale = 300 / max(right - left, top - bottom)
    x0, y0, x1, y1 = max(rect[0], left), max(rect[1], bottom), min(rect[2], right), min(rect[3], top)
    if x0 >= x1 or y0 >= y1:
        return False
    box = ((x0 - left) * scale, (top - y1) * scale, (x1 - left) * scale, (top - y0) * scale)
    shades = draw(page, scale, 0).crop(box).convert("L").histogram()
    return sum(shades[150:]) > 0.75 * sum(shades) and sum(shades[:225]) > 0.005 * sum(shades)


def _area(rect: Rect) -> float:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])
