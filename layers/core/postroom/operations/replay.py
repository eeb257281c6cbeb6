"""Giving the trigger function the events that it never handled: those that failed, and those that never came.

The function is invoked, rather than its code run here, since only the stack's roles may read a document.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any
from urllib.parse import quote_plus

from postroom.catalogue.writers import just_after
from postroom.errors import PostroomError
from postroom.intake.fires import fire_id_of
from postroom.intake.s3_events import split_key
from postroom.storage.items import DocumentRow, Fire, Trigger, Version
from postroom.storage.objects import Listed, versions_of_team
from postroom.storage.store import Store
from postroom.storage.table import batched

Outputs = Mapping[str, str]
Stored = tuple[str, list[Listed]]  # a key within its team, and its versions from the newest
PATROL_NOW = "Patrol Now"
# Longer than a batch of ten takes, so that a message is not handed out twice in one replay.
HIDDEN_SECONDS = 900


@dataclass(frozen=True)
class Missed:
    """An S3 version whose event was never handled."""

    team: str
    key: str
    version_id: str
    written_at: datetime
    sequencer: str  # made up, to put it where S3's listing does


@dataclass(frozen=True)
class Replayed:
    message_id: str
    error: str | None


def replay(store: Store, outputs: Outputs) -> Iterator[Replayed]:
    """Sends each message of the failure queue to the trigger function once. One that fails again stays queued."""
    return drain(store, outputs["FailureQueueUrl"], lambda event: _invoke(store, outputs, event))


def drain(store: Store, queue_url: str, deliver: Callable[[Any], str | None]) -> Iterator[Replayed]:
    sqs, queue = store.client("sqs"), {"QueueUrl": queue_url}
    unsettled: dict[str, str] = {}
    try:
        while True:
            reply = sqs.receive_message(
                **queue, MaxNumberOfMessages=10, WaitTimeSeconds=1, VisibilityTimeout=HIDDEN_SECONDS
            )
            fresh = [each for each in reply.get("Messages", []) if each["MessageId"] not in unsettled]
            unsettled |= {each["MessageId"]: each["ReceiptHandle"] for each in reply.get("Messages", [])}
            if not fresh:
                return
            for message in fresh:
                event = _event_in(message["Body"])
                error = deliver(event) if event else "it holds no S3 event"
                if not error:
                    sqs.delete_message(**queue, ReceiptHandle=unsettled.pop(message["MessageId"]))
                yield Replayed(message["MessageId"], error)
    finally:
        for handle in unsettled.values():
            sqs.change_message_visibility(**queue, ReceiptHandle=handle, VisibilityTimeout=0)


def missed_versions(store: Store, team: str, older_than: timedelta) -> Iterator[Missed]:
    """The versions whose event was never handled, each key's oldest first. It lists all the team's versions."""
    for batch in batched(stored_keys(store, team), 100):
        yield from missed_among(store, team, batch, older_than)


def stored_keys(store: Store, team: str, after: str = "") -> Iterator[Stored]:
    for s3_key, listed in groupby(versions_of_team(store, team, after), lambda each: each.s3_key):
        if place := split_key(s3_key):
            yield place[1], list(listed)


def missed_among(store: Store, team: str, stored: list[Stored], older_than: timedelta) -> Iterator[Missed]:
    before = store.clock() - older_than
    wanted = [(key, each.version_id) for key, listed in stored for each in listed]
    found = store.table.get_many(Version.at(DocumentRow.at_key(team, key), id) for key, id in wanted)
    unfired = _unfired(store, team, [(key, row) for (key, _), row in zip(wanted, found, strict=True) if row])
    rows = iter(found)
    for key, listed in stored:
        history = [(each, next(rows)) for each in listed][::-1]
        if not all(row and row.sequencer and row.version_id not in unfired for _, row in history):
            gaps = _gaps(store, team, key, history, unfired)
            yield from (each for each in gaps if each.written_at <= before)


def feed(store: Store, outputs: Outputs, missed: Iterable[Missed], writer: str = "") -> list[str]:
    """Replays missed versions; gives the errors. S3 keeps no writer, so one without a ticket needs `writer`."""
    events = (event_for(store, each, writer) for each in missed)
    return [error for event in events if (error := _invoke(store, outputs, event))]


def heal_now(store: Store, outputs: Outputs) -> int:
    """Have the trigger function feed every missed version, however young. Gives how many it could not."""
    left, afresh = 0, True
    while True:
        error, answer = _call(store, outputs, {"detail-type": PATROL_NOW, "detail": {"afresh": afresh}})
        if error:
            raise PostroomError(f"the search for missed uploads failed with {error}")
        left, afresh = left + int(answer["left"]), False
        if answer["ended"]:
            return left


def _unfired(store: Store, team: str, versions: list[tuple[str, Version]]) -> set[str]:
    """The ids of the versions whose event was cut short between cataloguing and firing."""
    due = [(key, row, id) for key, row in versions if row.sequencer for id in row.triggers]
    fires = store.table.get_many(
        Fire.at(team, fire_id_of(team, id, key, row.version_id)) for key, row, id in due
    )
    unfired = set()
    for key, row, id in (each for each, fire in zip(due, fires, strict=True) if not fire):
        trigger, document = store.table.get_many([Trigger.at(team, id), DocumentRow.at_key(team, key)])
        if trigger and trigger.enabled and not document.closed and document.id == row.document_id:
            unfired.add(row.version_id)
    return unfired


def _gaps(
    store: Store, team: str, key: str, history: list[tuple[Listed, Version | None]], unfired: set[str]
) -> Iterator[Missed]:
    document = store.table.get(DocumentRow.at_key(team, key))
    sequencer = document.deleted_through if document else ""
    for listed, row in history:
        if row and row.sequencer:
            sequencer = max(sequencer, row.sequencer)
            if row.version_id not in unfired:
                continue
        else:
            sequencer = just_after(sequencer)
        yield Missed(team, key, listed.version_id, listed.written_at, sequencer)


def event_for(store: Store, missed: Missed, writer: str) -> dict[str, Any]:
    key = quote_plus(f"{missed.team}/{missed.key}", safe="/")
    written = {"key": key, "versionId": missed.version_id, "sequencer": missed.sequencer}
    record = {
        "eventSource": "aws:s3",
        "eventName": "ObjectCreated:Put",
        "eventTime": missed.written_at.isoformat(),
        "userIdentity": {"principalId": writer},
        "s3": {"bucket": {"name": store.bucket}, "object": written},
    }
    return {"Records": [record]}


def _event_in(body: str) -> Any:
    try:
        event = json.loads(body)["requestPayload"]
        return event if "Records" in event else None
    except (ValueError, KeyError, TypeError):
        return None


def _invoke(store: Store, outputs: Outputs, event: Any) -> str | None:
    return _call(store, outputs, event)[0]


def _call(store: Store, outputs: Outputs, event: Any) -> tuple[str | None, Any]:
    """Invokes the trigger function. Gives its error and None, or None and its answer."""
    reply = store.client("lambda").invoke(
        FunctionName=outputs["TriggerFunction"], Payload=json.dumps(event).encode()
    )
    answer = json.loads(reply["Payload"].read() or "null")
    if reply.get("FunctionError"):
        return str(answer.get("errorMessage", reply["FunctionError"])), None
    return None, answer
