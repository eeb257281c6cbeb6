"""The template syntax, which is the same in every format.

Each format cuts the tags out of its text and leaves a numbered mark in their place. The rest of filling sees only
the marks and the `Tag`s that they stand for.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from postroom.errors import InvalidInput, LimitExceeded
from postroom.patterns import lazy_pattern

MAX_NESTING = 20
# Unicode reserves these two for a program's own use, and XML can hold them.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
MARK = lazy_pattern(f"{OPEN}([0-9]+){CLOSE}")
TAG = lazy_pattern(r"\{\{([^{}]*)\}\}")
BLOCK_TAG = lazy_pattern(r"\{\{\s*(?:[#/!][^{}]*|else\s*)\}\}", re.IGNORECASE)

_BRACES = lazy_pattern(r"\{\{([^{}]*)\}\}(?!\})|\{\{|\{\s\{|\{%[^{}]*%\}|[{}]")
_BLOCK = lazy_pattern(r"([#/])\s*(each|if|unless)(?:\s+(.+))?", re.IGNORECASE | re.DOTALL)
_COMPARISON = lazy_pattern(r"""([^=!<>]+?)\s*==?\s*["'“”„‘’«»]?([^=]*?)["'“”‘’«»]?""")
# What Word and copying from the web put into a name unseen.
_UNSEEN = str.maketrans({"\xa0": " ", **dict.fromkeys("\xad\u200b\u200e\u200f\ufeff")})
POSITIONS = ("@index", "@number", "@first", "@last")

Kind = Literal["value", "each", "if", "unless", "else", "end", "comment"]


@dataclass(eq=False, slots=True)
class Tag:
    source: str  # as the author wrote it
    where: str
    kind: Kind
    name: str = ""  # of the field; for an end, of the kind of block
    equals: str | None = None
    key: str = ""  # its number among the template's tags
    escape: Callable[[str], str] = str  # raises ValueError for a value that cannot stand here
    # A block's parts, set by `nest`.
    body: list["Tag"] = field(default_factory=list)
    otherwise: list["Tag"] = field(default_factory=list)
    fences: list["Tag"] = field(default_factory=list)  # itself, its else if it has one, and its end
    weight: int = 0  # the characters that it spans

    @property
    def mark(self) -> str:
        return f"{OPEN}{self.key}{CLOSE}"

    @property
    def is_block(self) -> bool:
        return self.kind in ("each", "if", "unless")


class Faults:
    """Everything that is wrong with a template, so that its author hears it all at once."""

    def __init__(self) -> None:
        self._found: dict[str, str] = {}

    def add(self, tag: Tag, reason: str) -> None:
        self._found.setdefault(f"{tag.source} ({tag.where})", reason)

    def __bool__(self) -> bool:
        return bool(self._found)

    def __contains__(self, tag: Tag) -> bool:
        return f"{tag.source} ({tag.where})" in self._found

    def refuse(self, heading: str) -> None:
        if self._found:
            lines = [f"{tag}: {reason}" for tag, reason in self._found.items()]
            shown = lines[:100] + ([f"and {len(lines) - 100} more"] if len(lines) > 100 else [])
            raise InvalidInput("\n  ".join([f"{heading}:", *shown]))


class Tags:
    """The tags of one template, numbered as they are found."""

    def __init__(self) -> None:
        self.all: list[Tag] = []
        self.faults = Faults()

    def find(self, text: str, where: Callable[[int], str]) -> Iterator[tuple[int, int, Tag]]:
        """Each tag in `text` with its span. `where` describes an offset. Malformed tags become faults."""
        if OPEN in text or CLOSE in text:
            raise InvalidInput(f"the template holds U+FDD0 or U+FDD1, which are not text ({where(0)})")
        depth = position = 0  # single braces are text, as in CSS, and may close two at a time
        while match := _BRACES.search(text, position):
            start, position = match.span()
            if depth and match[0] == "{{" and (nested := TAG.match(text, start)):
                match, position = nested, nested.end()
            if match[0] == "{":
                depth += 1
            elif match[0] == "}" and (depth > 1 or not text.startswith("}", position)):
                depth = max(depth - 1, 0)
            elif match[1] is None:
                position = self._malformed(text, match, where(start))
                depth = 0
            else:
                yield start, position, self._add(match[0], match[1], where(start))

    def in_order(self, marked: str) -> list[Tag]:
        return [self.all[int(number)] for number in MARK.findall(marked)]

    def nest(self, tags: Iterable[Tag]) -> list[Tag]:
        """Put each block's tags into it, and return the outermost ones."""
        top: list[Tag] = []
        opened: list[Tag] = []
        for tag in tags:
            block = opened[-1] if opened else None
            if tag.kind in ("else", "end"):
                self._fence(tag, opened)
            elif tag.kind != "comment":
                (top if not block else block.otherwise if len(block.fences) > 1 else block.body).append(tag)
            if tag.is_block:
                tag.body, tag.otherwise, tag.fences = [], [], [tag]
                opened.append(tag)
                if len(opened) > MAX_NESTING:
                    raise LimitExceeded(f"{tag.source} ({tag.where}) is nested more than {MAX_NESTING} deep")
        for tag in opened:
            self.faults.add(tag, f"it is never closed with {{{{/{tag.kind}}}}}")
        return top

    def refuse_faults(self) -> None:
        self.faults.refuse("the template cannot be used")

    def _fence(self, tag: Tag, opened: list[Tag]) -> None:
        if not opened:
            self.faults.add(tag, "no block is open here")
        elif tag.kind == "else" and len(opened[-1].fences) > 1:
            self.faults.add(tag, f"{opened[-1].source} has an else already")
        elif tag.kind == "else":
            opened[-1].fences.append(tag)
        else:
            block = opened.pop()
            block.fences.append(tag)
            if block.kind != tag.name:
                self.faults.add(tag, f"{block.source} is still open; close it with {{{{/{block.kind}}}}}")

    def _add(self, source: str, inside: str, where: str) -> Tag:
        tag = Tag(source, where, "comment", key=str(len(self.all)))
        self.all.append(tag)
        try:
            tag.kind, tag.name, tag.equals = _read(inside.translate(_UNSEEN).strip())
        except ValueError as error:
            self.faults.add(tag, str(error))
        return tag

    def _malformed(self, text: str, match: re.Match[str], where: str) -> int:
        """Records a malformed tag as a fault, and returns the offset from which to go on."""
        start, end = match.span()
        if match[0].startswith("{%"):
            reason = "this is another tool's syntax; use {{#each name}} or {{#if name}}"
        else:
            reason = "a tag opens with exactly two braces, {{, and closes with two, }}, in one paragraph"
            if match[0] == "}":
                before = text[max(start - 40, 0) : start]
                start, end = start - len(re.split(r"[}\n]|(?=\{)", before)[-1]), end + 1
            else:
                end += re.match(r"\{*[^{}\n]{0,40}\}*", text[end : end + 60]).end()  # type: ignore[union-attr]
        self.faults.add(Tag(text[start:end].strip(), where, "comment"), reason)
        return end


def _read(inside: str) -> tuple[Kind, str, str | None]:
    if inside.startswith("!"):
        return "comment", "", None
    if inside.lower() == "else":
        return "else", "", None
    block = _BLOCK.fullmatch(inside)
    if not block:
        if inside.lower().startswith("else if "):
            raise ValueError("write {{else}}{{#if name}}, and close both blocks")
        return "value", _name(inside), None
    kind, argument = block[2].lower(), block[3] or ""
    if block[1] == "/":
        return "end", kind, None
    if kind == "each":
        return "each", _name(argument), None
    comparison = _COMPARISON.fullmatch(argument) if len(argument) < 500 else None
    if not comparison and re.search("[=<>]", argument):
        raise ValueError('the only comparison is =, as in {{#if status = "paid"}}')
    name, equals = comparison.groups() if comparison else (argument, None)
    return "if" if kind == "if" else "unless", _name(name), equals


def _name(text: str) -> str:
    if not text:
        raise ValueError("it names no field")
    if text[0] in "#/^>&?=*+%<~@" and text not in POSITIONS:
        raise ValueError(
            "this is not Postroom's syntax; blocks are {{#each name}}, {{#if name}} and {{#unless name}}"
        )
    return text
