"""Blocks of address lines, and the labels that say whose they are."""

import re
from collections.abc import Iterator
from functools import lru_cache

from postroom.invoices.reader.cells import Cell, Layout
from postroom.invoices.reader.names import PARTIES, has_postcode, is_a_company, name_in
from postroom.invoices.reader.vocabulary import find, gist, is_only, terms

_CONTACTS = ("attention", "honorific")
_IN_LABEL = frozenset({*PARTIES, "about_party", "name", "particle"})


@lru_cache(maxsize=1024)
def label_in(plain: str) -> tuple[str, int]:
    """The party that a cell's label introduces, and where the text after the label starts."""
    head, colon, _ = plain.partition(":")
    is_name = re.search(r"[\d#]", head) or (is_a_company(head) and not colon) or find(head, "number")
    for said in () if is_name else (gist(part[:60], _IN_LABEL) for part in (head, head.split("/")[0])):
        if not said.unknown and (party := next((each for each in PARTIES if each in said.meanings), "")):
            return party, len(head) + len(colon)
    # With no colon, only a label of several words is safe.
    for start, end, party in (term for term in terms(plain) if term.meaning in PARTIES):
        is_phrase = re.search(r"[ .]", plain[start:end])
        is_brand = party == "honorific" and find(plain, "legal_form")  # `Mr Fix Ltd`
        opens = not start and (is_phrase or party in _CONTACTS) and not is_brand
        if opens or (is_phrase and party in ("seller", "payee", "operator")):
            return party, len(plain) - len(plain[end:].lstrip(".: "))
    return "", 0


def labelled_lines(layout: Layout, label: Cell, body: range) -> Iterator[tuple[Cell, str]]:
    """The lines that a label introduces, each with the party and its place among them."""
    party, start = label_in(label.plain)
    # Below the table, `To` opens a payment slip. After a town, `DE` is a country.
    if not party or (label.row >= body.stop and len(label.plain[:start].strip(": ")) < 5):
        return
    if len(label.text) == 2 and (above := layout.above(label, reach=0.8)) and has_postcode(above.plain):
        return
    first, right = (
        label if label.text[start:].strip() else _first_line(layout, label, body),
        layout.right(label),
    )
    for place, cell in enumerate(block_from(layout, first, body) if first else ()):
        if place and first is right and (left := layout.left(cell)) and left.overlap(label.box) > 0:
            break  # this line has a label of its own
        if cell is label or not label_in(cell.plain)[0]:
            yield cell, f"{party}:{min(place, 2)}"


def _first_line(layout: Layout, label: Cell, body: range) -> Cell | None:
    under, right = layout.below(label, reach=2.2), layout.right(label)
    # A form has a row for each detail, one of which is the name.
    form = block_from(layout, under, body, reach=2.2)[:4] if under else []
    named = next((layout.right(cell) for cell in form if is_only(cell.plain, "name")), None)
    under = None if under and _opens_another(under) else under
    is_beside = right and not label_in(right.plain)[0] and name_in(right.text)
    return named or (right if is_beside and not (under and name_in(under.text)) else under)


def _opens_another(cell: Cell) -> bool:
    return label_in(cell.plain)[0] not in ("", *_CONTACTS)


def block_from(layout: Layout, cell: Cell, body: range, reach: float = 1.1) -> list[Cell]:
    """A cell and the lines that follow closely below it."""
    block, is_complete = [cell], has_postcode(cell.plain)
    while len(block) < 9 and (under := layout.below(block[-1], reach if is_complete else reach + 0.9)):
        if under.row in body or _opens_another(under):
            break
        if is_complete:
            is_detail = find(under.plain, "own_details", "phone", "tax_number", "bank_details")
            is_apart = not is_detail and bool(name_in(under.text) or find(under.plain, "invoice"))
        else:  # after a wide gap, only what looks like more of the address belongs to it
            is_more = abs(under.box.left - cell.box.left) <= 3 and under.has_digit and ":" not in under.text
            is_apart = not (is_more or layout.below(block[-1], reach + 0.3))
        if is_apart:
            break
        block.append(under)
        is_complete |= has_postcode(under.plain)
    return block
