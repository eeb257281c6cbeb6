"""Copies pages into a file of their own. The same pages always give the same bytes."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

import pypdfium2 as pdfium
from PIL.TiffImagePlugin import AppendingTiffWriter

from postroom.formats.readers.page_pictures import Pictures
from postroom.formats.readers.pdf_file import embedded_files, open_pdf
from postroom.patterns import lazy_pattern
from postroom.splitting.page_ranges import Pages

EINVOICE_NAME = "factur-x.xml"
# What pdfium writes anew each time.
_MOMENT = lazy_pattern(rb"(?<=/CreationDate\(D:)\d{14}")
_FILE_ID = lazy_pattern(rb"/ID ?\[<[\dA-F]+> ?<[\dA-F]+>\](?=[^\[]{0,200}\Z)")


def pdf_pages(
    content: bytes, documents: Sequence[Pages], files: Mapping[int, Mapping[str, bytes]]
) -> list[bytes]:
    """A PDF for each document's pages. `files` are embedded in them, by the index of their document."""
    copies = []
    with open_pdf(content) as source:
        for index, pages in enumerate(documents):
            with closing(pdfium.PdfDocument.new()) as copy:
                copy.import_pages(source, [page - 1 for page in pages])
                for name, file in files.get(index, {}).items():
                    copy.new_attachment(name).set_data(file)
                copy.save(saved := io.BytesIO())
            copies.append(_MOMENT.sub(b"20000101000000", _FILE_ID.sub(b"", saved.getvalue())))
    return copies


def with_einvoice(content: bytes, xml: bytes) -> bytes:
    """A copy of the PDF with the e-invoice's XML embedded."""
    with open_pdf(content) as pdf:
        pages = tuple(range(1, len(pdf) + 1))
    return pdf_pages(content, [pages], {0: {**dict(embedded_files(content)), EINVOICE_NAME: xml}})[0]


def tiff_pages(content: bytes, documents: Sequence[Pages]) -> Iterator[bytes]:
    """A TIFF for each document's pages, copied pixel for pixel at the same resolution."""
    pictures = Pictures(content)
    for pages in documents:
        saved = io.BytesIO()
        with AppendingTiffWriter(saved) as writer:
            for page in pages:
                frame = pictures.frame(page - 1)
                packing = "group4" if frame.mode == "1" else "tiff_adobe_deflate"
                frame.save(writer, "TIFF", compression=packing, dpi=frame.info.get("dpi", (72, 72)))
                writer.newFrame()
        yield saved.getvalue()
