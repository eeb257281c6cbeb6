"""What a receiver is sent. It is read at each try, as the webhook's maker, and signed then."""

from datetime import datetime
from typing import Any

from standardwebhooks import Webhook as Signer

from postroom import jsondata
from postroom.errors import NotFound
from postroom.records.queries import get_record
from postroom.records.revision_content import content_of
from postroom.runs.history import get_run
from postroom.storage.items import RevisionRow
from postroom.storage.items.webhooks import Delivery, Webhook
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.webhooks.events import TEST

MAX_FIELDS_BYTES = 90_000  # some receivers' frameworks refuse a body of over 100 KB


def body_of(store: Store, who: Principal, delivery: Delivery) -> bytes:
    """The delivery's JSON body. Raises `NotFound` if its record or run is deleted, or `who` may not read it."""
    if delivery.event == TEST:
        data = {"webhook_id": delivery.webhook_id}
    elif delivery.event == "record.deleted":
        data = {"id": delivery.detail["record_id"], "document_id": delivery.document_id}
    else:
        data = (_run if delivery.event.startswith("run.") else _record)(store, who, delivery)
    told = {"type": delivery.event, "timestamp": delivery.created_at.isoformat(), "team": delivery.team}
    return jsondata.pack({**told, "data": data})


def headers_of(hook: Webhook, delivery: Delivery, body: bytes, now: datetime) -> dict[str, str]:
    secrets = [hook.secret]
    if hook.former_secret and now < hook.former_secret_until:
        secrets.append(hook.former_secret)
    return {
        "content-type": "application/json",
        "user-agent": "Postroom",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Signer(secret).sign(delivery.id, now, body) for secret in secrets),
    }


def _record(store: Store, who: Principal, delivery: Delivery) -> dict[str, Any]:
    """The payload of a record event, with the record as it was at the event."""
    row = get_record(store, who, delivery.detail["record_id"]).row
    revision = store.table.get(RevisionRow.at(row, delivery.detail["revision"]))
    if not revision:
        raise NotFound("there is no such revision")
    fields = content_of(store, revision).fields
    return {
        "id": row.id,
        "ref": delivery.detail.get("ref", row.id),
        "document_id": row.document_id,
        "key": row.key,
        "version_id": revision.version_id,
        "kind": revision.title,
        "revision": revision.revision,
        "status": delivery.detail["status"],
        "flags": delivery.detail.get("flags", []),
        "draft": revision.draft,
        "fields": fields if len(jsondata.pack(fields)) <= MAX_FIELDS_BYTES else None,
    }


def _run(store: Store, who: Principal, delivery: Delivery) -> dict[str, Any]:
    run, source = get_run(store, who, delivery.detail["run_id"])
    status = delivery.detail["status"]
    has_error = run.error_code and run.status == status  # a redrive may have changed its end
    return {
        "id": run.id,
        "workflow": run.workflow,
        "status": status,
        "error": {"code": run.error_code, "message": run.error_message} if has_error else None,
        "document_id": run.document_id,
        "key": run.key,
        "version_id": run.version_id,
        "record_ids": [f"{source.id}-{lane}" for lane in sorted(source.revisions)],
    }
