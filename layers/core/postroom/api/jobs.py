"""A request that takes too long goes on as a job: the `jobs` function answers the same request again.

So a route that keeps to `Call.pace` must be safe to repeat, if it writes.

The caller is sent to `?job=ID`, which gives the job's progress until it can give the answer itself. So no answer is
ever a part. A caller is redirected there, unless it sends `Prefer: respond-async` and so gets a 202, and sooner.
"""

import json
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import Field

from postroom.api.router import Call, answer
from postroom.api.shapes import Answer
from postroom.errors import LimitExceeded, NotFound
from postroom.storage import functions, objects
from postroom.storage.items.jobs import Job
from postroom.storage.store import Store
from postroom.storage.table import Put, Update
from postroom.teams.access import Principal, require

FUNCTION = "jobs"
SECONDS_VARIABLE = "POSTROOM_API_SECONDS"  # how long a request may take
LIFE = timedelta(minutes=15)  # from its last report, or its end
# Of a function's time, what is kept for the work after the last look at the clock.
SPARE_SECONDS, SPARE_SECONDS_IF_ASYNC, SPARE_SECONDS_OF_A_JOB = 8, 20, 60
REPORT_SECONDS = 2
WAIT_SECONDS = 20  # before a redirect, since clients follow only so many


class Progress(Answer):
    job: str = Field(description="GET the same path with only `?job=`, as `Location` has it.")
    records: int = Field(description="How many have been found so far.")


class OutOfTime(Exception):
    """The request cannot be answered in the time that the API has."""


# For the `other` responses of a route that keeps to `Call.pace`.
UNDER_WAY: dict[int, Any] = {
    status: {"description": description, "content": {"application/json": {"model": Progress}}}
    for status, description in [
        (202, "A job is working it out, and the request had `Prefer: respond-async`. Ask at `Location`."),
        (303, "A job is working it out, or the answer is a large file. Follow `Location`."),
    ]
}


def in_time(call: Call, seconds: float) -> Call:
    """The call, with the pace of a request."""
    deadline = time.monotonic() + seconds - (SPARE_SECONDS_IF_ASYNC if _is_async(call) else SPARE_SECONDS)

    def pace(_: int) -> None:
        if time.monotonic() > deadline:
            raise OutOfTime

    return replace(call, pace=pace, is_timed=math.isfinite(seconds))


def start(call: Call) -> Response[str]:
    store, who, event = call.store, call.who, call.event
    job = Job(
        team=who.team, path=event.path, member_id=who.member_id, role=who.role, ttl=store.clock() + LIFE
    )
    job.scopes, job.makers = who.scope_list, sorted(who.makers)
    store.table.write(Put(job))
    # Without the headers, which hold the token.
    request = {name: event.get(name) for name in ("rawPath", "rawQueryString", "queryStringParameters")}
    context = {"http": {"method": event.http_method}, "stage": event.request_context.stage}
    request |= {"requestContext": context, "headers": {}, "isBase64Encoded": event.is_base64_encoded}
    if event.body:  # it may be larger than an event may be
        objects.answers(store, who.team).put(f"{job.id}.body", event.body.encode())
    order = {"team": who.team, "id": job.id, "request": request, "has_body": bool(event.body)}
    functions.send(store, FUNCTION, order)
    return _progress(call, job)


def follow(call: Call, id: str) -> Response[str] | dict[str, Any]:
    """The job's progress, or the reply that it has left. Only for the member who asked, in the role that they had."""
    store, who = call.store, call.who
    require(who, "files:read", None, store.clock())
    deadline = time.monotonic() + (0 if _is_async(call) else WAIT_SECONDS)
    while True:
        job = store.table.get(Job.at(who.team, id))
        is_theirs = job and (job.member_id, job.role, job.path) == (who.member_id, who.role, call.event.path)
        if not (job and is_theirs and store.clock() < job.ttl):
            raise NotFound("there is no such job, or it has stopped or expired; ask again without `job`")
        if job.is_done and (reply := objects.answers(store, who.team).get(job.id)):
            return dict(json.loads(reply))
        if time.monotonic() >= deadline:
            return _progress(call, job)
        time.sleep(1)


def work(
    store: Store,
    order: Mapping[str, Any],
    seconds: float,
    reply_to: Callable[[Call], dict[str, Any]],
) -> None:
    """Answers the request that `start` sent. Safe to repeat."""
    job = store.table.get(Job.at(order["team"], order["id"]))
    if not job or job.is_done:
        return
    found, reported = 0, time.monotonic()
    deadline = reported + seconds - SPARE_SECONDS_OF_A_JOB

    def report(*actions: Any) -> None:
        store.table.write(
            Update(job.place(), [Job.records.set(found), Job.ttl.set(store.clock() + LIFE), *actions])
        )

    def pace(more: int) -> None:
        nonlocal found, reported
        found += more
        if time.monotonic() >= reported + REPORT_SECONDS:
            reported = time.monotonic()
            report()
        if time.monotonic() > deadline:
            raise LimitExceeded("that takes longer than a job may; ask for a shorter span of dates")

    scopes = None if job.scopes is None else frozenset(job.scopes)
    asker = Principal(job.team, job.member_id, job.role, scopes, frozenset(job.makers))
    folder = objects.answers(store, job.team)
    body = folder.get(f"{job.id}.body") if order.get("has_body") else None
    request = {**order["request"], "body": body and body.decode()}
    reply = reply_to(Call(store, APIGatewayProxyEventV2(request), pace, asker=asker))
    folder.put(job.id, json.dumps(reply).encode())
    report(Job.is_done.set(True))


def _is_async(call: Call) -> bool:
    return "respond-async" in call.event.headers.get("prefer", "")


def _progress(call: Call, job: Job) -> Response[str]:
    response = answer(Progress(job=job.id, records=job.records), 202 if _is_async(call) else 303)
    response.headers["Location"] = f"?job={job.id}"
    return response
