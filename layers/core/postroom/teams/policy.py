"""A team's policy: who it is, what needs approval, and how long records are kept."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from postroom.storage.items import Team
from postroom.storage.store import Store
from postroom.storage.table import Update, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited
from postroom.teams.people import has_one_admin


def get_policy(store: Store, who: Principal) -> Team:
    require(who, "files:read", None, store.clock())
    team = store.table.get(Team.at(who.team))
    assert team
    return team


def change_policy(store: Store, who: Principal, changes: Mapping[str, Any]) -> Team:
    """Changes what is named, within `company` and `ledger` too. None removes a value."""
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        team, wanted = get_policy(store, who), dict(changes)
        for group in wanted.keys() & {"company", "ledger"}:
            values = {} if wanted[group] is None else getattr(team, group) | wanted[group]
            wanted[group] = {name: value for name, value in values.items() if value}
        wanted = {name: value for name, value in wanted.items() if value != getattr(team, name)}
        if not wanted:
            return team
        actions = [getattr(Team, name).set(value) for name, value in wanted.items()]
        actions += [Team.policy_edition.add(1), Team.policy_cursor.set("")]
        if _lifts_the_limit(team, wanted) and not has_one_admin(store, who.team):
            actions.append(Team.lifted_limits.set(_with_lifted(team, who, store.clock())))
        unchanged = Team.policy_edition.does_not_exist() | (Team.policy_edition == team.policy_edition)
        before = {name: getattr(team, name) for name in wanted}
        audit = audited(who, "policy.changed", who.team, before=before, after=wanted)
        if store.table.write(Update(team.place(), actions, unchanged), audit):
            break
    return get_policy(store, who)


def _lifts_the_limit(team: Team, wanted: Mapping[str, Any]) -> bool:
    limit = wanted.get("approval_above", team.approval_above)
    return team.approval_above is not None and (
        limit is None or limit > team.approval_above or "currency" in wanted
    )


def _with_lifted(team: Team, who: Principal, now: datetime) -> list[dict[str, Any]]:
    """The team's lifted limits and the present one. A repeat only renews its entry."""
    lifted = {"limit": team.approval_above, "currency": team.currency, "by": sorted(who.hands)}
    others = [each for each in team.lifted_limits if not lifted.items() <= each.items()]
    return [*others, lifted | {"at": now.isoformat()}]
