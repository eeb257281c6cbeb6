"""What the people and things in the audit log were called at the time of each entry."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from postroom.storage.items import AuditEntry, DocumentRow, Key, Member, Run, Token, Trigger
from postroom.storage.items.base import stamp
from postroom.storage.items.teams import FormerMember
from postroom.storage.items.vendors import Vendor
from postroom.storage.items.webhooks import Webhook
from postroom.storage.store import Store
from postroom.teams.access import Principal, capability

# By an action's first word, the row that its subject is. It names what an entry does not name itself.
SUBJECTS: dict[str, Any] = {
    "trigger": Trigger,
    "fire": Trigger,
    "token": Token,
    "webhook": Webhook,
    "vendor": Vendor,
    "run": Run,
}
ABOUT_A_MEMBER = ("member", "sign_in_code", "team")
ABOUT_A_DOCUMENT = ("document", "grant", "hold", "mail", "node", "record", "upload", "delete")


@dataclass(frozen=True)
class Names:
    """None is a name that is not known any more, or that the reader may not see."""

    actor: str | None
    subject: str | None
    member: str | None  # whom a grant, token or identity is for
    key: str | None  # of the document that it concerns
    document: DocumentRow | None  # that document, if the reader can open it
    is_hidden: bool  # it concerns a document that is not the reader's to see


def names_in(store: Store, who: Principal, entries: list[AuditEntry]) -> list[Names]:
    """For each entry, in two batched reads."""
    ids = {id for each in entries for id in (each.actor, each.subject, each.detail.get("member_id")) if id}
    places = [kind.at(who.team, id) for id in ids for kind in (Member, FormerMember)]
    rows = _by_place(store, [*places, *map(_place_of_subject, entries)])
    people = {row.id: row for row in rows.values() if isinstance(row, Member | FormerMember)}
    subjects = [rows.get(_place_of_subject(each)) for each in entries]
    wanted = [_document_of(entry, subject) for entry, subject in zip(entries, subjects, strict=True)]
    documents = _by_place(store, (place for place, _ in wanted))

    def names(entry: AuditEntry, subject: Any, place: Key[Any] | None, id: str | None) -> Names:
        def called(member_id: str | None) -> str | None:
            return _name_then(people[member_id], entry) if member_id in people else None

        row = documents.get(place)  # a place is one key's, which another document may have taken since
        document = row if row and id in (None, row.id) else None
        is_hidden = bool(place) and not _may_know(store, who, document)
        keys = (entry.detail.get("key"), getattr(subject, "key", None), row and row.key)
        key = next(filter(None, keys), None) if place and not is_hidden else None
        if _noun(entry) in ABOUT_A_MEMBER:
            name = entry.detail.get("name") or called(entry.subject)
        else:
            name = entry.detail.get("name") or entry.detail.get("host") or _name_now(subject) or key
        opens = document and document.is_listed and not is_hidden
        member = called(entry.detail.get("member_id") or getattr(subject, "member_id", None))
        return Names(called(entry.actor), name, member, key, document if opens else None, is_hidden)

    return [names(entry, row, *at) for entry, row, at in zip(entries, subjects, wanted, strict=True)]


def _noun(entry: AuditEntry) -> str:
    return entry.action.partition(".")[0]


def _by_place(store: Store, places: Iterable[Key[Any] | None]) -> dict[Key[Any] | None, Any]:
    keys = list(filter(None, places))
    return {key: row for key, row in zip(keys, store.table.get_many(keys), strict=True) if row}


def _place_of_subject(entry: AuditEntry) -> Key[Any] | None:
    kind = SUBJECTS.get(_noun(entry))
    return kind.at(entry.team, entry.subject) if kind else None


def _document_of(entry: AuditEntry, subject: Any) -> tuple[Key[Any] | None, str | None]:
    """Where the entry's document stands, and its id if the entry has that."""
    if entry.action == "mail.refused":  # it is written before there is a document
        return DocumentRow.at_key(entry.team, entry.detail["key"]), None
    id = entry.detail.get("document_id") or getattr(subject, "document_id", None)
    if _noun(entry) in ABOUT_A_DOCUMENT and entry.action != "document.erased":
        id = entry.subject.partition("-")[0]  # a record's id begins with its document's
    elif _noun(entry) == "memory" and not entry.subject.startswith("team."):
        id = entry.subject.partition(".")[0]
    return (DocumentRow.at(entry.team, id), id) if id else (None, None)


def _may_know(store: Store, who: Principal, document: DocumentRow | None) -> bool:
    """Whether the reader can see the document, or could until it was deleted."""
    if not document:
        return who.role in ("owner", "admin")
    as_it_was = DocumentRow(**document.attribute_values | {"deleted": False})
    return capability(who, as_it_was, store.clock()) is not None


def _name_then(member: Member | FormerMember, entry: AuditEntry) -> str:
    given_up_since = [until for until in member.former_names if until >= stamp(entry.created_at)]
    return member.former_names[min(given_up_since)] if given_up_since else member.name


def _name_now(subject: Any) -> str | None:
    if isinstance(subject, Trigger):
        return subject.title
    return subject.host if isinstance(subject, Webhook) else getattr(subject, "name", None)
