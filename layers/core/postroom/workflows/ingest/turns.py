"""A conversation, as turns with their speakers."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from postroom.engine import Chunk, Estimate, Facts, Module, RuntimeContext, Span
from postroom.workflows.ingest.structure import pack
from postroom.workflows.reading import SourceText


class Turn(Chunk):
    """What one speaker says. A long turn is several of these."""

    speaker: str
    when: str = ""


class Conversation(Module):
    """Cuts a chat or a mail thread into turns."""

    kind: Literal["conversation"] = "conversation"
    max_characters: int = Field(default=2_000, ge=200, description="The longest turn.")

    host = "doc_text"

    def run(self, ctx: RuntimeContext, source: SourceText) -> list[Turn]:
        from postroom.formats.conversation import turns_of

        pieces = [
            {"title": said.speaker, "speaker": said.speaker, "when": said.when, "content": content}
            for said in turns_of(source.text)
            for content in pack(said.lines, self.max_characters)
        ]
        return [
            Turn.model_validate({"parent_id": source.file.id, "position": position, **piece})
            for position, piece in enumerate(pieces)
        ]

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        most = None
        if facts.unit_count and facts.char_count:
            most = facts.unit_count + 2 * facts.char_count // self.max_characters
        return Estimate(Span(2, most))
