"""HTML as a flat list of tokens that join back to the very same text.

A parser that builds a tree would move a `{{#each}}` from between two table rows, and tidy what the author wrote.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from postroom.patterns import lazy_pattern

_TOKEN = lazy_pattern(
    r"""<!--.*?(?:-->|\Z)
      | <[!?][^>]*(?:>|\Z)
      | <(?P<end>/?)(?P<name>[a-z][a-z0-9:-]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+(?:>|\Z)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = lazy_pattern(r"""(?<![^\s"'/])([^\s"'<>/=]++)\s*+=\s*+(?:(["'])(.*?)\2|([^\s>]*))""", re.DOTALL)


class Token(NamedTuple):
    kind: Literal["text", "start", "end", "comment", "code"]  # code is the inside of a script or a style
    name: str  # of the element, in lower case
    source: str


def tokenize(html: str) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.search(html, position):
        if match.start() > position:
            yield Token("text", "", html[position : match.start()])
        position = match.end()
        name = (match["name"] or "").lower()
        yield Token("end" if match["end"] else "start" if name else "comment", name, match[0])
        if name in ("script", "style") and not match["end"]:
            close = re.compile(rf"</{name}|\Z", re.IGNORECASE).search(html, position)
            assert close
            yield Token("code", name, html[position : close.start()])
            position = close.start()
    if position < len(html):
        yield Token("text", "", html[position:])


def declare_utf8(html: str) -> str:
    """The page with its charset declared as UTF-8, which every output is, whatever its source was."""
    declared, count = re.subn(r"""(?i)(<meta\s[^<>]*?charset\s*=\s*["']?)[\w-]+""", r"\1utf-8", html)
    if count or html.isascii():
        return declared
    openings = [re.search(rf"(?i)<{name}(?:\s[^<>]*)?>", html) for name in ("head", "html", "!doctype")]
    place = next((opening.end() for opening in openings if opening), 0)
    return f'{html[:place]}<meta charset="utf-8">{html[place:]}'
