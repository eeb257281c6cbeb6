"""Webhooks, and their deliveries."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Label, Page, Request
from postroom.storage.items import webhooks as items
from postroom.storage.pagination import Found, Window, slice_of
from postroom.teams.access import require
from postroom.teams.people import names_of
from postroom.webhooks import deliveries, hooks
from postroom.webhooks.events import EVENTS

DeliveryStatus = Literal["pending", "delivered", "failed", "withheld"]
Events = Annotated[
    list[Label] | None, Field(max_length=50, description="Names, `record.*` or `run.*`. Null is every event.")
]


class NewWebhook(Request):
    url: Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
    events: Events = None
    description: Label = ""


class WebhookChange(Request):
    events: Events = None
    description: Label = ""
    enabled: bool = Field(True, description="While it is off, its events wait.")


class Webhook(Answer):
    id: str
    url: str
    events: list[str] | None
    description: str
    enabled: bool
    problem: str | None = Field(description="Why it sends nothing, or why its latest try failed.")
    member_id: str = Field(description="Whom it reads as.")
    member_name: str | None
    created_at: datetime


class WebhookWithSecret(Webhook):
    secret: str = Field(description="What signs its deliveries. It is shown this once.")


class WebhookEvent(Answer):
    name: str
    description: str


class DeliveryAttempt(Answer):
    at: datetime
    status_code: int | None
    error: str | None


class Delivery(Answer):
    id: str = Field(description="The `webhook-id` of each of its tries.")
    event: str
    status: DeliveryStatus = Field(description="`withheld`: its document was deleted before it was sent.")
    document_id: str | None
    record_id: str | None
    run_id: str | None
    attempts: list[DeliveryAttempt] = Field(description="Oldest first.")
    next_attempt_at: datetime | None
    created_at: datetime


@route("GET", "/webhooks")
def list_webhooks(call: Call, window: Window) -> Page[Webhook]:
    """The team's webhooks"""
    found = hooks.list_webhooks(call.store, call.who, window)
    return Page(items=_show(call, found.items), next=call.next(found))


@route("POST", "/webhooks", 201)
def create_webhook(call: Call, body: NewWebhook) -> WebhookWithSecret:
    """Have events sent to an address"""
    return _with_secret(
        call, hooks.create_webhook(call.store, call.bearer, body.url, body.events, body.description)
    )


@route("GET", "/webhook-events")
def list_webhook_events(call: Call, window: Window) -> Page[WebhookEvent]:
    """The events that a webhook can ask for"""
    require(call.who, "team:manage", None, call.store.clock())
    found = slice_of(list(EVENTS), window, str)
    events = [WebhookEvent(name=name, description=EVENTS[name]) for name in found.items]
    return Page(items=events, next=call.next(found))


@route("GET", "/webhooks/<id>")
def get_webhook(call: Call, id: str) -> Webhook:
    """One webhook"""
    return _show(call, [hooks.get_webhook(call.store, call.who, id)])[0]


@route("PATCH", "/webhooks/<id>")
def change_webhook(call: Call, id: str, body: WebhookChange) -> Webhook:
    """Change what is named"""
    return _show(
        call, [hooks.change_webhook(call.store, call.bearer, id, body.model_dump(exclude_unset=True))]
    )[0]


@route("DELETE", "/webhooks/<id>", 204)
def delete_webhook(call: Call, id: str) -> None:
    """Delete a webhook. What it has not sent yet is never sent"""
    hooks.delete_webhook(call.store, call.who, id)


@route("POST", "/webhooks/<id>/rotate")
def rotate_webhook_secret(call: Call, id: str) -> WebhookWithSecret:
    """Make a new secret. For a day, the one before signs too"""
    return _with_secret(call, hooks.rotate_secret(call.store, call.who, id))


@route("POST", "/webhooks/<id>/test", 202)
def test_webhook(call: Call, id: str) -> Delivery:
    """Send the event `webhook.test`"""
    return _delivery(deliveries.send_test(call.store, call.who, id))


@route("GET", "/webhooks/<id>/deliveries")
def list_deliveries(
    call: Call, id: str, window: Window, status: DeliveryStatus | None = None
) -> Page[Delivery]:
    """What it was or will be sent, newest first"""
    return _page(call, deliveries.list_deliveries(call.store, call.who, id, status, window))


@route("GET", "/webhooks/<id>/deliveries/<delivery_id>")
def get_delivery(call: Call, id: str, delivery_id: str) -> Delivery:
    """One delivery, with its tries"""
    return _delivery(deliveries.get_delivery(call.store, call.who, id, delivery_id))


@route("POST", "/webhooks/<id>/deliveries/<delivery_id>/resend", 202)
def resend_delivery(call: Call, id: str, delivery_id: str) -> Delivery:
    """Send it again now, under the same id, with a new round of retries"""
    return _delivery(deliveries.resend(call.store, call.who, id, delivery_id))


@route("POST", "/webhooks/<id>/resend", 202)
def resend_failed_deliveries(call: Call, id: str, window: Window) -> Page[Delivery]:
    """Send again those that failed, a page at a time"""
    return _page(call, deliveries.resend_failed(call.store, call.who, id, window))


def _show(call: Call, found: Sequence[items.Webhook]) -> list[Webhook]:
    names = names_of(call.store, call.who.team, (hook.member_id for hook in found))
    return [
        Webhook(
            **{name: getattr(hook, name) for name in Webhook.model_fields if hasattr(hook, name)},
            problem=hooks.why_stopped(call.store, hook)
            or (f"Its latest try failed: {hook.last_error}." if hook.last_error else None),
            member_name=names.get(hook.member_id),
        )
        for hook in found
    ]


def _with_secret(call: Call, hook: items.Webhook) -> WebhookWithSecret:
    return WebhookWithSecret(**_show(call, [hook])[0].model_dump(), secret=hook.secret)


def _delivery(delivery: items.Delivery) -> Delivery:
    copied = {name: getattr(delivery, name) for name in Delivery.model_fields if hasattr(delivery, name)}
    return Delivery(
        **copied, record_id=delivery.detail.get("record_id"), run_id=delivery.detail.get("run_id")
    )


def _page(call: Call, found: Found[items.Delivery]) -> Page[Delivery]:
    return Page(items=list(map(_delivery, found.items)), next=call.next(found))
