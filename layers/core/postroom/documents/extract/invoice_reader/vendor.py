"""Who issued the invoice. Each name gathers evidence, and one must lead the others clearly."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from postroom.documents.extract.invoice_reader.layout import Cell, Layout, Unclear
from postroom.documents.extract.invoice_reader.vocabulary import phrases
from postroom.documents.extract.printed import fold

_WEIGHTS = {
    "labelled as the seller": 7,
    "named as the payee": 2,
    "has its address on one line": 3,
    "has a register, bank or website": 3,
    "has a phone": 1,
    "matches the website": 3,
    "matches an e-mail address": 1,
    "heads the page": 2,
    "stands in the footer": 2,
    "is the party that is not billed": 3,
    "has a legal form": 1,
}
_ENOUGH, _LEAD = 4, 3
_PARTIES = ("seller", "payee", "buyer", "consignee")
_SEPARATOR = re.compile(r"\s[-–—−/]\s|\s?[|·•●▪∙]\s?|[,;]\s|\s\((?!haftung|\w{1,3}\))")
_POSTCODE = re.compile(r"\b\d{4,6}\b|\b[a-z]{1,2}\d[a-z\d]? \d[a-z][a-z\d]\b")
_PARTICLES = frozenset(fold("and of the und für von de du des la le les et van der den en y del au").split())


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    key: str  # its letters, without the legal form
    is_legal: bool


def find_vendor(layout: Layout, body: range) -> str:
    """`body` is the rows from the table's headings to the total."""
    evidence = _Evidence(layout, body).gather()
    scores = {name: sum(_WEIGHTS[reason] for reason in reasons) for name, reasons in evidence.items()}
    ranked = sorted(scores, key=lambda name: -scores[name])
    if not ranked or scores[ranked[0]] < _ENOUGH:
        raise Unclear("no name is clearly the seller's")
    if len(ranked) > 1 and scores[ranked[0]] - scores[ranked[1]] < _LEAD:
        raise Unclear(f"the seller may be {ranked[0].text!r} or {ranked[1].text!r}")
    return ranked[0].text


class _Evidence:
    def __init__(self, layout: Layout, body: range) -> None:
        self._layout, self._body = layout, body
        self._cells = [cell for cell in layout.cells if cell.row not in body and len(cell.text) < 400]
        self._reasons: dict[Name, set[str]] = defaultdict(set)
        self._buyers: set[str] = set()
        self._claimed: set[Cell] = set()  # by a party's label
        self._of_buyer: set[Cell] = set()
        self._buyer_is_named = False

    def gather(self) -> dict[Name, set[str]]:
        for cell in self._cells:
            self._read_label(cell)
        parties = [
            found for cell in self._cells if cell not in self._claimed for found in self._read_block(cell)
        ]
        parties = [(name, cell) for name, cell in parties if name.key not in self._buyers]
        self._read_places([(name, cell) for name, cell in parties if cell.row < self._body.start])
        merged = _merge(
            {name: reasons for name, reasons in self._reasons.items() if name.key not in self._buyers}
        )
        self._read_domains(merged)
        return merged

    def _read_label(self, cell: Cell) -> None:
        party, start = _party_label(cell)
        if not party:
            return
        block = self._labelled_block(cell, start)
        names = [
            name for each in block[:3] if (name := _name(each.text[start:] if each is cell else each.text))
        ]
        if party in ("buyer", "consignee"):
            self._buyers.update(name.key for index, name in enumerate(names) if name.is_legal or not index)
            self._buyer_is_named |= party == "buyer" and bool(names)
            if names:
                self._of_buyer.update(block)
                self._claimed.update(block)
        elif names:
            name = next((name for name in names if name.is_legal), names[0])
            if name.is_legal or name == _name(block[0].text[start:] if block[0] is cell else block[0].text):
                self._reasons[name].add(
                    "labelled as the seller" if party == "seller" else "named as the payee"
                )
                self._claimed.update(block[:3] if party == "seller" else block[:1])

    def _labelled_block(self, label: Cell, start: int) -> list[Cell]:
        if label.text[start:]:
            return self._block(label)
        under, right = self._layout.below(label, reach=2.2), self._layout.right(label)
        # A form has a row for each detail, one of which is the name.
        for cell in self._block(under, reach=2.2)[:4] if under else ():
            if phrases("name").fullmatch(cell.plain.rstrip(": ")) and (value := self._layout.right(cell)):
                return [value]
        is_beside = right and not _party_label(right)[0] and _name(right.text)
        if right and is_beside and not (under and _name(under.text)):
            return self._block(right)
        return self._block(under) if under and not _party_label(under)[0] else []

    def _block(self, cell: Cell, reach: float = 1.1) -> list[Cell]:
        """A cell and the lines that follow closely below it."""
        block = [cell]
        while len(block) < 8 and (under := self._layout.below(block[-1], reach)):
            if under.row in self._body or _party_label(under)[0]:
                break
            name = _name(under.text)
            if name and name.is_legal and any(_POSTCODE.search(each.plain) for each in block):
                break  # the next address begins
            block.append(under)
        return block

    def _read_block(self, cell: Cell) -> Iterator[tuple[Name, Cell]]:
        """The party that a cell names, if it has a legal form or heads an address."""
        name = _name(cell.text)
        if not name:
            return
        above, left = self._layout.above(cell, reach=1.1), self._layout.left(cell)
        if left and left.plain.endswith(":") and not phrases("name").match(left.plain):
            return
        block = self._block(cell)
        rest = cell.plain[cell.text.find(name.text) + len(name.text) :]
        row = self._layout.rows[cell.row][cell.index + 1 :]
        is_one_line = (
            _POSTCODE.search(rest)
            and sum(bool(re.search(r"\d", part)) for part in _SEPARATOR.split(rest)) > 1
        )
        if not rest and len(row) > 1 and row[1].box.left - cell.box.right < 14 * cell.height:
            is_one_line = re.search(r"\d", row[0].text) and _POSTCODE.match(row[1].plain)
        if not name.is_legal:
            has_address = any(_POSTCODE.search(each.plain) or "@" in each.text for each in block[1:5])
            continues = above and not _ends_block(above)
            if continues or (
                not is_one_line and (rest or not has_address or any(map(_is_company, block[1:2])))
            ):
                return
        reasons = self._reasons[name]
        # Under a sender's line comes the recipient's address.
        details = " ".join(
            [rest, *(each.plain for each in block[1:] if not is_one_line or not _name(each.text))]
        )
        for reason, applies in (
            ("has a legal form", name.is_legal),
            ("has its address on one line", is_one_line),
            ("has a register, bank or website", phrases("own_details").search(details)),
            ("has a phone", phrases("phone").search(details)),
            ("stands in the footer", cell.row >= self._body.stop),
        ):
            if applies:
                reasons.add(reason)
        yield name, cell

    def _read_places(self, parties: list[tuple[Name, Cell]]) -> None:
        """What the position of the parties above the table says."""
        if not parties:
            return
        name, cell = parties[0]
        rivals = [other for rival, other in parties if not _same(rival, name)]
        depth = self._layout.depth(cell)
        is_high = depth < 0.13 if depth is not None else cell.row < 3
        if is_high and all(other.box.top > cell.box.bottom + cell.height for other in rivals):
            self._reasons[name].add("heads the page")
        if self._buyer_is_named and not rivals:
            self._reasons[name].add("is the party that is not billed")

    def _read_domains(self, merged: dict[Name, set[str]]) -> None:
        text = " ".join(cell.plain for cell in self._cells if cell not in self._of_buyer)
        for mark, domain in re.findall(r"(www\.|://|@)(?:www\.)?([a-z\d-]{4,63})\.", text):
            domain = domain.replace("-", "")
            for name, reasons in merged.items():
                if len(name.key) > 3 and (name.key.startswith(domain) or domain.startswith(name.key)):
                    reasons.add("matches an e-mail address" if mark == "@" else "matches the website")


def _party_label(cell: Cell) -> tuple[str, int]:
    """The party that a cell's label introduces, and where the text after the label starts."""
    for party in _PARTIES:
        label = phrases(party).match(cell.plain)
        if label and (end := re.compile(r"(?: ?/ ?[a-z ]+)?\.?\s*(?::\s*|$)").match(cell.plain, label.end())):
            return party, end.end()
    # Only a label of several words is safe inside a sentence.
    for party in ("seller", "payee"):
        label = phrases(party).search(cell.plain)
        if (
            label
            and re.search(r"[ .]", label[0])
            and (end := re.compile(r"[.:]?\s+").match(cell.plain, label.end()))
        ):
            return party, end.end()
    return "", 0


def _name(text: str) -> Name | None:
    """The name with which a text starts, if it looks like one."""
    text = re.sub(r"^(?:©|\(c\)|copyright|\W)+\s*(?:20\d\d\b\W*)?", "", text, flags=re.IGNORECASE)
    plain = fold(text).replace("\xa0", " ")
    if (label := phrases("name").match(plain)) and plain[label.end() :].startswith(":"):
        return _name(text[label.end() + 1 :])
    cuts = (
        cut.start() for cut in _SEPARATOR.finditer(plain) if not phrases("legal_form").match(plain, cut.end())
    )
    end = next(cuts, len(plain))
    forms = [form for form in phrases("legal_form").finditer(plain, 0, end) if _is_form(text, form)]
    if forms:
        end = forms[-1].end()
        end += text[end : end + 1] == ")" or (
            text[end : end + 1] == "." and len(forms[-1][0]) < 4 + 4 * ("." in forms[-1][0])
        )
    stem = plain[: forms[0].start() if forms else end]
    words = text[: len(stem)].split()
    if (
        not 0 < len(words) <= 7
        or re.search(r"[:@]|\d{4}", stem)
        or phrases("third_party").search(plain[:end])
    ):
        return None
    lower = [word for word in words[1:] if word.islower() and fold(word) not in _PARTICLES]
    if len(lower) > (2 if forms else 0) or phrases("invoice", "credit_note", "thanks").search(stem):
        return None
    if not forms and (
        re.search(r"\d", stem) or phrases("not_a_name", "street").search(stem) or text[0].islower()
    ):
        return None
    if not forms and phrases("never_invoice", "related_document", "name", *_PARTIES).fullmatch(stem):
        return None
    key = re.sub(r"[\W_]", "", stem)
    return Name(text[:end].strip(), key, bool(forms)) if len(key) > 1 else None


def _is_form(text: str, form: re.Match[str]) -> bool:
    """`SA` and `AG` are legal forms after a name, and `sa`, or `SA 5000` in an address, are not."""
    before, after = text[: form.start()], text[form.end() :]
    if len(form[0]) == 2 and (text[form.start()].islower() or re.match(r"\W*\d{4}|-|\.\w", after)):
        return False
    return bool(re.search(r"\S[ \xa0]\(?$", before))


def _is_company(cell: Cell) -> bool:
    name = _name(cell.text)
    return bool(name and name.is_legal)


def _ends_block(cell: Cell) -> bool:
    """Whether a new party may start right below this cell: it is a title, or the end of an address."""
    is_title = phrases("invoice", "credit_note").match(cell.plain)
    return bool(is_title or len(_SEPARATOR.findall(cell.plain)) > 1)


def _same(one: Name, other: Name) -> bool:
    """A trading name may be longer or shorter than the legal one, but two companies are two."""
    if one.is_legal and other.is_legal:
        return one.key == other.key
    return one.key.startswith(other.key) or other.key.startswith(one.key)


def _merge(reasons: dict[Name, set[str]]) -> dict[Name, set[str]]:
    merged: dict[Name, set[str]] = {}
    ordered = sorted(
        reasons, key=lambda name: (not name.is_legal, "labelled as the seller" not in reasons[name])
    )
    for name in ordered[:50]:
        known = next((other for other in merged if _same(name, other)), name)
        merged.setdefault(known, set()).update(reasons[name])
    return merged
