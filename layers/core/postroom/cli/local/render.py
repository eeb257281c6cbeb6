"""`postroom render`"""

from pathlib import Path
from typing import Annotated

import typer

from postroom.cli.options import read_json
from postroom.cli.terminal import say
from postroom.errors import InvalidInput


def render(
    template: Annotated[
        str,
        typer.Argument(
            metavar="TEMPLATE", help="A DOCX, HTML or Markdown file, or a shipped template's name."
        ),
    ],
    data: Annotated[Path, typer.Argument(metavar="DATA.json", help="The values.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write. A name in .pdf makes a PDF.")],
    schema: Annotated[
        str | None,
        typer.Option(
            help="A JSON Schema file, or invoice, receipt or intake. Without it, values print as given."
        ),
    ] = None,
    locale: Annotated[
        str, typer.Option(help="How the schema's money, numbers and dates are written.")
    ] = "en",
    format: Annotated[str | None, typer.Option(help="pdf, whatever the file is named.")] = None,
) -> None:
    """Fill one template."""
    from postroom import rendering as templates
    from postroom.engine.folder_host import read_local
    from postroom.workflows.assets import load_asset, load_template

    def read_file(name: str) -> bytes:
        return read_local(Path(name))

    named = out.suffix.lower().lstrip(".")
    format = format.lower() if format else "pdf" if named == "pdf" else None
    json_schema = None
    if schema:
        from postroom.extraction.schema import parse_schema

        json_schema = parse_schema(load_asset(schema, "schemas", ".json", read_file))
    loaded = load_template(template, format or "", read_file)
    form = templates.render(loaded, read_json(data), schema=json_schema, locale=locale, format=format)
    if (
        named in templates.MEDIA_TYPES
        and named != form.extension
        and {named, form.extension} != {"md", "txt"}
    ):
        raise InvalidInput(f"this template makes a .{form.extension} file, but --out names a .{named} file")
    if out.exists() and any(source.exists() and out.samefile(source) for source in (Path(template), data)):
        raise InvalidInput(f"--out would overwrite {out}, which is an input: name another file")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(form.content)
    except OSError as error:
        raise InvalidInput(f"cannot write {out}: {error.strerror}") from None
    say(out)
