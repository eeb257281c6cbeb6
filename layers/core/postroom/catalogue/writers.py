"""Who wrote a version: by its ticket, or else by the IAM identity that S3 names."""

import hmac
from dataclasses import dataclass

from postroom.storage.items import Identity, Member, Ticket
from postroom.storage.store import Store
from postroom.teams.access import Principal


@dataclass(frozen=True, slots=True)
class Change:
    """One record of an S3 event."""

    team: str
    key: str
    version_id: str
    sequencer: str  # sorts as text
    principal_id: str


@dataclass(frozen=True, slots=True)
class Writer:
    who: Principal | None = None
    unknown: str | None = None  # why there is no `who`
    ticket: Ticket | None = None  # the one that this version spends
    visibility: str | None = None


class Unattributed(Exception):
    """A replayed event's version has no ticket and no writer. It is left for an operator who can name one."""


def sortable(sequencer: str) -> str:
    """Pads an S3 sequencer so that it sorts as text. A made-up one, as `5F.000001`, sorts just after `5F`."""
    number, dot, tail = sequencer.partition(".")
    return f"{int(number or '0', 16):040X}{dot}{tail}"


def just_after(sequencer: str) -> str:
    """A made-up sequencer, for a version that is catalogued without its event."""
    number, _, tail = sequencer.partition(".")
    return sortable(f"{number}.{int(tail or 0) + 1:06}")


def identify(store: Store, change: Change, ticket_text: str | None) -> Writer:
    if ticket_text is None:
        return by_identity(store, change)
    ticket = store.table.get(Ticket.at(ticket_text.partition(".")[0]))
    if not ticket or not hmac.compare_digest(ticket.text.encode(), ticket_text.encode(errors="replace")):
        return Writer(unknown="its upload ticket is not one that Postroom issued")
    if (ticket.team, ticket.key) != (change.team, change.key):
        # CopyObject carries metadata along. The copier is the writer.
        return by_identity(store, change)
    if ticket.version_id not in (None, change.version_id):
        return Writer(
            unknown="its upload ticket was already spent on another version", visibility=ticket.visibility
        )
    if ticket.run_id or ticket.unknown:
        return Writer(None, ticket.unknown, ticket)
    member = store.table.get(Member.at(change.team, ticket.writer))
    if not member:
        return Writer(None, "the member who asked to upload it was removed", ticket, ticket.visibility)
    return Writer(Principal.of(member, ticket.scopes), None, ticket, ticket.visibility)


def by_identity(store: Store, change: Change) -> Writer:
    id = Identity.id_of(change.principal_id)
    if not id:
        raise Unattributed
    identity = store.table.get(Identity.at(change.team, id))
    if not identity:
        return Writer(unknown=f"the IAM identity {id} is not registered with the team")
    member = store.table.get(Member.at(change.team, identity.member_id))
    if not member:
        return Writer(unknown=f"the IAM identity {id} belongs to a member who was removed")
    return Writer(Principal.of(member, identity.scopes))
