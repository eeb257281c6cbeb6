"""How a browser on a wide screen shows each element, by its tag, its attributes and the page's own CSS."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import cssselect
import tinycss2  # type: ignore[import-untyped]
from lxml import etree
from tinycss2.color3 import parse_color  # type: ignore[import-untyped]

from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.text_style import Look
from postroom.formats.readers.xml import Element
from postroom.patterns import lazy_pattern

_Style = dict[str, str]
_Colour = tuple[float, ...] | None  # red, green, blue and opacity; None if it is not known

_SCREEN = 1200  # pixels across
_MOST_STEPS = 10_000_000  # of matching selectors
_ALIASES = {
    "background-color": "background",
    "font": "font-size",
    "text-decoration-line": "text-decoration",
    "max-height": "height",
}
_PROPERTIES = {
    *("display", "visibility", "opacity", "color", "background-image", "vertical-align", "overflow"),
    *("position", "left", "top", "text-indent", *_ALIASES.values()),
}
_ATTRIBUTES = {"bgcolor": "background", "background": "background-image", "color": "color", "text": "color"}
_BY_TAG = {
    **{tag: {"text-decoration": "line-through"} for tag in ("del", "s", "strike")},
    "sup": {"vertical-align": "super"},
    "a": {"color": "blue"},
}
_ZERO = lazy_pattern(r"0*\.?0+[a-z%]*")
_SPECK = lazy_pattern(r"0*\.?0+[a-z%]*|(?:1|0?\.\d+)p[xt]")
_FAR_OFF = lazy_pattern(r"-\d{4,}p[xt]|-\d{3,}r?em")


class Showing(NamedTuple):
    """An element's visibility and colours, which its children inherit."""

    is_gone: bool = False
    is_invisible: bool = False
    is_speck: bool = False
    is_struck: bool = False
    is_raised: bool = False
    ink: _Colour = (0, 0, 0, 1)
    ground: _Colour = (1, 1, 1, 1)

    @property
    def look(self) -> Look:
        is_lost = self.ink is not None and (self.ink[3] == 0 or self.ink == self.ground)
        if self.is_gone or self.is_invisible or self.is_speck or is_lost:
            return "hidden"
        return "struck through" if self.is_struck else "raised" if self.is_raised else "plain"


class Styles:
    def __init__(self, root: Element, draft: Draft) -> None:
        self._root = root
        self._ruled: dict[Element, _Style] = defaultdict(dict)
        self._inline: dict[str, _Style] = {}
        self._steps = 0
        # A sheet that is not fetched may colour anything.
        is_linked = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
        self.page = Showing(ink=None, ground=None) if is_linked else Showing()
        sheets = [each.text or "" for each in root.iter("style") if _is_for_screen(each.get("media", ""))]
        if sheets and not self._apply(sheets):
            self.page = Showing(ink=None, ground=None)
            self._ruled.clear()
            draft.warnings.append("The page's style sheet is too large to apply, so hidden text may be read.")

    def of(self, element: Element, outer: Showing) -> Showing:
        style = self._style(element)
        if not style or outer.is_gone:
            return outer
        get = style.get
        is_placed = get("position") in ("absolute", "fixed")
        offsets = ("text-indent", "left", "top") if is_placed else ("text-indent",)
        size, visibility = get("font-size", "inherit"), get("visibility", "inherit")
        keeps_size = size == "inherit" or re.fullmatch(r"[\d.]+(em|%)", size) is not None
        ground = None if is_placed else outer.ground
        if get("background", "none") not in ("none", "transparent", "inherit"):
            ground = _colour(style["background"])
        return Showing(
            is_gone=get("display") == "none"
            or bool(_ZERO.fullmatch(get("opacity", "")))
            or bool(get("overflow") == "hidden" and _ZERO.fullmatch(get("height", "")))
            or any(_FAR_OFF.fullmatch(get(side, "")) for side in offsets),
            is_invisible=outer.is_invisible
            if visibility == "inherit"
            else visibility in ("hidden", "collapse"),
            is_speck=bool(_SPECK.fullmatch(size)) or (outer.is_speck and keeps_size),
            is_struck=outer.is_struck or "line-through" in get("text-decoration", ""),
            is_raised=outer.is_raised or get("vertical-align") == "super",
            ink=outer.ink if get("color", "inherit") == "inherit" else _colour(style["color"]),
            ground=ground if get("background-image", "none") == "none" else None,
        )

    def _style(self, element: Element) -> _Style:
        style = _BY_TAG.get(element.tag, {}).copy()
        inline = ""
        for name, value in element.items():
            if name in _ATTRIBUTES:
                style[_ATTRIBUTES[str(name)]] = str(value)
            elif name == "hidden":
                style["display"] = "none"
            elif name == "style":
                inline = str(value)
        if inline not in self._inline:
            self._inline[inline] = _declared(inline)
        style |= self._ruled.get(element, {}) | self._inline[inline]
        return style | {name[1:]: value for name, value in style.items() if name[0] == "!"}

    def _apply(self, sheets: list[str]) -> bool:
        """Matches the style sheets' rules to the elements. Returns False if that would take too long."""
        elements = list(self._root.iter())
        names = {f".{name}" for each in elements for name in each.get("class", "").split()}
        names |= {f"#{each.get('id')}" for each in elements}
        rules = []
        for text, content in (rule for sheet in sheets for rule in _rules(sheet, depth=0)):
            with suppress(cssselect.SelectorError, RecursionError):
                style = _declared(content)
                rules += [
                    (each, style) for each in cssselect.parse(text) if style and not each.pseudo_element
                ]
        for selector, style in sorted(rules, key=lambda rule: rule[0].specificity()):
            with suppress(cssselect.SelectorError, etree.XPathError, RecursionError):
                text = selector.canonical()
                # Most rules of a framework's sheet are for classes that the page does not use.
                if names.issuperset(re.findall(r"[.#][\w-]+(?![\w\\-])", re.split(r"[\[(]", text)[0])):
                    count = len(elements)
                    self._steps += (text.count(" ") + 1) * count * (1 + count // 500 if ":" in text else 1)
                    if self._steps > _MOST_STEPS:
                        return False
                    for element in self._matching(selector.parsed_tree):
                        self._ruled[element] |= style
        return True

    def _matching(self, selector: Any) -> set[Element]:
        """The elements that a selector matches. Combinators are followed here: XPath is quadratic in them."""
        if not isinstance(selector, cssselect.parser.CombinedSelector):
            found: Any = self._root.xpath(f"descendant-or-self::{cssselect.HTMLTranslator().xpath(selector)}")
            return set(found)
        left, right = self._matching(selector.selector), self._matching(selector.subselector)
        if selector.combinator == " ":
            return {each for each in right if not left.isdisjoint(each.iterancestors())}
        if selector.combinator == "~":
            later: set[Element] = set()
            for each in left:
                while (each := each.getnext()) is not None and each not in later:  # type: ignore[assignment]
                    later.add(each)
            return right & later
        is_child = selector.combinator == ">"
        return {each for each in right if (each.getparent() if is_child else each.getprevious()) in left}


def _rules(css: Any, depth: int) -> Iterator[tuple[str, Any]]:
    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        with suppress(RecursionError):
            if rule.type == "qualified-rule":
                yield tinycss2.serialize(rule.prelude), rule.content
            elif rule.type == "at-rule" and rule.content and depth < 5:
                is_shown = rule.lower_at_keyword == "media" and _is_for_screen(
                    tinycss2.serialize(rule.prelude)
                )
                if is_shown or rule.lower_at_keyword in ("layer", "supports"):
                    yield from _rules(rule.content, depth + 1)


def _is_for_screen(media: str) -> bool:
    def holds(condition: str) -> bool:
        if width := re.fullmatch(
            r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d{1,5})[.\d]*(px|r?em)\s*\)", condition
        ):
            return (int(width[2]) * (1 if width[3] == "px" else 16) <= _SCREEN) == (width[1] == "min")
        return condition.removeprefix("only ") in ("", "all", "screen")

    return any(
        all(holds(each.strip()) for each in query.split(" and ")) for query in media.lower().split(",")
    )


def _declared(block: Any) -> _Style:
    """The relevant properties of a CSS declaration block. An `!important` one has `!` before its name."""
    style = {}
    with suppress(RecursionError):
        for each in tinycss2.parse_blocks_contents(block, skip_comments=True):
            if (
                each.type == "declaration"
                and (name := _ALIASES.get(each.lower_name, each.lower_name)) in _PROPERTIES
            ):
                style["!" * each.important + name] = tinycss2.serialize(each.value).strip().lower()
    return style


def _colour(text: str) -> _Colour:
    colour = parse_color(text[:60])
    return tuple(colour) if isinstance(colour, tuple) else None
