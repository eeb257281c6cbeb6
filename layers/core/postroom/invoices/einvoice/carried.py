"""The e-invoices in a file, as far as splitting the file needs to know them."""

from postroom.errors import Rejected
from postroom.formats.readers.einvoice import find_einvoices
from postroom.invoices.einvoice import read_einvoice
from postroom.splitting.document_classes import DocumentClass
from postroom.splitting.einvoices import Carried


def carried_by(content: bytes) -> list[Carried]:
    """The different e-invoices that a file is or carries."""
    found: dict[object, Carried] = {}
    for _, xml in find_einvoices(content):
        try:
            data = read_einvoice(xml).data
        except Rejected:
            data = {}
        kind: DocumentClass = "credit_note" if data.get("document_type") == "credit_note" else "invoice"
        each = Carried(xml, data.get("invoice_number", ""), data.get("total"), kind)
        found.setdefault(each[1:] if each.number else xml, each)
    return list(found.values())
