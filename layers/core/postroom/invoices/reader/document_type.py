"""Whether a document is an invoice, a credit note or a receipt, and still in force."""

import re
from typing import NamedTuple

from postroom.formats.printed import fold
from postroom.invoices.reader.cells import Cell, Layout, Unclear
from postroom.invoices.reader.vocabulary import find, gist, is_only
from postroom.splitting.document_classes import NOT_TO_PAY, DocumentClass

_PAYABLE = ("credit_note", "invoice", "receipt")
_NEVER = ("reminder", "never_invoice")
_TITLES = (*_NEVER, "credit_note", "cancellation", "invoice", "receipt", "related_document", "order")
_IN_TITLE = frozenset(
    {*_TITLES, "copy", "before_title", "number", "link", "date", "cited", "corrected", "dated"}
)
# How plainly a cell names its document.
_LABEL, _NUMBERED, _ALONE, _LARGE = 1, 2, 3, 3


class Title(NamedTuple):
    weight: int
    kind: str
    cell: Cell


def find_title(layout: Layout, cells: list[Cell], table_start: int, cancels: bool) -> Title | None:
    """The most prominent title, since an invoice may cite an order, and a reminder cites an invoice.

    `Cancellation` is a title only if the document `cancels` an invoice that it names, and has no other.
    """
    titles = [title for cell in cells if len(cell.text) < 100 and (title := _as_title(layout, cell))]
    is_titled = any(title.weight >= _ALONE and title.kind in _PAYABLE for title in titles)
    titles = [
        title._replace(kind="credit_note") if title.kind == "cancellation" else title
        for title in titles
        if title.kind != "cancellation" or (cancels and not is_titled)
    ]
    head = [title for title in titles if title.cell.row < table_start]
    for title in head:
        if title.kind in _NEVER and (
            title.weight > _LABEL or not any(each.weight > _NUMBERED for each in head)
        ):
            return title
    titles = head or [title for title in titles if title.kind in _PAYABLE or title.weight > _ALONE]
    # In small type, `Delivery note` is a box on an invoice's form.
    own = [
        title
        for title in titles
        if title.kind in _PAYABLE
        or title.weight > _ALONE
        or (title.weight == _ALONE and len(layout.rows[title.cell.row]) == 1 and title.cell.row < 8)
    ]
    best = max(own or titles, key=lambda title: (title.weight, -_TITLES.index(title.kind)), default=None)
    if best and best.weight <= _NUMBERED:  # a credit note's labels cite an invoice, and seldom the reverse
        return next((title for title in own if title.kind == "credit_note"), best)
    return best


def _as_title(layout: Layout, cell: Cell) -> Title | None:
    plain = cell.plain.replace(" ", "") if re.fullmatch(r"(?:\w ){3,}\w", cell.plain) else cell.plain
    words = re.split(r"\S*\d", re.sub(r"^\W*\d\. ?", "", plain))[0] if cell.has_digit else plain
    if not (said := gist(words, _IN_TITLE)).meanings:
        return None
    is_large = layout.is_large(cell)
    kind = next((kind for kind in _TITLES if kind in said.meanings), None)
    if (
        not kind
        or (said.unknown > (3 if is_large or kind in _NEVER else 1))
        or (said.unknown and find(words, "legal_form"))
    ):
        return None
    if said.meanings & {"cited"} and not said.meanings & {"copy", "corrected", *_NEVER, "credit_note"}:
        return None
    right = layout.right(cell)
    is_field = (
        ":" in cell.text or "date" in said.meanings or (said.unknown and not is_large and kind not in _NEVER)
    )
    if "date" in said.meanings and kind not in _PAYABLE:
        return None
    is_numbered = (
        words != plain or "number" in said.meanings or (right and not is_large and right.text[0].isdigit())
    )
    weight = _LABEL if is_field else _NUMBERED if is_numbered else _ALONE
    return Title(weight + _LARGE * (is_large and not is_field), kind, cell)


def document_type(
    layout: Layout,
    head: list[Cell],
    title: Title | None,
    found_class: DocumentClass,
    vendor: str,
    taught: str,
) -> str:
    """`invoice` or `credit_note`, or raises `Unclear`. `head` is above the table; `taught` is a lesson's type."""
    if title and title.kind not in _PAYABLE:
        raise Unclear(f"the document is headed {title.cell.text!r}, so it is no invoice or credit note")
    if found_class in NOT_TO_PAY and not (title and title.weight >= _ALONE and found_class != "reminder"):
        raise Unclear(f"the document is {NOT_TO_PAY[found_class]}, and no invoice")
    for cell in layout.cells:
        is_stamp = is_only(cell.plain.rpartition(":")[2], "void") and (layout.is_large(cell) or cell in head)
        if is_stamp or find(cell.plain, "disclaimer"):
            raise Unclear(f"the document says {cell.text[:80]!r}, so it is no ordinary invoice")
    if taught and not (title and title.weight >= _ALONE):
        return taught
    if found_class == "receipt" and not (title and title.kind == "credit_note"):
        return "invoice"
    if not title:
        raise Unclear("nothing calls the document an invoice or a credit note")
    # With only a small `Invoice no.` to go by, a headline that is not the seller's name may be the title.
    for cell in head if title.weight < _ALONE else ():
        words = [word for word in re.findall(r"[^\W\d]{4,}", cell.plain) if not is_only(word, "section")]
        is_headline = cell.height > 1.4 * layout.text_height and not re.search(r"\d", cell.plain)
        if is_headline and words and not any(word in fold(vendor) for word in words):
            raise Unclear(f"the document is headed {cell.text!r}, which may not be an invoice")
    return "credit_note" if title.kind == "credit_note" else "invoice"
