"""The label of a code or a date: the words before it, beside it or above it, and what they say."""

import re
from functools import lru_cache
from typing import NamedTuple

from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.vocabulary import gist
from postroom.patterns import lazy_pattern

_SENSES = {
    **{each: each for each in ("number", "date", "issue", "created", "reference", "order", "cited", "days")},
    **{
        each: each
        for each in ("payment_reference", "early_payment", "your", "document", "invoice", "receipt")
    },
    **dict.fromkeys(("other_thing", "related_document", "never_invoice", "buyer", "seller", "paid"), "other"),
    **dict.fromkeys(("phone", "tax_number", "bank_details", "own_details", "street"), "contact"),
    **dict.fromkeys(("link", "dated", "before_date", "copy", "particle"), ""),
    **{"of_invoice": "invoice", "credit_note": "credit_note", "due_date": "due", "total": "other"},
    **{"corrected": "cited", "cancellation": "credit_note"},
}
_AMONG = frozenset(_SENSES)
_WORDING = lazy_pattern(r"[^\W\d]|[#№]")
# A label starts after the value before it, or after a separator.
_LAST_LABEL = lazy_pattern(r".*(?:\d\S*\s|\s-\s(?=.*\w)|[|·•;]|[a-z]{4}\. (?=\w+ \w))", re.DOTALL)


class Label(NamedTuple):
    where: str
    text: str
    senses: frozenset[str]
    unknown: int


def label_features(layout: Layout, spot: Spot, kind: str) -> tuple[str, set[str]]:
    """The likeliest label of a spot, and the features of that label."""
    labels = [
        _understood(where, text, kind) for where, text in _around(layout, spot) if _WORDING.search(text)
    ]
    if not labels:
        return "", {"label:none"}
    # Words in the value's own cell are its label. Otherwise a known label comes before an unknown one.
    label = labels[0] if labels[0].where == "before" else min(labels, key=_obscurity)
    if label.where == "before" and label.senses == {"number"} and not label.unknown:
        # `Order` and `No. 12` may be set so far apart that they make two cells.
        left = next((each.text for each in labels if each.where == "left"), "")
        whole = _understood("before", f"{left} {label.text}", kind)
        label = whole if whole.senses == {"order", "number"} and not whole.unknown else label
    said = "+".join(sorted(label.senses)) or ("unknown" if label.unknown else "link")
    features = {f"label:{said}", f"unknown:{min(label.unknown, 3)}", f"{label.where}:{bool(label.senses)}"}
    features |= {f"says:{sense}" for sense in label.senses}
    if label.unknown:
        features |= {f"unknown&{sense}" for sense in label.senses}
    # `No.` and `Date` are of whatever is named next to them.
    if label.senses <= {"number", "date", "reference"} and not label.unknown:
        for other in labels:
            if other is not label:
                features |= {f"context:{other.where}:{sense}" for sense in other.senses - label.senses}
    return label.text.strip(" :.#"), features


def _obscurity(label: Label) -> tuple[bool, bool, int]:
    return label.where in ("earlier", "taken"), not label.senses, min(label.unknown, 2)


@lru_cache(maxsize=1024)
def _understood(where: str, text: str, kind: str) -> Label:
    said = gist(text, _AMONG)
    # Short words such as `de` and `to` name a party only by themselves.
    meanings = gist(re.sub(r"\b(?:de|da|to|for|an?|van|von|from|till?|fra)\b", "", text), _AMONG).meanings
    meanings = said.meanings - ({"buyer", "seller"} - meanings)
    senses = {_SENSES[meaning] for meaning in meanings} - {""}
    if senses & {"due", "payment_reference", "credit_note"} and "other_thing" not in meanings:
        senses -= {"other"}  # `Payment due`
    if kind == "corrected" and kind in meanings:
        senses = senses - {"cited"} | {kind}
    if kind in senses or (kind == "receipt" and "invoice" in senses):
        senses = senses - {kind, "invoice", "receipt", "document"} | {"own"}
    return Label(where, text, frozenset(senses), said.unknown)


def _around(layout: Layout, spot: Spot) -> list[tuple[str, str]]:
    cell = spot.cell
    before = cell.plain[max(0, spot.start - 120) : spot.start]
    label = _tail(before)
    earlier = before[: len(before) - len(label)]
    found = [("before", label), ("earlier", earlier)]
    if not earlier and (left := layout.left(cell)):
        further = layout.left(left)
        is_far = cell.box.left - left.box.right > 22 * cell.height and layout.has_boxes
        found.append(("far" if is_far else "left", _tail(left.plain[-120:])))
        found.append(
            (
                "earlier",
                " ".join(
                    each.plain[-60:]
                    for each in (further, left)
                    if each and (each is further or each.has_digit)
                ),
            )
        )
    if not earlier and (above := layout.above(cell, reach=3)) and not above.has_digit:
        right = layout.right(above)
        is_taken = (
            right
            and right.has_digit
            and (above.plain.endswith(":") or right.box.left - above.box.right < 8 * above.height)
        )
        found.append(("taken" if is_taken else "above", _over(above, cell, layout)))
    return found


def _over(heading: Cell, cell: Cell, layout: Layout) -> str:
    """The part of a heading that is over the cell, since headings set close together make one cell."""
    if heading.words and sum(each.overlap(heading.box) > 0 for each in layout.rows[cell.row]) > 1:
        row = layout.rows[cell.row]
        own = [
            word.text for word in heading.words if max(row, key=lambda each: each.overlap(word.box)) is cell
        ]
        start = heading.text.find(" ".join(own))
        return heading.plain[start : start + len(" ".join(own))] if start >= 0 else ""
    return heading.plain[:120]


def _tail(text: str) -> str:
    return text[cut.end() :] if (cut := _LAST_LABEL.match(text + " ")) else text
