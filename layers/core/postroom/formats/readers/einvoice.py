"""Finds the e-invoice XML that a file is, or carries."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers.wrappers import unwrapped
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from postroom.formats.readers.xml import Element


class Syntax(NamedTuple):
    """How a syntax is known, and where it says which invoice it is. Paths go by local name."""

    family: str  # the module of `invoices.einvoice` that reads it
    roots: tuple[str, ...]
    identity: str  # the paths of its number and total
    namespace: str = ""  # how that begins, where the root's name is not enough
    child: str = ""  # or an element that the root has
    lot: str = ""  # the path of each invoice, if one file may hold several


_SYNTAXES = (
    Syntax(
        "en16931",
        ("Invoice", "CreditNote"),
        "ID LegalMonetaryTotal/TaxInclusiveAmount",
        namespace="urn:oasis:names:specification:ubl:schema:xsd:",
    ),
    Syntax(
        "en16931",
        ("CrossIndustryInvoice", "CrossIndustryDocument"),
        "ExchangedDocument/ID HeaderExchangedDocument/ID */*/*/GrandTotalAmount",
    ),
    Syntax(
        "fatturapa",
        ("FatturaElettronica",),
        "*/*/DatiGeneraliDocumento/Numero */*/*/ImportoTotaleDocumento",
        lot="FatturaElettronicaBody",
    ),
    Syntax("ksef", ("Faktura",), "Fa/P_2 Fa/P_15", child="Fa"),
    Syntax(
        "facturae",
        ("Facturae",),
        "*/*/InvoiceHeader/InvoiceSeriesCode */*/InvoiceHeader/InvoiceNumber */*/InvoiceTotals/InvoiceTotal",
        lot="Invoices/Invoice",
    ),
    Syntax("isdoc", ("Invoice",), "ID LegalMonetaryTotal/TaxInclusiveAmount", namespace="http://isdoc.cz/"),
)
_ENVELOPE_DEPTH = 4
# In a root's name or namespace, or in the name of an element near the top.
_INVOICE = lazy_pattern(
    r"(?i)invoic|credit_?note|rechnung|gutschrift|fa[ck]tu+r|fattur|fatura|lasku|szamla|racun|comprobante|\bnfe|cfdi"
)
_TOTAL = lazy_pattern(
    r"(?i)total|amount|betrag|summ|import|montant|bedrag|belo[bp]|kwota|P_12_1|vNF|osszeg|iznos"
)


def only_einvoice(content: bytes) -> bytes | None:
    # One invoice often travels twice, in a PDF and beside it, and not always in the same syntax.
    invoices: dict[tuple[str, str], bytes] = {}
    for root, xml in find_einvoices(content):
        invoices.setdefault(_identity(root), xml)
    if len(invoices) > 1:
        names = ", ".join(f"{number} for {total}" for number, total in invoices)
        raise UnreadableDocument(
            f"The file carries {len(invoices)} e-invoices ({names}). Upload each on its own."
        )
    return next(iter(invoices.values()), None)


def find_einvoices(content: bytes) -> Iterator[tuple["Element", bytes]]:
    for root, xml in _xml_files(content):
        from lxml import etree

        for each in (single for whole in _unenveloped(root) for single in _one_by_one(whole)):
            yield each, xml if each is root else etree.tostring(each, encoding="utf-8", with_tail=False)


def unknown_syntaxes(content: bytes) -> list[str]:
    """A sentence for each XML file that looks like an invoice, but is in no syntax that is read."""
    from postroom.formats.readers.xml import local_name

    return [
        f"The XML looks like an invoice, but Postroom does not know its syntax ({local_name(root)[:80]})."
        for root, _ in _xml_files(content)
        if next(_unenveloped(root), None) is None and _looks_like_an_invoice(root)
    ]


def syntax_of(element: "Element") -> Syntax | None:
    from postroom.formats.readers.xml import elements_at

    namespace, _, name = str(element.tag).removeprefix("{").rpartition("}")
    fitting = (each for each in _SYNTAXES if name in each.roots and namespace.startswith(each.namespace))
    return next((each for each in fitting if not each.child or elements_at(element, each.child)), None)


def _identity(root: "Element") -> tuple[str, str]:
    from postroom.formats.readers.xml import elements_at

    syntax = syntax_of(root)
    assert syntax
    *number, total = (
        "".join((each.text or "").strip() for each in elements_at(root, path)[:1])
        for path in syntax.identity.split()
    )
    return "".join(number), total.rstrip("0").rstrip(".") if "." in total else total


def _xml_files(content: bytes) -> Iterator[tuple["Element", bytes]]:
    content = unwrapped(content)
    format = sniff(content)
    if format == "xml":
        from postroom.formats.readers.xml import parse_xml

        yield parse_xml(content), content
    elif format == "pdf":
        from postroom.formats.readers.pdf_file import embedded_files

        for _, file in embedded_files(content):
            if sniff(file) == "xml":
                # Where the XML is damaged the pages can still be read, and reading them warns of it.
                with suppress(UnreadableDocument):
                    yield from _xml_files(file)
    elif format == "eml":
        from postroom.formats.readers.mail import Mail

        for attachment in Mail(content).attachments:
            with suppress(UnreadableDocument):
                yield from _xml_files(attachment.content)


def _unenveloped(element: "Element", depth: int = 0) -> Iterator["Element"]:
    """The element if it is an invoice, or else those that it wraps, as Peppol's envelope or a signature does."""
    if syntax_of(element):
        yield element
    elif depth < _ENVELOPE_DEPTH:
        for child in element:
            yield from _unenveloped(child, depth + 1)


def _one_by_one(root: "Element") -> Iterator["Element"]:
    """Each invoice of a lot, under a copy of the lot's header."""
    from lxml import etree

    from postroom.formats.readers.xml import elements_at, local_name

    syntax = syntax_of(root)
    if not (syntax and syntax.lot and len(bodies := elements_at(root, syntax.lot)) > 1):
        yield root
        return
    *holders, _ = steps = syntax.lot.split("/")
    header = [each for each in root if local_name(each) not in (steps[0], "Signature")]
    limits.UNZIPPED_BYTES.check(len(bodies) * sum(len(etree.tostring(each)) for each in header))
    for body in bodies:
        single = holder = etree.Element(local_name(root))
        single.extend(map(deepcopy, header))
        for name in holders:
            holder = etree.SubElement(holder, name)
        holder.append(deepcopy(body))
        yield single


def _looks_like_an_invoice(root: "Element") -> bool:
    from postroom.formats.readers.xml import local_name

    near_the_top = (root, *islice(root, 20), *islice(root.iterfind("*/*"), 50))
    names = (name for each in root.iter("*") for name in (local_name(each), *each.keys()))
    return any(_INVOICE.search(str(each.tag)) for each in near_the_top) and any(
        _TOTAL.search(str(name)) for name in names
    )
