"""A team's policy: who it is, what needs approval, and how long records are kept."""

from collections.abc import Mapping
from typing import Any

from postroom.storage.items import Team
from postroom.storage.store import Store
from postroom.storage.table import Update, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def get_policy(store: Store, who: Principal) -> Team:
    require(who, "files:read", None, store.clock())
    team = store.table.get(Team.at(who.team))
    assert team
    return team


def change_policy(store: Store, who: Principal, changes: Mapping[str, Any]) -> Team:
    """Changes what is named, within `company` too. None removes a value."""
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        team, wanted = get_policy(store, who), dict(changes)
        if "company" in wanted:
            company = {} if wanted["company"] is None else team.company | wanted["company"]
            wanted["company"] = {name: value for name, value in company.items() if value}
        wanted = {name: value for name, value in wanted.items() if value != getattr(team, name)}
        if not wanted:
            return team
        actions = [getattr(Team, name).set(value) for name, value in wanted.items()]
        actions += [Team.policy_edition.add(1), Team.policy_cursor.set("")]
        unchanged = Team.policy_edition.does_not_exist() | (Team.policy_edition == team.policy_edition)
        before = {name: getattr(team, name) for name in wanted}
        audit = audited(who, "policy.changed", who.team, before=before, after=wanted)
        if store.table.write(Update(team.place(), actions, unchanged), audit):
            break
    return get_policy(store, who)
