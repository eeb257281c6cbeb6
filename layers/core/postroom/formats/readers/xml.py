"""XML, parsed without entities or external references, and read as one line per value."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from lxml import etree

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.plain import decode
from postroom.formats.readers.text_builder import Draft

Element = etree._Element

_BLOCK = 65_536
_ENTITIES = "The XML uses entities, which are never resolved. Export it without a DTD."
_TOO_DEEP = f"boolean({'/*' * (limits.XML_DEPTH.most + 1)})"


def parse_xml(content: bytes) -> Element:
    """The root element. A file that uses entities is refused: leaving them out would change its values."""
    limits.XML_TAGS.check(content.count(b"<"))
    try:
        root = _parse(content)
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error
    check_depth(root)
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and (dtd.entities() or next(root.iter(etree.Entity), None) is not None):  # type: ignore[attr-defined]
        raise UnreadableDocument(_ENTITIES)
    return root


def stream_xml(content: bytes, name: str) -> Iterator[Element]:
    """Each element of that name, from a file too large to hold as a tree. It is gone once the next comes."""
    if b"<!DOCTYPE" in content[:4096]:
        raise UnreadableDocument(_ENTITIES)
    parser = etree.XMLPullParser(
        tag="{*}" + name, resolve_entities=False, no_network=True, remove_comments=True
    )
    held = 0
    try:
        for start in range(0, len(content), _BLOCK):
            block = content[start : start + _BLOCK]
            held += block.count(b"<")
            limits.XML_TAGS.check(held)
            parser.feed(block)
            for _, element in cast("Iterator[tuple[str, Any]]", parser.read_events()):
                yield element
                element.getparent().remove(element)
                held = 0
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error


def _refusal(error: etree.XMLSyntaxError) -> UnreadableDocument:
    if re.search("amplification|entity (reference )?loop|entity nesting", error.msg, re.IGNORECASE):
        return UnreadableDocument(_ENTITIES)
    if "depth" in error.msg:
        limits.XML_DEPTH.check(limits.XML_DEPTH.most + 1)
    return UnreadableDocument(f"The XML is damaged: {error.msg}. Export it again.")


def check_depth(root: Element) -> None:
    if root.xpath(_TOO_DEEP):
        limits.XML_DEPTH.check(limits.XML_DEPTH.most + 1)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def elements_at(parent: Element, path: str) -> list[Element]:
    """The path goes by local names, and may choose by a child's text: `Party[Role='1']/Name`."""
    return parent.findall("{*}" + path.replace("/", "/{*}").replace("[", "[{*}"))


def _parse(content: bytes) -> Element:
    try:
        return _tree(content)
    except etree.XMLSyntaxError as error:
        if not re.search("encoding|declaration|Start tag expected|Blank needed", error.msg, re.IGNORECASE):
            raise
    # An editor saved it in another encoding than it declares, or put a blank line before the declaration.
    return _tree(re.sub(r"\A\s*<\?xml[^>]*>", "", decode(content)))


def _tree(source: bytes | str) -> Element:
    """Everything is read by local name, so a namespace that is misspelt or not declared is no fault."""
    # huge_tree admits the large base64 attachments of e-invoices; our own limits stand in for libxml2's.
    parser = partial(
        etree.XMLParser,
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(source, strict := parser())
    except etree.XMLSyntaxError:
        if any(each.domain_name != "NAMESPACE" for each in strict.error_log.filter_from_errors()):
            raise
    root = etree.fromstring(source, parser(recover=True))
    for element in root.iter("*"):
        if ":" in (name := local_name(element)):
            element.tag = name.rpartition(":")[2]
    return root


def read_xml(content: bytes, draft: Draft) -> None:
    root = parse_xml(content)
    draft.add(local_name(root))
    for line in _lines(root, ()):
        draft.add(line)


def _lines(element: Element, path: tuple[str, ...]) -> Iterator[str]:
    """`Item/Price/Amount: 12.50 (currencyID=EUR)`, for each element that holds a value."""
    attributes = [f"{key}={value}" for key, value in element.items() if "}" not in str(key)]  # type: ignore[str-bytes-safe]
    mixed = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    value = " ".join("".join(map(str, element.itertext())).split()) if mixed else ""
    if local_name(element).endswith("BinaryObject"):
        value = "[attached file]"
    if value or attributes:
        # The last few names tell a seller's address from a buyer's, without a whole path on every line.
        label = "/".join(path[-4:]) or local_name(element)
        yield f"{label}: {value}" + (f" ({', '.join(attributes)})" if attributes else "")
    if not mixed:
        for child in element:
            yield from _lines(child, (*path, local_name(child)))
