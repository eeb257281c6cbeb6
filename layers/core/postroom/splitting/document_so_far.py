"""A document, as far as its pages have been found."""

from dataclasses import dataclass, field

from postroom.splitting.page_signs import Signs

# The shares of their wording that two pages have in common.
_SAME_FORM, _TWIN = 0.7, 0.8


@dataclass
class Document:
    first: Signs
    last: Signs
    pages: list[int] = field(default_factory=list)
    own: list[Signs] = field(default_factory=list)  # without blank pages, copies and other papers
    numbers: set[str] = field(default_factory=set)
    margins: set[str] = field(default_factory=set)
    wording: set[str] = field(default_factory=set)
    amounts: set[int] = field(default_factory=set)
    totals: set[int] = field(default_factory=set)
    in_enclosure: bool = False

    def add(self, page: Signs) -> None:
        self.last = page
        self.pages.append(page.info.number)
        self.own.append(page)
        self.margins |= page.margins
        self.wording |= page.wording
        self.amounts |= page.amounts
        self.totals |= page.totals
        self.in_enclosure |= page.is_enclosure
        if not self.numbers:
            self.numbers |= page.numbers
        if self.first.kind == "other" and page.kind != "other":  # what came before was its cover
            self.first, self.in_enclosure = page, page.is_enclosure

    @property
    def has_total(self) -> bool:
        return bool(self.totals)

    @property
    def awaits_more(self) -> bool:
        return bool(self.last.counter and self.last.counter.page < self.last.counter.of)

    @property
    def is_open(self) -> bool:
        return self.awaits_more or (bool(self.first.amounts) and not self.has_total)

    @property
    def is_complete(self) -> bool:
        return bool(self.last.counter and self.last.counter.page == self.last.counter.of)

    def shows(self, number: str) -> bool:
        return any(page.shows(number) for page in self.own)

    def shares_total(self, page: Signs) -> bool:
        """Whether the page's total stands in the document, or the document's on the page."""
        return max(page.totals, default=-1) in self.amounts or max(self.totals, default=-1) in page.amounts

    def begins_again(self, page: Signs) -> bool:
        """Whether a page is the first page's form, filled in once more behind the document's total."""
        first, shared = self.first, len(self.first.wording & page.wording)
        if not (self.has_total and page.amounts and shared):
            return False
        is_twin = shared > _TWIN * len(first.wording | page.wording)
        if not (first.has_total and page.has_total and page.has_date):
            return is_twin and not self.awaits_more
        is_same_form = shared > _SAME_FORM * min(len(first.wording), len(page.wording))
        is_same_form &= page.opens >= first.opens and page.closing >= first.closing
        if self.awaits_more:  # each page may repeat the head and the total
            is_same_form &= page.totals.isdisjoint(self.totals) and not page.is_carried_over
        return is_same_form or (page.amounts == first.amounts and len(page.amounts) > 1)
