"""Sending what is due. Each webhook gets one delivery at a time, and none waits for another's receiver."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from pynamodb.expressions.update import Action

from postroom.errors import NotFound
from postroom.storage.items.webhooks import Delivery, DueDelivery, Webhook
from postroom.storage.store import Store
from postroom.storage.table import Delete, Update, next_edition, tries
from postroom.webhooks.deliveries import moved, take_from_outbox
from postroom.webhooks.hooks import MAX_WEBHOOKS, reader_of
from postroom.webhooks.http_post import Outcome, post
from postroom.webhooks.messages import body_of, headers_of

WAITS = [timedelta(seconds=5), *(timedelta(minutes=each) for each in (1, 5, 30, 120, 300, 600, 600))]
# A try whose end was never noted is made again after this.
LEASE = timedelta(minutes=1)
# For a receiver that is slow or says 429. Under a minute, so that each sweep tries it once.
REST = timedelta(seconds=40)
ATTEMPTS_KEPT = 30
GONE = 410


@dataclass
class Tally:
    delivered: int = 0
    given_up: int = 0
    errors: list[Exception] = field(default_factory=list)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Collects the block's exception in `errors`, so that one webhook's trouble does not stall the others."""
        try:
            yield
        except Exception as error:
            self.errors.append(error)


def deliver(store: Store, team: str, deadline: float) -> Tally:
    """Sends the team's due deliveries. After the monotonic `deadline`, only each webhook's first try begins."""
    take_from_outbox(store, team, deadline)
    tally = Tally()
    posted: dict[Future[Outcome], tuple[Webhook, Delivery]] = {}

    def begin(id: str) -> None:
        if taken := _take(store, team, id):
            hook, delivery, body = taken
            headers = headers_of(hook, delivery, body, store.clock())
            posted[pool.submit(post, hook.url, headers, body, loopback=store.emulated)] = hook, delivery

    def carry_on(done: Future[Outcome]) -> None:
        hook, delivery = posted.pop(done)
        status = _note(store, hook, delivery, done.result())
        tally.delivered += status == "delivered"
        tally.given_up += status == "failed"
        if time.monotonic() < deadline:
            begin(hook.id)

    with ThreadPoolExecutor(MAX_WEBHOOKS) as pool:
        for hook in store.table.all(Webhook.of(team)):
            with tally.catching():
                begin(hook.id)
        while posted:
            for done in wait(posted, return_when=FIRST_COMPLETED).done:
                with tally.catching():
                    carry_on(done)
    return tally


def _take(store: Store, team: str, id: str) -> tuple[Webhook, Delivery, bytes] | None:
    """Leases the next due delivery. It rereads the webhook, so deleting it or demoting its maker stops a backlog."""
    while (hook := store.table.get(Webhook.at(team, id))) and hook.is_free(store.clock()):
        delivery = _first_due(store, hook)
        if not delivery or not (reader := reader_of(store, hook)):
            break
        hook.resting_until = store.clock() + LEASE
        if store.table.write(next_edition(hook), *moved(delivery, "pending", hook.resting_until)):
            try:
                return hook, delivery, body_of(store, reader, delivery)
            except NotFound:
                store.table.write(*moved(delivery, "withheld"))
                _release(store, hook)
    return None


def _first_due(store: Store, hook: Webhook) -> Delivery | None:
    while (first := store.table.page(DueDelivery.of(hook), limit=1).items) and first[
        0
    ].due_at <= store.clock():
        delivery = store.table.get(Delivery.at(hook, first[0].delivery_id))
        if delivery and delivery.next_attempt_at == first[0].due_at:
            return delivery
        store.table.write(Delete(first[0].place()))  # it has expired, or has just been moved
    return None


def _note(store: Store, hook: Webhook, sent: Delivery, outcome: Outcome) -> str:
    """Records a try's outcome, schedules any retry and frees the webhook. Gives the delivery's new status."""
    now, delivery = store.clock(), sent
    leased = sent.edition
    attempt = {"at": now.isoformat(), "status_code": outcome.status_code, "error": outcome.error}
    for _ in tries():
        delivery.attempts = [*delivery.attempts, attempt][-ATTEMPTS_KEPT:]
        if delivery.edition != leased:  # it was resent meanwhile, and that stands
            status, due = delivery.status, delivery.next_attempt_at
        elif not outcome.error:
            status, due = "delivered", None
        elif delivery.failures < len(WAITS):
            status, due = "pending", now + WAITS[delivery.failures] * random.uniform(1, 1.1)
            delivery.failures += 1
        else:
            status, due = "failed", None
        if store.table.write(*moved(delivery, status, due)):
            break
        if not (current := store.table.get(sent.place())):
            break
        delivery = current
    gone = [Webhook.enabled.set(False), Webhook.gone.set(True)] if outcome.status_code == GONE else []
    _release(store, hook, Webhook.last_error.set(outcome.error or ""), *gone, rest=outcome.overloaded)
    return delivery.status


def _release(store: Store, hook: Webhook, *actions: Action, rest: bool = False) -> None:
    until = Webhook.resting_until.set(store.clock() + REST) if rest else Webhook.resting_until.remove()
    store.table.write(Update(hook.place(), [until, *actions, Webhook.edition.add(1)]))
