"""Finds the e-invoice XML that a file is, or carries."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import TYPE_CHECKING

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers.wrappers import unwrapped

if TYPE_CHECKING:
    from postroom.formats.readers.xml import Element

_UBL = "{urn:oasis:names:specification:ubl:schema:xsd:"
_NUMBER_PATHS = {
    "CrossIndustryInvoice": "{*}ExchangedDocument/{*}ID",
    "CrossIndustryDocument": "{*}HeaderExchangedDocument/{*}ID",
    "Invoice": "{*}ID",
    "CreditNote": "{*}ID",
    "FatturaElettronica": ".//{*}DatiGeneraliDocumento/{*}Numero",
}
_TOTAL_PATHS = (
    ".//{*}GrandTotalAmount",
    "{*}LegalMonetaryTotal/{*}TaxInclusiveAmount",
    ".//{*}ImportoTotaleDocumento",
)


def only_einvoice(content: bytes) -> bytes | None:
    from postroom.formats.readers.xml import local_name

    # One invoice often travels twice, in a PDF and beside it, and not always in the same syntax.
    invoices: dict[tuple[str, str], bytes] = {}
    for root, xml in find_einvoices(content):
        number = (root.findtext(_NUMBER_PATHS[local_name(root)]) or "").strip()
        total = "".join(root.findtext(path) or "" for path in _TOTAL_PATHS).strip()
        invoices.setdefault((number, total.rstrip("0").rstrip(".") if "." in total else total), xml)
    if len(invoices) > 1:
        names = ", ".join(f"{number} for {total}" for number, total in invoices)
        raise UnreadableDocument(
            f"The file carries {len(invoices)} e-invoices ({names}). Upload each on its own."
        )
    return next(iter(invoices.values()), None)


def find_einvoices(content: bytes) -> Iterator[tuple["Element", bytes]]:
    content = unwrapped(content)
    format = sniff(content)
    if format == "xml":
        yield from _in_xml(content)
    elif format == "pdf":
        from postroom.formats.readers.pdf_file import embedded_files

        for _, file in embedded_files(content):
            if sniff(file) == "xml":
                # Where the XML is damaged the pages can still be read, and reading them warns of it.
                with suppress(UnreadableDocument):
                    yield from _in_xml(file)
    elif format == "eml":
        from postroom.formats.readers.mail import Mail

        for attachment in Mail(content).attachments:
            with suppress(UnreadableDocument):
                yield from find_einvoices(attachment.content)


def _in_xml(content: bytes) -> Iterator[tuple["Element", bytes]]:
    from lxml import etree

    from postroom.formats.readers.xml import local_name, parse_xml

    root = parse_xml(content)
    if _is_invoice(root) and len(bodies := root.findall("{*}FatturaElettronicaBody")) > 1:
        limits.UNZIPPED_BYTES.check(len(bodies) * len(etree.tostring(root[0])))
        for body in bodies:  # a lot of invoices under one header
            single = etree.Element(root.tag)
            single.extend(deepcopy(each) for each in (*root.findall("{*}FatturaElettronicaHeader")[:1], body))
            yield single, etree.tostring(single, encoding="utf-8")
    elif _is_invoice(root):
        yield root, content
    elif local_name(root) == "StandardBusinessDocument":  # Peppol's envelope
        for child in filter(_is_invoice, root):
            yield child, etree.tostring(child, encoding="utf-8", with_tail=False)


def _is_invoice(element: "Element") -> bool:
    from postroom.formats.readers.xml import local_name

    name = local_name(element)
    return name in _NUMBER_PATHS and (
        name.startswith(("CrossIndustry", "Fattura")) or str(element.tag).startswith(_UBL)
    )
