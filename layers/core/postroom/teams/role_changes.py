"""What becomes of tokens, sessions, links, identities and webhooks when a member gets another role, or goes."""

from dataclasses import dataclass
from typing import Literal

from postroom.storage.items import Identity, Member, Token
from postroom.storage.items.webhooks import Webhook
from postroom.storage.store import Store
from postroom.teams.access import ROLES, Principal, lesser_role
from postroom.teams.people import find_member, require_charge_of


@dataclass(frozen=True)
class Access:
    """One way in, or a webhook, and the member whose it is."""

    kind: Literal["session", "token", "account_link", "identity", "webhook"]
    name: str
    member_id: str
    member_name: str


@dataclass(frozen=True)
class Consequences:
    ends: list[Access]
    keeps_old_role: list[Access]


def consequences(store: Store, who: Principal, member_id: str, role: str | None) -> Consequences:
    """Of giving the member this role or, with None, of removing them. Nothing is changed."""
    member = find_member(store, who.team, member_id)
    require_charge_of(store, who, member.role, role or member.role)
    before = {each.id: each for each in store.table.all(Member.of(who.team))}
    roles = {id: each.role for id, each in before.items()}
    roles_after = {id: each for id, each in (roles | {member.id: role}).items() if each}
    ends, limited, now = [], [], store.clock()

    def is_ending(holder: str, sponsors: list[str]) -> bool:
        return _works(roles, holder, sponsors) and not _works(roles_after, holder, sponsors)

    for token in store.table.all(Token.of(who.team)):
        if not _works(roles, token.member_id, token.sponsors) or (
            token.expires_at and token.expires_at <= now
        ):
            continue
        access = Access(
            "session" if token.session else "token", token.name, token.member_id, before[token.member_id].name
        )
        if is_ending(token.member_id, token.sponsors):
            ends.append(access)
        elif role and token.member_id == member.id and lesser_role(role, token.role_limit) != role:
            limited.append(access)
    for each in before.values():
        if each.link and each.link_expires_at and each.link_expires_at > now:
            is_voided = each.id == member.id and role != member.role
            if is_voided or is_ending(each.id, each.link["sponsors"]):
                ends.append(Access("account_link", "", each.id, each.name))
    if not (role and "files:write" in ROLES[role]) and "files:write" in ROLES[member.role]:
        theirs = store.table.all(Identity.of(who.team), Identity.member_id == member.id)
        ends += [Access("identity", each.name or each.id, member.id, member.name) for each in theirs]
    for hook in store.table.all(Webhook.of(who.team)):
        if is_ending(hook.member_id, [hook.member_id, *hook.sponsors]):
            ends.append(Access("webhook", hook.host, hook.member_id, before[hook.member_id].name))
    return Consequences(ends, limited)


def _works(roles: dict[str, str], holder: str, sponsors: list[str]) -> bool:
    return holder in roles and all(id in roles and "team:manage" in ROLES[roles[id]] for id in sponsors)
