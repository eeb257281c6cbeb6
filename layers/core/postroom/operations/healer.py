"""Finding and replaying lost S3 events. The trigger function does this on a schedule.

It walks each team's versions in laps. A lap looks up only what is recent, and once a day everything.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from postroom.operations import replay
from postroom.storage.items.upkeep import Patrol
from postroom.storage.objects import Listed
from postroom.storage.store import Store
from postroom.storage.table import Put, batched
from postroom.teams.roster import team_names

# Lambda tries an event for about three minutes, and only then puts it in the failure queue.
GRACE = timedelta(minutes=5)
OVERLAP = timedelta(hours=1)
THOROUGH_EVERY = timedelta(days=1)
TIME_A_CALL = timedelta(seconds=60)
KEYS_A_CALL = 10_000


@dataclass
class Healer:
    store: Store
    handle: Callable[[Any], object]  # an S3 event
    failure_queue: str
    direct_writer: str = ""  # S3 does not keep who wrote a version, so without this only a ticket can say
    grace: timedelta = GRACE
    healed: int = 0
    left: int = 0
    _replayed: bool = field(default=False, init=False)

    def patrol(self, *, afresh: bool = False) -> bool:
        """Goes on with each team's lap, and gives whether all ended. `afresh` begins laps over every version."""
        self._deadline = self.store.clock() + TIME_A_CALL
        teams = team_names(self.store)
        found = [None] * len(teams) if afresh else self.store.table.get_many(map(Patrol.at, teams))
        patrols = [patrol or Patrol(team=team) for team, patrol in zip(teams, found, strict=True)]
        # Whoever has waited longest goes first, in case the time runs out.
        patrols.sort(key=lambda patrol: patrol.began_at or patrol.created_at - THOROUGH_EVERY)
        return all([self._go_on(patrol) for patrol in patrols])  # noqa: C419

    def _go_on(self, patrol: Patrol) -> bool:
        if not patrol.after:
            _begin_lap(patrol, self.store.clock())
        stored = replay.stored_keys(self.store, patrol.team, patrol.after)
        for batch in batched(islice(stored, KEYS_A_CALL), 100):
            recent = [each for each in batch if not patrol.since or each[1][0].written_at >= patrol.since]
            wanting = {each.key for each in replay.missed_among(self.store, patrol.team, recent, self.grace)}
            for key, versions in batch:
                if key in wanting:
                    self._heal(patrol.team, key, versions)
                patrol.after = key
                if self.store.clock() > self._deadline:
                    self.store.table.write(Put(patrol))
                    return False
        if ended := next(stored, None) is None:
            patrol.after = ""
        self.store.table.write(Put(patrol))
        return ended

    def _heal(self, team: str, key: str, versions: list[Listed]) -> None:
        def missed() -> list[replay.Missed]:
            return list(replay.missed_among(self.store, team, [(key, versions)], self.grace))

        before, tried = len(missed()), set[str]()
        if not self._replayed:
            # An event that failed names its writer, as one that is made up cannot.
            self._replayed = True
            for _ in replay.drain(self.store, self.failure_queue, self._deliver):
                if self.store.clock() > self._deadline:
                    break
        # One at a time, since each takes its place after the one before, whose own event may just have come.
        while untried := [each for each in missed() if each.version_id not in tried]:
            tried.add(untried[0].version_id)
            self._deliver(replay.event_for(self.store, untried[0], self.direct_writer))
        self.left += (left := len(missed()))
        self.healed += before - left

    def _deliver(self, event: Any) -> str | None:
        """Handles an event, and gives an error or None. One that fails stays missed, and is counted as such."""
        with suppress(Exception):
            self.handle(event)
            return None
        return "it failed again"


def _begin_lap(patrol: Patrol, now: datetime) -> None:
    if patrol.thorough_at and now - patrol.thorough_at < THOROUGH_EVERY:
        patrol.since = patrol.began_at - OVERLAP
    else:
        patrol.since, patrol.thorough_at = None, now
    patrol.began_at = now
