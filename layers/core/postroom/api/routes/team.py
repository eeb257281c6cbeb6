"""A team's usage, budget and audit log."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Count, Page, Request
from postroom.intake import triggers
from postroom.runs import queue
from postroom.storage import items
from postroom.storage.items import DailyUsage, QueueEntry
from postroom.storage.pagination import Window, gather
from postroom.teams import audit
from postroom.teams.access import require
from postroom.teams.audit_names import Names, names_in
from postroom.teams.audit_sentences import sentence_for

MAX_QUEUED_COUNTED = 1000


class TeamUsage(Answer):
    day: str = Field(description="The budget's day, by UTC.")
    used_tokens: int
    daily_tokens: int
    remaining_tokens: int
    run_tokens: int = Field(description="The most that one run may spend.")
    concurrency: int = Field(description="The most runs at once.")
    running: int
    queued: int = Field(description=f"Counted up to {MAX_QUEUED_COUNTED}.")
    waiting: str | None = Field(description="Why no further run can start now.")
    paused: bool = Field(description="The model's provider has reached its spend cap.")


class Day(Answer):
    day: str
    calls: int
    input_tokens: int
    output_tokens: int
    tokens: int


class BudgetChange(Request):
    daily_tokens: Count | None = None
    run_tokens: Annotated[Count, Field(ge=1)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=1000, strict=True)] | None = None
    resume: bool = Field(False, description="End a pause that the provider's spend cap began.")


class AuditEntry(Answer):
    id: str
    created_at: datetime
    actor: str = Field(description="A member's id; empty for the stack itself or an AWS operator.")
    actor_name: str | None = None
    action: str
    subject: str
    sentence: str = Field(description="The entry in words, for people.")
    cause: str | None = Field(description="Why Postroom refused, held back or paused something.")
    subject_name: str | None = Field(None, description="What it was called then; of a document, its key.")
    document_id: str | None = Field(
        description="Of the document that it concerns, if the caller can open that."
    )
    member_name: str | None = Field(None, description="Of the member whom a grant, token or identity is for.")
    detail: dict[str, Any]


def usage_of(call: Call) -> TeamUsage:
    budget = queue.budget(call.store, call.who.team)
    team = budget.team
    return TeamUsage(
        day=budget.now.date().isoformat(),
        used_tokens=budget.used,
        daily_tokens=team.daily_tokens,
        remaining_tokens=budget.remaining,
        run_tokens=team.run_tokens,
        concurrency=team.cap,
        running=len(team.running),
        queued=len(call.store.table.page(QueueEntry.of(team.team), limit=MAX_QUEUED_COUNTED).items),
        waiting=budget.waiting,
        paused=budget.paused,
    )


@route("GET", "/usage")
def get_usage(call: Call) -> TeamUsage:
    """Today's tokens, the budget and the queue"""
    require(call.who, "workflows:read", None, call.store.clock())
    return usage_of(call)


@route("GET", "/usage/days")
def list_days(call: Call, window: Window) -> Page[Day]:
    """What each day spent, newest first"""
    require(call.who, "workflows:read", None, call.store.clock())
    found = gather(call.store, DailyUsage.of(call.who.team), window)
    return Page(items=[Day.model_validate(day) for day in found.items], next=call.next(found))


@route("PATCH", "/budget")
def change_budget(call: Call, body: BudgetChange) -> TeamUsage:
    """Change the daily budget, a run's ceiling or the cap; runs that were waiting start at once"""
    limits = {"daily_tokens": body.daily_tokens, "run_tokens": body.run_tokens, "cap": body.concurrency}
    given = {name: value for name, value in limits.items() if value is not None}
    triggers.change_budget(call.store, call.who, given, resume=body.resume)
    return usage_of(call)


@route("GET", "/audit")
def list_audit(call: Call, window: Window) -> Page[AuditEntry]:
    """Who did what to which thing, newest first

    Names are as they were then. That of a document which the caller cannot see is left out.
    """
    found = audit.list_audit(call.store, call.who, window)
    names = names_in(call.store, call.who, found.items)
    return Page(items=list(map(_show, found.items, names)), next=call.next(found))


def _show(entry: items.AuditEntry, names: Names) -> AuditEntry:
    return AuditEntry(
        **{name: getattr(entry, name) for name in ("id", "created_at", "actor", "action", "subject")},
        sentence=sentence_for(entry, names),
        cause=None if entry.action == "record.dismissed" else entry.detail.get("reason"),
        actor_name=names.actor,
        subject_name=names.subject,
        member_name=names.member,
        document_id=names.document.id if names.document else None,
        detail={name: each for name, each in entry.detail.items() if not (names.is_hidden and name == "key")},
    )
