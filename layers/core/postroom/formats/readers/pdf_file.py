"""Opens a PDF with pdfium."""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ctypes import byref, c_ulong
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.patterns import lazy_pattern

Rect = tuple[float, float, float, float]  # left, bottom, right, top, as PDF has them

# pdfium is not thread-safe, even across documents. Every object is closed under this lock too, so that none
# is left for the garbage collector to close from another thread.
_LOCK = threading.RLock()
_DAMAGED = "The PDF is damaged or incomplete. Download or export it again."
_DEFLATED = lazy_pattern(rb"stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_OBJECT_STREAM = lazy_pattern(rb"/ObjStm\b.{0,300}?stream\r?\n", re.DOTALL)
_BEST_RATIO = 1032  # of deflate


@contextmanager
def open_pdf(content: bytes) -> Iterator[pdfium.PdfDocument]:
    """Opens a PDF under pdfium's lock."""
    _check_streams(content)
    if content.rfind(b"%%EOF") < content.rfind(b"endobj"):  # pdfium would show what is left of it
        raise UnreadableDocument(_DAMAGED)
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(content)) as pdf:
                limits.PAGES.check(len(pdf))
                if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
                    raise UnreadableDocument("The PDF is a dynamic XFA form. Print it to a PDF and use that.")
                if pdf.get_formtype() != raw.FORMTYPE_NONE:
                    pdf.init_forms()
                yield pdf
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                message = "The PDF is password-protected. Save a copy without the password."
            else:
                message = _DAMAGED
            raise UnreadableDocument(message) from error


@lru_cache(maxsize=1)  # a file is opened several times
def _check_streams(content: bytes) -> None:
    """Refuses a stream that inflates past the limit, as pdfium inflates it whole. Images have a pixel limit."""
    end = 0
    for match in _DEFLATED.finditer(content):
        start = match.end()
        if start < end:
            continue
        end = content.find(b"endstream", start) % (len(content) + 1)
        is_image = re.search(
            rb"/Subtype\s*/Image", content[max(start - 1000, 0) : start].rpartition(b" obj")[2]
        )
        if (end - start) * _BEST_RATIO > limits.PDF_STREAM_BYTES.most and not is_image:
            inflater, size = zlib.decompressobj(), 0
            with suppress(zlib.error):  # encrypted, or for pdfium to judge
                for offset in range(start, end, 16_384):
                    size += len(inflater.decompress(content[offset : min(offset + 16_384, end)]))
                    limits.PDF_STREAM_BYTES.check(size)


@lru_cache(maxsize=1)
def has_layers(content: bytes) -> bool:
    """Whether parts of a page can be switched off, which pdfium does when it draws but not when it reads."""
    for match in _OBJECT_STREAM.finditer(content):
        with suppress(zlib.error):
            packed = content[match.end() : content.find(b"endstream", match.end())]
            if b"/OCProperties" in zlib.decompressobj().decompress(packed, limits.PDF_STREAM_BYTES.most):
                return True
    return b"/OCProperties" in content


@lru_cache(maxsize=1)  # three steps ask, and opening a page parses all of it
def embedded_files(content: bytes) -> list[tuple[str, bytes]]:
    """The files attached to the document, or pinned to its first page."""
    with open_pdf(content) as pdf:
        if b"/FileAttachment" not in content and b"/ObjStm" not in content:  # nothing can be pinned to it
            return attached_to(pdf, None)
        with closing(pdf[0]) as page:
            return attached_to(pdf, page)


def attached_to(pdf: pdfium.PdfDocument, page: pdfium.PdfPage | None) -> list[tuple[str, bytes]]:
    handles = [raw.FPDFDoc_GetAttachment(pdf, index) for index in range(pdf.count_attachments())]
    for annotation in annotations(page) if page else ():
        handles.append(raw.FPDFAnnot_GetFileAttachment(annotation))
    files, total = [], 0
    for handle in filter(None, handles):
        size = c_ulong()
        if raw.FPDFAttachment_GetFile(handle, None, 0, byref(size)) and size.value:
            total += size.value
            limits.UNZIPPED_BYTES.check(total)
            attachment = pdfium.PdfAttachment(handle, pdf)
            files.append((attachment.get_name(), bytes(attachment.get_data())))
    return files


def union(*rects: Rect) -> Rect:
    left, bottom, right, top = rects[0]
    # Each word of a page comes here, and `min` and `max` would take three times as long.
    for x0, y0, x1, y1 in rects:
        left, right = x0 if x0 < left else left, x1 if x1 > right else right
        bottom, top = y0 if y0 < bottom else bottom, y1 if y1 > top else top
    return left, bottom, right, top


def annotations(page: pdfium.PdfPage) -> Iterator[raw.FPDF_ANNOTATION]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                yield annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)
