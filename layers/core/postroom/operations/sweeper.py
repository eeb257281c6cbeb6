"""What runs every minute: it repairs what a crash or a lost event has left, and goes on with long jobs."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from postroom.errors import Conflict
from postroom.operations.migrations import (
    fingerprints,
    ownerless_mail,
    records_from_runs,
    relearning,
    vendor_order,
)
from postroom.payables import payments
from postroom.records import policy_walk, schema_changes
from postroom.runs import queue
from postroom.runs.completion import reconcile
from postroom.storage.items import QueueEntry, Run, Team
from postroom.storage.store import Store
from postroom.teams.roster import team_names

CATCH_UP_SECONDS = 40
REQUEST_SECONDS = 10  # what an API request gives to the long jobs; the sweeper does the rest
RECORDS_BEHIND = "records are being brought up to date after an upgrade or a change of policy; try again"


@dataclass
class Sweep:
    closed: list[Run] = field(default_factory=list)
    queue_age: float = 0  # in seconds, of the oldest run that still waits
    errors: list[Exception] = field(default_factory=list)


def sweep(store: Store) -> Sweep:
    result = Sweep()
    deadline = time.monotonic() + CATCH_UP_SECONDS
    for name in team_names(store):
        try:
            _sweep_team(store, name, result)
            payments.abandon_interrupted(store, name)
            catch_up(store, name, deadline - time.monotonic())
        except Exception as error:  # one team's trouble must not stall the others
            result.errors.append(error)
    return result


def catch_up(store: Store, name: str, seconds: float = REQUEST_SECONDS) -> bool:
    """Finishes a team's migrations, then applies its policy. False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while (team := store.table.get(Team.at(name))) and (next_page := _next_job(team)):
        if time.monotonic() > deadline:
            return False
        next_page(store, team)
    return True


def require_caught_up(store: Store, name: str) -> None:
    _require(store, name, lambda team: not _next_job(team), RECORDS_BEHIND)


def require_migrated(store: Store, name: str) -> None:
    """For what reads no list by status, and so need not wait until a new policy has reached every record."""
    _require(store, name, lambda team: team.is_migrated and team.has_fingerprints, RECORDS_BEHIND)


def require_vendor_order(store: Store, name: str) -> None:
    behind = "the vendors are being put in order after an upgrade; try again"
    _require(store, name, lambda team: team.has_vendor_order, behind)


def require_mail_listed(store: Store, name: str) -> None:
    behind = "the mail that waits is being listed after an upgrade; try again"
    _require(store, name, lambda team: team.has_mail_listed, behind)


def _require(store: Store, name: str, is_ready: Callable[[Team], object], otherwise: str) -> None:
    def is_behind() -> bool:
        return bool((team := store.table.get(Team.at(name))) and not is_ready(team))

    if is_behind() and not catch_up(store, name) and is_behind():
        raise Conflict(otherwise)


def _next_job(team: Team) -> Callable[[Store, Team], None] | None:
    if not team.has_vendor_order:
        return vendor_order.migrate_page
    if not team.is_migrated:
        return records_from_runs.migrate_page
    if not team.has_fingerprints:
        return fingerprints.migrate_page
    if not team.has_relearned:
        return relearning.migrate_page
    if not team.has_mail_listed:
        return ownerless_mail.migrate_page
    if team.schemas_cursor is not None:
        return schema_changes.follow_page
    return None if team.policy_cursor is None else policy_walk.restate_page


def _sweep_team(store: Store, team: str, result: Sweep) -> None:
    running = queue.budget(store, team).team.running
    for run in store.table.get_many(Run.at(team, id) for id in sorted(running)):
        try:
            if closed := reconcile(store, run):
                result.closed.append(closed)
        except Exception as error:
            result.errors.append(error)
    queue.dispatch(store, team)
    for oldest in store.table.page(QueueEntry.of(team), limit=1).items:
        result.queue_age = max(result.queue_age, (store.clock() - oldest.created_at).total_seconds())
