"""Reads a document, whatever its format. The bytes alone decide how."""

from postroom.documents import limits
from postroom.documents.facts import Facts
from postroom.documents.formats import sniff
from postroom.documents.read.draft import Draft
from postroom.documents.read.einvoice import einvoice_xml, find_einvoices
from postroom.documents.text import Text
from postroom.errors import UnreadableDocument

__all__ = ["einvoice_xml", "probe", "read"]


def read(content: bytes) -> Text:
    from postroom.documents.read import docx, pdf, plain, xml

    limits.BYTES.check(len(content))
    format, draft = sniff(content), Draft()
    if format == "unknown":
        raise UnreadableDocument("The file is empty or of an unknown format.")
    readers = {"pdf": pdf.read_pdf, "docx": docx.read_docx, "xml": xml.read_xml}
    readers.get(format, plain.read_plain)(content, draft)
    return draft.finish(format)


def probe(content: bytes) -> Facts:
    text = read(content)
    return Facts(
        format=text.format,
        byte_count=len(content),
        page_count=len(text.pages) or None,
        char_count=len(str(text)),
        has_text_layer=bool(text.units),
        is_scanned=False,
        has_sheets=False,
        has_headings=any(unit.level for unit in text.units),
        has_einvoice=any(find_einvoices(content)),
    )
