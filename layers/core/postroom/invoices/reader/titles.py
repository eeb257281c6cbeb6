"""What a document calls itself: each title is a candidate for its type."""

import re

from postroom.extraction.checks.opinion import Settled
from postroom.formats.printed import fold
from postroom.invoices.reader.cells import Cell, Layout, Spot, Unclear
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import Candidate, holding, rank, winner
from postroom.invoices.reader.vocabulary import find, gist, is_only
from postroom.splitting.document_classes import NOT_TO_PAY, DocumentClass

OTHER = "other"
_TYPES = {
    **dict.fromkeys(("reminder", "never_invoice"), OTHER),
    **dict.fromkeys(("credit_note", "cancellation"), "credit_note"),
    **dict.fromkeys(("invoice", "receipt"), "invoice"),
    **dict.fromkeys(("related_document", "order"), OTHER),
}
_IN_TITLE = frozenset(
    {*_TYPES, "copy", "before_title", "number", "link", "date", "cited", "corrected", "dated"}
)
_PAYABLE, _TITLE = ("invoice", "credit_note"), {"head", "alone", "unknown:0"}
_PLAIN = {"large", "alone"}
_OF_A_BILL = ("due_date", "due", "tax", "bank_details", "paid", "tendered", "of_invoice", "invoice", "offer")
_SPEAKS_OF_PAYING = {
    "invoice&slip",
    *(f"invoice&page:{each}" for each in _OF_A_BILL if each not in ("tax", "offer")),
}


def find_titles(layout: Layout, cells: list[Cell], body: range, page: set[str]) -> list[Candidate]:
    """The titles, the headlines that no list knows, and the page itself. `page` is what is known of the whole."""
    found = [each for cell in cells if len(cell.text) < 100 and (each := _as_title(layout, cell, body))]
    if layout.cells and not any({"is:invoice", "head", "unknown:0"} <= each.features for each in found):
        found.append(Candidate("invoice", Spot(layout.cells[0]), {"untitled"}))
    # Under a plain title, `Invoice no.` or `Credit note no.` is a mere label.
    plain = (each for each in found if each.features >= _TITLE and "crowded" not in each.features)
    if any(each.label in _PAYABLE for each in plain):
        found = [each for each in found if each.label not in _PAYABLE or each.features & _PLAIN]
    head = [each for each in found if "head" in each.features]
    rivals = {(each.value, f"rival:{each.label}:{sign}") for each in head for sign in each.features & _PLAIN}
    page = page | {f"page:{meaning}" for meaning in _OF_A_BILL if layout.mentions(meaning)}
    for each in found:
        each.features |= {f"{each.value}&{sign}" for sign in page} | {f"type:{each.value}"}
        each.features |= {sign for value, sign in rivals if value != each.value}
    return found


def _as_title(layout: Layout, cell: Cell, body: range) -> Candidate | None:
    plain = cell.plain.replace(" ", "") if re.fullmatch(r"(?:\w\w? +){3,}\w\w?", cell.plain) else cell.plain
    words = re.split(r"\S*\d", re.sub(r"^\W*\d\. ?", "", plain))[0] if cell.has_digit else plain
    said, is_head = gist(words, _IN_TITLE), cell.row < body.start
    kind = next((kind for kind in _TYPES if kind in said.meanings), "headline")
    is_first_page, size = cell.page == layout.cells[0].page, cell.height / max(layout.text_height, 1)
    is_headline = is_head and is_first_page and said.unknown and size > 1.4
    if said.unknown > 4 or (kind == "headline" and not is_headline):
        return None
    right, under, name = layout.right(cell), layout.below(cell, reach=2), name_in(cell.text)
    features = {f"is:{kind}", f"unknown:{min(said.unknown, 3)}", *(f"says:{each}" for each in said.meanings)}
    features |= {f"={word}" for word in re.findall(r"[^\W\d]{3,}", words)}
    features |= holding(head=is_head, top=cell.row < 6, later_page=not is_first_page, colon=":" in plain)
    features |= holding(large=layout.is_large(cell), largest=layout.is_largest(cell), numbered=words != plain)
    features |= holding(alone=words == plain and ":" not in plain and not said.meanings & {"number", "date"})
    features |= holding(labels=right and right.has_digit, crowded=len(layout.rows[cell.row]) > 2)
    features |= holding(
        company=(name and name.is_legal) or find(words, "trade"), capitals=cell.text.isupper()
    )
    if kind == "headline":  # a name, if the page has it again or an address follows
        times = sum(words.strip()[:8] in each.plain for each in layout.cells[:200])
        features |= holding(
            repeated=times > 1, addressed=under and under.has_digit, section=is_only(words, "section")
        )
    return Candidate(_TYPES.get(kind, OTHER), Spot(cell), features, kind)


def refuse_if_void(layout: Layout, body: range) -> None:
    for cell in layout.cells if layout.mentions("void") or layout.mentions("disclaimer") else ():
        stands_out = layout.is_large(cell) or cell.row < body.start
        if (stands_out and is_only(cell.plain.rpartition(":")[2], "void")) or find(cell.plain, "disclaimer"):
            raise Unclear(f"the document says {cell.text[:80]!r}, so it is no ordinary invoice")


def document_type(
    titles: list[Candidate], found_class: DocumentClass, vendor: str, usual: Settled | None
) -> str:
    """`invoice` or `credit_note`, or raises `Unclear`. `usual` is a lesson's, if the page has that one's titles."""
    best = winner("document_type", ranking := rank("document_type", titles))
    # Whatever the odds, a mere label such as `Invoice no.` does not outweigh what may name another paper.
    others = [each for each in titles if each.value == OTHER and _bars(each, fold(vendor))]
    is_titled = best and best.features & {"alone", "large"} and best.label and found_class != "reminder"
    if best and "untitled" in best.features and best.features.isdisjoint(_SPEAKS_OF_PAYING):
        best = None
    if best and best.value != OTHER and (is_titled or not (others or found_class in NOT_TO_PAY)):
        return str(best.value)
    if usual:
        return str(usual.value)
    others += [each.candidate for each in ranking if each.candidate.value == OTHER and each.chance > 0.05]
    for other in others[:1]:
        raise Unclear(f"the document is headed {other.spot.text!r}, so it may be no invoice or credit note")
    if found_class in NOT_TO_PAY:
        raise Unclear(f"the document is {NOT_TO_PAY[found_class]}, and no invoice")
    raise Unclear("nothing clearly calls the document an invoice or a credit note")


def _bars(title: Candidate, vendor: str) -> bool:
    """Whether it names another paper, or is the page's headline and not plainly a name."""
    signs, words = title.features, title.spot.cell.plain.split()
    is_vendor = any(each in vendor for each in words)
    is_a_name = is_vendor or signs & {"company", "repeated", "addressed", "section"}
    is_headline = {"is:headline", "largest"} <= signs and not is_a_name
    is_other = is_headline or signs & {"is:never_invoice", "is:reminder"}
    return bool(is_other and {"head", "alone"} <= signs and "crowded" not in signs)
