"""Markdown and HTML templates. Each value is escaped for the place where it stands, so that it stays text."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from urllib.parse import quote

from postroom.formats.html_tokens import ATTRIBUTE, declare_utf8, tokenize
from postroom.patterns import lazy_pattern
from postroom.rendering.filler import Blank, Filler
from postroom.rendering.tags import MARK, Tag, Tags

Escape = Callable[[str], str]

LINE_BREAK = lazy_pattern("\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_UNWRITABLE = lazy_pattern("[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_LINE_OF_MARKS = lazy_pattern(rf"^[ \t]*+(?:{MARK.pattern}[ \t]*+)++(?:\n|\Z)", re.MULTILINE)
_ADDRESSES = {"href", "src", "action", "formaction", "poster", "cite", "data", "xlink:href"}
_MARKDOWN_SYNTAX = lazy_pattern(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|!\Z|(?<!\S)#(?=#*\s*\Z)")
_MARKDOWN_HTML = lazy_pattern(r"<(?![\s0-9=])|<(?=[^\s<>]*@)|&(?=#?\w*(?:;|\Z))")
_BLOCK_SYNTAX = lazy_pattern(r"\A(?:[0-9]{1,9}(?=[.)](?:\s|\Z))|(?=[>=]|[#+-]+(?:\s|\Z)))")
_LINE_OPENING = lazy_pattern(r"[\s>*+.)0-9\ufdd0\ufdd1-]*")


class TextTemplate:
    def __init__(self, source: str, is_markdown: bool) -> None:
        self._tags = Tags()
        self._is_markdown = is_markdown
        marked = self._mark(re.sub("\r\n?", "\n", source))
        self.outermost = self._tags.nest(self._tags.in_order(marked))
        self._marked = _LINE_OF_MARKS.sub(self._without_line, marked)
        # After a bare "<", a value would name an element.
        self._marked = re.sub(f"<(?=/?{MARK.pattern})", "&lt;", self._marked)
        self._escape_html(self._marked)
        if is_markdown:
            self._escape_markdown(self._marked)
        self._tags.refuse_faults()
        self._blank = Blank(self._marked, self._tags)

    def fill(self, filler: Filler) -> bytes:
        filled = _UNWRITABLE.sub("", filler.fill(self._blank))
        return (filled if self._is_markdown else declare_utf8(filled)).encode()

    def _mark(self, source: str) -> str:
        starts = [0, *(match.end() for match in re.finditer("\n", source))]
        pieces, position = [], 0
        for start, end, tag in self._tags.find(source, lambda offset: f"line {bisect_right(starts, offset)}"):
            pieces += [source[position:start], tag.mark]
            position = end
        return "".join([*pieces, source[position:]])

    def _without_line(self, line: re.Match[str]) -> str:
        """Strips a line of nothing but block tags down to its marks, so that it leaves no blank line."""
        tags = self._tags.in_order(line[0])
        return line[0] if any(tag.kind == "value" for tag in tags) else "".join(tag.mark for tag in tags)

    def _values(self, marked: str) -> list[Tag]:
        return [tag for tag in self._tags.in_order(marked) if tag.kind == "value"]

    def _assign(self, marked: str, escape: Escape) -> None:
        for tag in self._values(marked):
            tag.escape = escape

    def _escape_html(self, marked: str) -> None:
        previous = ""
        for kind, name, source in tokenize(marked):
            if kind == "text":
                self._assign(source, html.escape if previous in ("title", "textarea") else _html_text)
            elif kind == "comment":
                self._assign(source, html.escape)
            else:
                self._assign(source, _style if kind == "code" and name == "style" else _nowhere)
            if kind == "start":
                for attribute in ATTRIBUTE.finditer(source):
                    self._escape_attribute(attribute[1].lower(), attribute[3] or "")
            previous = name if kind == "start" else ""

    def _escape_attribute(self, name: str, quoted: str) -> None:
        if name in _ADDRESSES:
            self._escape_address(quoted)
        elif not name.startswith("on") and name not in ("srcdoc", "srcset"):
            self._assign(quoted, _style if name == "style" else _attribute)

    def _escape_address(self, marked: str) -> None:
        for tag in self._values(marked):
            escape = address_escape(marked.partition(tag.mark)[0])
            tag.escape = lambda value, escape=escape: html.escape(escape(value))  # type: ignore[misc]

    def _escape_markdown(self, marked: str) -> None:
        """Sets each value's escape by its place in the Markdown. Values in raw HTML keep the one they have."""
        from markdown_it import MarkdownIt

        # Fences show nothing, so the structure is that of the text without them.
        marked = MARK.sub(lambda mark: mark[0] if self._values(mark[0]) else "", marked)
        parser = MarkdownIt("commonmark").enable("table")
        parser.normalizeLink = str  # type: ignore[assignment,method-assign]
        definitions: dict[str, dict[str, dict[str, str]]] = {}
        for tag in self._values(marked):
            tag.escape = escape_markdown if tag.escape is _html_text else tag.escape
        for block in parser.parse(marked, definitions):
            if block.type == "html_block":
                self._escape_html(block.content)
            for token in block.children or [block]:
                if token.type in ("code_inline", "code_block", "fence"):
                    self._assign(token.content, _code)
                self._escape_link(token.attrs.get("href") or token.attrs.get("src"), token.attrs.get("title"))
        for link in definitions.get("references", {}).values():
            self._escape_link(link["href"], link["title"])
        for line in marked.split("\n"):
            for tag in self._values(_LINE_OPENING.match(line)[0]):  # type: ignore[index]
                tag.escape = escape_markdown_opening if tag.escape is escape_markdown else tag.escape

    def _escape_link(self, address: object, title: object) -> None:
        self._escape_address(str(address or ""))
        self._assign(str(title or ""), _attribute)


def address_escape(before: str) -> Escape:
    """The escape for a value in a link's address, after `before`. Only a whole address keeps its structure."""
    if MARK.sub("", before).strip():
        safe = "+/=" if before.endswith(";base64,") else "@"
        return lambda value: quote(value, safe=safe, errors="replace")
    return _whole_address


def _whole_address(value: str) -> str:
    address = quote(value.strip(), safe="%/:?#@!$&+,;=", errors="replace")
    scheme = re.match(r"[^/?#:]*(?=:)", address)
    if scheme and not re.match("(?i)(https?|mailto|tel):|data:image/(png|jpeg|gif|webp);base64,", address):
        raise ValueError("a link must begin with https:, http:, mailto: or tel:")
    return address


def _html_text(value: str) -> str:
    return LINE_BREAK.sub("<br>", html.escape(value))


def _attribute(value: str) -> str:
    return LINE_BREAK.sub("&#10;", html.escape(value))


def _style(value: str) -> str:
    if not re.fullmatch(r"[\w#.,% -]*", value):
        raise ValueError("in a style, a value can only be a word, a number or a colour")
    return value


def _nowhere(value: str) -> str:
    raise ValueError("a value can stand in text or in a quoted attribute, never in a script")


def _code(value: str) -> str:
    if "`" in value or "~~~" in value or "|" in value:
        raise ValueError("its value would end the code that it stands in; take the tag out of the code")
    return LINE_BREAK.sub(" ", value)


def escape_markdown(value: str) -> str:
    """Escapes Markdown syntax in a value, and no more than it must, since Markdown is also read as source."""
    escaped = _MARKDOWN_HTML.sub(lambda match: html.escape(match[0]), _MARKDOWN_SYNTAX.sub(r"\\\g<0>", value))
    return LINE_BREAK.sub("<br>", escaped)


def escape_markdown_opening(value: str) -> str:
    """Escapes a value at the start of a line, where it could also open a heading, a list or a quotation."""
    return _BLOCK_SYNTAX.sub(r"\g<0>\\", escape_markdown(value).lstrip(" \t"), count=1)
