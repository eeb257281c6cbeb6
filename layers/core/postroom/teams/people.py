"""A team's members, and the IAM identities and mail senders that upload as them."""

import re
from collections.abc import Iterable
from datetime import timedelta

from postroom.errors import Conflict, InvalidInput, NotFound
from postroom.storage.items import Identity, Member, Token
from postroom.storage.items.base import stamp
from postroom.storage.items.teams import FormerMember
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, ConditionCheck, Delete, Put, Update, tries
from postroom.teams.access import Principal, require, require_rank
from postroom.teams.audit import audited

ADMINS = ("owner", "admin")
# How long a lifted limit or a demoted admin still counts. Otherwise one could be lifted just for a payment.
STILL_BINDS = timedelta(days=7)
SENDER = re.compile(r"[\w.+-]*@[\w-]+(\.[\w-]+)+")


def list_members(store: Store, who: Principal, window: Window) -> Found[Member]:
    """A page of members. Anyone who may read documents may list them, to see owners and whom to share with."""
    require(who, "files:read", None, store.clock())
    return gather(store, Member.of(who.team), window)


def get_member(store: Store, who: Principal, id: str) -> Member:
    member = find_member(store, who.team, id)
    require(who, "files:read", None, store.clock())
    return member


def find_member(store: Store, team: str, id: str) -> Member:
    if member := store.table.get(Member.at(team, id)):
        return member
    raise NotFound("there is no such member")


def names_of(store: Store, team: str, ids: Iterable[str]) -> dict[str, str]:
    """The members' names, by id. A member who has been removed is left out."""
    members = store.table.get_many(Member.at(team, id) for id in set(ids) if id)
    return {member.id: member.name for member in members if member}


def has_one_admin(store: Store, team: str) -> bool:
    """Whether nobody could be a second person. Demoting the other for a moment does not make it so."""
    lately = Member.admin_until > store.clock() - STILL_BINDS
    return len(list(store.table.all(Member.of(team), Member.role.is_in(*ADMINS) | lately))) < 2


def add_member(store: Store, who: Principal, name: str, role: str) -> Member:
    require_charge_of(store, who, role)
    member = Member(team=who.team, name=name, role=role)
    store.table.write(Put(member), audited(who, "member.created", member.id, name=name, role=role))
    return member


def change_member(store: Store, who: Principal, id: str, name: str | None, role: str | None) -> Member:
    for _ in tries():
        member = find_member(store, who.team, id)
        name, role = name or member.name, role or member.role
        require_charge_of(store, who, member.role, role)
        actions = [Member.name.set(name), Member.role.set(role)]
        if member.role in ADMINS and role not in ADMINS:
            actions.append(Member.admin_until.set(store.clock()))
        audit = audited(
            who, "member.changed", id, name=name, role=role, was=member.name, role_was=member.role
        )
        if name != member.name:
            former_names = member.former_names | {stamp(audit.item.created_at): member.name}
            actions.append(Member.former_names.set(former_names))
        if store.table.write(
            Update(member.place(), actions, (Member.role == member.role) & (Member.name == member.name)),
            audit,
            *([] if role == "owner" else _another_owner(store, member)),
        ):
            break
    return find_member(store, who.team, id)


def remove_member(store: Store, who: Principal, id: str) -> None:
    """Removes a member. Each use looks them up, so their runs, identities, and tokens held or made stop at once."""
    for _ in tries():
        member = find_member(store, who.team, id)
        require_charge_of(store, who, member.role)
        if store.table.write(
            Delete(member.place(), Member.role == member.role),
            Put(FormerMember(team=who.team, id=id, name=member.name, former_names=member.former_names)),
            audited(who, "member.removed", id, name=member.name),
            *_another_owner(store, member),
        ):
            break
    tokens = (each for each in store.table.all(Token.of(who.team)) if id in (each.member_id, *each.sponsors))
    store.table.delete_many([*tokens, *store.table.all(Identity.of(who.team), Identity.member_id == id)])


def list_identities(store: Store, who: Principal, window: Window) -> Found[Identity]:
    require(who, "team:manage", None, store.clock())
    return gather(store, Identity.of(who.team), window)


def add_identity(
    store: Store,
    who: Principal,
    member_id: str,
    principal_id: str,
    name: str,
    scopes: list[str] | None,
    makers: list[str] | None = None,
) -> Identity:
    require_charge_of(store, who, find_member(store, who.team, member_id).role)
    id = Identity.id_of(principal_id)
    if "@" in id:
        id = id.lower()
        if not SENDER.fullmatch(id):
            raise InvalidInput("a sender is an address, or @ and a domain, such as @supplier.example")
    elif principal_id.strip().lower().startswith("arn:") or not re.fullmatch(r"[A-Za-z0-9]{1,128}", id):
        raise InvalidInput(
            "S3 names a writer by its unique id (AIDA… or AROA…), never by its name or ARN: "
            "give a user's UserId or a role's RoleId"
        )
    identity = Identity(team=who.team, id=id, member_id=member_id, name=name, scopes=scopes, makers=makers)
    audit = audited(who, "identity.created", id, name=name, member_id=member_id, scopes=scopes)
    if not store.table.write(Put(identity, ABSENT), audit):
        raise Conflict(f"{id} is registered already; remove it first")
    return identity


def remove_identity(store: Store, who: Principal, id: str) -> None:
    identity = store.table.get(Identity.at(who.team, id))
    if not identity:
        raise NotFound("there is no such identity")
    member = store.table.get(Member.at(who.team, identity.member_id))
    require_charge_of(store, who, member.role if member else "viewer")
    audit = audited(who, "identity.removed", id, name=identity.name, member_id=identity.member_id)
    store.table.write(Delete(identity.place()), audit)


def require_charge_of(store: Store, who: Principal, *roles: str) -> None:
    require(who, "team:manage", None, store.clock())
    for role in roles:
        require_rank(who, role)


def _another_owner(store: Store, leaving: Member) -> list[ConditionCheck]:
    """The condition that another owner remains. It goes in the same write, so two cannot remove each other."""
    if leaving.role != "owner":
        return []
    for owner in store.table.all(Member.of(leaving.team), Member.role == "owner"):
        if owner.id != leaving.id:
            return [ConditionCheck(owner.place(), Member.role == "owner")]
    raise Conflict(f"{leaving.name} is the team's last owner; make another owner first")
