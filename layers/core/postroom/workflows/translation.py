"""The `translate` step."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from postroom import jsondata
from postroom.engine import Estimate, Facts, Module, Outlook, Output, RuntimeContext, Span
from postroom.engine.forecast import NONE
from postroom.formats.locales import lineage
from postroom.inference import NoModel
from postroom.workflows.assets import HERE, load_template, shipped
from postroom.workflows.extraction import Fields
from postroom.workflows.form import Locale, as_output
from postroom.workflows.reading import SourceText

if TYPE_CHECKING:
    from postroom.translation.translator import Translator

MAX_LOCALES = 40
FULL_PAGE = 8_000  # characters of a scanned page
LocalesOption = Annotated[
    list[Locale],
    Field(max_length=MAX_LOCALES),
    BeforeValidator(lambda locales: [] if locales is None else locales),
    AfterValidator(lambda locales: list(dict.fromkeys(locales))),
]


def is_shipped(template: str) -> bool:
    return template.lower() in shipped("templates", ".docx")


def shipped_wording(locale: str) -> dict[str, str]:
    """The shipped templates' segments in a locale. Empty if they are not shipped in it."""
    languages = jsondata.loads((HERE / "templates" / "wording.json").read_bytes())
    languages["en"] = {segment: segment for segment in languages["nl"]}
    return next((languages[nearest] for nearest in lineage(locale) if nearest in languages), {})


def lines_of(name: str, locale: str, outlook: Outlook) -> tuple[str | None, dict[str, str | None]]:
    """The document whose memory a template's wording is kept in, if any; and each line with its translation."""
    from postroom.translation.translator import Translator

    translator = Translator(locale, outlook.inference, outlook.memory)
    template = load_template(name, "", outlook.read_file)
    owner = None if is_shipped(name) else outlook.private_id(name)
    borrows = is_shipped(name) or not outlook.inference.configured
    return owner, translator.lines(template, owner, shipped_wording(translator.locale) if borrows else {})


class Translate(Module):
    """Translates the form into one locale or, where there is no template, the source."""

    kind: Literal["translate"] = "translate"

    host = "doc_translate"
    workload = "io"

    def run(
        self,
        ctx: RuntimeContext,
        locale: str,
        text: SourceText,
        fields: list[Fields],
        template: str,
        format: str,
    ) -> Output | None:
        from postroom.translation.translator import Translator

        main = next((each for each in fields if not each.lane), None)
        template = template if text.for_class.template is None else text.for_class.template
        if template and main is None:
            return None
        if not (template or text.is_read):
            ctx.warn(
                f"There is no text to translate to {locale}. With a template, its form would be translated."
            )
            return None
        translator = Translator(locale, ctx.inference, ctx.memory)
        if template and main:
            output = _translate_form(ctx, translator, main, template, format)
        else:
            source, words = ctx.files.read(text.file), text.all_words or str(text.text)
            translated = translator.document(source, text.file.name, words, ctx.scope.document_id)
            output = as_output(translated, locale)
        for warning in dict.fromkeys(translator.warnings):
            ctx.warn(warning)
        return output

    def foresee(self, outlook: Outlook, options: Mapping[str, Any]) -> None:
        from postroom.translation.translator import Translator

        if outlook.inference.configured:
            return
        if not (name := options["template"]):
            raise NoModel(
                f"no model configured to translate a document to {outlook.items[0]}, "
                "unless the glossary and the memory hold all of its text"
            )
        template = load_template(name, options["format"], outlook.read_file)
        owner = None if is_shipped(name) else outlook.private_id(name)
        for locale in outlook.items:
            translator = Translator(locale, outlook.inference, outlook.memory)
            translator.template(template, owner, shipped_wording(translator.locale))

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        """Bounds the cost. The lower bound is 0: the memory may hold every segment, and figures need no model."""
        if not facts.has_model:
            return Estimate(children=NONE)
        from postroom.translation.model_translator import most_spent
        from postroom.translation.translator import MAX_CHARACTERS, MAX_WORDING

        template = options["template"]
        size = facts.char_count or (facts.page_count or 0) * FULL_PAGE or MAX_CHARACTERS
        # Tags and JSON double a text, and can quadruple one of short table cells.
        payloads = [4 * min(size, MAX_CHARACTERS)]
        if template:
            wording = sum(map(len, shipped_wording("en"))) if is_shipped(template) else MAX_WORDING
            payloads = [2 * min(size, MAX_CHARACTERS), 2 * wording]
        calls, sent, received = map(sum, zip(*map(most_spent, payloads), strict=True))
        return Estimate(NONE, inputs * Span(0, calls), inputs * Span(0, sent), inputs * Span(0, received))


def _translate_form(
    ctx: RuntimeContext, translator: "Translator", fields: Fields, name: str, format: str
) -> Output:
    template = load_template(name, format, ctx.files.read)
    owner = None if is_shipped(name) else ctx.files.private_id(name)
    # A label means what its own form makes it mean, so a team's template borrows ours only for want of a model.
    wording = shipped_wording(translator.locale) if is_shipped(name) or not ctx.inference.configured else {}
    form = translator.fill(
        translator.template(template, owner, wording),
        fields.data,
        ctx.scope.document_id,
        schema=fields.json_schema,
        format=format or None,
    )
    return as_output(form, "form", translator.locale)
