"""How far, and for how long, a member may share an output. Owning one gives no more than its source does."""

from dataclasses import dataclass, replace
from datetime import datetime

from postroom.catalogue.lookups import documents_by_id
from postroom.catalogue.publisher import access_ends
from postroom.errors import Forbidden
from postroom.storage.items import DocumentRow, Grant, Member
from postroom.storage.store import Store
from postroom.teams.access import CAPABILITIES, Principal, capability, may_edit

_NOT_THEIRS = "an output of a document that you may not edit can be shared only with that document's readers"


@dataclass(frozen=True)
class _Reach:
    until: datetime | None = None
    readers_of: DocumentRow | None = None


def require_whole_team(store: Store, who: Principal, document: DocumentRow) -> None:
    """Raises unless the member, who manages the document, may make it visible to the team."""
    reach = _reach(store, who, document)
    if reach.readers_of:
        raise Forbidden(f"{_NOT_THEIRS}; ask its owner")
    if reach.until:
        raise Forbidden(
            f"your access ends at {reach.until.isoformat()}, and the team's would not; "
            "share it with members by name, or ask the owner of its source"
        )


def grant_within_reach(
    store: Store, who: Principal, document: DocumentRow, to: Member, wanted: Grant
) -> Grant:
    """The grant, lessened to what the member, who manages the document, may give."""
    reach, now, grantee = _reach(store, who, document), store.clock(), Principal.of(to)
    if not reach.readers_of:
        return within(wanted, replace(wanted, expires_at=reach.until))
    held = capability(grantee, reach.readers_of, now)
    if not held:
        raise Forbidden(f"{_NOT_THEIRS}, and {to.name} is not one; ask its owner")
    ends = access_ends(grantee, reach.readers_of, now)
    return within(wanted, replace(wanted, capability=held, expires_at=ends))


def within(held: Grant, most: Grant) -> Grant:
    return replace(
        held,
        capability=min(held.capability, most.capability, key=CAPABILITIES.index),
        expires_at=min(filter(None, [held.expires_at, most.expires_at]), default=None),
    )


def _reach(store: Store, who: Principal, output: DocumentRow) -> _Reach:
    now = store.clock()
    if not output.source_id or who.member_id in output.stewards or who.role in ("owner", "admin"):
        return _Reach()
    source = _source_of_others(store, who, output)
    if (source or output).visibility == "team":
        return _Reach()
    for each in output.grants if output.visibility != "private" else []:
        if each.member_id == who.member_id and each.capability == "manage" and each.live(now):
            return _Reach(until=each.expires_at)
    if source and may_edit(who, source, now):
        return _Reach(until=output.owner_until)
    return _Reach(readers_of=source or output)


def _source_of_others(store: Store, who: Principal, output: DocumentRow) -> DocumentRow | None:
    """The output's nearest ancestor that is not also the member's own output. None if it has been deleted."""
    id = str(output.source_id)
    source = documents_by_id(store, who.team, [id]).get(id)
    if source and source.source_id and source.owner == who.member_id:
        return _source_of_others(store, who, source)
    return source
