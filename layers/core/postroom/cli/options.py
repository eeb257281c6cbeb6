"""The flags that choose and configure a workflow, for every command that takes them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom import jsondata
from postroom.errors import InvalidInput

if TYPE_CHECKING:
    from postroom.engine import Workflow

WorkflowFlag = Annotated[str, typer.Option(help="A workflow's name, or path.py:Class.")]
SchemaFlag = Annotated[
    str | None, typer.Option(help="A JSON Schema file, or invoice (the default), receipt or intake.")
]
StackWorkflowFlag = Annotated[str, typer.Option(help="One of those that `postroom workflows` lists.")]
FieldsFlag = Annotated[
    Path | None, typer.Option(help="A JSON file of corrected fields, used instead of extracting them.")
]
SetFlag = Annotated[
    list[str] | None, typer.Option("--set", metavar="GROUP.KEY=VALUE", help="Any other option. Repeatable.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Flags:
    schema: SchemaFlag = None
    template: Annotated[
        str | None,
        typer.Option(help="A DOCX, HTML or Markdown file, or purchase-approval or intake-summary."),
    ] = None
    locales: Annotated[str | None, typer.Option(help="Languages to translate into, such as ja,nl,es.")] = None
    format: Annotated[str | None, typer.Option(help="pdf turns a Markdown or HTML form into a PDF.")] = None
    settings: SetFlag = None


@dataclass(frozen=True)
class StoredFlags(Flags):
    schema: Annotated[
        str | None,
        typer.Option(help="An uploaded JSON Schema's key, or invoice (the default), receipt or intake."),
    ] = None
    template: Annotated[
        str | None, typer.Option(help="An uploaded template's key, or purchase-approval or intake-summary.")
    ] = None


def workflow_class(spec: str) -> type["Workflow"]:
    from postroom.workflows.registry import find_workflow, import_workflow

    return import_workflow(spec) if ":" in spec or spec.endswith(".py") else find_workflow(spec)


def gather_options(
    workflow: type["Workflow"] | None, flags: Flags, fields: Path | None = None
) -> dict[str, Any]:
    """The request's layer of options. `workflow`, where it is at hand, says how each value is to be read."""
    options = {key: value for key, value in {**vars(flags), "fields": fields}.items() if value is not None}
    settings = options.pop("settings", ())
    if "locales" in options:
        options["locales"] = _listed(options["locales"])
    if "format" in options:
        options["format"] = options["format"].lower()
    if "fields" in options:
        options["fields"] = read_json(options["fields"])
    for setting in settings:
        path, equals, spelled = setting.partition("=")
        if not equals or not path.strip():
            raise typer.BadParameter(f"{setting!r} is not GROUP.KEY=VALUE", param_hint="--set")
        group, _, key = path.strip().partition(".")
        value = _value(workflow, path.strip(), spelled)
        earlier = options.get(group)
        options[group] = {**(earlier if isinstance(earlier, Mapping) else {}), key: value} if key else value
    return options


def read_json(path: Path) -> Any:
    from postroom.engine.folder_host import read_local
    from postroom.formats.readers.plain import decode

    try:
        return jsondata.loads(decode(read_local(path)))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not JSON: {error}") from None


def _listed(spelled: str) -> list[str]:
    return [item.strip() for item in spelled.replace(";", ",").split(",") if item.strip()]


def _value(workflow: type["Workflow"] | None, path: str, spelled: str) -> Any:
    """As JSON, as text or as a list with commas: the first that the option's type takes."""
    from pydantic import TypeAdapter, ValidationError

    from postroom.engine.options import option_fields

    readings: list[Any] = [spelled, _listed(spelled)]
    with suppress(ValueError, RecursionError):
        readings.insert(
            0, jsondata.loads(spelled.lower() if spelled.lower() in ("true", "false") else spelled)
        )
    field = option_fields(workflow).get(path) if workflow else None
    annotation: Any = field.annotation if field else Any
    for reading in readings:
        with suppress(ValidationError):
            TypeAdapter(annotation).validate_json(jsondata.dumps(reading), strict=True)
            return reading
    return readings[0]
