"""Every name outside the table, with the features that tell the seller's from the buyer's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.names import (
    PARTIES,
    SEPARATOR,
    Name,
    has_postcode,
    is_a_company,
    is_only_form,
    name_in,
)
from postroom.invoices.reader.ranker import Candidate
from postroom.invoices.reader.vocabulary import find, gist, is_only, terms
from postroom.patterns import lazy_pattern

_MOST_CELLS = 400  # half from each end
_CONTACTS = ("attention", "honorific")
_IN_LABEL = frozenset({*PARTIES, "about_party", "name", "particle"})
_PHONE = lazy_pattern(r"\+\d\d|^0\d[\d ./-]{8,13}$|\d{3}\W+\d{3}\W\d{4}")
_ADDRESS = lazy_pattern(r"@|www\.|://")
_DOMAIN = lazy_pattern(r"(www\.|://|@)(?:www\.)?([a-z\d-]{4,63})\.")
_PUNCTUATION = lazy_pattern(r"[\W_]+")
_DETAILS = ("own_details", "phone", "tax_number", "bank_details")
_IN_NAME = (
    "trade",
    "third_party",
    "street",
    "not_a_name",
    "placeholder",
    "invoice",
    "tax_number",
    "total",
    "number",
    "date",
)


@dataclass(eq=False)
class Party(Candidate):
    """A name with all its mentions."""

    name: Name = field(kw_only=True)
    cells: list[Cell] = field(default_factory=list)  # the lines that belong to it


def find_parties(layout: Layout, body: range, is_till: bool, creditors: list[str]) -> list[Party]:
    """The candidates for vendor and buyer outside `body`, the table's rows. `creditors` are from payment codes."""
    cells = [cell for cell in layout.cells if cell.row not in body and len(cell.text) < 400]
    if len(cells) > _MOST_CELLS:
        cells = cells[: _MOST_CELLS // 2] + cells[-_MOST_CELLS // 2 :]
    labelled = dict(pair for cell in cells for pair in _labelled_lines(layout, cell, body))
    mentions = [each for cell in cells if (each := _mention(layout, cell, body, labelled.get(cell, "")))]
    for each in mentions if is_till else ():
        each.features.discard("window")
    _compare_places(layout, [each for each in mentions if each.spot.cell.row < body.start])
    parties: list[Party] = []
    for each in sorted(
        mentions,
        # A logo may be the first word of the name.
        key=lambda each: (
            not each.name.is_legal,
            "name:word" in each.features,
            "address" not in each.features,
            -each.spot.confidence,
        ),
    ):
        if same := next((party for party in parties if _are_one(party, each)), None):
            same.features |= {"repeated"} | {
                sign for sign in each.features if not sign.startswith(("name:", "inside"))
            }
            same.features.discard("over_company")
            same.cells += each.cells
        else:
            parties.append(each)
    _add_mentions(cells, parties, creditors, body.stop)
    addressed = [
        party
        for party in parties
        if party.features & {"address", "one_line", "name:legal"}
        and not any(sign.startswith("inside") for sign in party.features)
    ]
    has_buyer = any(line.startswith(("buyer", "attention")) for line in labelled.values())
    free = [party for party in addressed if not any(sign.startswith("label:") for sign in party.features)]
    for party in parties:
        if party in free:
            party.features.add(f"free:{min(len(free), 3)}&billed:{has_buyer}")
            if len(free) == 1 and not has_buyer:
                party.features |= {
                    f"lone&{sign}" for sign in party.features & {"address", "top", "phone", "large"}
                }
        if is_till:
            party.features |= {f"till&{sign}" for sign in party.features} | {"till"}
    return parties


def _are_one(party: Party, other: Party) -> bool:
    return party.name.key == other.name.key or (
        min(len(party.name.key), len(other.name.key)) > 3
        and party.name.is_same(other.name)
        and not other.name.is_legal
        and "name:street" not in party.features | other.features
    )


def _label(cell: Cell) -> tuple[str, int]:
    return _label_in(cell.plain)


@lru_cache(maxsize=1024)
def _label_in(plain: str) -> tuple[str, int]:
    """The party that a cell's label introduces, and where the text after the label starts."""
    head, colon, _ = plain.partition(":")
    for part in (head, head.split("/")[0]):
        said = gist(part[:60], _IN_LABEL)
        if said.unknown or not said.meanings:
            continue
        party = next((party for party in PARTIES if party in said.meanings), "")
        is_name = re.search(r"[\d#]", head) or (is_a_company(head) and not colon)
        if party and not is_name and not find(head, "number"):
            return party, len(head) + len(colon)
    # With no colon, only a label of several words is safe.
    for term in terms(plain):
        if term.meaning not in PARTIES:
            continue
        is_phrase = re.search(r"[ .]", plain[term.start : term.end])
        is_brand = term.meaning == "honorific" and find(plain, "legal_form")  # `Mr Fix Ltd`
        if (not term.start and (is_phrase or term.meaning in _CONTACTS) and not is_brand) or (
            is_phrase and term.meaning in ("seller", "payee")
        ):
            return term.meaning, len(plain) - len(plain[term.end :].lstrip(".: "))
    return "", 0


def _labelled_lines(layout: Layout, label: Cell, body: range) -> Iterator[tuple[Cell, str]]:
    """The lines that a label introduces, each with the party and its place among them."""
    party, start = _label(label)
    # Below the table, `To` opens a payment slip. After a town, `DE` is a country.
    if not party or (label.row >= body.stop and len(label.plain[:start].strip(": ")) < 5):
        return
    above = layout.above(label, reach=0.8)
    if len(label.text) == 2 and above and has_postcode(above.plain):
        return
    first: Cell | None = label
    if not label.text[start:].strip():
        under, right = layout.below(label, reach=2.2), layout.right(label)
        # A form has a row for each detail, one of which is the name.
        form = _block(layout, under, body, reach=2.2)[:4] if under else []
        named = next((layout.right(cell) for cell in form if is_only(cell.plain, "name")), None)
        under = None if under and _label(under)[0] not in ("", *_CONTACTS) else under
        is_beside = (
            right and not _label(right)[0] and name_in(right.text) and not (under and name_in(under.text))
        )
        first = named or (right if is_beside else under)
    if party in _CONTACTS and above and not _label(above)[0] and not _is_one_line(above.plain):
        yield above, f"{party}:above"
    for place, cell in enumerate(_block(layout, first, body) if first else ()):
        if cell is label or not _label(cell)[0]:
            yield cell, f"{party}:{min(place, 2)}"


def _block(layout: Layout, cell: Cell, body: range, reach: float = 1.1) -> list[Cell]:
    """A cell and the lines that follow closely below it."""
    block, is_complete = [cell], has_postcode(cell.plain)
    while len(block) < 9 and (under := layout.below(block[-1], reach if is_complete else reach + 0.3)):
        if under.row in body or _label(under)[0] not in ("", *_CONTACTS):
            break
        if is_complete and name_in(under.text) and not find(under.plain, *_DETAILS):
            break  # the next address begins
        block.append(under)
        is_complete |= has_postcode(under.plain)
    return block


def _mention(layout: Layout, cell: Cell, body: range, labelled: str) -> Party | None:
    start = _label(cell)[1]
    name, under = name_in(cell.text[start:]), layout.below(cell, reach=1.1)
    goes_on = under and (_ends_a_name(under.plain) or _runs_on(cell.plain))
    if not (name or goes_on):
        return None
    above, left = layout.above(cell, reach=1.1), layout.left(cell)
    if name and (_is_a_tail(cell.plain) or (above and _runs_on(above.plain))):
        return None
    if under and goes_on:
        name = name_in(f"{cell.text[start:]} {under.text}")
    if not name:
        return None
    at = cell.text.find(name.text)
    spot = Spot(cell, start) if goes_on else Spot(cell, max(0, at), at + len(name.text))
    block, rest = _block(layout, cell, body), cell.plain[spot.end :] if spot.end else ""
    beside = layout.rows[cell.row][cell.index : cell.index + 4]
    is_close = len(beside) > 2 and beside[2].box.left - cell.box.right < 25 * cell.height and not rest
    in_footer = cell.row >= body.stop
    # A footer of one line runs on to the right.
    more = beside[1:] if in_footer and len(block) == 1 else block[1:]
    details = " | ".join([rest, *(each.plain for each in more)])
    words = name.text.lower().split()
    depth = layout.depth(cell)
    signs = {
        "name:legal": name.is_legal,
        "name:word": len(words) == 1,
        "name:long": len(words) > 4,
        "name:short": len(name.key) < 4,
        "name:lower": not name.is_legal and any(word.islower() for word in name.text.split()),
        **{f"name:{meaning}": find(spot.cell.plain[spot.start : spot.end], meaning) for meaning in _IN_NAME},
        **{meaning: find(details, meaning) for meaning in _DETAILS},
        "phone": find(details, "phone") or any(_PHONE.search(each.text) for each in block),
        "email": "@" in details,
        "registered": re.match(r"[ |]*\(?(?:[a-z. :]{0,14})?[a-z]{0,2}\d{5,12} ?-? ?[a-z]\b", details),
        "one_line": _is_one_line(
            " | ".join(each.plain for each in beside) if is_close else cell.plain[start:]
        ),
        "address": any(has_postcode(each.plain) for each in block[1:6]),
        "over_street": len(block) > 1 and find(block[1].plain, "street"),
        "footer": in_footer and (name.is_legal or has_postcode(details)),
        "below_table": in_footer,
        "top": cell.row == 0 if depth is None else cell.row < 3 and depth < 0.1,
        "bare": in_footer and not (labelled or name.is_legal or has_postcode(details)),
        "window": depth is not None and 0.12 < depth < 0.35 and not in_footer,
        "large": layout.is_large(cell) and not in_footer,
        "under_sender": (over := layout.above(cell, reach=3)) and _is_one_line(over.plain) and not in_footer,
        "inside:text": rest.strip(" .,") and not re.search(r"\d", rest),
        "inside:value": left
        and not labelled
        and (left.plain.endswith(":") or is_only(left.plain, "not_a_name", "other_thing")),
        "inside:third": any(
            each and len(each.text) < 25 and find(each.plain, "third_party") for each in (above, left)
        )
        or "c/o" in cell.plain,
        f"label:{labelled}": labelled,
        f"label:{labelled.split(':')[0]}&legal": labelled and name.is_legal,
    }
    # A brand, a slogan or a title, over the name of the company.
    company = under and not (name.is_legal or labelled or signs["one_line"]) and name_in(under.text)
    signs["over_company"] = bool(company and company.is_legal)
    if (
        above
        and re.search(r"[^\W\d]{3}", above.text)  # a scribble or a code begins no block
        and not above.text.islower()
        and not labelled.endswith(":0")
        and not _is_one_line(above.plain)
        and cell.height < 1.3 * above.height
    ):
        over_name = name_in(above.text)
        signs[
            "inside:company"
            if over_name and over_name.is_legal
            else "inside:name"
            if over_name
            else "inside:block"
        ] = not is_only(above.plain, "invoice", "credit_note", "receipt", "copy")
    return Party(
        name.text, spot, {sign for sign, holds in signs.items() if holds}, name=name, cells=[cell, *more]
    )


def _compare_places(layout: Layout, head: list[Party]) -> None:
    if head:
        head[0].features.add("first_name")
    if addressed := [each for each in head if each.features & {"address", "one_line", "name:legal"}]:
        first, *others = addressed
        top = first.spot.cell
        rivals = [
            each for each in others if not each.name.is_same(first.name) and each.spot.cell not in first.cells
        ]
        level = [each for each in rivals if each.spot.cell.box.top < top.box.bottom + top.height]
        first.features.add("level" if level else "above_rival" if rivals else "no_rival")
        for each in rivals:
            each.features.add("level" if each in level else "below_rival")


def _add_mentions(cells: list[Cell], parties: list[Party], creditors: list[str], footer: int) -> None:
    """Adds features for where else each name turns up: in a web address, a sentence or a payment code."""
    domains = [
        (cell, mark, domain.replace("-", ""))
        for cell in cells
        for mark, domain in _DOMAIN.findall(cell.plain)
    ]
    letters = [_PUNCTUATION.sub("", cell.plain) for cell in cells if not _ADDRESS.search(cell.plain)]
    paid = [name for creditor in creditors if (name := name_in(creditor))]
    for party in parties:
        key = party.name.key
        for cell, mark, domain in domains if len(key) > 3 else ():
            if key.startswith(domain) or domain.startswith(key):
                party.features.add(
                    "website"
                    if mark != "@"
                    else "own_mail"
                    if cell in party.cells or cell.row < footer
                    else "far_mail"
                )
        if len(key) > 5 and len([each for each in letters if key in each]) > 1:
            party.features.add("repeated")
        if any(name.key == key for name in paid):
            party.features.add("label:payee:0")


def _runs_on(plain: str) -> bool:
    """Whether a name goes on in the next line."""
    return bool(re.search(r"[a-z]-$| &$", plain)) or (
        " " in plain and is_only(plain.rsplit(" ", 1)[-1], "conjunction") and not is_only(plain, *PARTIES)
    )


def _ends_a_name(plain: str) -> bool:
    head = re.split(r" ?\(", plain)[0] if "(" in plain else plain
    return is_only_form(head) or _is_a_tail(plain)


def _is_a_tail(plain: str) -> bool:
    """Whether a line is the end of a name that begins above it, as `(North) Ltd` and `Trading Ltd` are."""
    is_legal = find(plain, "legal_form")
    return plain.startswith("& ") or bool(
        is_legal and (re.match(r"\([a-z ]{2,}\)", plain) or is_only(plain, "trade", "legal_form"))
    )


@lru_cache(maxsize=1024)
def _is_one_line(plain: str) -> bool:
    """Whether a name is followed by a street and a town, on one line."""
    name, *parts = SEPARATOR.split(plain)
    if not parts:
        return False
    numbered = [part for part in parts if re.search(r"\d", part) or find(part, "street")]
    # A large company has a postcode of its own, and no street.
    return (
        not re.search(r"\d", name)
        and len(numbered) > (not find(name[3:], "legal_form"))
        and any(map(has_postcode, numbered))
    )
