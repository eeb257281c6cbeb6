"""Changing who can reach a document, and with it what was derived from it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from postroom.catalogue.grant_limits import grant_within_reach, require_whole_team, within
from postroom.catalogue.lookups import get_document
from postroom.catalogue.publisher import access_ends
from postroom.errors import Forbidden, InvalidInput, LimitExceeded, NotFound
from postroom.storage.items import Derivation, DocumentRow, Grant, new_id
from postroom.storage.store import Store
from postroom.storage.table import Put, revised, tries
from postroom.teams.access import VISIBILITIES, Principal, capability, may
from postroom.teams.audit import audited
from postroom.teams.people import find_member

MAX_GRANTS = 500


@dataclass(frozen=True)
class _Change:
    """A change to a source's sharing, to be passed down to its outputs."""

    audit: Put
    takes_away: bool
    sets_visibility: bool
    members: frozenset[str] = frozenset()  # whose grants changed


def list_grants(store: Store, who: Principal, document_id: str) -> list[Grant]:
    """The document's live grants: all for those who manage it, and for others their own."""
    document, now = get_document(store, who, document_id), store.clock()
    manages = capability(who, document, now) == "manage"
    return [
        each for each in document.grants if each.live(now) and (manages or each.member_id == who.member_id)
    ]


def set_visibility(
    store: Store, who: Principal, document_id: str, visibility: str, cascade: bool
) -> DocumentRow:
    def change(document: DocumentRow) -> _Change:
        if visibility == "team" != document.visibility:
            require_whole_team(store, who, document)
        narrows = visibility == "private" or VISIBILITIES.index(visibility) < VISIBILITIES.index(
            document.visibility
        )
        document.visibility = visibility
        audit = audited(who, "document.visibility", document.id, key=document.key, visibility=visibility)
        return _Change(audit, takes_away=narrows, sets_visibility=True)

    return _share(store, who, document_id, change, cascade)


def grant(
    store: Store,
    who: Principal,
    document_id: str,
    member_id: str,
    can: str,
    until: datetime | None,
    cascade: bool,
) -> Grant:
    """Gives a member access, replacing their earlier grant. A private document becomes shared with them alone."""
    wanted = Grant(new_id(), member_id, can, until, who.member_id)

    def change(document: DocumentRow) -> _Change:
        member = find_member(store, who.team, member_id)
        if member_id == who.member_id and not may(who, "team:manage", None, store.clock()):
            raise Forbidden("nobody can change their own grant")
        given = grant_within_reach(store, who, document, member, wanted)
        was_private = document.visibility == "private"
        replaced = [each for each in document.grants if was_private or each.member_id == member_id]
        document.grants = [
            each for each in document.grants if each not in replaced and each.live(store.clock())
        ]
        if len(document.grants) >= MAX_GRANTS:
            raise LimitExceeded(f"a document has at most {MAX_GRANTS} grants; make it visible to the team")
        document.grants.append(given)
        document.visibility = "shared" if was_private else document.visibility
        ends = given.expires_at and given.expires_at.isoformat()
        detail = {"member_id": member_id, "capability": given.capability, "expires_at": ends}
        return _Change(
            audited(who, "grant.created", document.id, key=document.key, **detail),
            takes_away=not was_private and any(within(each, given) != each for each in replaced),
            sets_visibility=was_private,
            members=frozenset({member_id, *(each.member_id for each in replaced)}),
        )

    if until and until <= store.clock():
        get_document(store, who, document_id, "files:manage")
        raise InvalidInput("its end is in the past")
    return _share(store, who, document_id, change, cascade).grants[-1]


def revoke(store: Store, who: Principal, document_id: str, grant_id: str, cascade: bool) -> None:
    def change(document: DocumentRow) -> _Change:
        revoked = next((each for each in document.grants if each.id == grant_id), None)
        if not revoked:
            raise NotFound("the document has no such grant")
        document.grants.remove(revoked)
        audit = audited(who, "grant.revoked", document.id, key=document.key, member_id=revoked.member_id)
        return _Change(audit, takes_away=True, sets_visibility=False, members=frozenset({revoked.member_id}))

    _share(store, who, document_id, change, cascade)


def _share(
    store: Store, who: Principal, document_id: str, apply: Callable[[DocumentRow], _Change], cascade: bool
) -> DocumentRow:
    for _ in tries():
        document = get_document(store, who, document_id, "files:manage")
        change = apply(document)
        document.own_sharing = document.source_id is not None
        # Outputs lose access first: after a crash the source still shows it, and the request can be made again.
        if cascade and change.takes_away:
            _pass_down(store, document, document, change, inherits=False)
        if store.table.write(revised(document), change.audit):
            break
    if cascade:
        # This pass also reaches an output that a run claimed meanwhile.
        _pass_down(store, document, document, change, inherits=True)
    return document


def _pass_down(
    store: Store, parent: DocumentRow, source: DocumentRow, change: _Change, inherits: bool
) -> None:
    for derivation in store.table.all(Derivation.of(parent)):
        for _ in tries():
            output = store.table.get(DocumentRow.at(source.team, derivation.output_id))
            if not output or output.id != derivation.output_id or output.deleted:
                # It is gone, but what was derived from it may not be.
                gone = DocumentRow(team=source.team, id=derivation.output_id)
                _pass_down(store, gone, source, change, inherits=False)
                break
            if output.source_id != parent.id:
                break
            follows, before = inherits and not output.own_sharing, output.serialize()
            if follows:
                _inherit(output, source, change)
            if change.takes_away:
                _take_away(output, source, change)
            _settle_owner(output, source, change, store.clock())
            if output.serialize() == before or store.table.write(revised(output)):
                _pass_down(store, output, source, change, follows)
                break


def _inherit(output: DocumentRow, source: DocumentRow, change: _Change) -> None:
    if change.sets_visibility:
        output.visibility = source.visibility
    output.grants = [
        *(each for each in output.grants if each.member_id not in change.members),
        *(each for each in source.grants if each.member_id in change.members),
    ]


def _take_away(output: DocumentRow, source: DocumentRow, change: _Change) -> None:
    """Cuts the output's sharing down to the source's, for the affected members and those they granted access."""
    output.visibility = min(output.visibility, source.visibility, key=VISIBILITIES.index)
    left = {each.member_id: each for each in source.grants}
    concerned = [
        each
        for each in output.grants
        if _concerns(change, each.member_id) or each.granted_by in change.members
    ]
    output.grants = [
        within(each, left[each.member_id]) if each in concerned else each
        for each in output.grants
        if each.member_id in left or each not in concerned
    ]


def _settle_owner(output: DocumentRow, source: DocumentRow, change: _Change, now: datetime) -> None:
    """Limits the output's owner to as long as they can read the source. If they cannot, its owner takes over."""
    if not _concerns(change, output.owner):
        return
    # As a plain member: an admin needs no ownership, and may not always be one.
    owner = Principal(source.team, output.owner, "member")
    if capability(owner, source, now):
        output.owner_until = access_ends(owner, source, now)
    elif change.takes_away:
        output.owner, output.owner_until = source.owner, source.owner_until


def _concerns(change: _Change, member_id: str) -> bool:
    return change.sets_visibility or member_id in change.members
