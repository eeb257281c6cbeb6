"""Opens a PDF with pdfium."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import byref, c_ulong

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.documents import limits
from postroom.errors import UnreadableDocument

# pdfium is not thread-safe, even across documents. Every object is closed under this lock too, so that none
# is left for the garbage collector to close from another thread.
_LOCK = threading.RLock()


@contextmanager
def open_pdf(content: bytes) -> Iterator[pdfium.PdfDocument]:
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(content)) as pdf:
                limits.PAGES.check(len(pdf))
                if pdf.get_formtype() != raw.FORMTYPE_NONE:
                    pdf.init_forms()
                yield pdf
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                message = "The PDF is password-protected. Save a copy without the password."
            else:
                message = "The PDF is damaged or incomplete. Download or export it again."
            raise UnreadableDocument(message) from error


def embedded_files(content: bytes) -> list[bytes]:
    """The files attached to the document, or pinned to its first page."""
    with open_pdf(content) as pdf, closing(pdf[0]) as page:
        handles = [raw.FPDFDoc_GetAttachment(pdf, index) for index in range(pdf.count_attachments())]
        for annotation in annotations(page):
            handles.append(raw.FPDFAnnot_GetFileAttachment(annotation))
        files, total = [], 0
        for handle in filter(None, handles):
            size = c_ulong()
            if raw.FPDFAttachment_GetFile(handle, None, 0, byref(size)) and size.value:
                total += size.value
                limits.UNZIPPED_BYTES.check(total)
                files.append(bytes(pdfium.PdfAttachment(handle, pdf).get_data()))
        return files


def annotations(page: pdfium.PdfPage) -> Iterator[raw.FPDF_ANNOTATION]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                yield annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)
