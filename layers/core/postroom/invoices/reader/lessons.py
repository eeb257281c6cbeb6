"""What one corrected invoice shows of its vendor's layout. A lesson holds digests of labels, and no amount,
number, date or name."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from postroom.invoices.reader.cells import Layout, Spot
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.ranker import Candidate

_MOST_LABELS = 60
_SAME_LAYOUT = 0.6  # the share of a lesson's labels that a page must have


@dataclass(frozen=True)
class Lesson:
    vendor: str  # the digest of the name as it is printed
    layout: list[str]  # the cues of the page
    cues: dict[str, list[str]]  # for each field
    headline: str
    document_type: str
    currency: str = ""  # only to choose among those that a symbol may mean
    day_first: bool | None = None

    def fit(self, cues: set[str]) -> float:
        return len(cues.intersection(self.layout)) / max(len(self.layout), 1)

    def fits(self, cues: set[str]) -> bool:
        return self.fit(cues) >= _SAME_LAYOUT


# Gives the lessons of any of these vendors.
Recall = Callable[[list[str]], Sequence[Lesson]]


def digest(plain: str) -> str:
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:16]


def cue(each: Candidate | Figure) -> str:
    """A digest of a value's label or, if it has none, of its place."""
    label = each.label or (each.heading if isinstance(each, Figure) else "")
    return digest(re.sub(r"[\W\d_]", "", label) or _place(each.spot))


def _place(spot: Spot) -> str:
    box = spot.cell.box
    return f"{spot.cell.page} {box.left // 40} {box.top // 20}"


def cues_of(found: Iterable[Candidate | Figure]) -> list[str]:
    return list(dict.fromkeys(cue(each) for each in found if each.label))[:_MOST_LABELS]


def headline(layout: Layout) -> str:
    """A digest of the first page's large words. In an unknown language only they tell invoice from quote."""
    large = (
        cell.plain for cell in layout.cells if cell.page == layout.cells[0].page and layout.is_large(cell)
    )
    return digest(" ".join(word for plain in large for word in plain.split() if not re.search(r"\d", word)))


def taught_cues(found: Iterable[Candidate | Figure], value: Any) -> list[str]:
    return list(dict.fromkeys(cue(each) for each in found if each.value == value))
