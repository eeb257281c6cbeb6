"""Markdown: the text of each block is replaced where it stands, so the rest of the source stays as written."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from postroom.patterns import lazy_pattern
from postroom.rendering.tags import BLOCK_TAG, CLOSE, MARK, OPEN, TAG
from postroom.rendering.text import escape_markdown, escape_markdown_opening
from postroom.translation import html
from postroom.translation.segments import Item, Mark, Rewriter

if TYPE_CHECKING:
    from markdown_it.token import Token

_FRONT_MATTER = lazy_pattern(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
_CELL = lazy_pattern(r"(?:\\\||[^|])+")
_CHECKBOX = lazy_pattern(r"\A\[[ xX]\] |\A\[\^[^\]]+\]: |\[\^[^\]\s]+\]")
_EMPHASIS = {"em": ("*", "em"), "strong": ("**", "strong"), "s": ("~~", "del")}


def rewrite(source: str, rewriter: Rewriter) -> str:
    front = _FRONT_MATTER.match(source)
    start = front.end() if front else 0
    return source[:start] + _Markdown(rewriter).rewrite(source[start:])


class _Markdown:
    def __init__(self, rewriter: Rewriter) -> None:
        from markdown_it import MarkdownIt

        self._rewriter = rewriter
        self._parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._parser.normalizeLink = str  # type: ignore[assignment,method-assign]
        self._definitions: dict[str, Any] = {}
        self._hidden: list[str] = []

    def rewrite(self, source: str) -> str:
        # Template tags are hidden first: their names may hold Markdown's own signs.
        source = re.sub(f"{TAG.pattern}|[{OPEN}{CLOSE}]", self._hide, source)
        lines: list[str | None] = list(source.split("\n"))
        in_table = False
        for token in self._parser.parse(source, self._definitions):
            in_table = (in_table or token.type == "table_open") and token.type != "table_close"
            first, last = token.map or (0, 0)
            if token.type == "tr_open":
                lines[first] = self._row(lines[first] or "")
            elif token.type == "html_block":
                block = self._shown("\n".join(line or "" for line in lines[first:last]))
                said = re.sub(f"[{OPEN}{CLOSE}]", self._hide, html.rewrite(block, self._rewriter))
                lines[first:last] = [said, *[None] * (last - first - 1)]
            elif token.type == "inline" and not in_table:
                self._block(lines, first, token.content.split("\n"))
        return self._shown("\n".join(line for line in lines if line is not None))

    def _hide(self, match: re.Match[str]) -> str:
        self._hidden.append(match[0])
        return f"{OPEN}{len(self._hidden) - 1}{CLOSE}"

    def _shown(self, text: str) -> str:
        return MARK.sub(lambda mark: self._hidden[int(mark[1])], text)

    def _row(self, line: str) -> str:
        def cell(match: re.Match[str]) -> str:
            text = match[0].strip()
            said = self._inline(text, "") if text.strip("> ") else text
            return match[0].replace(text, re.sub(r"(?<!\\)\|", r"\|", said), 1)

        return _CELL.sub(cell, line)

    def _block(self, lines: list[str | None], first: int, content: list[str]) -> None:
        """Translates a block's text in `lines`, in place. Lines of only block tags stay lines of their own."""
        numbered = enumerate(content, first)
        for only_tags, run in groupby(
            numbered, lambda line: not BLOCK_TAG.sub("", self._shown(line[1])).strip()
        ):
            numbers, texts = zip(*((number, text.lstrip()) for number, text in run), strict=True)
            if only_tags:
                continue
            # What stands before the text is the quotation's or the list's own.
            openings = [(lines[n] or "").rpartition(text)[0] for n, text in zip(numbers, texts, strict=True)]
            ending = (lines[numbers[-1]] or "").rpartition(texts[-1])[2]
            text = "\n".join(texts)
            if (said := self._inline(text, openings[-1])) != text:
                lines[numbers[0] : numbers[-1] + 1] = [
                    openings[0] + said + ending,
                    *[None] * (len(texts) - 1),
                ]

    def _inline(self, text: str, indent: str) -> str:
        tokens = (
            self._parser.parseInline(_CHECKBOX.sub(self._hide, text), self._definitions)[0].children or []
        )
        said = self._rewriter.paragraph(list(self._items(tokens, indent)))
        if said is None:
            return text
        written = _write(said, as_html=False)
        # Stars do not emphasize between punctuation and a letter, which is common in Japanese.
        again = self._parser.parseInline(written)[0].children or []
        return written if _emphases(again) == _emphases(tokens) else _write(said, as_html=True)

    def _items(self, tokens: list["Token"], indent: str) -> Iterator[Item]:
        opened: list[Mark] = []
        for index, token in enumerate(tokens):
            if token.type == "text" and opened and opened[-1].payload.markup == "autolink":
                continue
            if token.type == "text":
                yield from self._text(token.content)
            elif token.type == "softbreak" and _runs_on(tokens[index - 1], tokens[index + 1]):
                yield " "
            elif token.type in ("softbreak", "hardbreak"):
                yield Mark("cut", ("  \n" if token.type == "hardbreak" else "\n") + indent)
            elif token.nesting:
                mark = Mark("open", token) if token.nesting > 0 else Mark("close", opened.pop())
                opened += [mark] * (token.nesting > 0)
                if token.markup != "autolink":
                    yield mark
                elif token.nesting > 0:
                    yield Mark("atom", f"<{tokens[index + 1].content}>")
            else:
                yield Mark("boundary" if token.type == "html_inline" else "atom", self._atom(token))

    def _text(self, text: str) -> Iterator[Item]:
        for index, piece in enumerate(MARK.split(text)):
            if index % 2:
                is_block = BLOCK_TAG.fullmatch(self._hidden[int(piece)])
                yield Mark("boundary" if is_block else "atom", f"{OPEN}{piece}{CLOSE}")
            else:
                yield piece

    def _atom(self, token: "Token") -> str:
        if token.type == "image":
            return f"![{self._inline(token.content, '') if token.content else ''}]{_destination(token)}"
        padding = " " if "`" in token.content and token.type == "code_inline" else ""
        return f"{token.markup}{padding}{token.content}{padding}{token.markup}"


def _runs_on(before: "Token", after: "Token") -> bool:
    """Whether a line break falls inside a sentence, and not between two labelled lines."""
    opens_with_mark = after.type == "strong_open" or (after.type == "text" and not after.content)
    is_label = opens_with_mark or re.match(r"[^\W\d][^:.,]{0,30}:\s", after.content)
    return not is_label and not before.content.endswith((".", "!", "?", ":", "。"))


def _emphases(tokens: list["Token"]) -> int:
    return sum(token.tag in _EMPHASIS for token in tokens)


def _destination(token: "Token") -> str:
    address, title = str(token.attrs.get("href", token.attrs.get("src"))), str(token.attrs.get("title", ""))
    address = f"<{address}>" if re.search(r"[\s()]", address) else address
    return '({} "{}")'.format(address, title.replace('"', r"\"")) if title else f"({address})"


def _write(items: list[Item], as_html: bool) -> str:
    pieces: list[str] = []
    for item in items:
        if isinstance(item, str):
            opens_line = not pieces or "\n" in pieces[-1]
            # The escape for a value guards a last "!" against a link that may follow it.
            escaped = escape_markdown_opening(item + " ") if opens_line else escape_markdown(item + " ")
            pieces.append(escaped[:-1])
        elif item.role in ("open", "close"):
            token = item.payload if item.role == "open" else item.payload.payload
            if token.tag == "a" and item.role == "open" and pieces and pieces[-1].endswith("!"):
                pieces[-1] = pieces[-1][:-1] + r"\!"
            pieces.append(_edge(token, item.role == "open", as_html))
        else:
            pieces.append(item.payload)
    return "".join(pieces)


def _edge(token: "Token", opens: bool, as_html: bool) -> str:
    if token.tag == "a":
        return "[" if opens else f"]{_destination(token)}"
    sign, element = _EMPHASIS[token.tag]
    return sign if not as_html else f"<{element}>" if opens else f"</{element}>"
