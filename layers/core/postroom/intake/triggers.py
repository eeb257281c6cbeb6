"""Saving and finding a team's triggers, and changing its budget."""

from collections.abc import Callable, Mapping
from typing import Any

from postroom.catalogue import lookups
from postroom.errors import LimitExceeded, NotFound
from postroom.intake import waiting_mail
from postroom.intake.fires import fire, retry
from postroom.intake.trigger_match import matching
from postroom.runs import queue
from postroom.storage.items import DocumentRow, Fire, Team, Trigger
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Update
from postroom.teams.access import Action, Principal, may, require
from postroom.teams.audit import audited
from postroom.teams.trigger_cache import triggers_changed

# Every upload is matched against all of them.
MAX_TRIGGERS = 200
# Refuses a workflow's name and options, or returns them as they are to be stored.
Check = Callable[[str, dict[str, Any]], tuple[str, dict[str, Any]]]


def list_triggers(store: Store, who: Principal, window: Window) -> Found[Trigger]:
    require(who, "workflows:read", None, store.clock())
    return gather(store, Trigger.of(who.team), window)


def get_trigger(store: Store, who: Principal, id: str, action: Action = "workflows:read") -> Trigger:
    trigger = store.table.get(Trigger.at(who.team, id))
    if not trigger:
        raise NotFound("there is no such trigger")
    require(who, action, None, store.clock())
    return trigger


def create_trigger(store: Store, who: Principal, values: Mapping[str, Any], check: Check) -> Trigger:
    require(who, "workflows:write", None, store.clock())
    if sum(1 for _ in store.table.all(Trigger.of(who.team))) >= MAX_TRIGGERS:
        raise LimitExceeded(f"a team has at most {MAX_TRIGGERS} triggers")
    trigger = Trigger(team=who.team, created_by=who.member_id, **values)
    trigger.workflow, trigger.input = check(trigger.workflow, trigger.input)
    audit = audited(
        who,
        "trigger.created",
        trigger.id,
        name=trigger.title,
        prefix=trigger.prefix,
        workflow=trigger.workflow,
    )
    store.table.write(Put(trigger), triggers_changed(who.team, trigger.fire_on_derived), audit)
    return trigger


def change_trigger(store: Store, who: Principal, id: str, changes: dict[str, Any], check: Check) -> Trigger:
    """Writes only the named attributes, so a trigger whose template is gone can still be disabled."""
    trigger = get_trigger(store, who, id, "workflows:write")
    if not changes:
        return trigger
    if "workflow" in changes or "input" in changes:
        checked = check(changes.get("workflow", trigger.workflow), changes.get("input", trigger.input))
        changes = changes | dict(zip(("workflow", "input"), checked, strict=True))
    actions = [
        getattr(Trigger, name).remove() if value is None else getattr(Trigger, name).set(value)
        for name, value in changes.items()
    ]
    differing = {name: value for name, value in changes.items() if value != getattr(trigger, name)}
    detail = {name: "changed" if name == "input" else value for name, value in differing.items()}
    audit = audited(who, "trigger.changed", id, **{"name": trigger.title, "was": trigger.title} | detail)
    edition = triggers_changed(who.team, bool(changes.get("fire_on_derived")))
    store.table.write(Update(trigger.place(), actions), edition, audit)
    return get_trigger(store, who, id, "workflows:write")


def delete_trigger(store: Store, who: Principal, id: str) -> None:
    trigger = get_trigger(store, who, id, "workflows:write")
    audit = audited(who, "trigger.deleted", id, name=trigger.title, prefix=trigger.prefix)
    store.table.write(Delete(trigger.place()), triggers_changed(who.team), audit)


def backfill(store: Store, who: Principal, id: str, window: Window, *, failed: bool = False) -> Found[Fire]:
    """Fires on one page of the documents under its prefix that the member can read, as that member.

    With `failed`, also on those where its run failed.
    """
    trigger = get_trigger(store, who, id, "workflows:write")
    require(who, "workflows:run", None, store.clock())
    documents = lookups.list_documents(store, who, trigger.prefix, window)
    fires = [fired for each in documents.items if (fired := _backfill_one(store, who, trigger, each, failed))]
    if fires:
        store.table.write(audited(who, "trigger.backfilled", id, name=trigger.title, fires=len(fires)))
    queue.dispatch(store, who.team)
    return Found(fires, documents.position)


def _backfill_one(
    store: Store, who: Principal, trigger: Trigger, document: DocumentRow, failed: bool
) -> Fire | None:
    """Fire on the current version, as `who`. None if it does not match, has run already, or is not theirs to run."""
    if not document.is_listed or not may(who, "workflows:run", document, store.clock()):
        return None
    try:
        version = lookups.get_version(store, document, None)
        matches = matching(store, [trigger], document, version)
    except NotFound:
        return None
    if matches and document.waits:
        fires = waiting_mail.let_in_if_known(store, who, document)
        return next((each for each in fires if each.trigger_id == trigger.id), None)
    fired = fire(store, trigger, document, version, who, "backfill", again=True) if matches else None
    if fired:
        return fired.record
    # A part matches no trigger by itself: it runs because its source did.
    is_due = matches or (document.is_part and not document.replaced_rank)
    return retry(store, trigger, document, version, who) if failed and is_due else None


def change_budget(store: Store, who: Principal, limits: Mapping[str, int], *, resume: bool) -> None:
    """Sets the `Team` attributes in `limits`, unpauses the queue if `resume`, and starts the runs that now may."""
    require(who, "team:budget", None, store.clock())
    if limits:
        actions = [getattr(Team, name).set(value) for name, value in limits.items()]
        store.table.write(
            Update(Team.at(who.team), actions), audited(who, "budget.changed", who.team, **limits)
        )
    if resume:
        queue.resume(store, who.team)
        store.table.write(audited(who, "queue.resumed", who.team))
    queue.dispatch(store, who.team)
