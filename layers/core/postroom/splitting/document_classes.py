"""What kind of document a text is, by what it calls itself."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, cast

from postroom.formats.text import Text, Unit
from postroom.splitting import vocabulary
from postroom.splitting.headings import LABEL, NUMBERED, PAYABLE, Heading, headings

DocumentClass = Literal[
    "invoice", "credit_note", "receipt", "reminder", "quote", "order", "delivery_note", "statement", "other"
]
# Those that look like an invoice and are none, each as a sentence names it.
NOT_TO_PAY: dict[DocumentClass, str] = {
    "reminder": "a reminder",
    "quote": "a quote or a pro forma invoice",
    "order": "an order",
    "delivery_note": "a delivery note",
    "statement": "a statement",
}
_FIRST_PAGES = 3  # a cover letter or a blank page may come first
_MOST_LINES = 150


def classify(text: Text) -> DocumentClass:
    """The document's class, by its first pages. A mail has its attachment's, if that has pages."""
    pages = by_page(text)[:_FIRST_PAGES]
    for units in [*pages, [unit for unit in text.units if unit.page is None]]:
        if (found := titled(tuple(units))[0]) != "other":
            return found
    return "other"


def by_page(text: Text) -> list[list[Unit]]:
    pages: list[list[Unit]] = [[] for _ in text.pages]
    for unit in text.units:
        if unit.page:
            pages[unit.page - 1].append(unit)
    return pages


@lru_cache(maxsize=_FIRST_PAGES + 1)  # splitting a file, classing it and reading it each ask
def titled(units: tuple[Unit, ...]) -> tuple[DocumentClass, tuple[Heading, ...]]:
    """A page's class, and its headings."""
    found = tuple(headings(units))
    return _class_of(units, found), found


def _class_of(units: Sequence[Unit], found: Sequence[Heading]) -> DocumentClass:
    words = vocabulary.fold(" ".join(unit.text[:500] for unit in units[:_MOST_LINES]))
    # Every shop's invoice has an order number, so that alone makes no order.
    best = next(
        (
            each
            for each in found
            if each.weight >= (NUMBERED if each.kind in ("order", "delivery_note") else LABEL)
            or each.kind == "invoice"
        ),
        None,
    )
    if (not best or best.weight < NUMBERED + 1) and vocabulary.OVERDUE.search(words):
        return "reminder"
    if (
        (not best or best.kind in PAYABLE)
        and not (best and best.kind == "credit_note")
        and _is_from_a_till(words)
    ):
        return "receipt"
    return cast(DocumentClass, best.kind) if best else "other"


def _is_from_a_till(words: str) -> bool:
    return len(set(vocabulary.TILL.findall(words))) > 1 and bool(vocabulary.AMOUNT.search(words))
