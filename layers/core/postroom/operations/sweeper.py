"""Walking a team's documents after an upgrade or a change of policy, a little at a time."""

import time
from dataclasses import replace

from postroom.catalogue.lookups import documents_by_id
from postroom.operations.migrations import records_from_runs
from postroom.records.changes import restate
from postroom.storage.items import Run, Team
from postroom.storage.store import Store
from postroom.storage.table import Update

RUNS_A_PAGE = 20


def catch_up(store: Store, name: str, deadline: float) -> bool:
    """Whether it is done. Oldest first, so that of two copies the later is the duplicate. `deadline` is monotonic."""
    while (team := store.table.get(Team.at(name))) and not team.caught_up:
        if time.monotonic() > deadline:
            return False
        page = store.table.page(replace(Run.of(name), newest_first=False), team.catch_up_from, RUNS_A_PAGE)
        ids = list(dict.fromkeys(run.document_id for run in page.items))
        sources = documents_by_id(store, name, ids)
        for source in (sources[id] for id in ids if id in sources):
            if not records_from_runs.adopt(store, source):
                restate(store, source)
        same_policy = Team.policy_edition.does_not_exist() | (Team.policy_edition == team.policy_edition)
        actions = [Team.catch_up_from.set(page.next or ""), Team.caught_up.set(not page.next)]
        store.table.write(Update(team.place(), actions, same_policy))
    return True
