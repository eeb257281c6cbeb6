"""Answering one event: who is calling, what they sent, and what a failure looks like."""

import base64
import gc
import math
import traceback
from collections.abc import Mapping
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from postroom import errors, jsondata
from postroom.api import jobs, routes  # noqa: F401  (importing the routes declares them)
from postroom.api.body import check_values, parse_body
from postroom.api.router import JSON, PUBLIC_PATHS, Call, answer, openapi_document, resolver, route
from postroom.api.shapes import Error
from postroom.storage.store import Store
from postroom.storage.table import Contended
from postroom.teams.provider import ProviderFailed
from postroom.teams.tokens import Unauthorized

logger = Logger()
# A page of rows is some 50,000 objects that soon go. By default, looking among them for cycles is a fifth of a total.
gc.set_threshold(200_000)

STATUSES: dict[type[Exception], int] = {
    Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.LimitExceeded: 413,
    Contended: 429,
    ProviderFailed: 502,
}
# Nothing that the API returns may be cached, or taken by a browser for a page.
HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
}


def is_for_api(event: Mapping[str, Any]) -> bool:
    return f"{event['rawPath']}/".startswith("/api/")


def handle(event: Mapping[str, Any], store: Store, seconds: float = math.inf) -> dict[str, Any]:
    """What cannot be read in `seconds` goes on as a job."""
    call = Call(store, APIGatewayProxyEventV2({**event, "rawPath": event["rawPath"].rstrip("/")}))
    return reply_to(jobs.in_time(call, seconds))


def reply_to(call: Call) -> dict[str, Any]:
    try:
        reply = _resolve(call)
    except Exception as error:
        # What goes wrong within a route comes to `_failure` through the resolver instead.
        reply = _as_reply(_failure(error))
    return reply | {"headers": HEADERS | reply["headers"]}


@route("GET", "/openapi.json", public=True)
def get_openapi(call: Call) -> Any:
    """This document"""
    return openapi_document()


def _resolve(call: Call) -> dict[str, Any]:
    event = call.event
    if event.path not in PUBLIC_PATHS:
        logger.append_keys(team=call.who.team, member=call.who.member_id)
    check_values([event.path, event.query_string_parameters], "the address")
    if event.http_method == "GET" and (job := event.query_string_parameters.get("job")):
        found = jobs.follow(call, job)
        return _as_reply(found) if isinstance(found, Response) else found
    sent = event.body or ""
    body = parse_body(
        base64.b64decode(sent) if event.is_base64_encoded else sent.encode(errors="surrogatepass")
    )
    # The body is JSON whatever it is declared to be: `curl -d` calls it a form.
    headers = {**{name.lower(): value for name, value in event.headers.items()}, "content-type": JSON}
    plain = {**event.raw_event, "headers": headers, "body": jsondata.dumps(body), "isBase64Encoded": False}
    resolver.context["call"] = call
    return resolver.resolve(plain, None)  # type: ignore[arg-type]


def _as_reply(response: Response[str]) -> dict[str, Any]:
    return {"statusCode": response.status_code, "headers": response.headers, "body": response.body}


def _failure(error: Exception) -> Response[str]:
    if isinstance(error, RequestValidationError):
        error = errors.InvalidInput("; ".join(map(_sentence, error.errors()[:5])))
    if not isinstance(error, errors.PostroomError):
        # Its message may quote a document, so the log has only its kind and where it was raised.
        logger.error(
            "a request failed", kind=type(error).__name__, frames=traceback.format_tb(error.__traceback__)
        )
        return answer(Error(code="internal", message="something went wrong; the API's log says where"), 500)
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    response = answer(Error(code=error.code, message=str(error).encode(errors="replace").decode()), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _no_route(_: Exception) -> Response[str]:
    event = resolver.current_event
    return _failure(
        errors.NotFound(f"there is no route {event.http_method} {event.path}; see /api/openapi.json")
    )


def _sentence(problem: Mapping[str, Any]) -> str:
    where = ".".join(map(str, problem["loc"][1:])) or "the body"
    if problem["type"] == "extra_forbidden":
        return f"{where}: there is no such field"
    return f"{where}: {problem['msg'].removeprefix('Value error, ').replace('Input should be', 'expected')}"


resolver.exception_handler(Exception)(_failure)
resolver.exception_handler(jobs.OutOfTime)(lambda _: jobs.start(resolver.context["call"]))
resolver.not_found(_no_route)
