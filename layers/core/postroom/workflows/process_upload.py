"""The main job: a document becomes data, a filled form and its translations."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import Field, model_validator

from postroom.engine import Module, Workflow, WorkflowContext
from postroom.engine.plan import Step
from postroom.engine.records import Records
from postroom.rendering import check_template
from postroom.splitting.document_classes import DocumentClass
from postroom.workflows.assets import load_template, shipped
from postroom.workflows.document_step import ReadDocument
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
    load_lanes,
)
from postroom.workflows.form import FillForm, FormatOption, TemplateOption
from postroom.workflows.reading import ForClass, ReadText
from postroom.workflows.translation import LocalesOption, Translate


class ProcessUpload(Workflow):
    """Extracts a document's fields, fills a form with them and translates it."""

    schema_: SchemaOption = Field(
        "invoice",
        alias="schema",
        description="A shipped name, a document, or the JSON Schema itself.",
        examples=list(shipped("schemas", ".json")),
    )
    lanes: dict[LaneName, str | LaneOptions] = Field({}, description="Further schemas to extract, by name.")
    locale: LocaleHint = Field(
        None, description="How to read dates and numbers that the document leaves open."
    )
    fields: dict[str, Any] | None = Field(None, description="A person's values, used instead of extracting.")
    reread: bool = Field(False, description="Read the document again, in place of a person's correction.")
    template: TemplateOption = Field(
        "",
        description="A shipped name or a document. Without one there is no form.",
        examples=list(shipped("templates", ".docx")),
    )
    locales: LocalesOption = Field(
        [], description="Translate the form into these, or the source if there is no form."
    )
    format: FormatOption = Field("", description="`pdf` turns a Markdown or HTML form into a PDF.")
    classes: dict[DocumentClass, ForClass] = Field(
        {}, description="Another schema or template for a class of document, such as `receipt`."
    )

    given_to_modules = frozenset({"classes"})

    text: ReadDocument | ReadText = ReadDocument()
    chunk: SplitText = SplitText()
    extract: ExtractFields = ExtractFields()
    merge: MergeInOrder | MergeByModel = MergeInOrder()
    normalize: Normalize = Normalize()
    output: WriteFields = WriteFields()
    form: FillForm = FillForm()
    translate: Translate = Translate()

    async def run(self, ctx: WorkflowContext) -> Any:
        """Gives the result of the step `fields`, for a subclass to go on from."""
        text = await ctx.call(self.text)
        chunks = await ctx.call(
            self.chunk,
            text,
            schema=self.schema_,
            lanes=self.lanes,
            readers=self.extract.readers,
            locale=self.locale,
            asserted=self.fields,
            reread=self.reread,
        )
        parts = await ctx.map(
            self.extract, chunks, schema=self.schema_, lanes=self.lanes, asserted=self.fields
        )
        merged = await ctx.call(self.merge, parts, source=text)
        normal = await ctx.call(self.normalize, merged, source=text)
        fields = await ctx.call(self.output, normal, name="fields", lanes=chunks)
        await ctx.call(
            self.form, fields, template=self.template, format=self.format, requires=["options.template"]
        )
        await ctx.map(
            self.translate, self.locales, text=text, fields=fields, template=self.template, format=self.format
        )
        return fields

    def module_of(self, step: Step) -> Module:
        module = super().module_of(step)
        if not isinstance(module, ReadDocument):
            return module
        return module.given(
            self.schema_, self.classes, is_asserted=self.fields is not None, rereads=self.reread
        )

    def needs_text(self, records: Records) -> bool:
        modules = map(self.module_of, self.plan.steps)
        return not any(isinstance(each, ReadDocument) and each.has_values(records) for each in modules)

    def guarded_value(self, path: str) -> Any:
        return self._any_template if path == "template" else super().guarded_value(path)

    @property
    def _any_template(self) -> str:
        return self.template or next((each.template for each in self.classes.values() if each.template), "")

    def check(self, read_file: Callable[[str], bytes]) -> None:
        for own in (ForClass(), *self.classes.values()):
            main, *_ = load_lanes(own.schema_ or self.schema_, self.lanes, read_file)
            if template := self.template if own.template is None else own.template:
                check_template(
                    load_template(template, self.format, read_file),
                    main.json_schema,
                    format=self.format or None,
                )

    @model_validator(mode="after")
    def _pdf_needs_a_form(self) -> Self:
        if self.format and not self._any_template:
            raise ValueError('the format "pdf" is that of a form, so it needs a template')
        return self
