"""Each webhook's deliveries: making them from the outbox, their log, and sending them off again."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from postroom.errors import Conflict, NotFound
from postroom.records import outbox
from postroom.storage.items import OutboxRow, digest, new_id
from postroom.storage.items.webhooks import Delivery, DueDelivery, Webhook
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Update, Write, next_edition, tries
from postroom.teams.access import Principal
from postroom.teams.audit import audited
from postroom.webhooks.events import TEST, is_among
from postroom.webhooks.hooks import get_webhook, why_stopped

CONSUMER = "webhooks"
KEPT = timedelta(days=30)
RESENT_AT_ONCE = 200
_WAKE = "wake"  # a row of the outbox that tells of nothing, but has the sender look at its queues


def take_from_outbox(store: Store, team: str, deadline: float) -> None:
    """Turns outbox events into deliveries. Safe to repeat: ids follow from events, and only new ones are written."""

    def take(rows: list[OutboxRow]) -> None:
        hooks = list(store.table.all(Webhook.of(team)))
        for row in rows:
            for event, detail in _told_by(row):
                id = _id(row.created_at, row.id, detail.get("record_id", ""))
                for hook in hooks:
                    if is_among(event, hook.events):
                        delivery = Delivery(team=team, webhook_id=hook.id, id=id, event=event, detail=detail)
                        delivery.document_id, delivery.created_at = row.document_id, row.created_at
                        store.table.write(*_afresh(store, delivery))

    while outbox.feed(store, team, CONSUMER, take) == outbox.BATCH and time.monotonic() < deadline:
        pass


def moved(delivery: Delivery, status: str, due: datetime | None = None) -> list[Write]:
    """The writes that set a delivery's status and due time, on condition that it is unchanged since it was read."""
    writes: list[Write] = []
    if delivery.next_attempt_at not in (None, due):
        writes.append(Delete(DueDelivery.for_pending(delivery).place()))
    delivery.status, delivery.next_attempt_at = status, due
    if due:
        writes.append(Put(DueDelivery.for_pending(delivery)))
    return [next_edition(delivery), *writes]


def list_deliveries(
    store: Store, who: Principal, id: str, status: str | None, window: Window
) -> Found[Delivery]:
    listing = Delivery.of(get_webhook(store, who, id))
    return gather(store, listing, window, where=Delivery.status == status if status else None)


def get_delivery(store: Store, who: Principal, id: str, delivery_id: str) -> Delivery:
    if delivery := store.table.get(Delivery.at(get_webhook(store, who, id), delivery_id)):
        return delivery
    raise NotFound(f"there is no such delivery; each is kept for {KEPT.days} days")


def send_test(store: Store, who: Principal, id: str) -> Delivery:
    hook = _working(store, who, id)
    delivery = Delivery(team=hook.team, webhook_id=id, id=_id(store.clock(), new_id()), event=TEST)
    store.table.write(*_afresh(store, delivery), *_waking(hook))
    return delivery


def resend(store: Store, who: Principal, id: str, delivery_id: str) -> Delivery:
    for _ in tries():
        hook, delivery = _working(store, who, id), get_delivery(store, who, id, delivery_id)
        audit = audited(who, "webhook.resent", id, host=hook.host, delivery_id=delivery_id)
        if store.table.write(*_afresh(store, delivery), *_waking(hook), audit):
            break
    return delivery


def resend_failed(store: Store, who: Principal, id: str, window: Window) -> Found[Delivery]:
    hook = _working(store, who, id)
    failed = list_deliveries(
        store, who, id, "failed", Window(min(window.limit, RESENT_AT_ONCE), window.position)
    )
    resent = [delivery for delivery in failed.items if store.table.write(*_afresh(store, delivery))]
    store.table.write(*_waking(hook), audited(who, "webhook.resent", id, host=hook.host, count=len(resent)))
    return Found(resent, failed.position)


def _told_by(row: OutboxRow) -> Iterator[tuple[str, dict[str, Any]]]:
    if row.event == "document.deleted":
        yield from (("record.deleted", {"record_id": id}) for id in row.detail["record_ids"])
    elif row.event != _WAKE:
        yield row.event, row.detail


def _id(at: datetime, *origin: str) -> str:
    return f"msg_{int(at.timestamp() * 1000):011x}{digest(*origin)[:13]}"


def _afresh(store: Store, delivery: Delivery) -> list[Write]:
    delivery.failures, delivery.ttl = 0, store.clock() + KEPT
    return moved(delivery, "pending", store.clock())


def _working(store: Store, who: Principal, id: str) -> Webhook:
    hook = get_webhook(store, who, id)
    if reason := why_stopped(store, hook):
        raise Conflict(reason)
    return hook


def _waking(hook: Webhook) -> list[Write]:
    wake = OutboxRow(team=hook.team, consumer=CONSUMER, id=new_id(), event=_WAKE, document_id="")
    return [Put(wake), Update(hook.place(), [Webhook.resting_until.remove()])]
