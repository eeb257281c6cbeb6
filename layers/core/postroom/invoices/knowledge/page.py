"""A document as lessons see it: its labels, the cue of each value, and the signs of its issuer."""

import re
from collections import Counter
from functools import cached_property
from itertools import takewhile
from typing import Literal

from postroom.invoices.identity import marks_of
from postroom.invoices.knowledge.lessons import Labels, digest, hidden, shape
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Cell, Spot
from postroom.invoices.reader.figures import Figure
from postroom.invoices.reader.names import has_postcode
from postroom.invoices.reader.ranker import Candidate, Choice, rank
from postroom.invoices.reader.roles import role_of
from postroom.patterns import lazy_pattern

Among = Literal["days", "codes", "texts"]
_LABEL = lazy_pattern(r"([^\s\d:#]{2,24}(?: [^\s\d:#]{1,24}){0,2} ?)(?:$|([:#]|(?<= )\d[^ ]*$))")
_CONTACT = lazy_pattern(
    r"(?:www\.|[\w.+-]{1,40}@)[a-z\d.-]{4,60}|\(\d{3}\) ?\d{3}.\d{4}"
    r"|(?:\+|\b(?:tel|phone|fon|fax)[a-z]*\W{1,4})\d[\d ()./-]{6,18}\d"
)
_MOST_LABELS, _MOST_CELLS = 40, 300  # the cells from each end


class Page:
    def __init__(self, found: Candidates) -> None:
        self.found, self._layout = found, found.layout
        cells = found.layout.cells
        self._first = list(takewhile(lambda cell: cell.page == cells[0].page, cells))
        self._cues: dict[Among, dict[Candidate, str]] = {}

    @cached_property
    def labels(self) -> Labels:
        """The first page's short phrases that have something beside or under them, but for the priced lines."""
        amounts, labels = (each for each in self.found.every_figure if each.has_cents), Labels()
        priced = {each.cell.row for each in amounts if each.by_heading or not each.role}
        for cell in (cell for cell in self._first if cell.row not in priced):
            label, under = _LABEL.match(cell.plain), self._layout.below(cell)
            if label and (label[2] or self._layout.right(cell) or (under and under.text[0].isdigit())):
                labels.setdefault(digest(label[1]), round(cell.box.left))
        return dict(list(labels.items())[:_MOST_LABELS])

    @cached_property
    def rankings(self) -> dict[str, list[Choice]]:
        """The names as the vendor's and as the buyer's, by the page alone."""
        return {role: rank(role, self.found.parties) for role in ("vendor", "buyer")}

    def likely(self, role: str) -> Candidate | None:
        return next((each for chance, each in self.rankings[role] if chance > 0.5), None)

    @cached_property
    def sellers(self) -> list[str]:
        """The names that are not plainly the buyer's, the likeliest seller's first."""
        buyers = {each.value for chance, each in self.rankings["buyer"] if chance > 0.7}
        return [each.value for _, each in self.rankings["vendor"] if each.value not in buyers]

    @cached_property
    def _buyers_lines(self) -> set[Cell]:
        return {cell for each in self.found.parties if each.value not in self.sellers for cell in each.cells}

    @cached_property
    def contacts(self) -> set[str]:
        """The marks of the telephone numbers, domains, VAT ids and accounts outside the buyer's address."""
        theirs, ids = (
            self._buyers_lines,
            {"vat_ids": [each[:2] for each in self.found.tax_ids], "accounts": self.found.ibans},
        )
        lines = (cell.plain[:200] for cell in self._first if cell not in theirs)
        printed = (each for line in lines for each in _CONTACT.findall(line))
        own = {kind: [each[0] for each in found if each[1].cell not in theirs] for kind, found in ids.items()}
        return {"contact:" + re.sub(r"\W", "", each) for each in printed} | marks_of(own)

    @property
    def vat_ids(self) -> set[str]:
        return {each for each in self.contacts if each.startswith("vat:")}

    @cached_property
    def addresses(self) -> list[str]:
        """The lines with a postcode, but for the buyer's. Many issuers share a mail provider or billing software."""
        own = (cell for cell in self._first if cell not in self._buyers_lines and ":" not in cell.plain)
        return [cell.plain for cell in own if has_postcode(cell.plain)]

    @cached_property
    def signs(self) -> set[str]:
        return set(map(hidden, (*self.contacts, *self.sellers, *self.addresses)))

    @property
    def titles(self) -> list[str]:
        """What stands by itself over the table. In an unknown language only that tells an invoice from a quote."""
        named = {each.spot.cell for each in self.found.titles if "untitled" not in each.features}
        head = (cell for cell in self._first if cell.row < min(self.found.body.start, 15))
        rows = self._layout.rows
        alone = (cell for cell in head if cell in named or not (rows[cell.row][1:] or cell.has_digit))
        return list(dict.fromkeys(digest(cell.plain) for cell in alone if cell not in self._buyers_lines))

    def cues(self, among: Among) -> dict[Candidate, str]:
        """A value is found again by its label or, with none, by its turn among those like it on the first page."""
        if among not in self._cues:
            found = self._texts() if among == "texts" else getattr(self.found, among)
            first = (each for each in found if each.spot.cell.page == self._first[0].page)
            bare = [each for each in first if not re.search(r"[^\W\d]", each.label)]
            kinds = {each: re.sub(r"(.)\1+", r"\1", shape(each.spot.text))[:12] for each in bare}
            counts, seen, turns = Counter(kinds.values()), Counter[str](), {}
            for each, kind in kinds.items():
                seen[kind] += 1
                turns[each] = f"{kind} {seen[kind]}/{counts[kind]}"
            self._cues[among] = {each: f"{among} {turns.get(each) or digest(each.label)}" for each in found}
        return self._cues[among]

    def _texts(self) -> list[Candidate]:
        """Each cell, or what follows its colon, under the words beside or over it. Each labelled amount too."""
        cells, found = [each for each in self.found.cells if not each.text.endswith(":")], []
        for cell in cells[:_MOST_CELLS] + cells[_MOST_CELLS:][-_MOST_CELLS:]:
            own = re.match(r"(?:([^\d:]{2,40}))?: *(?=\S)", cell.plain)
            near = filter(None, (self._layout.beside(cell), self._layout.above(cell)))
            words = (each.plain for each in near if len(each.plain) < 40 and not each.has_digit)
            spot = Spot(cell, own.end() if own else 0)
            found.append(Candidate(spot.text, spot, label=(own and own[1]) or next(words, "")))
        amounts = (each for each in self.found.figures if each.label)
        return found + [Candidate(each.spot.text, each.spot, label=each.label) for each in amounts]


def cue_of(figure: Figure) -> str:
    """An amount's label and, if it may be one of several in its row, its heading. No place counts: tables grow."""
    is_one = figure.cell.index < 2 or not role_of(figure.heading)
    return digest(figure.label if is_one and figure.label else f"{figure.label} under {figure.heading}")
