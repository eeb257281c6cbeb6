"""What every consumer of the outbox does when it is woken, by the table's stream or by the minute."""

import random
import time
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.utilities.data_classes import DynamoDBStreamEvent

from functions.runtime import Unhandled, count, metrics, store
from postroom.records import outbox
from postroom.teams.roster import team_names

SECONDS = 50  # so that one minute's sweep has ended when the next begins


def is_sweep(event: dict[str, Any]) -> bool:
    return "Records" not in event


def deliver(event: dict[str, Any], consumer: str, drain: Callable[[str, float], object]) -> None:
    """Calls `drain(team, deadline)`, whose deadline is monotonic. The event only says which teams have news."""
    count("Deliveries")
    if is_sweep(event):
        teams = team_names(store())
    else:
        changes = (record.dynamodb for record in DynamoDBStreamEvent(event).records)
        teams = list({change.keys["pk"].rpartition("#")[2] for change in changes if change})
    random.shuffle(teams)
    errors, end = [], time.monotonic() + SECONDS
    for left, team in zip(range(len(teams), 0, -1), teams, strict=True):
        try:
            # Each has its share of the time, and at least a turn.
            drain(team, time.monotonic() + max(1, (end - time.monotonic()) / left))
        except Exception as error:  # one team's trouble must not stall the others
            errors.append(error)
    if is_sweep(event):
        age = max((outbox.age(store(), team, consumer) for team in teams), default=0)
        metrics.add_metric(f"{consumer.capitalize()}OutboxAgeSeconds", "Seconds", age)
    if errors:
        raise Unhandled(errors)
