"""The main job: a document becomes data, a filled form and its translations."""

from typing import Any

from pydantic import Field

from postroom.engine import Workflow, WorkflowContext
from postroom.workflows.extraction import (
    ExtractFields,
    LaneName,
    LaneOptions,
    LocaleHint,
    MergeByModel,
    MergeInOrder,
    Normalize,
    SchemaOption,
    SplitText,
    WriteFields,
)
from postroom.workflows.reading import ReadText


class ProcessUpload(Workflow):
    """Extracts a document's fields, fills a form with them and translates it."""

    schema_: SchemaOption = Field(
        "invoice", alias="schema", description="A shipped name, a document, or the JSON Schema itself."
    )
    lanes: dict[LaneName, str | LaneOptions] = Field({}, description="Further schemas to extract, by name.")
    locale: LocaleHint = Field(None, description="How to read dates and numbers that the document leaves open.")
    fields: dict[str, Any] | None = Field(None, description="A person's values, used instead of extracting.")

    text: ReadText = ReadText()
    chunk: SplitText = SplitText()
    extract: ExtractFields = ExtractFields()
    merge: MergeInOrder | MergeByModel = MergeInOrder()
    normalize: Normalize = Normalize()
    output: WriteFields = WriteFields()

    async def run(self, ctx: WorkflowContext) -> None:
        text = await ctx.call(self.text)
        chunks = await ctx.call(
            self.chunk,
            text,
            schema=self.schema_,
            lanes=self.lanes,
            readers=self.extract.readers,
            locale=self.locale,
            asserted=self.fields,
        )
        parts = await ctx.map(self.extract, chunks, asserted=self.fields)
        merged = await ctx.call(self.merge, parts, source=text)
        normal = await ctx.call(self.normalize, merged, source=text)
        await ctx.call(self.output, normal, name="fields", lanes=chunks)
