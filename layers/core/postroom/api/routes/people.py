"""Members, their tokens and upload identities, and signing in."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Address, Answer, Id, Label, Moment, Name, Page, Request, Role
from postroom.storage import items
from postroom.storage.pagination import Window
from postroom.teams import invitations, people, role_changes, tokens
from postroom.teams.access import ROLES, TokenScope, may


class Member(Answer):
    id: str
    name: str
    role: Role
    email: str | None = Field(description="The address that they were invited by.")
    joined: bool = Field(description="Whether they are tied to an account at the sign-in provider.")
    makers: list[str] = Field(
        description="Members who could have chosen that account, and to whom it is no second person."
    )
    link_expires_at: datetime | None = Field(description="Of their account link, until that is used.")
    created_at: datetime


class Me(Member):
    team: str
    token_id: str
    scopes: list[str] | None
    expires_at: datetime | None
    permissions: list[str] = Field(
        description="What the role and the scopes allow: scopes, tokens:own, books:read, team:manage and team:budget."
    )


class NewMember(Request):
    name: Name
    role: Role = "member"
    email: Address | None = Field(None, description="Invites them to sign in through the provider.")


class MemberChange(Request):
    name: Name | None = None
    role: Role | None = None


class Access(Answer):
    kind: Literal["session", "token", "account_link", "identity", "webhook"]
    name: str
    member_id: str
    member_name: str


class Consequences(Answer):
    ends: list[Access] = Field(
        description="What stops working: the member's own, and what they made for others."
    )
    keeps_old_role: list[Access] = Field(
        description="The member's sessions and tokens that an admin made, which do not get the new role."
    )


class Credential(Answer):
    id: str
    member_id: str
    member_name: str | None = None
    name: str
    scopes: list[str] | None = Field(description="Null narrows nothing.")
    created_at: datetime


class Token(Credential):
    expires_at: datetime | None


class IssuedToken(Token):
    token: str = Field(description="Shown this once.")


class NewCredential(Request):
    member_id: Id | None = Field(None, description="By default the caller.")
    name: Label = Field("", description="What it is for.")
    scopes: list[TokenScope] | None = Field(None, description="Without them it may do all that the role may.")

    @property
    def scope_list(self) -> list[str] | None:
        return None if self.scopes is None else sorted(set(self.scopes))


class NewToken(NewCredential):
    expires_at: Moment | None = None


class NewIdentity(NewCredential):
    principal_id: Id = Field(
        description="The IAM user's or role's unique id (AIDA…, AROA…), or a mail address or @domain."
    )


class NewSignInCode(Request):
    member_id: Id | None = Field(None, description="By default the caller.")


class SignInCode(Answer):
    code: str = Field(description="The link is the API's address and then /#code=CODE.")
    expires_at: datetime


class NewSession(Request):
    code: Id


C = TypeVar("C", bound=Credential)


@route("GET", "/me")
def get_me(call: Call) -> Me:
    """Who the token belongs to, and what it may do"""
    who, token = call.who, call.bearer.token
    return Me(
        **dict(Member.model_validate(call.bearer.member)) | {"role": who.role},
        team=who.team,
        token_id=token.id,
        scopes=token.scopes,
        expires_at=token.expires_at,
        permissions=[
            action for action in sorted(ROLES["owner"]) if may(who, action, None, call.store.clock())
        ],
    )


@route("GET", "/members")
def list_members(call: Call, window: Window) -> Page[Member]:
    """The team's members"""
    found = people.list_members(call.store, call.who, window)
    return Page(items=[Member.model_validate(member) for member in found.items], next=call.next(found))


@route("POST", "/members", 201)
def create_member(call: Call, body: NewMember) -> Member:
    """Add a member, with a role no higher than the caller's"""
    if body.email:
        added = invitations.add_invited_member(call.store, call.who, body.name, body.role, body.email)
    else:
        added = people.add_member(call.store, call.who, body.name, body.role)
    return Member.model_validate(added)


@route("GET", "/members/<id>")
def get_member(call: Call, id: str) -> Member:
    """One member"""
    return Member.model_validate(people.get_member(call.store, call.who, id))


@route("GET", "/members/<id>/consequences")
def get_consequences(call: Call, id: str, role: Role | None = None) -> Consequences:
    """Whose access would end if the member got this role or, with none, were removed"""
    return Consequences.model_validate(role_changes.consequences(call.store, call.who, id, role))


@route("PATCH", "/members/<id>")
def change_member(call: Call, id: str, body: MemberChange) -> Member:
    """Change a member's name or role"""
    return Member.model_validate(people.change_member(call.store, call.who, id, body.name, body.role))


@route("DELETE", "/members/<id>", 204)
def delete_member(call: Call, id: str) -> None:
    """Remove a member, with their tokens and identities

    The tokens that they made for others stop too. Their documents stay. The last owner cannot be removed.
    """
    people.remove_member(call.store, call.who, id)


@route("GET", "/tokens")
def list_tokens(call: Call, window: Window) -> Page[Token]:
    """The caller's tokens; for an owner or admin, everyone's"""
    found = tokens.list_tokens(call.store, call.who, window)
    return Page(items=_named(call, Token, found.items), next=call.next(found))


@route("POST", "/tokens", 201)
def create_token(call: Call, body: NewToken) -> IssuedToken:
    """Make a token

    It takes a token without scopes, and the new one expires no later than that.
    """
    member_id = body.member_id or call.who.member_id
    made = tokens.create_token(
        call.store, call.bearer, member_id, body.name, body.scope_list, body.expires_at
    )
    return _issued(call, *made)


@route("DELETE", "/tokens/<id>", 204)
def revoke_token(call: Call, id: str) -> None:
    """Revoke a token; its next request is refused"""
    tokens.revoke_token(call.store, call.bearer, id)


@route("GET", "/identities")
def list_identities(call: Call, window: Window) -> Page[Credential]:
    """The IAM users and roles, and the senders of mail, whose uploads count as a member's"""
    found = people.list_identities(call.store, call.who, window)
    return Page(items=_named(call, Credential, found.items), next=call.next(found))


@route("POST", "/identities", 201)
def create_identity(call: Call, body: NewIdentity) -> Credential:
    """Register an IAM user or role, or a sender of mail, as a member's upload identity"""
    member_id = body.member_id or call.who.member_id
    identity = people.add_identity(
        call.store, call.who, member_id, body.principal_id, body.name, body.scope_list
    )
    return _named(call, Credential, [identity])[0]


@route("DELETE", "/identities/<id>", 204)
def delete_identity(call: Call, id: str) -> None:
    """Remove an upload identity"""
    people.remove_identity(call.store, call.who, id)


@route("POST", "/sign-in-codes", 201)
def create_sign_in_code(call: Call, body: NewSignInCode) -> SignInCode:
    """Make a code that signs a browser in, once and within ten minutes"""
    code, secret = tokens.create_sign_in_code(call.store, call.bearer, body.member_id or call.who.member_id)
    return SignInCode(code=secret, expires_at=code.expires_at)


@route("POST", "/sessions", 201, public=True)
def create_session(call: Call, body: NewSession) -> IssuedToken:
    """Exchange a sign-in code for a token that lasts twelve hours

    To sign out, revoke that token.
    """
    return _issued(call, *tokens.sign_in(call.store, body.code))


def _issued(call: Call, token: items.Token, secret: str) -> IssuedToken:
    return IssuedToken(**dict(_named(call, Token, [token])[0]), token=secret)


def _named(call: Call, model: type[C], rows: Sequence[items.Token | items.Identity]) -> list[C]:
    names = people.names_of(call.store, rows[0].team, (row.member_id for row in rows)) if rows else {}
    return [
        model.model_validate(row).model_copy(update={"member_name": names.get(row.member_id)}) for row in rows
    ]
