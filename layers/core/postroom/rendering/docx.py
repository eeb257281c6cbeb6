"""Word templates: finding the tags wherever Word has scattered them, and writing values that Word can open."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, cast
from urllib.parse import unquote

from lxml import etree

from postroom.formats import word_package
from postroom.formats.readers.xml import parse_xml
from postroom.formats.word_package import TC, TR, Element, P, R, T, W
from postroom.rendering import docx_blocks
from postroom.rendering.filler import Blank, Filler
from postroom.rendering.tags import TAG, Tag, Tags
from postroom.rendering.text import LINE_BREAK, address_escape

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_INSTRUCTION = W + "instrText"
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# A picture's description, a link's tip, a watermark's text.
_TEXT_ATTRIBUTES = etree.XPath("//@*[contains(., '{{')]")


class WordTemplate:
    def __init__(self, content: bytes) -> None:
        self._package = word_package.Package(content)
        self._tags = Tags()
        placed = []
        self.outermost: list[Tag] = []
        stories = list(self._package.stories())
        for name, label, root in stories:
            self._links_to_fields(name, root)
            self._mark(root, label)
        for name in self._package.drawings():
            self._refuse_tags_in(parse_xml(self._package.parts[name]), "a chart or SmartArt")
        nested = [self._tags.nest(self._tags.in_order(_text_of(root))) for _, _, root in stories]
        self._tags.refuse_faults()
        for (name, _, root), outermost in zip(stories, nested, strict=True):
            needs_repair = docx_blocks.place(root, outermost, self._tags)
            marked = docx_blocks.serialize(root)
            self.outermost += docx_blocks.nest_again(marked, self._tags)
            placed.append((name, marked, needs_repair))
        self._tags.refuse_faults()
        self._stories = [(name, Blank(marked, self._tags), repairs) for name, marked, repairs in placed]

    def fill(self, filler: Filler) -> bytes:
        package = self._package.copy()
        for name, blank, needs_repair in self._stories:
            package.parts[name] = _DECLARATION + filler.fill(blank).encode()
            if needs_repair:
                root = etree.fromstring(package.parts[name], etree.XMLParser(huge_tree=True))
                package.put(name, docx_blocks.repair(root))
        return package.save()

    def _mark(self, root: Element, label: str) -> None:
        """Replaces each tag with its mark, in the run where the tag begins."""
        streams: dict[tuple[Element | None, str], list[Element]] = defaultdict(list)
        for node in root.iter(T, _INSTRUCTION):
            streams[word_package.nearest(node, P), node.tag].append(node)
        numbers = {paragraph: number for number, paragraph in enumerate(root.iter(P), 1)}
        for (paragraph, _), nodes in streams.items():
            if paragraph is not None:
                self._mark_stream(nodes, partial(_describe, paragraph, label, numbers[paragraph]))
        for value in cast("list[Any]", _TEXT_ATTRIBUTES(root)):
            self._mark_attribute(value.getparent(), value.attrname, label)
        if not self._tags.faults:
            self._refuse_tags_in(root, f"an equation or a drawing in {label}")

    def _mark_stream(self, nodes: list[Element], describe: Callable[[], str]) -> None:
        whole = "".join(node.text or "" for node in nodes)
        found = list(self._tags.find(whole, lambda _: describe()))
        homes = word_package.gather(nodes, [(start, end, tag.mark) for start, end, tag in found])
        for (start, _, tag), node in zip(found, homes, strict=True):
            if node.tag == T:
                tag.escape = partial(_run_text, f"{node.prefix}:" if node.prefix else "")
            else:
                self._only_values(tag, "a link or a field")
                tag.escape = partial(_field_argument, whole[:start].rpartition('"')[2])
            for control in node.iterancestors(W + "sdt"):
                word_package.release_control(control)

    def _mark_attribute(self, element: Element, name: str, label: str) -> None:
        text = element.get(name, "")
        for start, end, tag in reversed(list(self._tags.find(text, lambda _: f"a description in {label}"))):
            self._only_values(tag, "a description")
            tag.escape = _attribute
            text = text[:start] + tag.mark + text[end:]
        element.set(name, text)

    def _only_values(self, tag: Tag, place: str) -> None:
        if tag.kind not in ("value", "comment"):
            self._tags.faults.add(tag, f"only a plain placeholder can stand in {place}")

    def _links_to_fields(self, story: str, root: Element) -> None:
        """Turns links with tags in their address into fields, which can differ by row as a link cannot."""
        name = self._package.relationships_of(story)
        if not re.search(rb"(?i)\{\{|%7b%7b", self._package.parts.get(name, b"")):
            return
        relationships = parse_xml(self._package.parts[name])
        for relationship in list(relationships):
            target = relationship.get("Target", "")
            address = re.sub(r"(?i)%7b%7b.*?%7d%7d", lambda tag: unquote(tag[0]), target)
            links = [
                link
                for link in root.iter(W + "hyperlink")
                if link.get(_RELATIONSHIP) == relationship.get("Id")
            ]
            if "{{" in address and links:
                relationships.remove(relationship)
                for link in links:
                    anchor = link.get(W + "anchor")
                    _as_field(link, f"{address}#{anchor}" if anchor else address)
        self._package.put(name, relationships)

    def _refuse_tags_in(self, root: Element, place: str) -> None:
        for found in TAG.finditer(_text_of(root)):
            self._tags.faults.add(
                Tag(found[0], place, "comment"), "it is not filled there; use a text box or a table"
            )


def _text_of(root: Element) -> str:
    return etree.tostring(root, method="text", encoding="unicode")


def _describe(paragraph: Element, label: str, number: int) -> str:
    """A paragraph's location, for an error message. A text box is stored twice, so it gets no number."""
    if word_package.nearest(paragraph, W + "txbxContent") is not None:
        return f"a text box in {label}"
    cell, row = word_package.nearest(paragraph, TC), word_package.nearest(paragraph, TR)
    if cell is None or row is None:
        return f"{label}, paragraph {number}" if label == "the body" else label
    table = word_package.nearest(row, word_package.TBL)
    numbers = [
        1 + sum(1 for _ in part.itersiblings(part.tag, preceding=True))
        for part in (table, row, cell)
        if part is not None
    ]
    nested = "nested " if word_package.nearest(row, TC) is not None else ""
    return "{}, {}table {}, row {}, cell {}".format(label, nested, *numbers)


def _as_field(link: Element, address: str) -> None:
    def run(kind: str) -> Element:
        made = link.makeelement(R)
        if kind == "instruction":
            word_package.set_text(etree.SubElement(made, _INSTRUCTION), f' HYPERLINK "{address}" ')
        else:
            etree.SubElement(made, W + "fldChar").set(W + "fldCharType", kind)
        return made

    for element in (run("begin"), run("instruction"), run("separate"), *link, run("end")):
        link.addprevious(element)
    word_package.remove(link)


def _xml(value: str) -> str:
    return (
        word_package.UNWRITABLE.sub("", value).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    )


def _run_text(prefix: str, value: str) -> str:
    if value.isprintable():
        return _xml(value)
    line_break, tab = (
        f'</{prefix}t><{prefix}{name}/><{prefix}t xml:space="preserve">' for name in ("br", "tab")
    )
    return line_break.join(_xml(line).replace("\t", tab) for line in LINE_BREAK.split(value))


def _attribute(value: str) -> str:
    return _xml(LINE_BREAK.sub(" ", value)).replace('"', "&quot;")


def _field_argument(before: str, value: str) -> str:
    return _xml(address_escape(before)(value))
