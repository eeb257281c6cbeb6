"""The glossary and the translation memory."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field, StringConstraints

from postroom.api.options import outlook_for
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Key, Label, Name, Page, Request
from postroom.catalogue import translations
from postroom.engine import Facts
from postroom.errors import NonRetryableError
from postroom.formats.locales import check_locale
from postroom.inference import Inference
from postroom.storage import items
from postroom.storage.pagination import Window
from postroom.teams.access import require

Segment = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class NewTerm(Request):
    source: Name
    target: Name
    locale: Label | None = Field(None, description="`es` covers `es-MX` too; null covers every locale.")


class Term(Answer):
    id: str
    source: str
    target: str
    locale: str | None


class SavedTerm(Term):
    warning: str | None = Field(
        None, description="Which corrections it overrules.", exclude_if=lambda why: why is None
    )


class Correction(Request):
    translation: Segment = Field(description="It must keep the source's tags, such as <x1/>.")


class NewCorrection(Correction):
    source: Segment
    locale: Name
    document_id: Id | None = Field(
        None, description="For one document's own text; null for the team's wording."
    )


class MemoryEntry(Answer):
    id: str
    locale: str
    source: str = Field(description="Protected values and formatting stand in it as tags.")
    translation: str
    corrected: bool
    corrected_by: str | None
    document_id: str | None
    warning: str | None = None


class WordingLine(Answer):
    source: str
    translation: str | None


class Wording(Answer):
    locale: str
    document_id: str | None = Field(description="The template, if its wording is kept apart from the team's.")
    lines: list[WordingLine]


@route("GET", "/glossary")
def list_terms(call: Call, window: Window) -> Page[Term]:
    """The terms that every translation must use"""
    found = translations.list_terms(call.store, call.who, window)
    return Page(items=[Term.model_validate(term) for term in found.items], next=call.next(found))


@route("POST", "/glossary", 201)
def save_term(call: Call, body: NewTerm) -> SavedTerm:
    """Add a term, or replace its target in that locale"""
    term = translations.save_term(call.store, call.who, body.source, body.target, body.locale)
    saved = SavedTerm.model_validate(term)
    if overruled := translations.overruled_by(call.store, term):
        others = f" and {len(overruled) - 1} more" if len(overruled) > 1 else ""
        saved.warning = (
            f"your own translation of “{overruled[0].segment}”{others} does not use this term, "
            "so it is left aside until it does"
        )
    return saved


@route("DELETE", "/glossary/<id>", 204)
def delete_term(call: Call, id: str) -> None:
    """Remove a term"""
    translations.remove_term(call.store, call.who, id)


@route("GET", "/memory")
def list_memory(
    call: Call,
    window: Window,
    locale: str | None = None,
    document_id: Annotated[
        str | None, Query(description="That document's entries instead of the team's.")
    ] = None,
) -> Page[MemoryEntry]:
    """The translation memory

    A document's own text is listed only by that document, for those who can read it.
    """
    found = translations.list_entries(call.store, call.who, document_id, locale, window)
    return Page(items=list(map(_show, found.items)), next=call.next(found))


@route("POST", "/memory", 201)
def create_correction(call: Call, body: NewCorrection) -> MemoryEntry:
    """Say how a segment is to be translated; it wins over the model and the shipped wording

    One that does not use the glossary's terms is refused.
    """
    translations.require_changing(call.store, call.who, body.document_id)
    lines = [] if body.document_id else _lines_in_use(call)
    alike = [line for line in lines if line.casefold() == " ".join(body.source.casefold().split())]
    source = alike[0] if alike and body.source not in lines else body.source
    entry = _show(
        translations.correct(call.store, call.who, body.document_id, body.locale, source, body.translation)
    )
    if lines and not alike:
        near = "".join(f"; the nearest is {line!r}" for line in get_close_matches(source, lines, 1))
        entry.warning = f"no shipped form or trigger's template has this line, so it may never be used{near}"
    return entry


@route("GET", "/wording")
def get_wording(call: Call, template: Key = "purchase-approval", locale: Name = "en") -> Wording:
    """A template's lines, each with the translation that it has without a model"""
    require(call.who, "workflows:read", None, call.store.clock())
    owner, lines = _lines(call, template, locale)
    shown = [WordingLine(source=source, translation=said) for source, said in lines.items()]
    return Wording(locale=check_locale(locale), document_id=owner, lines=shown)


def _lines(call: Call, template: str, locale: str) -> tuple[str | None, dict[str, str | None]]:
    from postroom.workflows.translation import lines_of

    return lines_of(template, locale, outlook_for(call, Facts(), Inference.from_environment()))


def _lines_in_use(call: Call) -> list[str]:
    from postroom.workflows.translation import shipped_wording

    lines = list(shipped_wording("en"))
    for template in {
        each.input.get("template") for each in call.store.table.all(items.Trigger.of(call.who.team))
    }:
        with suppress(NonRetryableError):  # that trigger's runs say what is wrong with it
            lines += _lines(call, template, "en")[1] if template else []
    return lines


@route("PATCH", "/memory/<id>")
def correct_entry(call: Call, id: str, body: Correction) -> MemoryEntry:
    """Correct an entry"""
    old = translations.get_entry(call.store, call.who, id)
    return _show(
        translations.correct(call.store, call.who, old.document_id, old.locale, old.segment, body.translation)
    )


@route("DELETE", "/memory/<id>", 204)
def delete_entry(call: Call, id: str) -> None:
    """Forget an entry, so that its segment is translated afresh"""
    translations.forget(call.store, call.who, id)


def _show(entry: items.MemoryEntry) -> MemoryEntry:
    return MemoryEntry(
        id=entry.id,
        locale=entry.locale,
        source=entry.segment,
        translation=entry.translation,
        corrected=entry.corrected,
        corrected_by=entry.corrected_by,
        document_id=entry.document_id,
    )
