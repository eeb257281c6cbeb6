"""E-invoice XML, read into the shipped `invoice` shape. `formats.readers.einvoice` tells the syntaxes apart."""

from collections.abc import Callable
from pkgutil import resolve_name

from postroom.errors import Problem, Rejected
from postroom.formats.readers.einvoice import syntax_of
from postroom.formats.readers.xml import Element, local_name, parse_xml
from postroom.invoices.einvoice.values import EInvoice

__all__ = ["NET_SUMS", "EInvoice", "read_einvoice"]

# A page may print its lines with their tax, so the `invoice` schema allows for that. In XML they are net.
_NET = ["subtotal", "-allowances?", "charges?", "tax?"]
NET_SUMS = {
    "x-checks": [
        {"when": "subtotal", "sum": ["line_items[].amount"], "equals": "subtotal"},
        {"anyOf": [{"sum": terms, "equals": "total"} for terms in (_NET, [*_NET, "rounding"])]},
    ]
}


def read_einvoice(xml: bytes) -> EInvoice:
    """Reads what the XML states, and nothing more. Raises `Rejected` for a malformed value."""
    root = parse_xml(xml)
    if not (syntax := syntax_of(root)):
        raise Rejected([Problem("", f"the XML is a {local_name(root)}, which is no e-invoice")])
    read: Callable[[Element], EInvoice] = resolve_name(f"{__name__}.{syntax.family}:read")
    return read(root)
