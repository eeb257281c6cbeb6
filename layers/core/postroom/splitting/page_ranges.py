"""How a file's pages are divided into documents, as a person writes it: `1-2, 3, (4), 5+7, 6`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from postroom.errors import InvalidInput
from postroom.formats import limits
from postroom.patterns import lazy_pattern

Pages = tuple[int, ...]
PAGED_FORMATS = ("pdf", "tiff")
WHOLE = "all"
_RANGE = lazy_pattern(r"\s*(\d{1,5})\s*(?:[-–]\s*(\d{1,5})\s*)?")
_HOW = "Write pages as in 1-2, 3, (4): commas part the documents, and brackets set pages aside."
_LONGEST_NAME = 60


class Ranges(NamedTuple):
    documents: tuple[Pages, ...]
    aside: Pages = ()

    @classmethod
    def parse(cls, written: str, page_count: int) -> "Ranges":
        """Parses ranges that a person wrote. Every page must be named once, so that a typo loses none."""
        if written.strip().lower() == WHOLE:
            return cls((tuple(range(1, page_count + 1)),))
        documents: list[Pages] = []
        aside: list[int] = []
        for group in filter(None, map(str.strip, re.split("[,;\n]", written))):
            if group[0] + group[-1] == "()":
                aside += _pages(group[1:-1], page_count)
            else:
                documents.append(_pages(group, page_count))
        named = Counter([*aside, *(page for pages in documents for page in pages)])
        if twice := sorted(page for page, count in named.items() if count > 1):
            raise InvalidInput(f"Each page belongs to one document, and this names {in_words(twice)} twice.")
        if missing := [page for page in range(1, page_count + 1) if page not in named]:
            raise InvalidInput(f"This leaves out {in_words(missing)}. {_HOW}")
        if not documents:
            raise InvalidInput("This sets every page aside. Delete the file instead.")
        limits.PARTS.check(len(documents))
        return cls(tuple(sorted(documents)), tuple(sorted(aside)))

    @property
    def is_whole(self) -> bool:
        """Whether this is one document with all the pages in their order."""
        return not self.aside and self.documents == (tuple(sorted(self.documents[0])),)

    def __str__(self) -> str:
        groups = {pages[0]: spelled(pages) for pages in self.documents}
        groups |= {pages[0]: f"({spelled(pages)})" for pages in _runs(self.aside)}
        return ", ".join(groups[first] for first in sorted(groups))


def spelled(pages: Iterable[int]) -> str:
    return "+".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in _runs(pages))


def in_words(pages: Iterable[int]) -> str:
    numbers = spelled(pages)
    return f"page {numbers}" if numbers.isdigit() else f"pages {numbers.replace('+', ', ')}"


def stem_of(pages: Pages) -> str:
    """A part's name, such as `.pages-1-2`. Named by its pages, it keeps key and record if a new split spares it."""
    return "." + in_words(pages).replace(", ", "_").replace(" ", "-")[:_LONGEST_NAME]


def _pages(group: str, page_count: int) -> Pages:
    pages: list[int] = []
    for each in group.split("+"):
        if not (match := _RANGE.fullmatch(each)) or int(match[1]) > int(match[2] or match[1]):
            raise InvalidInput(f"{each.strip()[:40]!r} is no range of pages. {_HOW}")
        first, last = int(match[1]), int(match[2] or match[1])
        if first < 1 or last > page_count:
            raise InvalidInput(f"There is no page {last if first else 0}: the file has {page_count}.")
        pages += range(first, last + 1)
    return tuple(pages)


def _runs(pages: Iterable[int]) -> list[Pages]:
    steps = groupby(enumerate(pages), lambda pair: pair[1] - pair[0])
    return [tuple(page for _, page in run) for _, run in steps]
