"""Listing and correcting a team's glossary and translation memory."""

from dataclasses import replace

from postroom.catalogue.lookups import documents_by_id, get_document, readable
from postroom.errors import InvalidInput, NotFound
from postroom.formats.locales import check_locale
from postroom.storage.items import GlossaryTerm, MemoryEntry, Team
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Update
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def note_translations(team: str) -> Update:
    """The write that goes before or with a new term or entry. Until the first, runs do not look for any."""
    return Update(Team.at(team), [Team.has_translations.set(True)])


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
    store.table.write(Delete(term.place()), audited(who, "term.removed", id, source=term.source))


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
    if fault := fault_in(segment, translation):
        raise InvalidInput(fault)
    entry = MemoryEntry(
        team=who.team,
        document_id=document_id,
        locale=check_locale(locale),
        segment=segment,
        translation=translation,
        corrected=True,
        corrected_by=who.member_id,
    )
    store.table.write(Put(entry), note_translations(who.team), audited(who, "memory.corrected", entry.id))
    return entry


def forget(store: Store, who: Principal, id: str) -> None:
    entry = get_entry(store, who, id)
    require_changing(store, who, entry.document_id)
    store.table.write(Delete(entry.place()), audited(who, "memory.removed", id))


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
