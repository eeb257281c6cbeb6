"""Word files: each paragraph's runs become one text with marks, and are built again from its translation."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from postroom.formats import word_package
from postroom.formats.readers.xml import parse_xml
from postroom.formats.word_package import RPR, Element, P, R, T, W
from postroom.rendering.tags import TAG
from postroom.translation import docx_language
from postroom.translation.segments import Item, Mark, Rewriter, split_tags

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_WRAPPERS = {W + name for name in ("hyperlink", "smartTag", "sdt", "customXml", "dir", "bdo")}
_FIELD = W + "fldChar"
_CUTS = {W + name for name in ("tab", "ptab", "footnoteRef", "endnoteRef", "annotationRef")}
_HYPHENS = {W + "noBreakHyphen": "\u2011", W + "softHyphen": ""}
# Word varies these from run to run unasked. They are not formatting that a sentence should be split over.
_INCIDENTAL = {W + name for name in ("lang", "noProof", "rtl", "cs", "bCs", "iCs", "szCs")}


class _Piece(NamedTuple):
    """One child of a run, or one element between runs, with the run's properties."""

    content: Element
    properties: Element | None
    style: str | None  # None for what is not in a run


class WordText:
    def __init__(self, content: bytes) -> None:
        self._package = word_package.Package(content)
        self._stories = {name: root for name, _, root in self._package.stories()}
        self._drawings = {name: parse_xml(self._package.parts[name]) for name in self._package.drawings()}

    def rewrite(self, rewriter: Rewriter) -> bytes:
        for root in self._stories.values():
            # A text box is translated before the paragraph that holds it is built again.
            for paragraph in sorted(root.iter(P), key=lambda each: -sum(1 for _ in each.iterancestors(P))):
                _rewrite_paragraph(paragraph, rewriter)
            for picture in root.iterfind(".//{*}docPr[@descr]"):
                picture.set("descr", rewriter.text(picture.get("descr", "")))
        for root in self._drawings.values():
            for paragraph in root.iter(_DRAWING + "p"):
                _rewrite_label(paragraph.findall(f"{_DRAWING}r/{_DRAWING}t"), rewriter)
        return b"" if rewriter.only_collects else self._saved(rewriter.locale)

    def _saved(self, locale: str) -> bytes:
        for name, root in self._stories.items():
            self._package.put(name, docx_language.set_in_story(deepcopy(root), locale))
        for name, root in self._drawings.items():
            self._package.put(name, root)
        docx_language.set_in_styles(self._package, locale)
        return self._package.save()


def _rewrite_label(nodes: list[Element], rewriter: Rewriter) -> None:
    text = "".join(node.text or "" for node in nodes)
    if (said := rewriter.text(text)) != text:
        for index, node in enumerate(nodes):
            node.text = "" if index else said


def _rewrite_paragraph(paragraph: Element, rewriter: Rewriter) -> None:
    nodes = [node for node in paragraph.iter(T) if word_package.nearest(node, P) is paragraph]
    text = "".join(node.text or "" for node in nodes)
    if not any(map(str.isalpha, TAG.sub("", text))):
        return
    word_package.gather(nodes, [(*tag.span(), tag[0]) for tag in TAG.finditer(text)])
    base = _commonest_properties(nodes)
    said = rewriter.paragraph(list(_items(paragraph, _style(base))))
    if said is None:
        return
    ranges = [
        each
        for each in paragraph.iter(*word_package.RANGE_STARTS, *word_package.RANGE_ENDS)
        if word_package.nearest(each, P) is paragraph
    ]
    _empty(paragraph)
    paragraph.extend(each for each in ranges if each.tag in word_package.RANGE_STARTS)
    _build(paragraph, said, base)
    paragraph.extend(each for each in ranges if each.tag in word_package.RANGE_ENDS)


def _style(properties: Element | None) -> str:
    """A key for a run's formatting, equal for runs that look the same."""
    settings = [
        (setting.tag, sorted(item for item in setting.items() if item[0] != W + "hint"), len(setting))
        for setting in (properties if properties is not None else ())
        if setting.tag not in _INCIDENTAL
    ]
    return repr([setting for setting in settings if setting[1] or setting[0] != W + "rFonts"])


def _commonest_properties(nodes: list[Element]) -> Element | None:
    lengths: Counter[str] = Counter()
    examples: dict[str, Element | None] = {}
    for node in nodes:
        properties = word_package.parent_of(node).find(RPR)
        examples.setdefault(style := _style(properties), properties)
        lengths[style] += len(TAG.sub("", node.text or "")) * (
            word_package.nearest(node, W + "hyperlink") is None
        )
    return examples[lengths.most_common(1)[0][0]]


def _inside(wrapper: Element) -> Element:
    content = wrapper.find(W + "sdtContent")
    return wrapper if content is None else content


def _pieces(holder: Element) -> Iterator[_Piece]:
    for child in holder:
        if child.tag == R:
            properties = child.find(RPR)
            style = _style(properties)
            for content in child:
                if content.tag != RPR and (content.tag != T or content.text):
                    yield _Piece(content, properties, style)
        elif child.tag not in (
            *word_package.PROPERTIES,
            *word_package.RANGE_STARTS,
            *word_package.RANGE_ENDS,
        ):
            yield _Piece(child, None, None)


def _items(holder: Element, base: str) -> Iterator[Item]:
    def formatting(unit: list[_Piece]) -> str:
        is_text = unit[0].content.tag == T or unit[0].content.tag in _HYPHENS
        return (unit[0].style or base) if is_text else base

    for style, run in groupby(_units(list(_pieces(holder))), formatting):
        units = list(run)
        opening = Mark("open", units[0][0])
        yield from [opening] if style != base else []
        for unit in units:
            yield from _unit_items(unit, base)
        yield from [Mark("close", opening)] if style != base else []


def _units(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """Pieces one by one, except that a field's code stays together, and so does a field without words."""
    index = 0
    while index < len(pieces):
        end = index + 1
        if _field_edge(pieces[index]) == "begin":
            depth, code_end, has_words = 1, 0, False
            while depth and end < len(pieces):
                edge = _field_edge(pieces[end])
                has_words |= any(
                    any(map(str.isalpha, node.text or "")) for node in pieces[end].content.iter(T)
                )
                depth += {"begin": 1, "end": -1}.get(edge, 0)
                end += 1
                code_end = code_end or (end if edge == "separate" and depth == 1 else 0)
            end = code_end if code_end and (has_words or depth) else end
        yield pieces[index:end]
        index = end


def _field_edge(piece: _Piece) -> str:
    return piece.content.get(W + "fldCharType", "") if piece.content.tag == _FIELD else ""


def _unit_items(unit: list[_Piece], base: str) -> Iterator[Item]:
    content = unit[0].content
    if content.tag == T:
        yield from split_tags(content.text or "")
    elif content.tag in _HYPHENS:
        yield _HYPHENS[content.tag]
    elif content.tag in _WRAPPERS and content.find(f"{W}sdtPr/{{*}}checkbox") is None:
        opening = Mark("open", unit[0])
        yield from [opening, *_items(_inside(content), base), Mark("close", opening)]
    elif content.tag in _CUTS or content.get(W + "type") in ("page", "column"):
        yield Mark("cut", unit)
    else:
        is_whole_field = _field_edge(unit[0]) == "begin" and _field_edge(unit[-1]) == "end"
        is_boundary = content.tag in (_FIELD, W + "br", W + "cr") and not is_whole_field
        yield Mark("boundary" if is_boundary else "atom", unit)


def _empty(holder: Element) -> None:
    for child in [child for child in holder if child.tag not in word_package.PROPERTIES]:
        holder.remove(child)


def _build(paragraph: Element, items: list[Item], base: Element | None) -> None:
    places = [(paragraph, base)]
    for item in items:
        holder, properties = places[-1]
        if isinstance(item, str) or isinstance(item.payload, str):
            text = item if isinstance(item, str) else item.payload
            word_package.set_text(etree.SubElement(_add_run(holder, properties), T), text)
        elif item.role == "close":
            places.pop()
        elif item.role != "open":
            for piece in item.payload:
                (holder if piece.style is None else _add_run(holder, piece.properties)).append(piece.content)
        elif item.payload.style is not None:
            places.append((holder, item.payload.properties))
        else:
            wrapper = item.payload.content
            word_package.release_control(wrapper)
            _empty(_inside(wrapper))
            holder.append(wrapper)
            places.append((_inside(wrapper), properties))


def _add_run(holder: Element, properties: Element | None) -> Element:
    run = etree.SubElement(holder, R)
    if properties is not None:
        run.append(deepcopy(properties))
    return run
