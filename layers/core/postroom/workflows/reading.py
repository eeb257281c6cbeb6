"""The `text` step."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
)

from postroom.engine import Entity, Estimate, Facts, File, Module, Outlook, RuntimeContext, Span
from postroom.engine.forecast import ONE
from postroom.formats.text import Text


@cache
def _adapter() -> TypeAdapter[Text]:
    return TypeAdapter(Text)


# A Text as an entity's field. It travels as one JSON string, several times faster than word by word.
PackedText = Annotated[
    Text,
    GetPydanticSchema(lambda _, schema_of: schema_of(Any)),  # that of a Text is slow to build, and unused
    PlainValidator(lambda value: _adapter().validate_json(value) if isinstance(value, str) else value),
    PlainSerializer(lambda text: _adapter().dump_json(text).decode(), return_type=str),
]


class ForClass(BaseModel):
    """What differs for one class of document. What it leaves unset, it takes from the workflow's options."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, serialize_by_alias=True)

    schema_: str | dict[str, Any] | None = Field(None, alias="schema")
    template: str | None = Field(None, description="Empty for no form.")


class SourceText(Entity):
    """The source as it was read: its units, pages and word boxes."""

    id_from = ("file",)
    passed_by_reference = ("text",)

    file: File
    text: PackedText
    for_class: ForClass = ForClass()
    # The whole file's words, where `text` lacks the pages of a copy or of an attached paper.
    all_words: str = ""
    is_read: bool = True  # if not, `text` is empty, and the run goes on with a person's values

    @property
    def label(self) -> str:
        return self.file.name


class ReadText(Module):
    """Reads the source's text, whatever its format."""

    kind: Literal["read_text"] = "read_text"

    host = "doc_text"
    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> SourceText:
        text = ctx.files.text(file)
        for warning in text.warnings:
            ctx.warn(warning)
        return SourceText(file=file, text=text)

    def foresee(self, outlook: Outlook, options: Mapping[str, Any]) -> None:
        if outlook.facts.is_recording:
            _ = outlook.inference.transcriber

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        return Estimate(children=ONE)
