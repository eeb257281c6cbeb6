"""Where one document ends and the next begins. A boundary that is in doubt is named, and not cut."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from postroom.formats.text import Text
from postroom.splitting.document_classes import by_page
from postroom.splitting.headings import PAYABLE
from postroom.splitting.page_signs import Signs, signs_of

Verdict = Literal["same", "new", "doubt"]


class Boundaries(NamedTuple):
    documents: list[tuple[int, ...]]
    aside: dict[int, str]  # why, by page
    doubts: list[int]  # pages that may begin another document


@dataclass
class _Document:
    first: Signs
    last: Signs
    pages: list[int] = field(default_factory=list)
    numbers: set[str] = field(default_factory=set)
    margins: set[str] = field(default_factory=set)
    amounts: set[str] = field(default_factory=set)
    has_total: bool = False
    in_enclosure: bool = False

    def add(self, page: Signs) -> None:
        self.last = page
        self.pages.append(page.info.number)
        self.margins |= page.margins
        self.amounts |= page.amounts
        self.has_total |= page.has_total
        self.in_enclosure |= page.is_enclosure
        if not self.numbers:
            self.numbers |= page.numbers
        if self.first.kind == "other" and page.kind != "other":  # what came before was its cover
            self.first, self.in_enclosure = page, page.is_enclosure

    @property
    def awaits_more(self) -> bool:
        return bool(self.last.counter and self.last.counter.page < self.last.counter.of)

    @property
    def is_complete(self) -> bool:
        return bool(self.last.counter and self.last.counter.page == self.last.counter.of)


def find_boundaries(text: Text) -> Boundaries:
    pages = [signs_of(info, units) for info, units in zip(text.pages, by_page(text), strict=True)]
    # The chapters of a report or a contract restart their counters too.
    is_business = any(page.kind != "other" for page in pages) or all(page.has_total for page in pages)
    documents: list[_Document] = []
    aside: dict[int, str] = {}
    doubts: list[int] = []
    current: _Document | None = None
    for page in pages:
        number = page.info.number
        if page.is_separator:
            aside[number], current = "a separator sheet", None
        elif not page.words and not page.info.ocr:
            aside[number] = "a blank page"
        elif not page.words and current:  # OCR may have missed handwriting, so the page is kept
            current.pages.append(number)
        else:
            verdict = _judge(current, page) if current and is_business else "same"
            if not current or verdict == "new":
                documents.append(current := _Document(page, page))
            elif verdict == "doubt" or (is_business and _is_stranger(current, page)):
                doubts.append(number)
            current.add(page)
    return Boundaries([tuple(document.pages) for document in documents], aside, doubts)


def _judge(document: _Document, page: Signs) -> Verdict:
    if not document.last.words:
        return "same"
    cites_it = any(map(page.shows, document.numbers))
    is_renumbered = bool(page.numbers and document.numbers and not page.numbers & document.numbers)
    # A number that stands alone is a counter only if it counts.
    if (
        page.counter
        and page.counter.page > 1
        and (page.counter.of or page.counter.page == len(document.pages) + 1)
    ):
        return _by_later_counter(document, page, is_renumbered and not cites_it)
    restarts = bool(page.counter and page.counter.page == 1)
    if page.is_enclosure:
        return "doubt" if is_renumbered and page.kind in PAYABLE and not cites_it else "same"
    if page.is_carried_over and not is_renumbered and not restarts:
        return "same"
    if _is_cover(document) and page.kind != "other":
        return "same"
    if restarts or page.words == document.first.words:
        return "new" if page.kind != "other" or page.has_total or not cites_it else "same"
    if is_renumbered:
        is_sure = page.opens > 1 and (page.kind != document.first.kind or not cites_it or page.has_title)
        return "new" if is_sure else "same" if cites_it else "doubt"
    if page.numbers & document.numbers and page.kind == document.first.kind:
        return _by_same_number(document, page)
    return _by_looks(document, page, cites_it)


def _by_later_counter(document: _Document, page: Signs, is_renumbered: bool) -> Verdict:
    assert page.counter
    before = document.last.counter
    if is_renumbered:
        # A batch may be numbered through. Otherwise its first page is missing, or out of order.
        follows = before and page.counter.page == before.page + 1
        return "new" if follows and page.opens > 2 and document.has_total else "doubt"
    is_stray = before and page.counter.of and before.of and before.of != page.counter.of
    return "doubt" if is_stray or (document.is_complete and page.has_total) else "same"


def _by_same_number(document: _Document, page: Signs) -> Verdict:
    """Judges a page with the document's own number: a running head, or another sender's same number."""
    if not (document.has_total and page.has_total and page.opens > 1):
        return "same"
    if document.is_complete or _is_other_paper(document, page):
        return "new"
    is_familiar = page.margins & document.margins
    if not is_familiar and not page.amounts & document.amounts and page.has_date:
        return "new"
    return "same" if document.awaits_more or (is_familiar and not _is_copy(document, page)) else "doubt"


def _by_looks(document: _Document, page: Signs, cites_it: bool) -> Verdict:
    """Judges a page by its title, margins and totals, where no page counter or document number decides."""
    is_familiar = bool(page.margins & document.margins)
    is_other_kind = page.kind not in ("other", document.first.kind)
    is_open = document.awaits_more or (bool(document.first.amounts) and not document.has_total)
    if is_other_kind and page.has_title and page.opens > 1:
        return "new"
    if cites_it and (is_familiar or not (page.has_title and page.has_total and page.has_date)):
        return "same"
    if document.is_complete or _is_other_paper(document, page):
        if page.has_total or page.opens > 1:
            return "doubt" if document.in_enclosure and page.kind == "other" else "new"
        return "doubt" if page.amounts and not document.in_enclosure else "same"
    if page.kind != "other" and page.opens > 1:
        if is_familiar and (is_open or not page.has_total):
            return "same"
        return "doubt" if is_familiar and not page.numbers and page.kind != "receipt" else "new"
    if is_open or document.in_enclosure or not page.has_total:
        return "same"
    if page.kind != "other" or (page.has_date and not is_familiar):
        return "same" if is_familiar and not page.has_date else "doubt"
    return "same"


def _is_stranger(document: _Document, page: Signs) -> bool:
    """Whether a page has amounts, is made in another way, and has no tie to the finished document before it."""
    is_tied = page.margins & document.margins or page.amounts & document.amounts
    is_tied_or_enclosed = is_tied or any(map(page.shows, document.numbers)) or page.is_enclosure
    is_made_otherwise = page.info.ocr != document.last.info.ocr or _is_other_paper(document, page)
    is_finished = document.has_total and not document.awaits_more and not document.in_enclosure
    return bool(page.amounts and is_made_otherwise and is_finished and not is_tied_or_enclosed)


def _is_copy(document: _Document, page: Signs) -> bool:
    """Whether a page repeats the first page's amounts or shares none, and so is not the details of a summary."""
    return page.amounts == document.first.amounts or not page.amounts & document.amounts


def _is_cover(document: _Document) -> bool:
    return document.first.kind == "other" and len(document.pages) == 1 and len(document.first.amounts) < 2


def _is_other_paper(document: _Document, page: Signs) -> bool:
    """Whether a page's size differs from the last page's, whichever way it is turned."""
    sizes = [sorted((each.info.width, each.info.height)) for each in (document.last, page)]
    return any(abs(before - now) > 0.025 * before for before, now in zip(*sizes, strict=True))
