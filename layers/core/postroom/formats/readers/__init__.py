"""Reads a document, whatever its format. The bytes alone decide how.

Each format's module is imported when a file of that format comes, so a Lambda loads only what it uses.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.facts import Facts
from postroom.formats.media_types import AUDIO_FORMATS, IMAGE_FORMATS, sniff, why_unknown
from postroom.formats.readers.sheet import Sheet
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.wrappers import unwrapped
from postroom.formats.text import Text

if TYPE_CHECKING:
    from postroom.inference import Image, Inference

__all__ = [
    "Sheet",
    "attachments",
    "einvoice_xml",
    "page_image",
    "picture_count",
    "probe",
    "read",
    "sheets",
    "unwrapped",
]

_READERS = {
    "pdf": "pdf.read_pdf",
    "docx": "docx.read_docx",
    "xlsx": "xlsx.read_xlsx",
    "pptx": "pptx.read_pptx",
    "csv": "csv.read_csv",
    "xml": "xml.read_xml",
    "html": "html.read_html",
    "markdown": "html.read_markdown",
    "json": "plain.read_plain",
    "text": "plain.read_plain",
    "eml": "mail_text.read_mail",
    **dict.fromkeys(IMAGE_FORMATS, "image.read_image"),
}
_TEXT_FORMATS = ("csv", "html", "markdown", "json", "text")
_NO_TEXT = "The file is empty: it holds no text."


def read(content: bytes, inference: "Inference | None" = None) -> Text:
    """The document's text, with pages and word boxes where its format has them. A recording takes `inference`."""
    content, format = _admit(content)
    if format in AUDIO_FORMATS:
        from postroom.formats.readers.audio import read_recording

        if not inference:
            raise UnreadableDocument("The file is a recording, which has text only once it is transcribed.")
        return read_recording(content, format, inference)
    if format == "zip":
        raise UnreadableDocument("The file is a ZIP archive, which has no text of its own. Unpack it.")
    draft = Draft()
    module, function = _READERS[format].split(".")
    reader: Callable[[bytes, Draft], None] = getattr(import_module(f"{__name__}.{module}"), function)
    reader(content, draft)
    # A picture in which OCR finds nothing is kept, with its warning: a model may still read it.
    if not draft.units and not any(page.ocr for page in draft.pages):
        raise UnreadableDocument(" ".join([_NO_TEXT, *draft.warnings]))
    return draft.finish(format)


def probe(content: bytes) -> Facts:
    """Measures the facts that need no OCR or word boxes. It refuses what `read` does, except a ZIP."""
    from postroom.formats.readers.einvoice import find_einvoices
    from postroom.formats.readers.embedded_pictures import has_pictures

    byte_count = len(content)
    content, format = _admit(content)
    facts = _measure(content, format)
    if facts.char_count == 0:
        raise UnreadableDocument(_NO_TEXT)
    common = {"format": format, "byte_count": byte_count, "has_sheets": bool(facts.sheet_count)}
    common |= {"has_pictures": has_pictures(content, format), "is_recording": format in AUDIO_FORMATS}
    common |= {"is_conversation": bool(facts.is_conversation)}
    return facts.model_copy(update=common | {"has_einvoice": any(find_einvoices(content))})


def einvoice_xml(content: bytes) -> bytes | None:
    """The CII, ZUGFeRD 1 or UBL invoice that the file is, or that a PDF or a mail carries. Two are refused."""
    from postroom.formats.readers.einvoice import only_einvoice

    return only_einvoice(content)


def attachments(content: bytes) -> list[tuple[str, bytes]]:
    """The name and bytes of each file attached to a mail, or to a mail that it forwards."""
    from postroom.formats.readers.mail import Mail

    content = unwrapped(content)
    return (
        [(file.name, file.content) for file in Mail(content).attachments] if sniff(content) == "eml" else []
    )


def page_image(
    content: bytes, page: int, *, longest_side: int = 1568, turn: float | None = None
) -> "Image | None":
    """A picture of a page, turned as its word boxes are; None if it has none. Pages count from 1.

    Given the `turn` that the page was read with, it needs no OCR to line up.
    """
    content, format = _admit(content)
    if format == "pdf":
        from postroom.formats.readers.pdf import pdf_page

        return pdf_page(content, page, longest_side, turn)
    if format in IMAGE_FORMATS:
        from postroom.formats.readers.image import image_page

        return image_page(content, page, longest_side, turn)
    if format == "eml":
        from postroom.formats.readers.mail_text import mail_page

        return mail_page(content, page, longest_side, turn)
    return None


def picture_count(content: bytes) -> int:
    """How many pages `page_image` has a picture of. Nothing is read, so a page with no text counts too."""
    content, format = _admit(content)
    if format == "pdf":
        from postroom.formats.readers.pdf_file import open_pdf

        with open_pdf(content) as pdf:
            return len(pdf)
    if format in IMAGE_FORMATS:
        from postroom.formats.readers.page_pictures import Pictures

        return len(Pictures(content))
    if format == "eml":
        from postroom.formats.readers.mail_text import mail_page_count

        return mail_page_count(content)
    return 0


def sheets(content: bytes) -> list[Sheet]:
    """The typed cells of a workbook or a CSV file."""
    content, format = _admit(content)
    if format == "xlsx":
        from postroom.formats.readers.xlsx import xlsx_sheets

        return xlsx_sheets(content)
    if format in ("csv", "text"):  # one column has no separator
        from postroom.formats.readers.csv import csv_sheet

        return [csv_sheet(content)]
    raise UnreadableDocument(f"Only XLSX and CSV files have sheets, and this file's format is {format}.")


def _admit(content: bytes) -> tuple[bytes, str]:
    content = unwrapped(content)
    format = sniff(content)
    if format == "unknown":
        raise UnreadableDocument(why_unknown(content))
    if format in _TEXT_FORMATS:
        limits.TEXT_BYTES.check(len(content))
    return content, format


def _measure(content: bytes, format: str) -> Facts:
    if format == "zip":
        return Facts()
    if format in AUDIO_FORMATS:
        return Facts(has_text_layer=False, is_scanned=False, has_headings=False, has_tables=False)
    if format == "pdf":
        from postroom.formats.readers.pdf import probe_pdf

        return probe_pdf(content)
    if format in IMAGE_FORMATS:
        from postroom.formats.readers.image import probe_image

        return probe_image(content)
    if format == "eml":
        from postroom.formats.readers.mail_text import probe_mail

        return probe_mail(content)
    from postroom.formats.conversation import turns_of

    text = read(content)
    return Facts(
        has_tables=any(unit.kind == "row" for unit in text.units),
        is_conversation=bool(turns_of(text)),
        page_count=len(text.pages) or None,
        char_count=len(str(text)),
        unit_count=len(text.units),
        sheet_count={"xlsx": len(text.pages), "csv": 1}.get(format),
        has_text_layer=True,
        is_scanned=False,
        has_headings=any(unit.level for unit in text.units),
    )
