"""Managing who may sign in through the provider: invitations by address, and allowed domains."""

from postroom.errors import Conflict, InvalidInput, NotFound
from postroom.storage.items import AllowedDomain, Login, Member
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Delete, Put, Update, Write, tries
from postroom.teams.access import Principal, require
from postroom.teams.addresses import typed_address, typed_domain
from postroom.teams.audit import audited
from postroom.teams.people import find_member, require_charge_of
from postroom.teams.tokens import end_sessions


def add_invited_member(store: Store, who: Principal, name: str, role: str, email: str) -> Member:
    require_charge_of(store, who, role)
    member = Member(team=who.team, name=name, role=role, email=typed_address(email))
    audit = audited(who, "member.created", member.id, name=name, role=role, email=member.email)
    for _ in tries():
        if store.table.write(Put(member), _take_address(store, member, member.email), audit):
            break
    return member


def invite(store: Store, who: Principal, member_id: str, email: str) -> Member:
    """Sets the member's address. The next account to sign in with it becomes theirs, replacing any earlier one."""
    for _ in tries():
        member = _in_charge(store, who, member_id)
        address = typed_address(email)
        # A mistyped address may be a colleague's, whom it would keep from joining by their domain.
        mistyped = member.email if member.email != address and not member.joined else None
        if store.table.write(
            _untie(who, member, address),
            _take_address(store, member, address),
            *([Delete(Login.at(who.team, Login.id_of_address(mistyped)))] if mistyped else []),
            audited(who, "member.invited", member_id, name=member.name, email=address),
        ):
            break
    if member.joined:
        end_sessions(store, member)
    return find_member(store, who.team, member_id)


def withdraw(store: Store, who: Principal, member_id: str) -> None:
    for _ in tries():
        member = _in_charge(store, who, member_id)
        audit = audited(who, "member.uninvited", member_id, name=member.name)
        if store.table.write(_untie(who, member, None), audit):
            break
    if member.joined:
        end_sessions(store, member)


def list_domains(store: Store, who: Principal, window: Window) -> Found[AllowedDomain]:
    require(who, "team:manage", None, store.clock())
    return gather(store, AllowedDomain.of(who.team), window)


def allow_domain(store: Store, who: Principal, domain: str, role: str) -> AllowedDomain:
    require_charge_of(store, who, role)
    if role in ("owner", "auditor"):
        raise InvalidInput(f"an {role} is invited by address, never by domain")
    allowed = AllowedDomain(team=who.team, id=typed_domain(domain), role=role)
    store.table.write(Put(allowed), audited(who, "domain.allowed", allowed.id, domain=allowed.id, role=role))
    return allowed


def remove_domain(store: Store, who: Principal, domain: str) -> None:
    allowed = store.table.get(AllowedDomain.at(who.team, domain.lower()))
    if not allowed:
        raise NotFound("that domain is not allowed")
    require(who, "team:manage", None, store.clock())
    store.table.write(Delete(allowed.place()), audited(who, "domain.removed", allowed.id, domain=allowed.id))


def _in_charge(store: Store, who: Principal, member_id: str) -> Member:
    member = find_member(store, who.team, member_id)
    require_charge_of(store, who, member.role)
    return member


def _untie(who: Principal, member: Member, address: str | None) -> Update:
    email = Member.email.set(address) if address else Member.email.remove()
    as_read = (Member.email == member.email) if member.email else Member.email.does_not_exist()
    actions = [email, Member.issuer.remove(), Member.subject.remove(), Member.link.remove()]
    actions += [Member.was_tied.set(True)] * member.joined
    if (member.joined or member.was_tied) and address != member.email:
        # Whoever takes a colleague's account away can put one of their own in its place.
        actions.append(Member.makers.set(sorted({*member.makers, *who.hands} - {member.id})))
    as_read &= (Member.subject == member.subject) if member.joined else Member.subject.does_not_exist()
    return Update(member.place(), actions, (Member.role == member.role) & as_read)


def _take_address(store: Store, member: Member, address: str) -> Write:
    login = Login(team=member.team, id=Login.id_of_address(address), member_id=member.id)
    former = store.table.get(login.place())
    holder = store.table.get(Member.at(member.team, former.member_id)) if former else None
    if holder and holder.id != member.id and holder.email == address:
        raise Conflict(f"{address} is {holder.name}'s already")
    return Put(login, Login.member_id == former.member_id if former else ABSENT)
