"""Sections and chunks, from the headings that a document declares or that its lines suggest."""

import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from postroom.engine import Chunk, Estimate, Facts, Module, Node, RuntimeContext, Span
from postroom.formats.text import Unit
from postroom.workflows.reading import SourceText

LONGEST_HEADING = 80
# A guessed heading opens a section only after this much text, or a letterhead would make ten.
SHORTEST_INFERRED_SECTION = 120
NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+[^\W\d]")
SENTENCE_ENDS = re.compile(r"[.!?;]\s|[。！？]|\s")


class Section(Node):
    """A heading and what stands under it. Its text is in its chunks."""

    level: int = 1


class Structure(Module):
    """Cuts the text into nested sections, and each section into chunks."""

    kind: Literal["structure"] = "structure"
    max_characters: int = Field(default=2_000, ge=200, description="The longest chunk.")

    host = "doc_text"

    def run(self, ctx: RuntimeContext, source: SourceText) -> list[Section | Chunk]:
        units = source.text.units
        levels = [unit.level for unit in units] if ctx.facts.has_headings else infer_levels(units)
        nodes: list[Section | Chunk] = []
        open_sections: list[Section] = []
        children: dict[str, int] = {}

        def place() -> dict[str, Any]:
            parent = (open_sections[-1] if open_sections else source.file).id
            children[parent] = children.get(parent, 0) + 1
            return {"parent_id": parent, "position": children[parent] - 1}

        for level, lines in _passages(units, levels):
            if level:
                open_sections = [section for section in open_sections if section.level < level]
                open_sections.append(Section(**place(), title=lines[0][:200], level=level))
                nodes.append(open_sections[-1])
            title = open_sections[-1].title if open_sections else ""
            nodes += (
                Chunk(**place(), title=title, content=text) for text in pack(lines, self.max_characters)
            )
        return nodes

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        if facts.char_count is None:
            return Estimate(Span(0, None), by_kind={"chunk": Span(0, None)})
        # The probe's count of a PDF's characters is within a factor of two of the text's.
        slack = 1 if facts.unit_count else 2
        fewest, most = facts.char_count // slack, facts.char_count * slack
        sections = (facts.unit_count or most) if facts.has_headings else most // SHORTEST_INFERRED_SECTION + 1
        # Any two neighbouring chunks together are longer than the limit.
        chunks = Span(
            max(1, fewest // (self.max_characters + 1)), sections + 1 + 2 * most // self.max_characters
        )
        return Estimate(chunks + Span(0, sections), by_kind={"chunk": chunks})


def _passages(units: Sequence[Unit], levels: Sequence[int]) -> list[tuple[int, list[str]]]:
    """Each heading's level with its lines, the heading first. Text before any heading has level 0."""
    passages: list[tuple[int, list[str]]] = []
    for unit, level in zip(units, levels, strict=True):
        if level or not passages:
            passages.append((level, []))
        passages[-1][1].append(unit.text)
    return passages


def infer_levels(units: Sequence[Unit]) -> list[int]:
    """Each unit's heading level, or 0. A heading is short, has no full stop, and is numbered, capitals or larger."""
    heights = [_height(unit) for unit in units]
    body = statistics.median(heights) if heights else 0
    levels, since = [], SHORTEST_INFERRED_SECTION
    for unit, height in zip(units, heights, strict=True):
        text = unit.text.strip()
        number = NUMBERED.match(text)
        fits = unit.kind != "row" and 2 < len(text) <= LONGEST_HEADING and text[-1] not in ".,;。"
        stands_out = number or text.isupper() or height > 1.2 * body
        if fits and stands_out and since >= SHORTEST_INFERRED_SECTION:
            levels.append(number[1].count(".") + 1 if number else 1)
            since = 0
        else:
            levels.append(0)
        since += len(unit.text) + 1
    return levels


def _height(unit: Unit) -> float:
    return statistics.median(word.bottom - word.top for word in unit.words) if unit.words else 0


def pack(lines: Sequence[str], limit: int) -> Iterator[str]:
    """Packs lines into chunks of at most `limit`, whole where they fit. Only breaks between chunks are lost."""
    chunk = ""
    for line in lines:
        for number, piece in enumerate(_pieces(line, limit)):
            glue = "\n" if chunk and not number else ""
            if len(chunk) + len(glue) + len(piece) > limit:
                yield chunk
                chunk, glue = "", ""
            chunk += glue + piece
    if chunk:
        yield chunk


def _pieces(line: str, limit: int) -> Iterator[str]:
    start = 0
    while len(line) - start > limit:
        breaks = list(SENTENCE_ENDS.finditer(line, start + limit // 2, start + limit))
        sentences = [each for each in breaks if not each[0].isspace()]
        end = (sentences or breaks)[-1].end() if breaks else start + limit
        yield line[start:end]
        start = end
    yield line[start:]
