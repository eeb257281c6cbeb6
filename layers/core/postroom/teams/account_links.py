"""One-use links that tie an account at the provider to a member, where its address is not verified.

The link is the proof, so whoever made it could have used it with a second account of their own. They become the
member's `makers`, and a session of that account is no second person to them.
"""

import hmac
import re
import secrets
from datetime import datetime, timedelta

from postroom.errors import Conflict
from postroom.storage.items import AuditEntry, Login, Member, Token
from postroom.storage.items.teams import TEAM_NAME, AccountLink
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, tries
from postroom.teams.access import Principal
from postroom.teams.audit import audited
from postroom.teams.people import find_member, require_charge_of
from postroom.teams.provider import Account
from postroom.teams.tokens import Unauthorized, end_sessions, sponsored_member

LIFE = timedelta(days=3)
_CODE = re.compile(rf"({TEAM_NAME.pattern})\.(\w+)\.[0-9a-f]+")


def create(store: Store, who: Principal, member_id: str) -> tuple[str, datetime]:
    """Gives the link's code, which is not stored, and when it expires."""
    member = find_member(store, who.team, member_id)
    require_charge_of(store, who, member.role)
    if member.joined and member.id != who.member_id:
        raise Conflict(f"{member.name} is tied to an account already; untie that first")
    return _issue(store, member, who)


def create_as_operator(store: Store, member: Member) -> str:
    """No member has seen this one. Using it replaces the account that the member is tied to."""
    return _issue(store, member, None)[0]


def member_of(store: Store, code: str) -> Member:
    """The member whose link this is, if it still works."""
    named = _CODE.fullmatch(code)
    member = store.table.get(Member.at(named[1], named[2])) if named else None
    if (
        member
        and (link := member.link)
        and hmac.compare_digest(link["hash"], Token.hash_of(code))
        and store.clock() < datetime.fromisoformat(link["expires_at"])
        and link["role"] == member.role
        and sponsored_member(store, member.team, member.id, link["sponsors"])
    ):
        return member
    raise Unauthorized(
        "this account link has been used, has expired or was withdrawn; "
        "if you have used it, just sign in, and otherwise ask an admin for a new one"
    )


def use(store: Store, code: str, account: Account) -> Member:
    """Ties the account to the link's member, and spends the link."""
    for _ in tries():
        member = member_of(store, code)
        assert member.link
        member.makers = member.link["makers"]
        tied = [
            Member.issuer.set(account.issuer),
            Member.subject.set(account.subject),
            Member.makers.set(member.makers),
            Member.link.remove(),
        ]
        if store.table.write(
            Update(member.place(), tied, (Member.link == member.link) & (Member.role == member.role)),
            _take_account(store, member, account),
            audited(Principal.of(member), "member.joined", member.id, account=account.label, by="link"),
        ):
            break
    if member.joined:
        end_sessions(store, member)
    return member


def _issue(store: Store, member: Member, by: Principal | None) -> tuple[str, datetime]:
    code, expires_at = f"{member.team}.{member.id}.{secrets.token_hex(24)}", store.clock() + LIFE
    link = AccountLink(
        hash=Token.hash_of(code),
        expires_at=expires_at.isoformat(),
        role=member.role,
        sponsors=[by.member_id] if by else [],
        makers=sorted(by.hands - {member.id}) if by else [],
    )
    actor = by.member_id if by else ""
    audit = AuditEntry(team=member.team, actor=actor, action="member.link_created", subject=member.id)
    same_account = (Member.subject == member.subject) if member.joined else Member.subject.does_not_exist()
    as_read = (Member.role == member.role) & same_account
    if not store.table.write(Update(member.place(), [Member.link.set(link)], as_read), Put(audit)):
        raise Conflict(f"{member.name} has just changed; look again")
    return code, expires_at


def _take_account(store: Store, member: Member, account: Account) -> Put:
    login = Login(
        team=member.team, id=Login.id_of_account(account.issuer, account.subject), member_id=member.id
    )
    former = store.table.get(login.place())
    holder = store.table.get(Member.at(member.team, former.member_id)) if former else None
    if (
        holder
        and holder.id != member.id
        and (holder.issuer, holder.subject) == (account.issuer, account.subject)
    ):
        raise Conflict(
            f"your account is {holder.name}'s in this team already, and the link is for {member.name}; "
            "it still works for them"
        )
    return Put(login, Login.member_id == former.member_id if former else ABSENT)
