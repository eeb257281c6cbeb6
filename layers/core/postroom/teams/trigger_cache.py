"""A team's triggers, remembered by each process for as long as the edition on the team's row stays the same."""

import time
from functools import lru_cache

from postroom.storage.items import Team, Trigger, new_id
from postroom.storage.store import Store
from postroom.storage.table import Table, Update

# During an upgrade, a function of the earlier release may still change a trigger and leave the edition.
MAX_AGE_SECONDS = 300


def triggers_changed(team: str, fire_on_derived: bool = False) -> Update:
    """The write that goes in one transaction with any change of the team's triggers."""
    noted = [Team.has_derived_triggers.set(True)] if fire_on_derived else []
    return Update(Team.at(team), [Team.triggers_edition.set(new_id()), *noted])


def may_fire_on_derived(store: Store, team: Team) -> bool:
    if team.has_derived_triggers is False:
        return False
    return any(trigger.fire_on_derived for trigger in enabled_triggers(store, team))


def enabled_triggers(store: Store, team: Team) -> tuple[Trigger, ...]:
    """Those of the moment at which the team's row was read, or of a later one. Do not change them."""
    if team.triggers_edition is None:
        store.table.write(triggers_changed(team.team))
    edition = team.triggers_edition or new_id()
    return _enabled(store.table, team.team, edition, time.monotonic() // MAX_AGE_SECONDS)


@lru_cache(maxsize=32)
def _enabled(table: Table, team: str, edition: str, period: float) -> tuple[Trigger, ...]:
    return tuple(trigger for trigger in table.all(Trigger.of(team)) if trigger.enabled)
