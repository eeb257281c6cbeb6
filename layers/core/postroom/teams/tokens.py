"""Tokens, and the one-time codes with which a browser gets one."""

import hmac
import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from postroom.errors import Forbidden, InvalidInput, NonRetryableError, NotFound
from postroom.storage.items import Member, Token
from postroom.storage.items.short_lived import SignInCode
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import PRESENT, Delete, Put
from postroom.teams.access import ROLES, Principal, lesser_role, may, require, require_rank
from postroom.teams.audit import audited
from postroom.teams.people import find_member

CODE_LIFE = timedelta(minutes=10)
SESSION_LIFE = timedelta(hours=12)


class Unauthorized(NonRetryableError):
    code = "unauthorized"


@dataclass(frozen=True)
class Bearer:
    member: Member
    token: Token

    @property
    def principal(self) -> Principal:
        role = lesser_role(self.member.role, self.token.role_limit)
        makers = frozenset({*self.token.makers, *self.token.sponsors})
        return replace(Principal.of(self.member, self.token.scopes), role=role, makers=makers)

    @property
    def access_until(self) -> datetime | None:
        """The latest expiry of any token that this one makes. None for no limit."""
        return self.token.access_until if self.token.session else self.token.expires_at


def authenticate(store: Store, secret: str) -> Bearer:
    """The member and token for a secret. Nothing is cached, so revoking or removing counts on the next request."""
    place = Token.at_secret(secret)
    token = store.table.get(place) if place else None
    if token and hmac.compare_digest(token.hash, Token.hash_of(secret)):
        if token.expires_at and token.expires_at <= store.clock():
            raise Unauthorized("the token has expired")
        if member := _holder(store, token):
            return Bearer(member, token)
    raise Unauthorized("the token is not valid; it may have been revoked")


def list_tokens(store: Store, who: Principal, window: Window) -> Found[Token]:
    """A page of the member's own tokens or, for those who manage the team, everyone's."""
    require(who, "tokens:own", None, store.clock())
    everyones = may(who, "team:manage", None, store.clock())
    return gather(
        store, Token.of(who.team), window, where=None if everyones else Token.member_id == who.member_id
    )


def create_token(
    store: Store, by: Bearer, member_id: str, name: str, scopes: list[str] | None, expires_at: datetime | None
) -> tuple[Token, str]:
    member = _member_in_charge(store, by.principal, member_id)
    if expires_at and expires_at <= store.clock():
        raise InvalidInput("its end is in the past")
    if expires_at and by.access_until and expires_at > by.access_until:
        raise Forbidden(f"a token cannot outlive your own, which expires at {by.access_until.isoformat()}")
    token, secret = Token.mint(member, name, scopes, expires_at or by.access_until)
    _pass_on_limits(by, member, token)
    store.table.write(Put(token), _audited(by.principal, "token.created", token, scopes=scopes))
    return token, secret


def revoke_token(store: Store, by: Bearer, id: str) -> None:
    token = store.table.get(Token.at(by.member.team, id))
    if not token:
        raise NotFound("there is no such token")
    # Any token may end itself: that is signing out.
    if token.id != by.token.id:
        _member_in_charge(store, by.principal, token.member_id)
    store.table.write(Delete(token.place()), _audited(by.principal, "token.revoked", token))


def create_sign_in_code(store: Store, by: Bearer, member_id: str) -> tuple[SignInCode, str]:
    member = _member_in_charge(store, by.principal, member_id)
    code, secret = _new_code(store, member, by.access_until)
    _pass_on_limits(by, member, code)
    store.table.write(Put(code), audited(by.principal, "sign_in_code.created", member.id))
    return code, secret


def code_for_vouched(store: Store, member: Member) -> str:
    """Makes a sign-in code for a member whom the provider has just verified. No sponsor has seen its secret."""
    code, secret = _new_code(store, member, None)
    code.makers = member.makers
    store.table.write(Put(code))
    return secret


def end_sessions(store: Store, member: Member) -> None:
    theirs = store.table.all(Token.of(member.team), Token.member_id == member.id)
    store.table.delete_many(token for token in theirs if token.session)


def sign_in(store: Store, code_secret: str) -> tuple[Token, str]:
    code = store.table.get(SignInCode.at(Token.hash_of(code_secret)))
    member = _holder(store, code) if code else None
    if code and member and member.role == code.role and store.clock() < code.expires_at:
        expires_at = min(filter(None, [store.clock() + SESSION_LIFE, code.access_until]))
        token, secret = Token.mint(member, "Console", None, expires_at)
        token.session, token.access_until, token.ttl = True, code.access_until, expires_at
        token.sponsors, token.role_limit, token.makers = code.sponsors, code.role_limit, code.makers
        audit = _audited(Principal.of(member), "token.created", token, scopes=None)
        if store.table.write(Delete(code.place(), PRESENT), Put(token), audit):
            return token, secret
    raise Unauthorized(
        "this sign-in link has been used or has expired; ask an admin of your team for a new one"
    )


def _audited(who: Principal, action: str, token: Token, **detail: object) -> Put:
    return audited(
        who, action, token.id, name=token.name, member_id=token.member_id, session=token.session, **detail
    )


def _new_code(store: Store, member: Member, access_until: datetime | None) -> tuple[SignInCode, str]:
    secret = secrets.token_hex(24)
    expires_at = min(filter(None, [store.clock() + CODE_LIFE, access_until]))
    code = SignInCode(
        team=member.team,
        hash=Token.hash_of(secret),
        member_id=member.id,
        role=member.role,
        expires_at=expires_at,
        access_until=access_until,
        ttl=expires_at,
    )
    return code, secret


def _holder(store: Store, credential: Token | SignInCode) -> Member | None:
    return sponsored_member(store, credential.team, credential.member_id, credential.sponsors)


def sponsored_member(store: Store, team: str, id: str, sponsor_ids: list[str]) -> Member | None:
    """The member, unless they are gone or one of the sponsors no longer manages the team."""
    member, *sponsors = store.table.get_many(Member.at(team, each) for each in [id, *sponsor_ids])
    return member if all(each and "team:manage" in ROLES[each.role] for each in sponsors) else None


def _pass_on_limits(by: Bearer, member: Member, made: Token | SignInCode) -> None:
    """Gives a new token or code its sponsors and role limit. An owner's gains none, so a team can be handed over."""
    made.sponsors, made.role_limit = by.token.sponsors, by.token.role_limit
    made.makers = sorted(by.principal.hands - {member.id})
    if member.id != by.member.id and member.role != "owner":
        made.sponsors = sorted({*made.sponsors, by.member.id} - {member.id})
        made.role_limit = by.token.role_limit if by.principal.role == "owner" else member.role


def _member_in_charge(store: Store, who: Principal, member_id: str) -> Member:
    member = find_member(store, who.team, member_id)
    if member.id == who.member_id:
        require(who, "tokens:own", None, store.clock())
    else:
        require(who, "team:manage", None, store.clock())
        require_rank(who, member.role)
    return member
