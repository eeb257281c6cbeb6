"""Which member an account at the provider is, in each team that lets it in.

An address counts once, to tie a member to the account. From then on only the issuer and the subject do, since an
address can change, or pass to someone else.
"""

from postroom.errors import Forbidden
from postroom.storage.items import AllowedDomain, Login, Member
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, ConditionCheck, Put, Update, Write, tries
from postroom.teams.access import Principal
from postroom.teams.audit import audited
from postroom.teams.provider import Account
from postroom.teams.roster import team_names


def admit(store: Store, account: Account) -> list[Member]:
    if members := [member for team in team_names(store) if (member := _admit_to(store, team, account))]:
        return members
    if not account.address:
        raise Forbidden(
            "your provider has not verified your mail address, so no invitation can be matched to you; "
            "ask an admin of your team for an account link, and open that"
        )
    raise Forbidden(f"this account of {account.address} is in no team; ask an admin to invite that address")


def _admit_to(store: Store, team: str, account: Account) -> Member | None:
    account_id = Login.id_of_account(account.issuer, account.subject)
    address_id = Login.id_of_address(account.address or "")
    for _ in tries():
        by_account, by_address, domain = store.table.get_many(
            [
                Login.at(team, account_id),
                Login.at(team, address_id),
                AllowedDomain.at(team, account.domain or ""),
            ]
        )
        known, invited = (
            login and store.table.get(Member.at(team, login.member_id)) for login in (by_account, by_address)
        )
        if known and (known.issuer, known.subject) == (account.issuer, account.subject):
            return known  # type: ignore[no-any-return]
        member: Member
        # A tie to another issuer is from before the company changed its provider.
        if invited and invited.email == account.address and invited.issuer != account.issuer:
            member, writes = invited, _tie(invited, account)
        elif domain and not by_account and not by_address:
            member, writes = _join(domain, account)
        else:
            break
        login = Login(team=team, id=account_id, member_id=member.id)
        if store.table.write(*writes, Put(login, None if by_account else ABSENT)):
            return member
    return None


def _tie(member: Member, account: Account) -> list[Write]:
    untied = Member.issuer.does_not_exist() | (Member.issuer != account.issuer)
    actions = [Member.issuer.set(account.issuer), Member.subject.set(account.subject), Member.link.remove()]
    return [
        Update(member.place(), actions, (Member.email == account.address) & untied),
        audited(Principal.of(member), "member.joined", member.id, email=account.address),
    ]


def _join(domain: AllowedDomain, account: Account) -> tuple[Member, list[Write]]:
    member = Member(team=domain.team, name=account.name, role=domain.role, email=account.address)
    member.issuer, member.subject = account.issuer, account.subject
    detail = {"email": member.email, "role": member.role, "domain": domain.id}
    return member, [
        Put(member),
        Put(Login(team=member.team, id=Login.id_of_address(member.email), member_id=member.id), ABSENT),
        ConditionCheck(domain.place(), AllowedDomain.role == domain.role),
        audited(Principal.of(member), "member.joined", member.id, **detail),
    ]
