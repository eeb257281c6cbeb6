"""Filling a Markdown, HTML or Word template with data. docs/author/templates.md has the syntax."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, Self

from postroom.errors import InvalidInput, LimitExceeded
from postroom.formats import media_types
from postroom.formats.locales import check_locale
from postroom.rendering.schema_shape import Schema, Shape

if TYPE_CHECKING:
    from postroom.rendering.docx import WordTemplate
    from postroom.rendering.text import TextTemplate

__all__ = ["Rendered", "Template", "check_template", "render"]

MAX_TEMPLATE_BYTES = 25_000_000
_KEPT_BYTES = 1_000_000
MEDIA_TYPES = {
    "docx": media_types.MEDIA_TYPES["docx"],
    "html": "text/html",
    "md": "text/markdown",
    "pdf": "application/pdf",
    "txt": "text/plain",
}


@dataclass(frozen=True, slots=True)
class Template:
    content: bytes
    format: Literal["docx", "html", "md"]

    @classmethod
    def of(cls, content: bytes, name: str) -> Self:
        """Makes a template. The bytes decide the format; the name tells HTML from Markdown that holds HTML."""
        if len(content) > MAX_TEMPLATE_BYTES:
            raise LimitExceeded(f"the template {name} is larger than {MAX_TEMPLATE_BYTES // 1_000_000} MB")
        found = media_types.sniff(content)
        if found == "docx":
            return cls(content, "docx")
        if found in ("pdf", "xlsx", "pptx", "msg", "p7m", "unknown", *media_types.IMAGE_FORMATS):
            raise InvalidInput(f"the template {name} is empty, or is not a .docx, Markdown or HTML file")
        extension = name.lower().rpartition(".")[2]
        is_html = extension in ("html", "htm") or (found == "html" and extension not in ("md", "markdown"))
        return cls(content, "html" if is_html else "md")


@dataclass(frozen=True, slots=True)
class Rendered:
    content: bytes
    extension: str  # without its dot

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.extension]


def render(
    template: Template,
    data: object,
    *,
    schema: Schema | None = None,
    locale: str = "en",
    format: str | None = None,
    reword: Callable[[str], str] = str,
) -> Rendered:
    """Fill the template, or raise `InvalidInput` with every tag that is malformed or that the data lacks.

    With a schema, money, numbers and dates are written for the locale, and the fields marked `x-translate` pass
    through `reword`. Without one, values are printed as given.
    """
    from postroom.rendering.filler import Filler

    locale = check_locale(locale) if locale != "en" else locale
    filler = Filler(data, schema, locale, reword)
    content = _compile(template, schema, format).fill(filler)
    filler.finish()
    if format != "pdf":
        return Rendered(content, template.format)
    from postroom.rendering.pdf import to_pdf

    return Rendered(to_pdf(content.decode(), template.format, locale), "pdf")


def check_template(template: Template, schema: Schema | None = None, *, format: str | None = None) -> None:
    """Raise `InvalidInput` for whatever can be known to be wrong without data."""
    _compile(template, schema, format)
    if format == "pdf":
        from postroom.formats.readers.plain import decode
        from postroom.rendering.pdf import checked_page

        checked_page(decode(template.content), template.format, is_template=True)


def _compile(template: Template, schema: Schema | None, format: str | None) -> "WordTemplate | TextTemplate":
    if format == "pdf" and template.format == "docx":
        raise InvalidInput(
            'a DOCX template cannot have the format "pdf": use a Markdown or HTML template, or drop the format'
        )
    if format not in (None, "pdf", template.format):
        raise InvalidInput(f"a template in {template.format} cannot have the format {format!r}")
    compiled = _kept(template) if _unpacked_size(template) <= _KEPT_BYTES else _parse(template)
    if schema is not None:
        from postroom.rendering.template_check import check_fields

        check_fields(compiled.outermost, Shape.of(schema))
    return compiled


def _parse(template: Template) -> "WordTemplate | TextTemplate":
    if template.format == "docx":
        from postroom.rendering import docx

        return docx.WordTemplate(template.content)
    from postroom.formats.readers.plain import decode
    from postroom.rendering import text

    return text.TextTemplate(decode(template.content), template.format == "md")


# A batch fills one template and its translations over and over, and filling does not change them.
_kept = lru_cache(maxsize=8)(_parse)


def _unpacked_size(template: Template) -> int:
    if template.format != "docx":
        return len(template.content)
    from postroom.formats.readers.office_zip import open_archive

    return sum(member.file_size for member in open_archive(template.content).infolist())
