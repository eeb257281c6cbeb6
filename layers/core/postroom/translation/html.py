"""Translates HTML. Only its text changes, and the attributes that a reader sees."""

import html
import re
from collections.abc import Iterator

from postroom.formats.html_tokens import ATTRIBUTE, Token, declare_utf8, tokenize
from postroom.formats.locales import is_right_to_left
from postroom.patterns import lazy_pattern
from postroom.translation.segments import Item, Mark, Rewriter, split_tags

_INLINE = frozenset(
    "a abbr b bdi bdo big cite data del dfn em font i ins label mark q s small span strike strong sub sup "  # noqa: SIM905
    "time u".split()
)
_ATOMS = frozenset({"br", "img", "wbr", "input"})
_VERBATIM = frozenset({"code", "kbd", "samp", "var", "pre", "math"})
_VOID = _ATOMS | {"hr", "meta", "link", "col", "area", "source"}
_WORDED_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "aria-label"})
_NOT_TO_TRANSLATE = lazy_pattern(r"""\stranslate\s*=\s*["']?no\b""", re.IGNORECASE)


def rewrite_page(source: str, rewriter: Rewriter) -> str:
    """Translates a whole page, sets its language and direction, and declares the UTF-8 in which it is saved."""
    direction = "rtl" if is_right_to_left(rewriter.locale) else "ltr"
    language = f' lang="{rewriter.locale}" dir="{direction}"'
    tokens = list(tokenize(rewrite(source, rewriter)))
    pieces = []
    for kind, name, text in tokens:
        if kind == "start" and name in ("html", "body"):
            text = re.sub(r"""(?i)\s(?:xml:lang|lang|dir)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*)""", "", text)
        pieces.append(f"{text[:5]}{language}{text[5:]}" if (kind, name) == ("start", "html") else text)
    if not any(token[:2] == ("start", "html") for token in tokens):
        has_doctype = bool(tokens) and tokens[0].source.lower().startswith("<!doctype")
        pieces.insert(int(has_doctype), f"<html{language}>")
    return declare_utf8("".join(pieces))


def rewrite(source: str, rewriter: Rewriter) -> str:
    output: list[str] = []
    paragraph: list[Item] = []
    written: list[str] = []
    opened: list[tuple[str, Mark]] = []
    for kind, name, text in [*_tokens(source), Token("end", "", "")]:
        text = _attributes(text, rewriter) if kind == "start" else text
        if kind == "text":
            paragraph += _text(text)
        elif kind == "start" and name in _INLINE:
            opened.append((name, Mark("open", text)))
            paragraph.append(opened[-1][1])
        elif kind == "end" and opened and opened[-1][0] == name:
            paragraph.append(Mark("close", opened.pop()[1]))
        elif name in _INLINE | _ATOMS or (name in _VERBATIM and name != "pre"):
            paragraph.append(Mark("boundary" if kind == "end" or name == "br" else "atom", text))
        else:
            said = rewriter.paragraph(paragraph)
            output += [*(written if said is None else map(_write, said)), text]
            paragraph, written, opened = [], [], []
            continue
        written.append(text)
    return "".join(output)


def _tokens(source: str) -> Iterator[Token]:
    """The page's tokens, with each element that is not to be translated as one token of code."""
    held: list[Token] = []
    depth = 0
    for token in tokenize(source):
        is_verbatim = token.name in _VERBATIM or _NOT_TO_TRANSLATE.search(token.source)
        if held or (token.kind == "start" and token.name not in _VOID and is_verbatim):
            held.append(token)
            depth += {"start": 1, "end": -1}.get(token.kind, 0) * (token.name == held[0].name)
            if not depth:
                yield Token("code", held[0].name, "".join(each.source for each in held))
                held = []
        else:
            yield token
    yield from held


def _text(source: str) -> Iterator[Item]:
    for item in split_tags(source):
        yield html.unescape(re.sub(r"[ \t\r\n]+", " ", item)) if isinstance(item, str) else item


def _write(item: Item, quote: bool = False) -> str:
    if isinstance(item, str):
        return html.escape(item, quote)
    return f"</{next(tokenize(item.payload.payload)).name}>" if item.role == "close" else str(item.payload)


def _attributes(tag: str, rewriter: Rewriter) -> str:
    def translate(attribute: re.Match[str]) -> str:
        worded = attribute[1].lower() in _WORDED_ATTRIBUTES and attribute[3]
        said = rewriter.paragraph(list(_text(attribute[3]))) if worded else None
        if said is None:
            return attribute[0]
        return f'{attribute[1]}="{"".join(_write(item, quote=True) for item in said)}"'

    return ATTRIBUTE.sub(translate, tag)
