"""What a block covers in a Word file: some words, whole paragraphs or table rows.

A block's fences (its opening tag, its else and its end) are moved up the XML tree until they are siblings.
Whatever stands between them can then be repeated or left out as text, and the XML stays well formed.
"""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy

from lxml import etree

from postroom.formats import word_package
from postroom.formats.word_package import PPR, TBL, TC, TR, Element, P, R, T, W, nearest, parent_of, remove
from postroom.rendering.tags import Tag, Tags

_FENCE = "fence"  # an element that stands for a tag until the part is serialized
_SPLITTABLE = {P, R, *(W + name for name in ("hyperlink", "smartTag", "sdt", "sdtContent", "customXml"))}
_SHOWS_NOTHING = {
    *word_package.PROPERTIES,
    *word_package.RANGE_STARTS,
    *word_package.RANGE_ENDS,
    W + "trPr",
    W + "tcPr",
    W + "tblPrEx",
}
_NEEDS_PARAGRAPH = [
    W + name for name in ("tc", "hdr", "ftr", "txbxContent", "footnote", "endnote", "comment")
]
_DRAWING_ID = "{*}docPr"


def place(root: Element, outermost: list[Tag], tags: Tags) -> bool:
    """Move every fence to its place. Returns whether a filled copy may need `repair`."""
    fences = _cut_out_fences(root, tags)
    blocks = list(_blocks(outermost))
    rows: dict[Element, list[tuple[Element, bool]]] = {}
    moves: list[tuple[Element, int]] = []  # by depth, since one move may split the element of the next
    for block in blocks:
        own = [fences[tag] for tag in block.fences]
        ancestor = _common_ancestor(own)
        if _spans_cells(ancestor, own):
            _plan_rows(block, own, rows, tags)
        elif all(_can_rise(fence, ancestor) for fence in own):
            moves += [(fence, _depth(_level(block, fence, own, ancestor))) for fence in own]
        else:
            tags.faults.add(block, "it must end in the same table, text box or running text as it begins in")
    for fence, depth in moves:
        _rise(fence, depth)
    for row, own_fences in rows.items():
        _move_beside_row(row, own_fences)
    repeated = [_prepare_to_repeat(block, fences, tags) for block in blocks if block.kind == "each"]
    return any(repeated) or any(map(_may_leave_a_hole, fences.values()))


def serialize(root: Element) -> str:
    return re.sub(f"<{_FENCE}(?: [^>]*)?>|</{_FENCE}>", "", etree.tostring(root, encoding="unicode"))


def nest_again(marked: str, tags: Tags) -> list[Tag]:
    """Nests the tags again, and reports a block whose fence was moved past other tags to a row's edge."""
    ordered = tags.in_order(marked)
    before = {tag: tag.fences for tag in ordered if tag.is_block}
    outermost = tags.nest(ordered)
    for block, fences in before.items():
        if block.fences != fences:
            tags.faults.add(block, "it shares a table row with another block; give each its own rows")
    return outermost


def repair(root: Element) -> Element:
    """Fixes what Word refuses: a table without rows, a cell not ending in a paragraph, a repeated picture id."""
    for table in [table for table in root.iter(TBL) if table.find(f".//{TR}") is None]:
        remove(table)
    for holder in root.iter(*_NEEDS_PARAGRAPH):
        last = next(holder.iterchildren(P, TBL, W + "sdt", reversed=True), None)
        if last is None or last.tag == TBL or next(last.iter(P), None) is None:
            etree.SubElement(holder, P)
    drawings = list(root.iter(_DRAWING_ID))
    spare, seen = 1_000_000 + len(drawings), set()
    for number, drawing in enumerate(drawings):
        if drawing.get("id") in seen:
            drawing.set("id", str(spare + number))
        seen.add(drawing.get("id"))
    return root


def _blocks(tags: list[Tag]) -> Iterator[Tag]:
    for tag in tags:
        if tag.is_block:
            yield tag
            yield from _blocks(tag.body + tag.otherwise)


def _cut_out_fences(root: Element, tags: Tags) -> dict[Tag, Element]:
    """Turn each block tag into an element between runs, and drop comments."""
    fences = {}
    for node in list(root.iter(T)):
        cut = [tag for tag in tags.in_order(node.text or "") if tag.kind != "value"]
        for tag in reversed(cut):
            before, _, after = (node.text or "").partition(tag.mark)
            fence, rest = etree.Element(_FENCE), node.makeelement(T)
            fence.text = tag.mark
            word_package.set_text(node, before)
            word_package.set_text(rest, after)
            node.addnext(fence)
            fence.addnext(rest)
            fences[tag] = fence
    for fence in fences.values():
        _rise(fence, _depth(fence) - 2)
    for tag in [tag for tag in fences if tag.kind == "comment"]:
        fence = fences.pop(tag)
        paragraph = nearest(fence, P)
        if paragraph is not None and paragraph.getnext() is not None and not _shows(paragraph):
            _rise(fence, _depth(paragraph) - 1)
            fences[tag] = fence
    return fences


def _common_ancestor(fences: list[Element]) -> Element:
    others = [set(fence.iterancestors()) for fence in fences[1:]]
    return next(above for above in fences[0].iterancestors() if all(above in other for other in others))


def _spans_cells(ancestor: Element, fences: list[Element]) -> bool:
    in_one_table = len({nearest(fence, TBL) for fence in fences}) == 1
    return in_one_table and len({nearest(fence, TC) for fence in fences}) > 1 and ancestor.tag != TC


def _can_rise(fence: Element, ancestor: Element) -> bool:
    above = parent_of(fence)
    while above is not ancestor and above.tag in _SPLITTABLE:
        above = parent_of(above)
    return above is ancestor


def _level(block: Tag, fence: Element, fences: list[Element], ancestor: Element) -> Element:
    """The element whose child the fence should be."""
    if ancestor.tag == P:
        # A condition that covers a whole paragraph takes the paragraph with it.
        whole = block.kind != "each" and len(fences) == 2 and _covers(ancestor, fences)
        return parent_of(ancestor) if whole else ancestor
    paragraphs = [parent_of(each) for each in fences]
    if all(paragraph.tag == P and paragraph.getparent() is ancestor for paragraph in paragraphs) and any(
        _shows(*each.itersiblings(preceding=True)) and _shows(*each.itersiblings()) for each in fences
    ):
        # It begins or ends in mid-sentence: like a selection in Word, it takes the paragraph marks between.
        return parent_of(fence)
    return ancestor


def _covers(paragraph: Element, fences: list[Element]) -> bool:
    first, last = fences
    outside = [*first.itersiblings(preceding=True), *last.itersiblings()]
    return (
        first.getparent() is last.getparent() is paragraph
        and paragraph.find(f"{PPR}/{W}sectPr") is None
        and not _shows(*outside)
        and not any(element.tag == _FENCE for element in outside)
    )


def _shows(*elements: Element) -> bool:
    """Whether a reader would see anything of these."""
    return any(
        bool((element.text or "").strip())
        if element.tag == T
        else _shows(*element)
        if element.tag in _SPLITTABLE or element.tag in (TR, TC)
        else element.tag not in _SHOWS_NOTHING and element.tag not in (_FENCE, W + "tab")
        for element in elements
    )


def _depth(element: Element) -> int:
    return sum(1 for _ in element.iterancestors())


def _rise(fence: Element, depth: int) -> None:
    """Split each element above the fence until its parent is at `depth`, and drop the halves left empty."""
    while _depth(first := parent_of(fence)) > depth:
        second = first.makeelement(
            first.tag, {str(k): str(v) for k, v in first.items() if not str(k).endswith("Id")}
        )
        second.extend(deepcopy(child) for child in first if child.tag in word_package.PROPERTIES)
        second.extend(list(fence.itersiblings()))
        for once_only in first.findall(f"{PPR}/{W}sectPr") + second.findall(f"{W}sdtPr/{W}id"):
            remove(once_only)
        first.addnext(fence)
        fence.addnext(second)
        _drop_if_empty(first)
        _drop_if_empty(second)


def _drop_if_empty(half: Element) -> None:
    # Blanks between the words of a sentence count; blanks beside a tag on a line of its own do not.
    blank = half.tag != P and (any(node.text for node in half.iter(T)) or half.find(W + "tab") is not None)
    if (
        blank
        or _shows(half)
        or half.find(f".//{_FENCE}") is not None
        or half.find(f"{PPR}/{W}sectPr") is not None
    ):
        return
    for marker in list(half.iter(*word_package.RANGE_STARTS, *word_package.RANGE_ENDS)):
        half.addprevious(marker)
    remove(half)


def _plan_rows(
    block: Tag, fences: list[Element], rows: dict[Element, list[tuple[Element, bool]]], tags: Tags
) -> None:
    """Decide for each fence whether it goes before its row or after it."""
    for tag, fence in zip(block.fences, fences, strict=True):
        row = nearest(fence, TR)
        assert row is not None
        leads, trails = (not _shows(*_beside(fence, row, preceding)) for preceding in (True, False))
        if tag.kind == "else" and not (leads or trails):
            tags.faults.add(tag, "between table rows, it must open a row or have a row of its own")
        rows.setdefault(row, []).append((fence, leads if leads != trails else tag.kind != "end"))


def _beside(element: Element, limit: Element, preceding: bool) -> Iterator[Element]:
    while element is not limit:
        yield from element.itersiblings(preceding=preceding)
        element = parent_of(element)


def _move_beside_row(row: Element, planned: list[tuple[Element, bool]]) -> None:
    goes_before, only_tags = dict(planned), not _shows(row)
    fences = [fence for fence in row.iter(_FENCE) if fence in goes_before]
    last = row
    for fence in fences:
        paragraph = nearest(fence, P)
        if only_tags or goes_before[fence]:
            row.addprevious(fence)
        else:
            last.addnext(fence)
            last = fence
        if (
            paragraph is not None
            and len(parent_of(paragraph).findall(P)) > 1
            and not _follows_table(paragraph)
        ):
            _drop_if_empty(paragraph)
    if only_tags and row.find(f".//{_FENCE}") is None:
        remove(row)
    for fence in fences:
        table = nearest(fence, TBL)
        assert table is not None
        _rise(fence, _depth(table))


def _follows_table(paragraph: Element) -> bool:
    previous = paragraph.getprevious()
    return previous is not None and previous.tag == TBL


def _between(first: Element, last: Element) -> Iterable[Element]:
    if first.getparent() is not last.getparent():
        first, last = parent_of(first), parent_of(last)
        yield from (first, last)
    for sibling in first.itersiblings():
        if sibling is last:
            return
        yield sibling


def _prepare_to_repeat(block: Tag, fences: dict[Tag, Element], tags: Tags) -> bool:
    """Take out the ids that must be unique in a file. Returns whether it repeats a picture."""
    inside = [each for part in _between(fences[block], fences[block.fences[1]]) for each in part.iter("*")]
    for element in inside:
        for name in [name for name in element.attrib if str(name).endswith(("}paraId", "}textId"))]:
            del element.attrib[name]
        if element.tag in (W + "footnoteReference", W + "endnoteReference"):
            tags.faults.add(block, "a footnote cannot be repeated; move it out of the block")
        elif element.tag in (*word_package.RANGE_STARTS, *word_package.RANGE_ENDS, W + "commentReference"):
            _remove_range(element)
        elif element.tag == W + "id":
            remove(element)
    return any(element.tag.endswith("}docPr") for element in inside)


def _remove_range(edge: Element) -> None:
    """Removes both edges of a bookmark, comment or permission range, since one may lie outside the block."""
    family = re.sub("(Range)?(Start|End)$|Reference$", "", edge.tag)
    kinds = [family + ending for ending in ("Start", "End", "RangeStart", "RangeEnd", "Reference")]
    for other in list(edge.getroottree().iter(*kinds)):
        if other.get(W + "id") == edge.get(W + "id") and other.getparent() is not None:
            remove(other)


def _may_leave_a_hole(fence: Element) -> bool:
    holder = parent_of(fence)
    if holder.tag == TBL:
        return next(holder.iterchildren(TR, _FENCE)).tag == _FENCE
    return holder.tag != W + "body" and (nearest(fence, P) is None or holder.tag in _NEEDS_PARAGRAPH)
