"""Mail that waits for an admin, because its sender is unknown or unproven, or it looks like spam.

It is a document with no owner. Turning it away puts that in the trash. Letting it in takes three steps:

1. Make it the admin's upload, on condition that the document is unchanged. Of two admins, one wins.
2. Fire the triggers, each once, as the winner.
3. End the wait. Until then it is listed, so a letting in that was cut short is seen, and can be made again.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from postroom.catalogue import trash
from postroom.catalogue.lookups import documents_by_id, get_version
from postroom.errors import Conflict, InvalidInput, NotFound
from postroom.intake.fires import fire
from postroom.intake.mailbox import identity_of
from postroom.intake.trigger_match import matching
from postroom.runs import queue
from postroom.storage.items import DocumentRow, Fire, Member, Team, Version
from postroom.storage.items.documents import MailFacts
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Update, revised, tries
from postroom.teams import people
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited
from postroom.teams.trigger_cache import enabled_triggers

OTHERS_A_REQUEST = 50


@dataclass(frozen=True)
class SendersMail:
    """What became of a sender's other waiting mail."""

    let_in: list[str] = field(default_factory=list)
    left: int = 0  # unproven, spam or not scanned, so an admin must look at each
    has_more: bool = False  # than one request takes


def facts_of(document: DocumentRow) -> MailFacts:
    assert document.mail
    return document.mail


def is_sound(document: DocumentRow) -> bool:
    """Whether it would not have waited, had its sender been known."""
    facts = facts_of(document)
    return facts["is_clean"] and facts["is_proven"] and not facts["is_spam"]


def names_an_address(document: DocumentRow) -> bool:
    """A From of `@mill.example` must not make a whole domain known."""
    sender = facts_of(document)["sender"]
    return bool(people.SENDER.fullmatch(sender)) and not sender.startswith("@") and len(sender) <= 254


def list_waiting(store: Store, who: Principal, window: Window) -> Found[DocumentRow]:
    require(who, "team:manage", None, store.clock())

    def still_waiting(listed: list[DocumentRow]) -> list[DocumentRow]:  # the index may lag
        rows = documents_by_id(store, who.team, [each.id for each in listed])
        return [row for each in listed if (row := rows.get(each.id)) and row.waits]

    return gather(store, DocumentRow.waiting(who.team), window, still_waiting)


def get_mail(store: Store, who: Principal, id: str) -> DocumentRow:
    """A mail that waits or has waited, in the trash too."""
    document = _find(store, who.team, id)
    require(who, "team:manage", None, store.clock())
    return document


def let_in(store: Store, who: Principal, id: str) -> None:
    """Makes the mail this admin's upload, and fires its triggers. Safe to repeat."""
    _enter(store, who, get_mail(store, who, id).id)
    queue.dispatch(store, who.team)


def let_in_with_sender(store: Store, who: Principal, id: str) -> SendersMail:
    """Lets the mail in, makes its sender known, and takes those of their other mails that are sound."""
    if not names_an_address(document := get_mail(store, who, id)):
        raise InvalidInput("this mail does not name one plain address as its sender; let it in by itself")
    let_in(store, who, id)
    sender = facts_of(document)["sender"]
    if not identity_of(store, who.team, sender):
        with suppress(Conflict):  # another admin was quicker
            people.add_identity(store, who, who.member_id, sender, "", None, sorted(who.makers))
    waiting = store.table.all(DocumentRow.waiting(who.team), DocumentRow.id != id)
    theirs = [each for each in waiting if facts_of(each)["sender"] == sender]
    sound, taken = list(filter(is_sound, theirs)), []
    for other in islice(sound, OTHERS_A_REQUEST):
        with suppress(Conflict, NotFound):  # it has just been turned away
            _enter(store, who, other.id)
            taken.append(other.id)
    queue.dispatch(store, who.team)
    return SendersMail(taken, len(theirs) - len(sound), len(sound) > OTHERS_A_REQUEST)


def let_in_if_known(store: Store, who: Principal, document: DocumentRow) -> list[Fire]:
    """For a backfill, which shows nobody the mail: it enters only if it would not have to wait today."""
    if is_sound(document) and identity_of(store, who.team, facts_of(document)["sender"]):
        with suppress(Conflict, NotFound):
            return _enter(store, who, document.id)
    return []


def turn_away(store: Store, who: Principal, id: str) -> None:
    """Puts the mail in the trash. If it is restored from there, it waits again. Safe to repeat."""
    document = get_mail(store, who, id)
    if document.owner:
        raise Conflict("it has been let in already; dismiss its record, or delete the document")
    if not document.trashed_at:
        audit = audited(who, "mail.turned_away", id, key=document.key, sender=facts_of(document)["sender"])
        trash.throw_away_as_read(store, who, document, audit, with_outputs=True)


def _find(store: Store, team: str, id: str) -> DocumentRow:
    document = store.table.get(DocumentRow.at(team, id))
    if not document or document.id != id or document.closed or not document.mail:
        raise NotFound("there is no such mail")
    return document


def _enter(store: Store, who: Principal, id: str) -> list[Fire]:
    for _ in tries():
        document = _find(store, who.team, id)
        if document.trashed_at:
            raise Conflict("it was turned away; restore it from the trash first")
        if not document.waits:
            return []
        require(who, "workflows:run", document, store.clock())
        version = get_version(store, document, None)
        if uploader := _uploader(store, document, version) or _claim(store, who, document, version):
            break
    team = store.table.get(Team.at(who.team))
    assert team
    triggers = matching(store, enabled_triggers(store, team), document, version)
    fired = [fire(store, trigger, document, version, uploader, again=True) for trigger in triggers]
    unlisted = [each.remove() for each in (DocumentRow.waits, DocumentRow.gsi2pk, DocumentRow.gsi2sk)]
    store.table.write(
        Update(document.place(), [*unlisted, DocumentRow.revision.add(1)], DocumentRow.id == id)
    )
    return [each.record for each in fired if each]


def _uploader(store: Store, document: DocumentRow, version: Version) -> Principal | None:
    """Whoever has made step 1 already, if they can still run it."""
    member = store.table.get(Member.at(version.team, version.writer)) if version.writer else None
    who = Principal.of(member, version.scopes) if member else None
    return who if who and may(who, "workflows:run", document, store.clock()) else None


def _claim(store: Store, who: Principal, document: DocumentRow, version: Version) -> Principal | None:
    """Step 1. None if the document has changed."""
    makers = {*who.makers, *(version.makers or ()), version.writer} - {""}
    written = [
        Version.writer.set(who.member_id),
        Version.makers.set(sorted(makers)),
        Version.unknown_writer.remove(),
    ]
    facts, document.owner = facts_of(document), who.member_id
    detail = {"key": document.key, "sender": facts["sender"], "proven": facts["is_proven"]}
    audit = audited(who, "mail.let_in", document.id, **detail)
    return who if store.table.write(revised(document), Update(version.place(), written), audit) else None
