"""From a paragraph of any format to segments that a model can translate whole, and back.

A paragraph is a flat list of text and `Mark`s. In a segment the marks become tags: `<x1/>` for something
protected, `<g1>…</g1>` around formatting, and `<b1/>` for a boundary that nothing may cross.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

from postroom.patterns import lazy_pattern
from postroom.rendering.tags import BLOCK_TAG, TAG
from postroom.translation.protected_values import SEGMENT_TAG, protected_spans

MAX_SEGMENT = 1500  # characters
_SENTENCE_END = lazy_pattern(r"""[。！？]+[」』）]*\s*|[.!?…؟।]+["'”’»)]*\s+""")
_UNSPACED_LANGUAGES = ("ja", "zh", "yue")


@dataclass(eq=False, frozen=True, slots=True)
class Mark:
    """Something other than words. A `cut` ends a segment; a `close` carries its `open` as its payload."""

    role: Literal["atom", "boundary", "cut", "open", "close"]
    payload: Any


Item = str | Mark


def split_tags(text: str) -> Iterator[Item]:
    """Text with its template tags as marks, whose payload is the tag as written."""
    position = 0
    for tag in TAG.finditer(text):
        yield text[position : tag.start()]
        yield Mark("boundary" if BLOCK_TAG.fullmatch(tag[0]) else "atom", tag[0])
        position = tag.end()
    yield text[position:]


class Rewriter(NamedTuple):
    """Passes each segment of a paragraph through `say`."""

    say: Callable[[str], str]
    locale: str
    unprotected: Callable[[str], Sequence[tuple[int, int]]] = lambda _: ()  # glossary terms, digits and all
    only_collects: bool = False  # the rewritten file is not wanted

    def text(self, text: str) -> str:
        lines: list[Item] = []
        for index, piece in enumerate(re.split(r"([\t\r\n]+)", text)):
            lines += [Mark("cut", piece)] if index % 2 else split_tags(piece)
        return "".join(
            item if isinstance(item, str) else item.payload for item in self.paragraph(lines) or lines
        )

    def paragraph(self, items: Sequence[Item]) -> list[Item] | None:
        """The paragraph's items, translated; None if nothing changes."""
        result: list[Item] = []
        changed = False
        for part in _parts(self._protect(items)):
            start, end = _core(part)
            segment, marks = _encode(part[start:end])
            said = self.say(segment) if start < end else segment
            changed |= said != segment
            if said != segment and self._needs_space(result, part[:start]):
                result.append(" ")
            result += [*part[:start], *_decode(said, marks), *part[end:]]
        restored = (item.payload.text if _is_protected(item) else item for item in result)  # type: ignore[union-attr]
        return _joined(list(restored)) if changed else None

    def _needs_space(self, before: list[Item], opening: list[Item]) -> bool:
        """Whether to add a space before the next sentence. Japanese has none there; most languages do."""
        last = before[-1] if before and not opening else None
        is_unspaced = self.locale.partition("-")[0] in _UNSPACED_LANGUAGES
        return isinstance(last, str) and not last[-1].isspace() and not is_unspaced

    def _protect(self, items: Sequence[Item]) -> list[Item]:
        result: list[Item] = []
        for item in _joined(items):
            if isinstance(item, Mark):
                result.append(item)
                continue
            position = 0
            spared = {offset for start, end in self.unprotected(item) for offset in range(start, end)}
            for start, end in protected_spans(item):
                if not spared.issuperset(range(start, end)):
                    result += [*_words(item[position:start]), Mark("atom", _Protected(item[start:end]))]
                    position = end
            result += _words(item[position:])
        return result


class _Protected(NamedTuple):
    text: str


def _is_protected(item: Item) -> bool:
    return isinstance(item, Mark) and isinstance(item.payload, _Protected)


def _role(item: Item) -> str:
    return item.role if isinstance(item, Mark) else "text" if item.strip() else "blank"


def _joined(items: Sequence[Item]) -> list[Item]:
    runs = (
        (is_text, list(run))
        for is_text, run in groupby(filter(None, items), lambda item: isinstance(item, str))
    )
    return [item for is_text, run in runs for item in (["".join(map(str, run))] if is_text else run)]


def _words(text: str) -> Iterator[str]:
    """Cuts text into pieces between which a segment may end: sentences, if any, and the blanks between."""
    position = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        while position < end:
            stop = end
            if end - position > MAX_SEGMENT:
                space = text.rfind(" ", position + 1, position + MAX_SEGMENT)
                stop = space if space > 0 else position + MAX_SEGMENT
            piece = text[position:stop]
            lead = len(piece) - len(piece.lstrip())
            yield from filter(None, (piece[:lead], piece.strip(), piece[lead + len(piece.strip()) :]))
            position = stop


def _parts(items: list[Item]) -> Iterator[list[Item]]:
    """The stretches that are translated apart. Together they are the whole paragraph."""
    for is_cut, run in groupby(items, key=lambda item: _role(item) == "cut"):
        stretch = list(run)
        roles = [role for role in map(_role, stretch) if role not in ("blank", "open", "close")]
        if is_cut or not roles:
            yield stretch
        elif roles[0] == roles[-1] == "boundary":
            # No sentence runs around the blocks, so each branch stands alone.
            for _, branch in groupby(stretch, key=lambda item: _role(item) == "boundary"):
                yield from _short(list(branch))
        else:
            yield from _short(stretch)


def _short(items: list[Item]) -> Iterator[list[Item]]:
    """Split what is too long after its last whole sentence."""
    start = sentence = size = size_at_sentence = 0
    for index, item in enumerate(items):
        length = len(item) if isinstance(item, str) else 6
        while size + length > MAX_SEGMENT and index > start:
            end, size = (sentence, size - size_at_sentence) if sentence > start else (index, 0)
            yield items[start:end]
            start = end
        size += length
        if isinstance(item, str) and (last := item[-6:] + " ").strip():
            is_last_or_spaced = index + 1 == len(items) or _role(items[index + 1]) == "blank"
            ends = [match.end() for match in _SENTENCE_END.finditer(last if is_last_or_spaced else last[:-1])]
            if ends and ends[-1] >= len(last) - 1:
                sentence, size_at_sentence = index + 1, size
    yield items[start:]


def _core(part: list[Item]) -> tuple[int, int]:
    """The span to translate: without the blanks and the formatting around it. Empty if it has no words."""
    if not any(isinstance(item, str) and any(map(str.isalpha, item)) for item in part):
        return 0, 0
    shown = [index for index, item in enumerate(part) if _role(item) in ("text", "atom")]
    boundaries = [index for index, item in enumerate(part) if _role(item) == "boundary"]
    if any(shown[0] < index < shown[-1] for index in boundaries):
        shown += boundaries
    start, end = min(shown), max(shown) + 1
    marks = {item: index for index, item in enumerate(part) if isinstance(item, Mark)}
    closes = [mark for mark in marks if mark.role == "close" and mark.payload in marks]
    pairs = [(marks[close.payload], marks[close]) for close in closes]
    for first, last in pairs:
        if first < start <= last < end - 1 or start < first < end <= last:
            start, end = min(start, first), max(end, last + 1)
    return start, end


def _encode(core: list[Item]) -> tuple[str, dict[str, Mark]]:
    marks: dict[str, Mark] = {}
    groups: dict[Mark, str] = {}
    counts: Counter[str] = Counter()
    closed = {item.payload for item in core if isinstance(item, Mark) and item.role == "close"}
    pieces = []
    for item in core:
        if isinstance(item, str):
            pieces.append(item)
            continue
        if item.role == "close" and item.payload in groups:
            tag = f"</{groups[item.payload]}>"
        else:
            # Formatting that reaches beyond this segment is a boundary within it.
            letter = "x" if item.role == "atom" else "g" if item in closed else "b"
            counts[letter] += 1
            groups[item] = f"{letter}{counts[letter]}"
            tag = f"<{groups[item]}>" if letter == "g" else f"<{groups[item]}/>"
        marks[tag] = item
        pieces.append(tag)
    return "".join(pieces), marks


def _decode(segment: str, marks: dict[str, Mark]) -> list[Item]:
    items: list[Item] = []
    position = 0
    for tag in SEGMENT_TAG.finditer(segment):
        items += [segment[position : tag.start()], marks[tag[0]]]
        position = tag.end()
    return [item for item in (*items, segment[position:]) if item]
