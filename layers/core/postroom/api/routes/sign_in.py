"""Signing in through the company's OpenID Connect provider, and who may."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from postroom.api.router import Call, route
from postroom.api.routes.people import Member
from postroom.api.shapes import Address, Answer, Id, Page, Request, Role
from postroom.errors import NotFound
from postroom.storage.pagination import Window
from postroom.teams import account_links, invitations, provider_accounts, tokens
from postroom.teams.provider import Provider


class SignInOffer(Answer):
    provider: str | None = Field(description="Its name, for the button. Null if the stack has none.")


class SignInStart(Request):
    redirect_uri: Annotated[str, StringConstraints(max_length=2000)] = Field(
        description="The console's address, as it is registered with the provider."
    )


class SignInStarted(Answer):
    url: str = Field(description="Send the browser there.")
    verifier: str = Field(description="Keep it in that browser until it comes back.")


class SignInFinish(SignInStart):
    code: Annotated[str, StringConstraints(min_length=1, max_length=8000)]
    state: Id
    verifier: Id
    link: Id | None = Field(None, description="An account link's code. The account is tied to its member.")


class TeamCode(Answer):
    team: str
    code: str = Field(description="For `POST /sessions`.")


class SignInFinished(Answer):
    teams: list[TeamCode]


class Invitation(Request):
    email: Address


class AccountLink(Answer):
    code: str = Field(description="The link is the API's address and then /#link=CODE. Shown this once.")
    expires_at: datetime


class OpenedLink(Request):
    link: Id = Field(description="An account link's code.")


class LinkOffer(Answer):
    team: str
    member_name: str
    role: Role
    provider: str


class Domain(Answer):
    id: str = Field(description="The domain.")
    role: Role
    created_at: datetime


class NewDomain(Request):
    domain: Address
    role: Role = "viewer"


@route("GET", "/sign-in", public=True)
def get_sign_in(call: Call) -> SignInOffer:
    """Whether the stack has a sign-in provider"""
    provider = Provider.from_environment()
    return SignInOffer(provider=provider.name if provider else None)


@route("POST", "/sign-in/start", public=True)
def start_sign_in(call: Call, body: SignInStart) -> SignInStarted:
    """Begin signing in through the provider"""
    provider = _provider()
    from postroom.teams import openid

    url, verifier = openid.begin(provider, body.redirect_uri)
    return SignInStarted(url=url, verifier=verifier)


@route("POST", "/sign-in/link", public=True)
def describe_link(call: Call, body: OpenedLink) -> LinkOffer:
    """Whom an account link is for, to show before it is used; this does not use it"""
    provider, member = _provider(), account_links.member_of(call.store, body.link)
    return LinkOffer(team=member.team, member_name=member.name, role=member.role, provider=provider.name)


@route("POST", "/sign-in/finish", public=True)
def finish_sign_in(call: Call, body: SignInFinish) -> SignInFinished:
    """Exchange the provider's code for a sign-in code for each of the person's teams"""
    provider = _provider()
    from postroom.teams import openid

    account = openid.finish(call.store, provider, body.redirect_uri, body.code, body.state, body.verifier)
    if body.link:
        members = [account_links.use(call.store, body.link, account)]
    else:
        members = provider_accounts.admit(call.store, account)
    return SignInFinished(
        teams=[TeamCode(team=each.team, code=tokens.code_for_vouched(call.store, each)) for each in members]
    )


@route("POST", "/members/<id>/invitation")
def invite_member(call: Call, id: str, body: Invitation) -> Member:
    """Let whoever next signs in with this verified address be this member"""
    return Member.model_validate(invitations.invite(call.store, call.who, id, body.email))


@route("POST", "/members/<id>/account-link", 201)
def create_account_link(call: Call, id: str) -> AccountLink:
    """Make a link that ties whichever account signs in through it to this member, once

    It needs no verified address, and replaces their earlier link. That account is no second person to the caller.
    """
    code, expires_at = account_links.create(call.store, call.who, id)
    return AccountLink(code=code, expires_at=expires_at)


@route("DELETE", "/members/<id>/invitation", 204)
def withdraw_invitation(call: Call, id: str) -> None:
    """Stop a member from signing in through the provider: untie their account, and void their link"""
    invitations.withdraw(call.store, call.who, id)


@route("GET", "/domains")
def list_domains(call: Call, window: Window) -> Page[Domain]:
    """The domains whose people join the team by signing in"""
    found = invitations.list_domains(call.store, call.who, window)
    return Page(items=[Domain.model_validate(each) for each in found.items], next=call.next(found))


@route("POST", "/domains", 201)
def allow_domain(call: Call, body: NewDomain) -> Domain:
    """Allow a domain, or change the role with which its people join"""
    return Domain.model_validate(invitations.allow_domain(call.store, call.who, body.domain, body.role))


@route("DELETE", "/domains/<id>", 204)
def remove_domain(call: Call, id: str) -> None:
    """Let nobody else join by this domain; those who have joined stay"""
    invitations.remove_domain(call.store, call.who, id)


def _provider() -> Provider:
    if provider := Provider.from_environment():
        return provider
    raise NotFound("this stack has no sign-in provider; whoever runs Postroom can set one up")
