"""S3 events: each version is catalogued, and queues a run for each trigger that it meets.

It also takes the mail that SES receives. On a schedule, it looks for versions whose event never came,
and empties the trash of what has expired.
"""

import os
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.data_classes.s3_event import S3EventRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Unhandled, count, logger, metrics, store
from postroom.catalogue import tombstones, trash
from postroom.catalogue.writers import Change, sortable
from postroom.intake import mailbox, s3_events
from postroom.operations.healer import GRACE, Healer
from postroom.operations.replay import PATROL_NOW
from postroom.teams.roster import team_names


class NotVersioned(Exception):
    """Versioning is off, so one upload cannot be told from the next."""


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any] | None:
    if "detail-type" in event:
        return _patrol(event)
    _receive(event)
    return None


def _patrol(event: dict[str, Any]) -> dict[str, Any]:
    grace = timedelta() if event["detail-type"] == PATROL_NOW else GRACE
    queue, writer = os.environ["POSTROOM_FAILURE_QUEUE"], os.getenv("POSTROOM_DIRECT_WRITER", "")
    healer = Healer(store(), _receive, queue, writer, grace)
    try:
        ended = healer.patrol(afresh=event["detail"].get("afresh", False))
        for team in team_names(store()):
            trash.empty_expired(store(), team)
    except Exception as error:
        raise Unhandled([error]) from None
    count("VersionsHealed", healer.healed)
    count("VersionsMissed", healer.left)
    return {"ended": ended, "left": healer.left}


def _receive(event: dict[str, Any]) -> None:
    errors = []
    for raw in event.get("Records", []):  # S3's test event has none
        try:
            if raw.get("eventSource") == "aws:ses":
                _take_mail(**raw["ses"])
                continue
            record = S3EventRecord(raw)
            logger.info(_handle(record), event=record.event_name, version_id=record.s3.get_object.version_id)
        except Exception as error:  # the other records still get their turn
            errors.append(error)
    count("Events")
    if errors:
        raise Unhandled(errors)


def _take_mail(mail: dict[str, Any], receipt: dict[str, Any]) -> None:
    headers = mail.get("commonHeaders", {})
    received = mailbox.Mail(
        id=mail["messageId"],
        received_at=datetime.fromisoformat(mail["timestamp"]),
        recipients=receipt["recipients"],
        from_headers=headers.get("from", []),
        return_path=mail["source"],
        subject=headers.get("subject", ""),
        verdicts={
            name.removesuffix("Verdict"): said["status"]
            for name, said in receipt.items()
            if "Verdict" in name
        },
    )
    logger.info("mail", teams=mailbox.deliver(store(), received, os.environ["POSTROOM_MAIL_FOLDER"]))


def _handle(record: S3EventRecord) -> str:
    written = record.s3.get_object
    place = s3_events.split_key(unquote_plus(written["key"]))
    if not place or record.s3.bucket.name != store().bucket:
        return "ignored"
    if written.version_id in (None, "null"):
        raise NotVersioned
    change = Change(
        *place, str(written.version_id), sortable(written.sequencer), record.user_identity.principal_id
    )
    if record.event_name == "ObjectRemoved:DeleteMarkerCreated":
        return tombstones.receive_marker(store(), change, datetime.fromisoformat(record.event_time))
    if record.event_name == "ObjectRemoved:Delete":
        return s3_events.receive_removal(store(), change)
    if not record.event_name.startswith("ObjectCreated:"):
        return "ignored"
    receipt = s3_events.receive(store(), change)
    for fire in receipt.fires:
        logger.info(
            "queued" if fire.run_id else "not started",
            run_id=fire.id,
            team=fire.team,
            trigger=fire.trigger_id,
        )
        count("RunsQueued" if fire.run_id else "FiresNotStarted")
    return receipt.outcome
