"""The pictures inside a PDF, a Word file or a presentation."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import IMAGE_FORMATS, sniff
from postroom.inference import Image

LONGEST_SIDE = 1568
_OFFICE_MEDIA = r"(?:word|ppt)/media/"


class EmbeddedPicture(NamedTuple):
    page: int | None
    width: int  # in pixels, as it is stored
    height: int
    image: Image


def has_pictures(content: bytes, format: str) -> bool:
    """Whether the file holds pictures, from its raw bytes: no PDF or ZIP compresses its list of them."""
    sign = {"pdf": rb"/Subtype\s*/Image", **dict.fromkeys(("docx", "pptx"), _OFFICE_MEDIA.encode())}.get(
        format
    )
    return bool(sign and re.search(sign, content))


def pictures_in(content: bytes, page: int | None = None) -> Iterator[EmbeddedPicture]:
    format = sniff(content)
    if format == "pdf":
        yield from _in_pdf(content, page)
    elif format in ("docx", "pptx") and page is None:
        yield from _in_office_file(content)


def _in_pdf(content: bytes, only: int | None) -> Iterator[EmbeddedPicture]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    from postroom.formats.readers.page_pictures import encode
    from postroom.formats.readers.pdf_file import open_pdf

    with open_pdf(content) as pdf:
        numbers = [number for number in range(1, len(pdf) + 1) if only in (None, number)]
    for number in numbers:
        found = []
        # pdfium's lock is not held while the caller works on a page's pictures.
        with open_pdf(content) as pdf, closing(pdf[number - 1]) as page:
            for each in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
                width, height = each.get_px_size()
                limits.PIXELS.check(width * height)
                with closing(each.get_bitmap()) as bitmap:
                    image = encode(bitmap.to_pil().convert("RGB"), LONGEST_SIDE)
                found.append(EmbeddedPicture(number, width, height, image))
        yield from found


def _in_office_file(content: bytes) -> Iterator[EmbeddedPicture]:
    from postroom.formats.readers.office_zip import open_archive, read_part
    from postroom.formats.readers.page_pictures import Pictures, encode

    archive = open_archive(content)
    for name in archive.namelist():
        if re.match(_OFFICE_MEDIA, name) and sniff(stored := read_part(archive, name)) in IMAGE_FORMATS:
            with suppress(UnreadableDocument):
                pictures = Pictures(stored)
                yield EmbeddedPicture(None, *pictures.size, encode(pictures.picture(0), LONGEST_SIDE))
