"""The `form` step."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from postroom.engine import Estimate, Facts, Module, Output, RuntimeContext, Span
from postroom.engine.forecast import NONE
from postroom.errors import InvalidInput
from postroom.formats.locales import check_locale
from postroom.rendering import Rendered, render
from postroom.workflows.assets import load_template
from postroom.workflows.extraction import Fields


def _checked(text: str) -> str:
    try:
        return check_locale(text)
    except InvalidInput as error:
        raise ValueError(str(error)) from None


Locale = Annotated[str, AfterValidator(_checked)]
# Null is as good as empty.
TemplateOption = Annotated[str, BeforeValidator(lambda name: "" if name is None else name)]
FormatOption = Annotated[
    Literal["", "pdf"], BeforeValidator(lambda name: "" if name is None else str(name).lower())
]


def as_output(rendered: Rendered, *words: str) -> Output:
    suffix = ".".join(["", *words, rendered.extension])
    return Output(suffix=suffix, content=rendered.content, media_type=rendered.media_type)


class FillForm(Module):
    """Fills the template with the main lane's fields."""

    kind: Literal["fill_form"] = "fill_form"
    locale: Locale = Field("en", description="The locale in which the form writes money, numbers and dates.")

    host = "doc_render"

    def run(self, ctx: RuntimeContext, fields: Fields, template: str, format: str) -> Output | None:
        template = fields.template_or(template)
        if fields.lane or not template:
            return None
        loaded = load_template(template, format, ctx.files.read)
        form = render(
            loaded, fields.data, schema=fields.json_schema, locale=self.locale, format=format or None
        )
        return as_output(form, "form")

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        return Estimate(children=NONE)
