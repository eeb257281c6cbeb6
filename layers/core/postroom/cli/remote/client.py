"""The HTTP API, as the commands call it."""

import http.client
import io
import random
import re
import secrets
import shutil
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from postroom import jsondata
from postroom.cli.remote.connection import Connection, find_connection
from postroom.cli.terminal import show_progress
from postroom.errors import Conflict, DayHasPassed, Forbidden, InvalidInput, NotFound, PostroomError

T = TypeVar("T")

TIMEOUT_SECONDS = 60
PAUSES = (0.5, 1, 2, 4, 8)
PAGE_SIZE = 200
JOB_PAUSE = 2
LOOPBACK = ("127.0.0.1", "localhost", "::1")
ERRORS = {400: InvalidInput, 401: Forbidden, 403: Forbidden, 404: NotFound, 409: Conflict}
# The gateway's throttle answers 429, and has done nothing. The function's arrives as a 5xx, like a fault,
# after which a request is sent again only if doing it twice does no harm.
THROTTLED = (429,)
PASSING = (*THROTTLED, 500, 502, 503, 504)
HARMLESS_TWICE = re.compile(r"/(uploads|explain|sign-in-codes|payments/preview)|.*/(cancel|backfill)")
STARTS_A_RUN = re.compile(r"/runs(/[^/]+/rerun)?")
# Only S3's "slow down" is sure to have stored nothing, and a second version would find its ticket spent.
NOT_STORED = (503,)


class Client:
    def __init__(self, connection: Connection | None = None) -> None:
        connection = connection or find_connection()
        self.url = connection.api_url.rstrip("/").removesuffix("/api")
        self._token = connection.token
        if not self.url.startswith(("http://", "https://")):
            raise InvalidInput(f"the API's address must start with https://, and {self.url!r} does not")
        if not (self._token.isascii() and self._token.isprintable()):
            raise InvalidInput("the token holds characters that no token has; copy it again")

    def get(self, path: str, **query: object) -> Any:
        return self._call("GET", path, query=query)

    def post(self, path: str, **body: object) -> Any:
        if STARTS_A_RUN.fullmatch(path) and body.get("idempotency_key") is None:
            body["idempotency_key"] = secrets.token_hex(16)
        return self._call("POST", path, body=given(**body))

    def put(self, path: str, **body: object) -> Any:
        return self._call("PUT", path, body=body)

    def patch(self, path: str, changes: dict[str, Any]) -> Any:
        return self._call("PATCH", path, body=changes)

    def delete(self, path: str, **query: object) -> Any:
        return self._call("DELETE", path, query=query)

    def items(self, path: str, method: str = "GET", **query: object) -> Iterator[Any]:
        """Every item of a list, fetched a page at a time."""
        cursor = None
        while True:
            page = self._call(method, path, query={"limit": PAGE_SIZE, **query, "cursor": cursor})
            yield from page["items"]
            if not (cursor := page["next"]):
                return

    def document(self, name: str) -> Any:
        """By its key or its id."""
        for found in self.get("/documents", key=name)["items"]:
            return found
        try:
            return self.get(f"/documents/{quote(name, safe='')}")
        except NotFound:
            raise NotFound(f"there is no document {name!r}; `postroom ls` lists them") from None

    def member(self, name: str) -> Any:
        """By name, in any letter case, or by id."""
        members = list(self.items("/members"))
        found = [each for each in members if name == each["id"] or name.casefold() == each["name"].casefold()]
        if len(found) > 1:
            raise InvalidInput(
                f"several members are named {name!r}; use one of {', '.join(m['id'] for m in found)}"
            )
        if not found:
            raise NotFound(f"there is no member {name!r}; `postroom member list` lists them")
        return found[0]

    def sign_in_link(self, member_id: str | None = None) -> str:
        """The code stands in the fragment, which a browser sends to no server and so to no log."""
        return f"{self.url}/#code={self.post('/sign-in-codes', member_id=member_id)['code']}"

    def upload(self, file: Path, key: str, content_type: str, visibility: str | None = None) -> str:
        """Returns the upload's id."""
        ticket = self.post("/uploads", key=key, content_type=content_type, visibility=visibility)
        headers = {**ticket["headers"], "Content-Length": str(file.stat().st_size)}
        with file.open("rb") as content:
            request = urllib.request.Request(ticket["url"], content, headers, method="PUT")
            _send(request, lambda reply: reply.read(), retry=NOT_STORED)
        return str(ticket["id"])

    def download(self, document_id: str, into: IO[bytes], version: str | None = None) -> None:
        url = self.get(f"/documents/{document_id}/content", redirect=False, version=version)["url"]
        _send(urllib.request.Request(url), lambda reply: shutil.copyfileobj(reply, into), retry=PASSING)

    def _call(
        self, method: str, path: str, *, query: dict[str, object] | None = None, body: object = None
    ) -> Any:
        status, answer = self._ask(method, path, query, body)
        while method == "GET" and status == HTTPStatus.ACCEPTED:  # a job is working it out
            show_progress(f"{answer['records']:,} records so far")
            time.sleep(JOB_PAUSE)
            status, answer = self._ask(method, path, {"job": answer["job"]}, None)
        return answer

    def _ask(self, method: str, path: str, query: dict[str, object] | None, body: object) -> tuple[int, Any]:
        spelled = urlencode(given(**query or {}), errors="replace")
        request = urllib.request.Request(
            f"{self.url}/api{quote(path, safe='/%', errors='replace')}{'?' if spelled else ''}{spelled}",
            data=None if body is None else jsondata.pack(body),
            headers={"Content-Type": "application/json", "Prefer": "respond-async"},
            method=method,
        )
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        repeatable = method != "POST" or HARMLESS_TWICE.fullmatch(path) or STARTS_A_RUN.fullmatch(path)
        retry = PASSING if repeatable else THROTTLED
        status, content = _send(request, lambda reply: (reply.status, reply.read()), retry=retry)
        try:
            return status, jsondata.loads(content) if content else None
        except ValueError:
            raise PostroomError(f"{self.url} is not a Postroom API: its answer is not JSON") from None


def given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _send(
    request: urllib.request.Request, read: Callable[[http.client.HTTPResponse], T], retry: tuple[int, ...]
) -> T:
    pauses = iter(PAUSES)
    while True:
        try:
            with _opener(urlsplit(request.full_url).hostname).open(request, timeout=TIMEOUT_SECONDS) as reply:
                return read(reply)
        except urllib.error.HTTPError as error:
            with error:
                if error.code not in retry or (pause := next(pauses, None)) is None:
                    raise _refusal(request, error) from None
            time.sleep(pause * random.uniform(1, 2))
            if isinstance(request.data, io.IOBase):
                request.data.seek(0)
        except BrokenPipeError:
            raise
        except (OSError, http.client.HTTPException) as error:
            raise PostroomError(f"cannot reach {request.host}: {getattr(error, 'reason', error)}") from None


@cache
def _opener(host: str | None) -> urllib.request.OpenerDirector:
    """A stack on this machine is never reached through a proxy."""
    return urllib.request.build_opener(urllib.request.ProxyHandler({} if host in LOOPBACK else None))


def _refusal(request: urllib.request.Request, error: urllib.error.HTTPError) -> PostroomError:
    try:
        answer = jsondata.loads(error.read())
        message, code = str(answer["message"]), answer.get("code")
    except (ValueError, KeyError, TypeError):
        message, code = f"{request.host} answered {error.code} {error.reason}", None
    if error.code in PASSING and message in ("Service Unavailable", "Too Many Requests"):
        message = f"the API is too busy ({error.code}); see whether this was done, then try again"
    return (DayHasPassed if code == DayHasPassed.code else ERRORS.get(error.code, PostroomError))(message)
