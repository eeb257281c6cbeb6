"""`postroom glossary` and `postroom memory`"""

from typing import Annotated

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, group, report, show_list
from postroom.cli.terminal import complain, say

SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help="The words in the original.")]
TargetArgument = Annotated[str, typer.Argument(metavar="TARGET", help="What they must become.")]
DocumentFlag = Annotated[
    str | None, typer.Option(metavar="KEY", help="That document's own entries instead of the team's.")
]

glossary = group("Terms that every translation must use.")
memory = group("Translations that are kept and used again.")


@glossary.command("list")
def list_terms(as_json: JsonFlag = False) -> None:
    """The team's terms."""
    columns: Columns = {
        "Id": "id",
        "Source": "source",
        "Target": "target",
        "Locale": lambda t: t["locale"] or "all",
    }
    show_list(connect().items("/glossary"), columns, as_json, "No terms; `postroom glossary add` makes one.")


@glossary.command("add")
def add_term(
    source: SourceArgument,
    target: TargetArgument,
    locale: Annotated[str | None, typer.Option(help="Without it, every locale, as for a brand name.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a term, or change its target."""
    term = connect().post("/glossary", source=source, target=target, locale=locale)
    report(term, as_json, f"{term['source']} becomes {term['target']} ({term['id']}).")
    if warning := term.get("warning"):
        complain(warning, "warning")


@glossary.command("remove")
def remove_term(id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Remove a term."""
    connect().delete(f"/glossary/{id}")
    say(f"{id} is removed.")


@memory.command("list")
def list_entries(
    locale: Annotated[str | None, typer.Option(help="Only this locale.")] = None,
    document: DocumentFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """The remembered translations."""
    client = connect()
    entries = client.items("/memory", locale=locale, document_id=document and client.document(document)["id"])
    columns: Columns = {
        "Locale": "locale",
        "Source": "source",
        "Translation": "translation",
        "Corrected": "corrected",
    }
    show_list(entries, columns, as_json, "Nothing is remembered yet.")


@memory.command()
def correct(
    source: SourceArgument,
    target: TargetArgument,
    locale: Annotated[str, typer.Option(help="Such as nl or es-MX.")],
    document: DocumentFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Say how a sentence or label is to be translated. It wins over the model and the shipped wording."""
    client = connect()
    document_id = document and client.document(document)["id"]
    entry = client.post("/memory", source=source, translation=target, locale=locale, document_id=document_id)
    report(entry, as_json, f"In {entry['locale']}, {entry['source']} is now {entry['translation']}.")
    if entry["warning"]:
        complain(entry["warning"], "warning")


@memory.command()
def lines(
    locale: Annotated[str, typer.Option(help="Such as nl or es-MX.")],
    template: Annotated[str, typer.Option(help="A shipped name or a document's key.")] = "purchase-approval",
    as_json: JsonFlag = False,
) -> None:
    """A template's lines, and the translation that each has without a model."""
    found = connect().get("/wording", template=template, locale=locale)["lines"]
    show_list(found, {"Line": "source", "Translation": "translation"}, as_json, "It has no wording.")
