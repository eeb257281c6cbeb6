"""Making a team, for someone who holds the stack's AWS credentials. Each step is safe to repeat."""

from collections.abc import Mapping
from typing import Any

from postroom.errors import Conflict, InvalidInput
from postroom.storage.items import AuditEntry, Identity, Member, Team, TeamName, Token, Trigger, digest
from postroom.storage.items.teams import TEAM_NAME
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put
from postroom.teams.trigger_cache import triggers_changed

EXAMPLE_PREFIX = "inbox/invoices/"
EXAMPLE_INPUT: Mapping[str, Any] = {
    "schema": "invoice",
    "template": "purchase-approval",
    "locales": ["ja", "nl", "es"],
}


def create_team(store: Store, team: str, owner_name: str = "Owner") -> Member:
    """Creates the team and gives its owner. If the team exists, gives its first owner."""
    if not TEAM_NAME.fullmatch(team):
        raise InvalidInput(f"the team name {team!r} must be 1 to 40 of a-z, 0-9, - and _")
    owner = Member(team=team, name=owner_name, role="owner")
    audit = AuditEntry(team=team, action="team.created", subject=owner.id)
    if store.table.write(Put(Team(team=team), ABSENT), Put(TeamName(team=team)), Put(owner), Put(audit)):
        return owner
    return first_owner(store, team)


def first_owner(store: Store, team: str) -> Member:
    owners = list(store.table.all(Member.of(team), Member.role == "owner"))
    if not owners:
        raise Conflict(f"the team {team} has no owner")
    return min(owners, key=lambda member: member.created_at)


def member_named(store: Store, team: str, name: str) -> Member:
    found = [
        each
        for each in store.table.all(Member.of(team))
        if name.casefold() in (each.id, each.name.casefold())
    ]
    if len(found) != 1:
        raise InvalidInput(
            f"the team {team} has {len(found)} members called {name!r}; check --team, or give an id"
        )
    return found[0]


def create_token(store: Store, member: Member, name: str = "") -> str:
    """Creates a token for the member and gives its secret, which is not stored."""
    token, secret = Token.mint(member, name)
    detail = {"name": name, "member_id": member.id}
    audit = AuditEntry(team=member.team, action="token.created", subject=token.id, detail=detail)
    store.table.write(Put(token), Put(audit))
    return secret


def register_identity(store: Store, member: Member, principal_id: str, name: str = "") -> None:
    """Count this IAM identity's direct uploads as the member's, unless it is registered already."""
    identity = Identity(team=member.team, id=Identity.id_of(principal_id), member_id=member.id, name=name)
    detail = {"name": name, "member_id": member.id}
    audit = AuditEntry(team=member.team, action="identity.created", subject=identity.id, detail=detail)
    store.table.write(Put(identity, ABSENT), Put(audit))


def create_example_trigger(store: Store, member: Member) -> str:
    """Creates the example trigger and gives its id. If it exists, it is left as the team has it."""
    trigger = Trigger(
        team=member.team,
        id=digest(member.team, "example")[:16],
        name="Invoices",
        prefix=EXAMPLE_PREFIX,
        input=dict(EXAMPLE_INPUT),
        created_by=member.id,
    )
    audit = AuditEntry(
        team=member.team, action="trigger.created", subject=trigger.id, detail={"name": trigger.name}
    )
    store.table.write(Put(trigger, ABSENT), triggers_changed(member.team), Put(audit))
    return trigger.id
