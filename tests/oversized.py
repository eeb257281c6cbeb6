"""For each limit, files that are just past it: the limit, and a builder."""

import struct
import zlib

from PIL import Image

from postroom.formats import limits
from tests import samples


def png_of(width, height):
    content = bytearray(samples.image(Image.new("1", (1, 1))))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def pdf_with_vast_image():
    content = samples.pdf(Image.new("L", (100, 100)))
    return content.replace(b"/Height 100", b"/Height 9000").replace(b"/Width 100", b"/Width 9000")


def pdf_with_vast_stream():
    stream = b"9 0 obj <</Filter/FlateDecode>> stream\n%s\nendstream endobj\n%%%%EOF"
    return samples.pdf() + stream % zlib.compress(b" " * (limits.PDF_STREAM_BYTES.most + 1), 1)


def workbook_with(rows):
    sheet = b"<worksheet><sheetData>%s</sheetData></worksheet>" % rows
    return samples.with_parts(samples.xlsx(Sheet=[[1]]), {"xl/worksheets/sheet1.xml": sheet})


def nested_mail(depth):
    return b"From: a@quay.example\nSubject: Again\nContent-Type: message/rfc822\n\n" * depth + b"\nHello"


def _past(limit):
    return limit.most + 1


_DOT = Image.new("L", (8, 8))
OVERSIZED = {
    "bytes": (limits.BYTES, lambda: b"%PDF-1.7".ljust(_past(limits.BYTES))),
    "text bytes": (limits.TEXT_BYTES, lambda: b"a" * _past(limits.TEXT_BYTES)),
    "PDF pages": (limits.PAGES, lambda: samples.pdf(*[["Page"]] * _past(limits.PAGES))),
    "scanned PDF pages": (limits.OCR_PAGES, lambda: samples.pdf(*[_DOT] * _past(limits.OCR_PAGES))),
    "TIFF pages": (limits.OCR_PAGES, lambda: samples.image(*[_DOT] * _past(limits.OCR_PAGES), format="TIFF")),
    "pixels": (limits.PIXELS, lambda: png_of(9_000, 9_000)),
    "far more pixels": (limits.PIXELS, lambda: png_of(90_000, 90_000)),
    "pixels in a PDF": (limits.PIXELS, pdf_with_vast_image),
    "PDF stream": (limits.PDF_STREAM_BYTES, pdf_with_vast_stream),
    "lines": (limits.ROWS, lambda: b"line\n" * _past(limits.ROWS)),
    "CSV rows": (limits.ROWS, lambda: b"a,b\n" * _past(limits.ROWS)),
    "CSV cells": (limits.CELLS, lambda: (b"a," * 1000 + b"a\n") * (limits.CELLS.most // 1000 + 1)),
    "XLSX rows": (limits.ROWS, lambda: workbook_with(b"<row><c><v>1</v></c></row>" * _past(limits.ROWS))),
    "XLSX far cell": (
        limits.ROWS,
        lambda: workbook_with(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    ),
    "XLSX cells": (limits.CELLS, lambda: workbook_with(b'<row><c r="XFD1"><v>1</v></c></row>' * 200)),
    "unzipped": (
        limits.UNZIPPED_BYTES,
        lambda: samples.with_parts(samples.docx([]), {"word/more": bytes(_past(limits.UNZIPPED_BYTES))}),
    ),
    "ZIP members": (
        limits.ARCHIVE_MEMBERS,
        lambda: samples.with_parts(
            samples.docx([]), {str(n): b"" for n in range(limits.ARCHIVE_MEMBERS.most)}
        ),
    ),
    "XML tags": (limits.XML_TAGS, lambda: b"<r>%s</r>" % (b"<a/>" * limits.XML_TAGS.most)),
    "XML nesting": (limits.XML_DEPTH, lambda: b"<n>" * 201 + b"</n>" * 201),
    "far more XML nesting": (limits.XML_DEPTH, lambda: b"<n>" * 10_000 + b"</n>" * 10_000),
    "HTML nesting": (limits.XML_DEPTH, lambda: b"<div>" * 10_000 + b"Hello"),
    "Markdown nesting": (limits.XML_DEPTH, lambda: b"# Title\n\n" + b"> " * 1_000 + b"Hello"),
    "mail nesting": (limits.MAIL_DEPTH, lambda: nested_mail(limits.MAIL_DEPTH.most)),
    "far more mail nesting": (limits.MAIL_DEPTH, lambda: nested_mail(480)),
    "mail parts": (limits.MAIL_PARTS, lambda: samples.mail(files={str(n): b"a" for n in range(500)})),
}
