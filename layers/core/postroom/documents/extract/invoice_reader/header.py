"""What kind of document it is, its number and its dates: values that follow a label."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import TypeVar

from postroom.documents.extract.invoice_reader.layout import Cell, Layout, Unclear
from postroom.documents.extract.invoice_reader.vocabulary import phrases
from postroom.documents.extract.printed import Match, find_dates, fold

T = TypeVar("T")

_TITLES = ("never_invoice", "credit_note", "invoice", "related_document")
_LABELS = (
    "invoice_number credit_note_number document_number invoice_date credit_note_date issue_date due_date date"
).split()
_PUNCTUATION = " :.#°'-"
# A label opens its cell, or follows a separator or another label's value. `Original invoice no.` is none.
_BEFORE_LABEL = re.compile(r"^\W*$|(?:\s[-/]|[|·•,;(])\s*$|\d\S*\s+$")
_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?=\d))?[^\W_][\w./\\-]*(?:(?<=\d)(?: ?/ ?\d[\w./-]*| - \d+\b| \d{2,}(?![\w./,:-])))*"
)
_OCR_LOOKALIKES = re.compile(r"\d[OoIlSBZ]|[Ool]\d")


class Header:
    def __init__(self, layout: Layout, table_rows: set[int]) -> None:
        self._layout = layout
        self._cells = [cell for cell in layout.cells if cell.row not in table_rows]
        self._table_start = min(table_rows, default=len(layout.rows))

    def document_type(self) -> str:
        kind, cell = self._title
        if kind in ("never_invoice", "related_document") and cell:
            raise Unclear(f"the document is headed {cell.text!r}, so it is no invoice or credit note")
        if not kind:
            raise Unclear("nothing calls the document an invoice or a credit note")
        return kind

    def number(self) -> str:
        number = _only((code for code, _ in self._numbers), "is labelled as the invoice's number")
        if self._layout.scanned and _OCR_LOOKALIKES.search(number):
            raise Unclear(f"OCR may have taken a digit for a letter in {number!r}")
        return number

    def issue_date(self) -> date:
        readings = _only((match.readings for match in self._issue_dates), "is labelled as the date of issue")
        if len(readings) == 1:
            return readings[0]
        if by_terms := self._by_terms:
            return by_terms[0]
        raise Unclear(f"it may be {readings[0]} or {readings[1]}, and no locale is set to settle it")

    def due_date(self, issued: date) -> date | None:
        dates = {self._by_terms[1] if self._by_terms else match.value for match in self._due_dates}
        due = dates.pop() if len(dates) == 1 else None
        return due if due and due >= issued else None

    @cached_property
    def _title(self) -> tuple[str, Cell | None]:
        """The most prominent title. An invoice may cite an order, and a reminder cites an invoice."""
        found = [(kind, cell, alone) for cell in self._cells for kind, alone in _as_title(cell)]
        found = [each for each in found if each[1].row < self._table_start] or found
        for kind, cell, alone in found:
            if kind == "never_invoice" and (alone or cell is found[0][1]):
                return kind, cell
        by_label = [
            kind for kind in ("credit_note", "invoice") if any(self._values(self._code, f"{kind}_number"))
        ]
        tallest = max((cell.height for _, cell, _ in found), default=0)
        prominent = [each for each in found if each[1].height >= 0.9 * tallest]
        for kind, cell, alone in sorted(prominent, key=lambda each: not each[2]):
            is_field = not alone or any(self._after(cell, len(cell.text), self._code))
            is_large = cell.height > 1.25 * self._body_height
            has_own = by_label or any(other in ("invoice", "credit_note") for other, _, _ in found)
            if kind == "related_document" and is_field and not is_large and has_own:
                continue
            if kind == "invoice" and not is_large and by_label[:1] == ["credit_note"]:
                return "credit_note", cell
            return kind, cell
        return (*by_label, *(kind for kind, _, _ in found if kind != "related_document"), "")[0], None

    @cached_property
    def _body_height(self) -> float:
        return sorted(cell.height for cell in self._layout.cells)[len(self._layout.cells) // 2]

    @cached_property
    def _numbers(self) -> list[tuple[str, Cell]]:
        """The numbers under the plainest kind of label that the document uses."""
        own = "credit_note" if self._title[0] == "credit_note" else "invoice"
        titled = list(self._values(self._code, own, below=False))
        labelled = list(self._values(self._code, f"{own}_number"))
        return (
            labelled + [each for each in titled if each[1].height > 1.25 * self._body_height]
            if labelled
            else titled
            or list(self._values(self._code, "document_number"))
            or list(self._bare_numbers())
            or list(self._values(self._code, "invoice_number"))
        )

    def _bare_numbers(self) -> Iterator[tuple[str, Cell]]:
        """`No. 17`, or `17` alone, counts only near the title."""
        if not (title := self._title[1]):
            return
        for cell in self._cells:
            label = phrases("number").match(cell.plain)
            if (
                label
                and label[0] not in ("id", "n")
                and cell.row < self._table_start
                and cell.row >= title.row - 2
            ):
                yield from self._after(cell, label.end(), self._code)
        under = self._layout.below(title, reach=1)
        if under and " " not in under.text and under.text[0] != "#" and self._code(under.text):
            yield under.text, under

    @cached_property
    def _issue_dates(self) -> list[Match[date]]:
        is_credit = self._title[0] == "credit_note"
        tiers: tuple[Iterable[tuple[Match[date], Cell]], ...] = (
            self._values(self._date, "credit_note_date" if is_credit else "invoice_date"),
            self._values(self._date, "issue_date"),
            self._dates_of_numbers(),
            (each for each in self._values(self._date, "date") if self._is_in_head(each[1])),
            self._values(self._date, "invoice_date"),
            self._letter_dates(),
        )
        return next((found for tier in tiers if (found := [match for match, _ in tier])), [])

    def _is_in_head(self, cell: Cell) -> bool:
        return cell.row < self._table_start or cell.page > self._layout.rows[self._table_start][0].page

    def _dates_of_numbers(self) -> Iterator[tuple[Match[date], Cell]]:
        """As in `Invoice 17 of 3 March 2026`."""
        for code, cell in self._numbers:
            row = self._layout.rows[cell.row][cell.index : cell.index + 3]
            start = cell.text.index(code) + len(code)
            text, plain = (
                " ".join(getattr(each, name) for each in row)[start:] for name in ("text", "plain")
            )
            link = phrases("dated").match(plain, len(plain) - len(plain.lstrip(" ,-/")))
            if link and (found := self._date(text[link.end() :].lstrip(_PUNCTUATION))):
                yield found, cell

    def _letter_dates(self) -> Iterator[tuple[Match[date], Cell]]:
        """A date as a letter has it: after a place, or alone with no label near."""
        for cell in self._cells:
            dates = find_dates(cell.text, self._layout.convention) if cell.row < self._table_start else []
            if len(dates) != 1 or cell.text[dates[0].end :].strip(". "):
                continue
            before = cell.plain[: dates[0].start]
            neighbours = (self._layout.left(cell), self._layout.above(cell, reach=0.8))
            is_alone = not before and not any(
                each and each is not self._title[1] and not re.search(r"\d", each.text) for each in neighbours
            )
            after_place = re.fullmatch(r"[a-z -]{3,30}, ?(den|le|a|el)? ?", before)
            if is_alone or (after_place and not phrases("due_date", "date", "paid", "charge").search(before)):
                yield dates[0], cell

    @cached_property
    def _due_dates(self) -> list[Match[date]]:
        found = self._values(self._date, "due_date", anywhere=True)
        return [match for match, cell in found if not phrases("early_payment").search(cell.plain)]

    @cached_property
    def _by_terms(self) -> tuple[date, date] | None:
        """Terms such as `30 days` settle the order of day and month, if just one order fits them."""
        pattern = rf"\bnet (\d+)\b|\b(\d+) ?{phrases('days').pattern}"
        terms = {int(net or days) for cell in self._cells for net, days in re.findall(pattern, cell.plain)}
        fitting = [
            (issued, due)
            for first in self._issue_dates[:1]
            for second in self._due_dates[:1]
            for issued, due in (
                (first.readings[0], second.readings[0]),
                (first.readings[-1], second.readings[-1]),
            )
            if first.ambiguous and (due - issued).days in terms
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _values(
        self, parse: Callable[[str], T | None], meaning: str, *, below: bool = True, anywhere: bool = False
    ) -> Iterator[tuple[T, Cell]]:
        for cell in self._cells:
            for label in phrases(meaning).finditer(cell.plain[:300]):
                before = (
                    phrases("copy").sub("", cell.plain[: label.start()])
                    if meaning in _TITLES
                    else cell.plain[: label.start()]
                )
                # `INVOICE-17` is a number, not a label and a number.
                is_glued = re.match(r"[_/-]\w*\d", cell.plain[label.end() :]) and meaning in _TITLES
                if (anywhere or _BEFORE_LABEL.search(before)) and not is_glued:
                    yield from self._after(cell, label.end(), parse, below=below and not before.strip())

    def _after(
        self, cell: Cell, end: int, parse: Callable[[str], T | None], *, below: bool = True
    ) -> Iterator[tuple[T, Cell]]:
        """The value after a label: in the rest of its cell, or else beside or below it."""
        # A label may be given again in another language, or have a remark in brackets.
        labels = phrases(*_LABELS, "number").pattern
        extra = re.match(
            rf"(?:[{_PUNCTUATION}]|\([^)]*\)|/ ?{labels}|{phrases('number').pattern}(?![\w/-]))*",
            cell.plain[end:],
        )
        if rest := cell.text[end + (extra.end() if extra else 0) :]:
            if (value := parse(rest)) is not None:
                yield value, cell
            return
        right, under = self._layout.right(cell), self._layout.below(cell) if below else None
        if right and (value := parse(right.text.lstrip(_PUNCTUATION))) is not None:
            yield value, right
            # Below a label that ends its line's labels stands the next label, unless this is a row of headings.
            if ":" in cell.text or not under or self._layout.right(under):
                return
        if under and (value := parse(under.text.lstrip("#"))) is not None:
            yield value, under

    def _code(self, text: str) -> str | None:
        if label := re.match(rf"{phrases('number').pattern}[.:]? ", fold(text)):
            text = text[label.end() :]
        found = _CODE.match(text)
        if not found or not re.search(r"\d", code := found[0].rstrip("./-")) or len(code) > 40:
            return None
        for day in find_dates(text, self._layout.convention):
            if day.start == 0 and day.end >= len(code) and not code.isdigit():
                return None
            if 0 < day.start < len(code) and text[day.start - 1] == " ":
                code = code[: day.start].rstrip(" /-")
        rest = fold(text[len(code) :]).strip(" .\xa0")
        is_whole = (
            not rest or rest[0] in "|·•,;(-/" or phrases("dated", *_LABELS).match(rest) or ":" in rest[:25]
        )
        return code if is_whole and not re.fullmatch(r"\d+[.,]\d\d", text[: len(code) + 3].strip()) else None

    def _date(self, text: str) -> Match[date] | None:
        dates = find_dates(text[:60], self._layout.convention)
        # A weekday, `le` or `am` may come first.
        is_first = dates and re.fullmatch(r"([^\W\d]{1,3}\.?,? |[^\W\d]{4,10}, )?", text[: dates[0].start])
        return dates[0] if is_first else None


def _as_title(cell: Cell) -> Iterator[tuple[str, bool]]:
    """The kind of document that a cell names, and whether the name stands alone."""
    plain = phrases("copy").sub("", cell.plain[:120]).strip(" -/()*")
    for kind in _TITLES:
        if title := phrases(kind).match(re.sub(r"^\d\. ?", "", plain)):
            rest = phrases(*_TITLES).sub("", title.string[title.end() :]).strip(" ./|-")
            if not rest:
                yield kind, True
            elif re.match(rf"\W*(\(\w+\)\W*)?({phrases('number').pattern}\W*)?([a-z]+ )?\S*\d", rest):
                yield kind, False
            return
    if re.fullmatch(r"(?:\w+ ){2,12}\w", plain):  # letters set wide apart
        yield from ((kind, True) for kind in _TITLES if phrases(kind).fullmatch(plain.replace(" ", "")))


def _only(values: Iterable[T], claim: str) -> T:
    distinct = list(dict.fromkeys(values))
    if not distinct:
        raise Unclear(f"nothing {claim}")
    if len(distinct) > 1:
        shown = " and ".join(str(each[0] if isinstance(each, tuple) else each) for each in distinct[:3])
        raise Unclear(f"each of {shown} {claim}")
    return distinct[0]
