"""`postroom member`, `domain`, `token`, `identity`, `whoami`, `console`, `usage`, `budget` and `audit`"""

from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import (
    Columns,
    ExpiresFlag,
    LimitFlag,
    connect,
    expiry,
    group,
    listed,
    report,
    show_fields,
    show_list,
)
from postroom.cli.terminal import complain, print_json, say

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client


class Role(StrEnum):
    owner = "owner"
    admin = "admin"
    member = "member"
    auditor = "auditor"
    viewer = "viewer"


MemberArgument = Annotated[str, typer.Argument(metavar="MEMBER", help="A member's name or id.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="As the list shows it.")]
MemberFlag = Annotated[str | None, typer.Option(help="A member's name or id; by default, you.")]
ScopesFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--scope",
        "--scopes",
        help="Narrow it to files:read, files:write, files:delete, files:manage, workflows:read, "
        "workflows:write or workflows:run. Repeatable.",
    ),
]

members = group("The team's people and their roles.")
domains = group("Mail domains whose people join the team by signing in through your provider.")
tokens = group("Tokens for the API and these commands.")
identities = group("IAM users and roles whose direct S3 uploads count as a member's.")


@members.command("list")
def list_members(as_json: JsonFlag = False) -> None:
    """Everyone in the team."""
    columns: Columns = {"Id": "id", "Name": "name", "Role": "role", "Signs in as": _address}
    show_list(connect().items("/members"), columns, as_json, "No members.")


@members.command("add")
def add_member(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    role: Annotated[Role, typer.Option(help="No higher than your own.")] = Role.member,
    as_json: JsonFlag = False,
    email: Annotated[str | None, typer.Option(help="Invite them to sign in through your provider.")] = None,
) -> None:
    """Add someone. `--email`, `postroom console --member NAME` or a token lets them in."""
    client = connect()
    member = client.post("/members", name=name, role=role, email=email)
    report(member, as_json, f"Added {member['name']} as {member['role']} ({member['id']}).")
    if email:
        _say_where_to_sign_in(client)


@members.command("invite")
def invite_member(
    member: MemberArgument,
    email: Annotated[str, typer.Argument(metavar="ADDRESS")],
    as_json: JsonFlag = False,
) -> None:
    """Let whoever next signs in with this verified address be this member."""
    client = connect()
    invited = client.post(f"/members/{client.member(member)['id']}/invitation", email=email)
    report(invited, as_json, f"{invited['name']} is invited as {invited['email']}.")
    _say_where_to_sign_in(client)


@members.command("link")
def link_account(member: MemberArgument, as_json: JsonFlag = False) -> None:
    """Print a link that ties their account at your provider to them, though its address is not verified."""
    client = connect()
    found = client.member(member)
    made = client.post(f"/members/{found['id']}/account-link")
    url = f"{client.url}/#link={made['code']}"
    report({"url": url, "expires_at": made["expires_at"]}, as_json, url)
    complain(f"it works once, for three days; whoever signs in through it becomes {found['name']}", "note")
    if found["role"] in (Role.owner, Role.admin) and found["id"] != client.get("/me")["id"]:
        complain(
            "they cannot then approve what you upload; for that, ask the operator for "
            f"`postroom init --member {found['id']} --link`",
            "note",
        )
    _check_provider(client)


@members.command("uninvite")
def withdraw_invitation(member: MemberArgument) -> None:
    """Untie a member from your provider, and void their link. They stay in the team."""
    client = connect()
    found = client.member(member)
    client.delete(f"/members/{found['id']}/invitation")
    say(f"{found['name']} can no longer sign in through the provider.")


@members.command("role")
def change_role(member: MemberArgument, role: Role, as_json: JsonFlag = False) -> None:
    """Give a member another role."""
    client = connect()
    path = f"/members/{client.member(member)['id']}"
    consequences = client.get(f"{path}/consequences", role=role.value)
    changed = client.patch(path, {"role": role})
    report(changed, as_json, f"{changed['name']} is now {changed['role']}.")
    _warn_of(consequences)


@members.command("remove")
def remove_member(member: MemberArgument) -> None:
    """Remove a member, with their tokens and identities. Their documents stay."""
    client = connect()
    found = client.member(member)
    consequences = client.get(f"/members/{found['id']}/consequences")
    client.delete(f"/members/{found['id']}")
    say(f"Removed {found['name']}.")
    _warn_of(consequences)


def _warn_of(consequences: Any) -> None:
    for which, fate in (("ends", "has stopped"), ("keeps_old_role", "keeps the old role, so make a new one")):
        for each in consequences[which]:
            name = f" {each['name']!r}" if each["name"] else ""
            complain(f"{each['member_name']}'s {each['kind'].replace('_', ' ')}{name} {fate}", "note")


@domains.command("list")
def list_domains(as_json: JsonFlag = False) -> None:
    """The allowed domains."""
    show_list(connect().items("/domains"), {"Domain": "id", "Role": "role"}, as_json, "No domain is allowed.")


@domains.command("allow")
def allow_domain(
    domain: Annotated[str, typer.Argument(metavar="DOMAIN")],
    role: Annotated[Role, typer.Option(help="That its people join with.")] = Role.viewer,
    as_json: JsonFlag = False,
) -> None:
    """Let anyone with a verified address there join the team."""
    client = connect()
    allowed = client.post("/domains", domain=domain, role=role)
    report(allowed, as_json, f"People at {allowed['id']} now join as {allowed['role']}.")
    _say_where_to_sign_in(client)


@domains.command("remove")
def remove_domain(domain: Annotated[str, typer.Argument(metavar="DOMAIN")]) -> None:
    """Let nobody else join by it. Those who have joined stay."""
    connect().delete(f"/domains/{domain}")
    say(f"Nobody else joins by {domain}.")


@tokens.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """Your tokens; for an admin, everyone's."""
    columns: Columns = {
        "Id": "id",
        "Member": "member_name",
        "Name": "name",
        "Scopes": _scopes,
        "Expires": "expires_at",
    }
    show_list(connect().items("/tokens"), columns, as_json, "No tokens.")


@tokens.command("create")
def create_token(
    member: MemberFlag = None,
    scopes: ScopesFlag = None,
    expires: ExpiresFlag = None,
    name: Annotated[str | None, typer.Option(help="What it is for.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a token and print it, this once."""
    expires_at, client = expiry(expires), connect()
    member_id = client.member(member)["id"] if member else None
    token = client.post(
        "/tokens", member_id=member_id, scopes=listed(scopes), expires_at=expires_at, name=name
    )
    report(token, as_json, token["token"])
    if not as_json:
        complain(f"it is not shown again; `postroom token revoke {token['id']}` ends it", "note")


@tokens.command("revoke")
def revoke_token(id: IdArgument) -> None:
    """End a token. Its next request is refused."""
    connect().delete(f"/tokens/{id}")
    say(f"{id} is revoked.")


@identities.command("list")
def list_identities(as_json: JsonFlag = False) -> None:
    """Your identities; for an admin, everyone's."""
    columns: Columns = {"Id": "id", "Member": "member_name", "Name": "name", "Scopes": _scopes}
    show_list(connect().items("/identities"), columns, as_json, "No identities.")


@identities.command("add")
def add_identity(
    principal_id: Annotated[
        str,
        typer.Argument(
            metavar="USER_ID",
            help="The UserId that `aws sts get-caller-identity` prints, or a mail address or @domain.",
        ),
    ],
    member: MemberFlag = None,
    scopes: ScopesFlag = None,
    name: Annotated[str | None, typer.Option(help="What it is, such as its ARN.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Register an IAM user or role. Without workflows:run its uploads are stored, and start nothing."""
    client = connect()
    member_id = client.member(member)["id"] if member else None
    added = client.post(
        "/identities", principal_id=principal_id, member_id=member_id, scopes=listed(scopes), name=name
    )
    report(added, as_json, f"Uploads by {added['id']} now count as {added['member_name']}'s.")


@identities.command("remove")
def remove_identity(id: IdArgument) -> None:
    """Its later uploads are an unknown writer's."""
    connect().delete(f"/identities/{id}")
    say(f"{id} is removed.")


def whoami(as_json: JsonFlag = False) -> None:
    """Show whose token is in use, and what it may do."""
    client = connect()
    me = client.get("/me")
    if as_json:
        print_json(me)
        return
    columns: Columns = {"Team": "team", "Name": "name", "Role": "role", "May": "permissions"}
    show_fields(me, {"API": lambda _: client.url, **columns})


def console(member: MemberFlag = None, as_json: JsonFlag = False) -> None:
    """Print a link that signs in to the console. It works once, for ten minutes."""
    client = connect()
    link = client.sign_in_link(client.member(member)["id"] if member else None)
    report({"url": link}, as_json, link)


def usage(as_json: JsonFlag = False) -> None:
    """Show today's tokens, the budget and the queue."""
    _show_usage(connect().get("/usage"), as_json)


def budget(
    daily_tokens: Annotated[int | None, typer.Option(min=0, help="Model tokens a day, by UTC.")] = None,
    concurrency: Annotated[int | None, typer.Option(min=1, help="How many runs at once.")] = None,
    run_tokens: Annotated[int | None, typer.Option(min=1, help="The most that one run may spend.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="End a pause at the provider's spend cap.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Change the budget or the cap. Runs that were waiting start at once."""
    from postroom.cli.remote.client import given

    changes = given(
        daily_tokens=daily_tokens, run_tokens=run_tokens, concurrency=concurrency, resume=resume or None
    )
    client = connect()
    _show_usage(client.patch("/budget", changes) if changes else client.get("/usage"), as_json)


def audit(limit: LimitFlag = 50, as_json: JsonFlag = False) -> None:
    """Show who did what to which thing, and which fires failed."""
    columns: Columns = {"When": "created_at", "Action": "action", "What": _with_cause}
    show_list(islice(connect().items("/audit"), limit), columns, as_json, "Nothing has happened yet.")


def _with_cause(entry: Any) -> str:
    return f"{entry['sentence']} Why: {entry['cause']}" if entry["cause"] else str(entry["sentence"])


def _address(member: Any) -> object:
    if member["joined"]:
        return member["email"] or "an account, tied by a link"
    invited = member["email"] and f"{member['email']} (invited)"
    return [each for each in (invited, member["link_expires_at"] and "link not used") if each]


def _say_where_to_sign_in(client: "Client") -> None:
    if _check_provider(client):
        complain(f"Postroom sends no mail; tell them to sign in at {client.url}/", "note")


def _check_provider(client: "Client") -> bool:
    """Whether the stack has one. Warns if not."""
    if not (provider := client.get("/sign-in")["provider"]):
        complain("this has no effect until the stack has a provider: set `sign_in` in cdk.json", "warning")
    return bool(provider)


def _scopes(credential: Any) -> object:
    return "all" if credential["scopes"] is None else credential["scopes"] or "none"


def _show_usage(usage: Any, as_json: bool) -> None:
    if as_json:
        print_json(usage)
        return
    columns: Columns = {
        "Day (UTC)": "day",
        "Tokens used": "used_tokens",
        "Daily budget": "daily_tokens",
        "Remaining": "remaining_tokens",
        "Most a run": "run_tokens",
        "Running": lambda _: f"{usage['running']} of at most {usage['concurrency']}",
        "Queued": "queued",
        "Waiting": "waiting",
    }
    show_fields(usage, columns)
