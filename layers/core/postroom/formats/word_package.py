"""A Word file opened for editing, shared by filling and translating.

It works on the package's XML directly: python-docx does not reach footnotes or text boxes, and importing it
takes longer than filling a form.
"""

import io
import posixpath
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import accumulate
from typing import TypeAlias

from lxml import etree

from postroom.errors import InvalidInput
from postroom.formats.readers.office_zip import open_archive, read_part
from postroom.formats.readers.xml import parse_xml
from postroom.patterns import lazy_pattern

Element: TypeAlias = etree._Element

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
P, R, T, TR, TC, TBL = (W + name for name in ("p", "r", "t", "tr", "tc", "tbl"))
PPR, RPR = W + "pPr", W + "rPr"
# What describes an element, as opposed to what it holds.
PROPERTIES = frozenset(W + name for name in ("pPr", "rPr", "sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr"))
# What marks a place in the text and shows nothing.
RANGE_STARTS = (W + "bookmarkStart", W + "commentRangeStart", W + "permStart")
RANGE_ENDS = (W + "bookmarkEnd", W + "commentRangeEnd", W + "permEnd")
# XML cannot hold these at all.
UNWRITABLE = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_TYPES = "[Content_Types].xml"
_STORIES = {
    "document.main": "the body",
    "template.main": "the body",
    "header": "a header",
    "footer": "a footer",
    "footnotes": "a footnote",
    "endnotes": "an endnote",
    "comments": "a comment",
}
_CHANGE_RECORDS = [
    *(f"{W}{name}Change" for name in ("rPr", "pPr", "sectPr", "tblPr", "tblPrEx", "tblGrid", "trPr", "tcPr")),
    *(f"{W}move{side}Range{edge}" for side in ("From", "To") for edge in ("Start", "End")),
]


class Package:
    def __init__(self, content: bytes) -> None:
        with open_archive(content) as archive:
            self.parts = {
                name: read_part(archive, name) for name in archive.namelist() if not name.endswith("/")
            }
        # A .dotx differs from a .docx by this word alone.
        self.parts[_TYPES] = self.parts.get(_TYPES, b"<Types/>").replace(b"template.main", b"document.main")
        self._kinds = {
            name: entry.get("ContentType", "").partition("wordprocessingml.")[2].removesuffix("+xml")
            for entry in parse_xml(self.parts[_TYPES])
            if (name := entry.get("PartName", "").lstrip("/")) in self.parts
            and not name.startswith("word/glossary/")
        }
        if "word/document.xml" in self.parts:
            self._kinds.setdefault("word/document.xml", "document.main")
        # Strict Open XML has another namespace, and a file with macros another kind of main part.
        if not any(NAMESPACE.encode() in self.parts[name] for name in self.named("document.main")):
            raise InvalidInput("this is not an ordinary Word file: save it as a Word Document (.docx)")

    def copy(self) -> "Package":
        other = copy(self)
        other.parts = dict(self.parts)
        return other

    def named(self, kind: str) -> list[str]:
        """The names of the parts of one kind, such as `styles`."""
        return [name for name, found in self._kinds.items() if found == kind]

    def stories(self) -> Iterator[tuple[str, str, Element]]:
        """Each part that holds paragraphs: its name, what a person calls it, and its XML, changes accepted."""
        for kind, label in _STORIES.items():
            for name in self.named(kind):
                root = parse_xml(self.parts[name])
                _accept_changes(root)
                yield name, label, root

    def drawings(self) -> list[str]:
        """The parts of charts and SmartArt, whose text is not in paragraphs of Word's own."""
        return [
            name
            for name in self.parts
            if re.match(r"word/(charts/chart|diagrams/data|diagrams/drawing)", name)
        ]

    def relationships_of(self, name: str) -> str:
        folder, file = posixpath.split(name)
        return f"{folder}/_rels/{file}.rels"

    def put(self, name: str, root: Element) -> None:
        self.parts[name] = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)

    def save(self) -> bytes:
        """The package as a .docx file. The same parts give the same bytes: entries carry no time of day."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in self.parts.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)
        return buffer.getvalue()


def parent_of(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def nearest(element: Element, tag: str) -> Element | None:
    return next(element.iterancestors(tag), None)


def remove(element: Element) -> None:
    parent_of(element).remove(element)


def set_text(node: Element, text: str) -> None:
    node.text = text
    node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def gather(nodes: Sequence[Element], spans: Sequence[tuple[int, int, str]]) -> list[Element]:
    """Replace spans of the nodes' joined text. Each goes whole into the node where it begins, which is returned."""
    starts = [0, *accumulate(len(node.text or "") for node in nodes)]
    firsts = [bisect_right(starts, start) - 1 for start, _, _ in spans]
    for (start, end, replacement), first in zip(reversed(spans), reversed(firsts), strict=True):
        for index in range(first, bisect_right(starts, end - 1)):
            text, offset = nodes[index].text or "", starts[index]
            kept = text[: start - offset] + replacement if index == first else ""
            set_text(nodes[index], kept + text[end - offset :])
    return [nodes[first] for first in firsts]


def release_control(control: Element) -> None:
    """Unbinds a content control, or Word would replace its new text with the stored value on opening."""
    for setting in control.findall(f"{W}sdtPr/{{*}}dataBinding") + control.findall(
        f"{W}sdtPr/{W}showingPlcHdr"
    ):
        remove(setting)


def _accept_changes(root: Element) -> None:
    for deletion in list(root.iter(W + "del", W + "moveFrom", W + "cellDel")):
        holder = parent_of(deletion)
        remove(deletion)
        if holder.tag in (W + "trPr", W + "tcPr"):
            remove(parent_of(holder))
        elif holder.tag == RPR and parent_of(holder).tag == PPR:
            _join_to_next(parent_of(parent_of(holder)))
    for table in [table for table in root.iter(TBL) if table.find(f".//{TR}") is None]:
        remove(table)
    etree.strip_elements(root, *_CHANGE_RECORDS, W + "cellIns", W + "proofErr", W + "lastRenderedPageBreak")
    etree.strip_tags(root, W + "ins", W + "moveTo")


def _join_to_next(paragraph: Element) -> None:
    """Moves the content of a paragraph whose mark was deleted to the start of the next paragraph."""
    following = paragraph.getnext()
    if following is None or following.tag != P:
        return
    start = int(following.find(PPR) is not None)
    for offset, child in enumerate([child for child in paragraph if child.tag != PPR]):
        following.insert(start + offset, child)
    remove(paragraph)
