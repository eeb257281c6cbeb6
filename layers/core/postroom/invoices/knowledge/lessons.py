"""What an accepted record shows of its document's layout and of its issuer. What is printed is kept as digests."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from postroom.invoices.identity import compact

PAYABLE = "payable"
# The share of a lesson's labels that a page must have, by whether it is from the same issuer.
_SAME_LAYOUT = {True: 0.5, False: 0.6}
_FEWEST_LABELS = 6  # with fewer, many issuers' invoices look alike
_DRIFT = 15  # points by which a scan may be shifted
Labels = dict[str, int]  # with the left edge of each


@dataclass(frozen=True)
class Lesson:
    kind: str
    by_person: bool
    layout: Labels
    cues: dict[str, list[str]]  # for each field; under "", those of values that a person took out
    party: dict[str, str]  # the issuer's name as the record has it, under its field
    issuer: list[str]  # the names, or else the contacts, that each page of this issuer has
    names: list[str]  # those that the page might have meant for the issuer's
    vat_ids: list[str]
    spellings: dict[str, str]  # what was typed, by the digest of what is printed
    titles: list[str]
    document_type: str
    currency: str
    prints_currency: bool  # beyond doubt, as `$` does not
    day_first: bool | None
    decimal_mark: str | None
    number_shape: str
    excused: list[str] = field(default_factory=list)  # the sums that do not apply to this layout

    def fit(self, labels: Labels, *, same_issuer: bool) -> float:
        """How much of the layout a page has, or 0. Another issuer's page must have the labels in their places."""
        shared = [each for each in self.layout if each in labels]
        if not same_issuer:
            placed = [each for each in shared if abs(labels[each] - self.layout[each]) <= _DRIFT]
            shared = placed if len(placed) >= (_FEWEST_LABELS if self.kind == PAYABLE else 1) else []
        share = len(shared) / len(self.layout) if self.layout else same_issuer
        return share if share >= _SAME_LAYOUT[same_issuer] else 0

    def is_like(self, other: "Lesson") -> bool:
        """Whether the other is of the same issuer and layout, and finds each value that both know in one place."""
        agree = all(set(own) & set(other.cues[name]) for name, own in self.cues.items() if name in other.cues)
        is_same = all(
            vars(self)[each] == vars(other)[each] for each in ("kind", "party", "currency", "document_type")
        )
        is_same &= self.day_first in (None, other.day_first)
        return agree and is_same and bool(other.fit(self.layout, same_issuer=True))


def kind_of(title: str, is_payable: bool) -> str:
    """Schemas of what is paid share their lessons. Any other has its own."""
    return PAYABLE if is_payable else f"titled {title}"


def kept_apart(kind: str, marks: Iterable[str]) -> list[str]:
    """The marks under which a team's own kind keeps its lessons, so that they take no other kind's place."""
    return [f"{kind}/{each}" for each in marks]


def hidden(text: str) -> str:
    """A digest of a text's letters and digits."""
    return hashlib.sha256(compact(text).encode(errors="replace")).hexdigest()[:12]


def digest(label: str) -> str:
    """A digest of a label's letters alone, since a rate or a date may be part of it."""
    return hidden(re.sub(r"\d", "", label))


def shape(code: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d]", "A", code))


def layout_marks(labels: Labels, count: int) -> list[str]:
    """Pairs of its least digests, by which a layout is looked up. Like pages share most of them."""
    return [f"layout:{one}{other}" for one, other in pairwise(sorted(labels))][:count]
