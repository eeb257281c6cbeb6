"""The teams of a stack."""

from postroom.storage.items import TeamName
from postroom.storage.store import Store


def team_names(store: Store) -> list[str]:
    return [name.team for name in store.table.all(TeamName.of_stack())]
