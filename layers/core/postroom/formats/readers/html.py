"""HTML as a browser would show it, and Markdown by way of HTML. Nothing is fetched or run."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from postroom.formats import limits
from postroom.formats.readers.html_styles import Showing, Styles
from postroom.formats.readers.plain import decode
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.text_style import Run, as_seen
from postroom.formats.readers.xml import Element, check_depth

_NOT_SHOWN = frozenset(["title", "script", "style", "template", "datalist", "xml"])
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div"),
    *(
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "legend",
        "li",
        "main",
    ),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul", *_HEADINGS),
}
_MAX_SPAN = 64


def read_html(content: bytes, draft: Draft) -> None:
    add_html(decode(content), draft)


def read_markdown(content: bytes, draft: Draft) -> None:
    from markdown_it import MarkdownIt

    text = decode(content)
    limits.ROWS.check(text.count("\n"))
    # Past its own nesting limit the parser drops text, so that limit is set where ours refuses the file.
    options = {"breaks": True, "maxNesting": limits.XML_DEPTH.most + 1}
    markdown = MarkdownIt("js-default", options)
    tokens = markdown.parse(text)
    for token in tokens:
        if token.type == "list_item_open" and token.info:  # as typed: "14. March" is not the second item
            token.attrSet("value", token.info)
    add_html(markdown.renderer.render(tokens, markdown.options, {}), draft)


def add_html(html: str, draft: Draft) -> None:
    limits.XML_TAGS.check(html.count("<"))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows an early </html>, as a mail's appended footer often does.
    html = re.sub(r"</(?:html|body)\s*>", "", html, flags=re.IGNORECASE)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    if root is not None:
        check_depth(root)
        styles = Styles(root, draft)
        reader = _Reader(draft, styles)
        reader.walk(root, styles.page)
        reader.flush()


class _Reader:
    def __init__(self, draft: Draft, styles: Styles) -> None:
        self._draft = draft
        self._styles = styles
        self._pending: list[Run] = []
        self._marker = ""  # a list item's bullet or number, until its first words come
        self._level = 0

    def flush(self) -> None:
        if text := " ".join(as_seen(self._pending, self._draft).split()):
            self._draft.add_paragraph(self._marker + text, self._level)
            self._marker = ""
        self._pending.clear()

    def walk(self, element: Element, outer: Showing) -> None:
        if (showing := self._showing(element, outer)) is None:
            return
        tag, outer_level = element.tag, self._level
        if tag in _BLOCKS:
            self.flush()
        self._level = _HEADINGS.get(tag, outer_level)
        if tag == "pre":
            for line in as_seen(self._runs(element, showing), self._draft).splitlines():
                self._draft.add(line)
        elif tag == "table":
            self._table(element, showing)
        elif tag in ("input", "select"):
            self._write(_control(element), showing)
        else:
            self._children(element, showing)
        if tag in _BLOCKS:
            self.flush()
        self._level = outer_level

    def _showing(self, element: Element, outer: Showing) -> Showing | None:
        """How the element is shown, or None if it takes no room on the page."""
        if element.tag in _NOT_SHOWN:
            return None
        showing = self._styles.of(element, outer)
        if showing.is_gone:
            as_seen(self._runs(element, showing), self._draft)
        return None if showing.is_gone else showing

    def _write(self, text: str | None, showing: Showing) -> None:
        if text:
            self._pending.append((text, "plain" if text.isspace() else showing.look))

    def _runs(self, element: Element, showing: Showing) -> Iterator[Run]:
        yield element.text or "", showing.look
        for child in element:
            if child.tag not in _NOT_SHOWN:
                yield from self._runs(child, self._styles.of(child, showing))
            yield child.tail or "", showing.look

    def _children(self, element: Element, showing: Showing) -> None:
        self._write(element.text, showing)
        number = _number(element, "start")
        for child in element:
            if child.tag == "li":
                self.flush()
                number = _number(child, "value") if child.get("value") else number
                self._marker = f"{number}. " if element.tag == "ol" else "• "
                number += 1
            self.walk(child, showing)
            if child.tag == "li":
                self._marker = ""
            self._write(child.tail, showing)

    def _table(self, element: Element, showing: Showing) -> None:
        hanging: Counter[int] = Counter()  # by column: how many more rows a cell above fills
        self._write(element.text, showing)
        for child in element:
            if child.tag in ("thead", "tbody", "tfoot"):
                if inner := self._showing(child, showing):
                    self._table(child, inner)
            elif child.tag == "tr" and _is_data_row(child, hanging):
                if inner := self._showing(child, showing):
                    self.flush()
                    self._draft.add_row(self._cells(child, hanging, inner))
            else:
                self.walk(child, showing)
            self._write(child.tail, showing)

    def _cells(self, row: Element, hanging: Counter[int], showing: Showing) -> list[str]:
        filled = set(+hanging)
        hanging.subtract(filled)
        cells: list[str] = []
        for cell in (each for each in row if self._showing(each, showing)):
            while len(cells) in filled:
                cells.append("")
            inner = Draft(warnings=self._draft.warnings)
            reader = _Reader(inner, self._styles)
            reader.walk(cell, showing)
            reader.flush()
            span = max(min(_number(cell, "colspan"), _MAX_SPAN), 1)
            if (below := _number(cell, "rowspan") - 1) > 0 and len(cells) < _MAX_SPAN:
                hanging.update(dict.fromkeys(range(len(cells), len(cells) + span), below))
            cells += ["\n".join(unit.text for unit in inner.units), *[""] * (span - 1)]
        return cells


def _is_data_row(row: Element, hanging: Counter[int]) -> bool:
    """Whether a table row holds data, and does not merely lay out a page as mails' rows do."""
    loose = "".join([row.text or "", *(cell.tail or "" for cell in row)]).strip()
    return not loose and len(row) + len(+hanging) > 1 and next(row.iter("table", *_HEADINGS), None) is None


def _control(element: Element) -> str:
    if element.tag == "select":
        options = list(element.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None] or options[:1]
        return f" {', '.join(option.text or '' for option in chosen)} "
    kind = element.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return " [ ] " if element.get("checked") is None else " [x] "
    return "" if kind in ("hidden", "password") else f" {element.get('value', '')} "


def _number(element: Element, attribute: str) -> int:
    value = element.get(attribute, "")
    return int(value) if value.isdecimal() and len(value) < 10 else 1
