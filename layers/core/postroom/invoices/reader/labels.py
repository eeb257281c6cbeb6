"""The label of a code or a date: the words before it, beside it or above it, and what they say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from postroom.invoices.reader.cells import Layout, Spot
from postroom.invoices.reader.ranker import letters
from postroom.invoices.reader.vocabulary import gist
from postroom.patterns import lazy_pattern

_SENSES = {
    **{each: each for each in ("number", "date", "issue", "created", "reference", "order", "cited", "days")},
    **{each: each for each in ("payment_reference", "early_payment", "your", "document", "invoice")},
    **dict.fromkeys(("other_thing", "related_document", "never_invoice", "buyer", "seller", "paid"), "other"),
    **dict.fromkeys(("phone", "tax_number", "bank_details", "own_details", "street"), "contact"),
    **dict.fromkeys(("link", "dated", "before_date", "copy", "particle"), ""),
    **{"of_invoice": "invoice", "credit_note": "credit_note", "due_date": "due", "total": "other"},
    **{"receipt": "receipt", "corrected": "corrected", "cancellation": "credit_note"},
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
    """The likeliest label of a spot, and the features of all the words around it."""
    labels = [
        _understood(where, text, kind) for where, text in _around(layout, spot) if _WORDING.search(text)
    ]
    if not labels:
        return "", {"label:none"}
    # Words in the value's own cell are its label. Otherwise a known label comes before an unknown one.
    label = labels[0] if labels[0].where == "before" else min(labels, key=_obscurity)
    # `No.` and `Date` are of whatever is named next to them.
    is_open = label.senses <= {"number", "date", "reference"} and not label.unknown
    others = (each for each in labels if each is not label)
    context = {f"context:{each.where}:{sense}" for each in others if is_open for sense in each.senses}
    return label.text.strip(" :.#"), context.union(_features(label))


@lru_cache(maxsize=1024)
def _features(label: Label) -> frozenset[str]:
    said = "+".join(sorted(label.senses)) or ("unknown" if label.unknown else "link")
    features = {f"label:{said}", f"unknown:{min(label.unknown, 3)}", f"{label.where}:{bool(label.senses)}"}
    is_plain = label.where in ("before", "left", "far", "above") and not label.unknown
    is_plain &= not label.senses & {"own", "issue", "document"}
    features |= {"foreign"} if is_plain and label.senses & {"other", "order", "due", "contact"} else set()
    return letters(label.text).union(features, (f"says:{sense}" for sense in label.senses))


def _obscurity(label: Label) -> tuple[bool, bool, int]:
    return label.where in ("earlier", "taken", "upper", "below"), not label.senses, min(label.unknown, 2)


@lru_cache(maxsize=1024)
def _understood(where: str, text: str, kind: str) -> Label:
    said = gist(text, _AMONG)
    # Short words such as `de` and `to` name a party only by themselves.
    meanings = gist(re.sub(r"\b(?:de|da|to|for|an?|van|von|from|till?|fra)\b", "", text), _AMONG).meanings
    meanings = said.meanings - ({"buyer", "seller"} - meanings)
    senses = {_SENSES[meaning] for meaning in meanings} - {""}
    if senses & {"due", "payment_reference", "credit_note"} and "other_thing" not in meanings:
        senses -= {"other"}  # `Payment due`
    if kind in senses or (kind == "receipt" and "invoice" in senses):
        senses = senses - {kind, "invoice", "receipt", "document"} | {"own"}
    # A label in two languages is understood if one of them is.
    parts = (gist(part, _AMONG) for part in text.split("/"))
    unknown = min((each.unknown for each in parts if each.meanings), default=said.unknown)
    return Label(where, text, frozenset(senses), unknown)


def _around(layout: Layout, spot: Spot) -> Iterator[tuple[str, str]]:
    cell = spot.cell
    before = cell.plain[max(0, spot.start - 120) : spot.start]
    yield "before", (label := _tail(before))
    if earlier := before[: len(before) - len(label)]:
        yield "earlier", earlier
    elif left := layout.beside(cell):
        is_far = cell.box.left - left.box.right > 22 * cell.height and layout.has_boxes
        yield "far" if is_far else "left", _tail(left.plain[-120:])
        further = [layout.left(left), left if left.has_digit else None]
        yield "earlier", " ".join(each.plain[-60:] for each in further if each)
    if (above := layout.above(cell, reach=3)) and not above.has_digit:
        right = layout.right(above)
        is_near = right and (above.plain.endswith(":") or right.box.left - above.box.right < 8 * above.height)
        yield "taken" if is_near and right and right.has_digit else "above", layout.part_over(above, cell)
        if (upper := layout.above(above, reach=0.6)) and not upper.has_digit:
            yield "upper", upper.plain[:60]
    elif not label and (below := layout.below(cell, reach=0.9)) and len(below.plain) < 25:
        lower = layout.below(below, reach=0.9)  # which it may be the label of
        if not any(each and each.has_digit for each in (below, lower)):
            yield "below", below.plain


def _tail(text: str) -> str:
    return text[cut.end() :] if (cut := _LAST_LABEL.match(text + " ")) else text
