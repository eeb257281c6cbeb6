"""Every name, with the features that tell the seller's from the buyer's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from postroom.formats.printed import fold
from postroom.invoices.reader.addresses import block_from, label_in, labelled_lines
from postroom.invoices.reader.cells import DIGIT, Cell, Layout, Spot
from postroom.invoices.reader.figures import amount_in
from postroom.invoices.reader.names import (
    LABELS,
    Name,
    company_in,
    ends_a_name,
    has_postcode,
    name_in,
    runs_on,
)
from postroom.invoices.reader.ranker import Candidate, holding
from postroom.invoices.reader.vocabulary import find, gist, terms
from postroom.patterns import lazy_pattern

_MOST_CELLS = 200  # from each end
_DOMAIN = lazy_pattern(r"(www\.|://|@)(?:www\.)?([a-z\d-]{4,63})\.")
_REGISTERED = lazy_pattern(r"\d{5}[ -]{0,2}[a-z]\b")  # a company's number, as on Malaysia's receipts
_IN_A_NAME = {"trade", "third_party", "street", "not_a_name", "placeholder", "invoice", "total", "number"}
_IN_A_BLOCK = {"own_details", "phone", "tax_number", "bank_details", "street", "attention"}
_OF_ONE_MENTION = ("name:", "=", "size", "side", "lines", "row", "above:", "left:", "under:")
# Without one of these, an address that stands alone or beside another may be the buyer's.
_OF_A_SELLER = {"repeated", "large", "footer", "one_line", "slip", "label:seller:0", "page:buyer:0"}
_OF_A_SELLER |= {"block:own_details", "block:phone", "block:bank_details", "block:tax_number"}


@dataclass(eq=False)
class Party(Candidate):
    """A name with all its mentions."""

    name: Name = field(kw_only=True)
    cells: list[Cell] = field(default_factory=list)  # the lines that belong to it


def find_parties(layout: Layout, body: range, page: set[str], creditors: list[str]) -> list[Party]:
    """`body` is the table's rows, where only a company's name counts. `creditors` are from payment codes."""
    cells = [each for each in layout.cells if len(each.text) < 400]
    cells = [each for each in cells if each.row not in body or find(each.plain, "legal_form")]
    cells = cells[:_MOST_CELLS] + cells[_MOST_CELLS:][-_MOST_CELLS:]
    labels = dict(pair for cell in cells for pair in labelled_lines(layout, cell, body))
    mentions = {cell: each for cell in cells if (each := _mention(layout, cell, body, labels.get(cell)))}
    head = [each for cell, each in mentions.items() if cell.row < body.start]
    _compare_places(head)
    stacked = ((upper, mentions[cell]) for upper in head for cell in upper.cells[1:2] if cell in mentions)
    joined = [both for upper, lower in stacked if (both := _joined(upper, lower, "slip" in page))]
    within = [each for cell in cells if (each := _within(cell, body, mentions.get(cell)))]
    parties = _merged([*mentions.values(), *within]) + joined
    page = page | {f"page:{line}" for line in labels.values() if line.endswith("0")}
    domains = [(cell, mark, name) for cell in cells for mark, name in _DOMAIN.findall(cell.plain)]
    paid = {name.key for creditor in creditors if (name := name_in(creditor))}
    letterheads = (each for each in head if {"first_name", "address", "name:legal"} <= each.features)
    if "page:buyer:0" in page and any("label:None" in each.features for each in letterheads):
        page.add("page:letterhead")
    for party in parties:
        own = ((cell, mark) for cell, mark, domain in domains if _is_domain_of(party.name.key, domain))
        party.features |= {f"domain:{mark == '@'}:{cell in party.cells}" for cell, mark in own}
        party.features |= page | ({"label:payee:0"} if party.name.key in paid else set())
        party.features |= holding(
            other_sells="page:seller:0" in page and "label:seller:0" not in party.features
        )
        is_only_paid = party.features & {"label:payee:0", "repeated"} == {"label:payee:0"}
        party.features |= holding(factor=is_only_paid and "page:letterhead" in page and party not in head)
        is_alone = "level" in party.features or party.features & {"no_rival", "contact"} == {"no_rival"}
        party.features |= holding(lone=is_alone and not party.features & _OF_A_SELLER)
    return parties


def _is_domain_of(key: str, domain: str) -> bool:
    name = domain.replace("-", "")
    return len(key) > 3 and (key.startswith(name) or name.startswith(key) or (len(name) > 5 and name in key))


def _within(cell: Cell, body: range, whole: Party | None) -> Party | None:
    """A company in a sentence. `whole` takes the sentence's start for part of the name."""
    name = find(cell.plain, "legal_form") and company_in(cell.text)
    if not name or (whole and whole.name == name):
        return None
    at = cell.text.find(name.text)
    features = holding(footer=cell.row >= body.stop, one_line=has_postcode(cell.plain[at:]), cut=whole)
    features |= {"name:legal", "name:within", *(f"lead:{each.meaning}" for each in terms(cell.plain[:at]))}
    if whole and whole.name.is_legal:
        whole.features.add("name:sentence")
    return Party(name.text, Spot(cell, at, at + len(name.text)), features, name=name, cells=[cell])


def _merged(mentions: list[Party]) -> list[Party]:
    parties: list[Party] = []
    for each in sorted(mentions, key=_spelling_order):
        if same := next((party for party in parties if _are_one(party, each)), None):
            same.features |= {sign for sign in each.features if not sign.startswith(_OF_ONE_MENTION)}
            same.features.add("repeated")
            same.cells += each.cells
        else:
            parties.append(each)
    return parties


def _spelling_order(mention: Party) -> tuple[bool | float, ...]:
    """Least for the mention whose spelling stands for all. A logo may be just the name's first word."""
    signs = mention.features
    is_logo = "name:words:1" in signs and "label:seller:0" not in signs
    wanting = "name:legal" not in signs, "name:sentence" in signs, is_logo, "name:ends" in signs
    return *wanting, "footer" in signs, "address" not in signs, -mention.spot.confidence


def _are_one(party: Party, other: Party) -> bool:
    """Whether the other is the same name, a shorter or longer one, or the brand under which a company trades."""
    one, two, signs = party.name, other.name, party.features | other.features
    if one.key == two.key or two.is_legal:
        return one.key == two.key
    if min(len(one.key), len(two.key)) > 3 and one.is_same(two) and "name:street" not in signs:
        return True
    if not (one.is_legal and other.features & {"large", "first_name"}) or "label:buyer:0" in signs:
        return False
    is_over = party.spot.cell in other.cells[1:2] and "large" in other.features - party.features
    shared = set(re.findall(r"\w{4,}", fold(one.text))).intersection(re.findall(r"\w{4,}", fold(two.text)))
    return is_over or any(not terms(word) for word in shared)


def _joined(upper: Party, lower: Party, is_till: bool) -> Party | None:
    """Two lines in the same type may be one name."""
    one, other = upper.spot.cell, lower.spot.cell
    is_alike = (
        abs(other.height - one.height) < 0.12 * one.height and one.text.isupper() == other.text.isupper()
    )
    is_end = lower.features & {"name:words:1", "name:trade"}
    may_go_on = is_till or is_end or upper.features & {"large", "first_name"}
    is_open = upper.value == one.text and not upper.name.is_legal
    if not (is_alike and may_go_on and is_open and (name := name_in(f"{one.text} {other.text}"))):
        return None
    signs = {f"joined&{sign}" for sign in lower.features if sign.startswith("name:")} | {"joined"}
    return Party(name.text, upper.spot, upper.features | signs, name=name, cells=list(upper.cells))


def _mention(layout: Layout, cell: Cell, body: range, label: str | None) -> Party | None:
    start, under = label_in(cell.plain)[1], layout.below(cell, reach=1.1)
    more = f" {under.text}" if under and (ends_a_name(under.plain) or runs_on(cell.plain)) else ""
    if not (name := name_in(cell.text[start:] + more)):
        return None
    above = layout.above(cell, reach=1.1)
    if ends_a_name(cell.plain) or (above and runs_on(above.plain)):
        return None
    at, block = max(0, cell.text.find(name.text)), block_from(layout, cell, body)
    spot = Spot(cell, start) if more else Spot(cell, at, at + len(name.text))
    # A footer of one line runs on to the right.
    lines = layout.rows[cell.row][cell.index :][:4] if cell.row >= body.stop and len(block) == 1 else block
    rest = cell.plain[spot.end :] if spot.end else ""
    features = {*_of_the_name(name), *_of_the_place(layout, cell, body)}
    features |= {f"label:{label}", f"lines:{min(len(block), 5)}"}
    features |= holding(one_line=has_postcode(rest), in_sentence=rest.strip(" .,") and not DIGIT.search(rest))
    features |= holding(address=any(has_postcode(each.plain) for each in block[1:6]), under_a_line=above)
    features |= holding(registered=any(_REGISTERED.search(each.plain) for each in block[:2]))
    for plain in (rest, *(each.plain for each in lines[1:])):
        features |= {f"block:{term.meaning}" for term in terms(plain) if term.meaning in _IN_A_BLOCK}
        features |= holding(contact=re.search(r"@|\+\d\d|\d{3}\W+\d{3}\W\d{4}", plain))
    return Party(name.text, spot, features, name=name, cells=lines)


def _of_the_name(name: Name) -> Iterator[str]:
    own, words = re.sub(r"\b\w\b", "", fold(name.text)), name.text.split()
    yield from (f"={word}" for word in re.findall(r"[^\W\d]{3,}", own))
    yield from (f"name:{term.meaning}" for term in terms(own) if term.meaning in _IN_A_NAME)
    yield from holding("name:", legal=name.is_legal, lower=not name.is_legal and any(map(str.islower, words)))
    yield from holding("name:", ordinary=not gist(own, LABELS).unknown, ends=name.text[-1] in "!,?)")
    yield from holding("name:", short=len(name.key) < 4, capitals=name.text.isupper())
    yield f"name:words:{min(len(words), 5)}"


def _of_the_place(layout: Layout, cell: Cell, body: range) -> Iterator[str]:
    depth, right, is_under = layout.depth(cell), layout.right(cell), cell.row >= body.stop
    yield "footer" if is_under else f"row:{min(cell.row, 15).bit_length()}"
    yield f"depth:{depth and min(int(10 * depth), 4)}"
    yield f"side:{layout.side(cell)}"
    yield f"size:{min(round(4 * cell.height / max(layout.text_height, 1)), 8)}"
    yield from holding(large=layout.is_large(cell) and not is_under, largest=layout.is_largest(cell))
    yield from holding(in_table=cell.row in body, crowded=len(layout.rows[cell.row]) > 3)
    if right:
        yield from holding(labels=right.text[0].isdigit(), priced=amount_in(right, layout.convention))
    near = {"above:": layout.above(cell, reach=3), "left:": layout.left(cell), "under:": layout.below(cell)}
    for side, other in ((side, other) for side, other in near.items() if other):
        yield from holding(
            side, name=name_in(other.text), digits=other.has_digit, colon=other.text[-1] == ":"
        )
        yield from (side + each.meaning for each in terms(other.plain)[:4])


def _compare_places(head: list[Party]) -> None:
    for each in head[:1]:
        each.features.add("first_name")
    if addressed := [each for each in head if each.features & {"address", "one_line", "name:legal"}]:
        first, top = addressed[0], addressed[0].spot.cell
        others = (each for each in addressed if each.spot.cell not in first.cells)
        rivals = [each for each in others if not each.name.is_same(first.name)]
        level = [each for each in rivals if each.spot.cell.box.top < top.box.bottom + top.height]
        first.features.add("level" if level else "above_rival" if rivals else "no_rival")
        for each in rivals:
            each.features.add("level" if each in level else "below_rival")
