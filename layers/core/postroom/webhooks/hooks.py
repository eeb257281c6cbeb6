"""Making and changing a team's webhooks. It takes an admin, and they work only while that member is one."""

import base64
import secrets
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from postroom.errors import Conflict, NotFound
from postroom.storage.items import Member, Team
from postroom.storage.items.webhooks import Webhook
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import PRESENT, Delete, Update, next_edition, tries
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited
from postroom.teams.tokens import Bearer
from postroom.webhooks.addresses import checked_address
from postroom.webhooks.events import checked_events

MAX_WEBHOOKS = 20
FORMER_SECRET_LASTS = timedelta(days=1)
WAITING = "Events wait until an admin turns it on"


def list_webhooks(store: Store, who: Principal, window: Window) -> Found[Webhook]:
    require(who, "team:manage", None, store.clock())
    return gather(store, Webhook.of(who.team), window)


def get_webhook(store: Store, who: Principal, id: str) -> Webhook:
    require(who, "team:manage", None, store.clock())
    if hook := store.table.get(Webhook.at(who.team, id)):
        return hook
    raise NotFound("there is no such webhook")


def create_webhook(
    store: Store, bearer: Bearer, url: str, events: list[str] | None, description: str
) -> Webhook:
    who = bearer.principal
    require(who, "team:manage", None, store.clock())
    checked_address(url, loopback=store.emulated)
    hook = Webhook(team=who.team, url=url, events=checked_events(events), description=description)
    hook.secret, hook.member_id, hook.sponsors = _new_secret(), who.member_id, bearer.token.sponsors
    has_room = Team.webhooks.does_not_exist() | (Team.webhooks < MAX_WEBHOOKS)
    if not store.table.write(
        next_edition(hook),
        Update(Team.at(who.team), [Team.webhooks.add(1)], has_room),
        audited(who, "webhook.created", hook.id, host=hook.host, events=hook.events),
    ):
        raise Conflict(f"a team may have {MAX_WEBHOOKS} webhooks; delete one first")
    return hook


def change_webhook(store: Store, bearer: Bearer, id: str, changes: Mapping[str, Any]) -> Webhook:
    """Changes a webhook. Whoever enables one whose maker no longer manages the team becomes its maker."""

    def change(hook: Webhook) -> None:
        for name, value in changes.items():
            setattr(hook, name, checked_events(value) if name == "events" else value)
        if changes.get("enabled"):
            hook.gone, hook.resting_until = False, None
            if not reader_of(store, hook):
                hook.member_id, hook.sponsors = bearer.principal.member_id, bearer.token.sponsors

    return _changed(store, bearer.principal, id, change, "webhook.changed", **changes)


def rotate_secret(store: Store, who: Principal, id: str) -> Webhook:
    def change(hook: Webhook) -> None:
        hook.former_secret, hook.former_secret_until = hook.secret, store.clock() + FORMER_SECRET_LASTS
        hook.secret = _new_secret()

    return _changed(store, who, id, change, "webhook.rotated")


def delete_webhook(store: Store, who: Principal, id: str) -> None:
    """Deletes a webhook. Its deliveries, which hold only ids, are left to expire."""
    hook = get_webhook(store, who, id)
    store.table.write(
        Delete(hook.place(), PRESENT),
        Update(Team.at(who.team), [Team.webhooks.add(-1)]),
        audited(who, "webhook.deleted", id, host=hook.host),
    )


def reader_of(store: Store, hook: Webhook) -> Principal | None:
    """Whom the webhook reads as: its maker. None once they, or whoever made their token, stop managing the team."""
    members = store.table.get_many(Member.at(hook.team, id) for id in (hook.member_id, *hook.sponsors))
    in_charge = all(each and may(Principal.of(each), "team:manage", None, store.clock()) for each in members)
    return Principal.of(members[0]) if in_charge else None


def why_stopped(store: Store, hook: Webhook) -> str | None:
    if hook.gone:
        return f"Its receiver answered 410 Gone, which turned it off. {WAITING}."
    if not hook.enabled:
        return f"It is turned off. {WAITING}."
    if not reader_of(store, hook):
        return f"The member who made it no longer manages the team. {WAITING}, and so takes it over."
    return None


def _changed(
    store: Store, who: Principal, id: str, change: Callable[[Webhook], None], action: str, **detail: object
) -> Webhook:
    for _ in tries():
        hook = get_webhook(store, who, id)
        change(hook)
        if store.table.write(next_edition(hook), audited(who, action, id, host=hook.host, **detail)):
            break
    return hook


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
