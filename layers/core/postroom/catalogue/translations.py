"""Listing and correcting a team's glossary and translation memory."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from postroom.catalogue.lookups import documents_by_id, get_document, readable
from postroom.errors import InvalidInput, NotFound
from postroom.formats.locales import check_locale
from postroom.storage.items import GlossaryTerm, MemoryEntry, Team
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Table, Update
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited
from postroom.translation.memory import Term

if TYPE_CHECKING:
    from postroom.translation.glossary import Glossary

MAX_QUOTED = 200


def note_translations(team: str) -> Update:
    """The write that goes before or with a new term or entry. Until the first, runs do not look for any."""
    return Update(Team.at(team), [Team.has_translations.set(True)])


def terms_of(table: Table, team: str) -> list[Term]:
    return [Term(each.source, each.target, each.locale) for each in table.all(GlossaryTerm.of(team))]


def list_terms(store: Store, who: Principal, window: Window) -> Found[GlossaryTerm]:
    require(who, "workflows:read", None, store.clock())
    return gather(store, GlossaryTerm.of(who.team), window)


def save_term(store: Store, who: Principal, source: str, target: str, locale: str | None) -> GlossaryTerm:
    require(who, "workflows:write", None, store.clock())
    term = GlossaryTerm(
        team=who.team, source=source, target=target, locale=check_locale(locale) if locale else None
    )
    audit = audited(who, "term.saved", term.id, source=source, target=target, locale=term.locale)
    store.table.write(Put(term), note_translations(who.team), audit)
    return term


def remove_term(store: Store, who: Principal, id: str) -> None:
    term = store.table.get(GlossaryTerm.at(who.team, id))
    if not term:
        raise NotFound("there is no such term")
    require(who, "workflows:write", None, store.clock())
    store.table.write(
        Delete(term.place()), audited(who, "term.removed", id, source=term.source, locale=term.locale)
    )


def list_entries(
    store: Store, who: Principal, document_id: str | None, locale: str | None, window: Window
) -> Found[MemoryEntry]:
    """A page of the team's translation memory, or of one document's."""
    _require_reading(store, who, document_id)
    listing = MemoryEntry.of(who.team, document_id, check_locale(locale) if locale else "")
    return gather(store, listing, window, lambda entries: _of_readable_templates(store, who, entries))


def get_entry(store: Store, who: Principal, id: str) -> MemoryEntry:
    entry = store.table.get(MemoryEntry.at(who.team, id))
    try:
        if entry and _of_readable_templates(store, who, [entry]):
            _require_reading(store, who, entry.document_id)
            return entry
    except NotFound:
        pass
    raise NotFound("there is no such entry")


def correct(
    store: Store, who: Principal, document_id: str | None, locale: str, segment: str, translation: str
) -> MemoryEntry:
    """Saves a person's translation of a segment. It may be new to the memory, as shipped templates' always are."""
    from postroom.translation.checks import fault_in

    require_changing(store, who, document_id)
    locale = check_locale(locale)
    if fault := fault_in(segment, translation, _glossary(store, who.team, locale)):
        raise InvalidInput(fault)
    entry = MemoryEntry(
        team=who.team,
        document_id=document_id,
        locale=locale,
        segment=segment,
        translation=translation,
        corrected=True,
        corrected_by=who.member_id,
    )
    audit = audited(who, "memory.corrected", entry.id, **_for_audit(entry))
    store.table.write(Put(entry), note_translations(who.team), audit)
    return entry


def forget(store: Store, who: Principal, id: str) -> None:
    entry = get_entry(store, who, id)
    require_changing(store, who, entry.document_id)
    store.table.write(Delete(entry.place()), audited(who, "memory.removed", id, **_for_audit(entry)))


def overruled_by(store: Store, term: GlossaryTerm) -> list[MemoryEntry]:
    """The team's corrections that do not use the term, and so are no longer used themselves."""
    entries = store.table.all(MemoryEntry.of(term.team), MemoryEntry.corrected == True)  # noqa: E712
    glossary = cache(partial(_glossary, store, term.team))
    own = Term(term.source, term.target, term.locale)
    return [
        each for each in entries if own in glossary(each.locale).missing_from(each.segment, each.translation)
    ]


def _glossary(store: Store, team: str, locale: str) -> "Glossary":
    from postroom.translation.glossary import Glossary

    return Glossary(terms_of(store.table, team), locale)


def _for_audit(entry: MemoryEntry) -> dict[str, str]:
    """The log outlives documents, so it quotes only wording that belongs to none."""
    if entry.document_id or entry.read_from:
        return {}
    return {"source": entry.segment[:MAX_QUOTED], "target": entry.translation[:MAX_QUOTED]}


def _of_readable_templates(store: Store, who: Principal, entries: list[MemoryEntry]) -> list[MemoryEntry]:
    templates = documents_by_id(store, who.team, (id for entry in entries for id in entry.read_from))
    # The team's entries take workflows:read alone, so the token's scopes have no say here.
    ids = {each.id for each in readable(store, replace(who, scopes=None), templates.values())}
    return [entry for entry in entries if ids.issuperset(entry.read_from)]


def _require_reading(store: Store, who: Principal, document_id: str | None) -> None:
    if document_id:
        get_document(store, who, document_id)
    else:
        require(who, "workflows:read", None, store.clock())


def require_changing(store: Store, who: Principal, document_id: str | None) -> None:
    if document_id:
        get_document(store, who, document_id, "files:write")
    else:
        require(who, "workflows:write", None, store.clock())
