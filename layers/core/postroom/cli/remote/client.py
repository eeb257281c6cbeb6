"""The HTTP API, as the commands call it."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

import urllib3

from postroom import jsondata
from postroom.cli.remote.connection import Connection, find_connection
from postroom.cli.terminal import show_progress
from postroom.errors import (
    AmountDiffers,
    Conflict,
    DayHasPassed,
    Forbidden,
    InvalidInput,
    NotFound,
    PostroomError,
)

TIMEOUT_SECONDS = 60
# Five repeats, over 18 to 26 seconds. Only a status is a reason for one: a request that got no answer may have
# been acted on, and so may one whose 503 has a Retry-After.
RETRY = urllib3.Retry(
    total=None,
    status=5,
    connect=False,
    read=False,
    other=0,
    allowed_methods=None,
    backoff_factor=0.6,
    backoff_jitter=2,
    raise_on_status=False,
    respect_retry_after_header=False,
)
PAGE_SIZE = 200
JOB_PAUSE = 2
LOOPBACK = ("127.0.0.1", "localhost", "::1")
ERRORS = {400: InvalidInput, 401: Forbidden, 403: Forbidden, 404: NotFound, 409: Conflict}
QUESTIONS: dict[object, type[Conflict]] = {each.code: each for each in (AmountDiffers, DayHasPassed)}
# The gateway's throttle answers 429, and has done nothing. The function's arrives as a 5xx, like a fault,
# after which a request is sent again only if doing it twice does no harm.
THROTTLED = (429,)
PASSING = (*THROTTLED, 500, 502, 503, 504)
HARMLESS_TWICE = re.compile(
    r"/(uploads|explain|sign-in-codes|payments/preview|handovers|statements.*)|.*/(cancel|backfill|paid)"
)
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
        with file.open("rb") as content, _send("PUT", ticket["url"], NOT_STORED, headers, content) as reply:
            reply.read()
        return str(ticket["id"])

    def download(self, document_id: str, into: IO[bytes], version: str | None = None) -> None:
        self.fetch(
            self.get(f"/documents/{document_id}/content", redirect=False, version=version)["url"], into
        )

    def fetch(self, url: str, into: IO[bytes]) -> None:
        """From a presigned address."""
        with _send("GET", url, PASSING, {}) as reply:
            shutil.copyfileobj(reply, into)

    def _call(
        self, method: str, path: str, *, query: dict[str, object] | None = None, body: object = None
    ) -> Any:
        status, answer = self._ask(method, path, query, body)
        while status == HTTPStatus.ACCEPTED and "job" in answer:  # a job is working it out
            show_progress(f"{answer['records']:,} records so far")
            time.sleep(JOB_PAUSE)
            status, answer = self._ask("GET", path, {"job": answer["job"]}, None)
        return answer

    def _ask(self, method: str, path: str, query: dict[str, object] | None, body: object) -> tuple[int, Any]:
        spelled = urlencode(given(**query or {}), errors="replace")
        url = f"{self.url}/api{quote(path, safe='/%', errors='replace')}{'?' if spelled else ''}{spelled}"
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "Prefer": "respond-async",
        }
        repeatable = method != "POST" or HARMLESS_TWICE.fullmatch(path) or STARTS_A_RUN.fullmatch(path)
        sent = None if body is None else jsondata.pack(body)
        with _send(method, url, PASSING if repeatable else THROTTLED, headers, sent) as reply:
            status, content = reply.status, reply.read()
        try:
            return status, jsondata.loads(content) if content else None
        except ValueError:
            raise PostroomError(f"{self.url} is not a Postroom API: its answer is not JSON") from None


def given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


@contextmanager
def _send(
    method: str,
    url: str,
    repeat_after: tuple[int, ...],
    headers: Mapping[str, str],
    body: bytes | IO[bytes] | None = None,
    redirects: int = 5,
) -> Iterator[urllib3.BaseHTTPResponse]:
    """Yields a successful answer, unread. Any other is raised as the error that it stands for."""
    address = urlsplit(url)
    # Its own connection: one that was dropped while idle would fail a request that may not be repeated.
    pools = _pools(address.scheme, address.hostname or "")
    # The pool is given the path as it is. The manager would tidy `..` out of a key, which breaks its signature.
    is_forwarded = pools.proxy and address.scheme == "http"
    try:
        with (
            pools.connection_from_url(url) as pool,
            pool.urlopen(
                method,
                url if is_forwarded else address._replace(scheme="", netloc="").geturl(),
                body,
                headers,
                retries=RETRY.new(status_forcelist=repeat_after),
                redirect=False,
                assert_same_host=False,
                timeout=TIMEOUT_SECONDS,
                preload_content=False,
                decode_content=False,
            ) as reply,
        ):
            if (onward := reply.get_redirect_location()) and method == "GET" and redirects:
                # Without the token, which is for the stack alone.
                with _send(method, urljoin(url, onward), repeat_after, {}, redirects=redirects - 1) as moved:
                    yield moved
                return
            if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
                raise _refusal(address.netloc, reply)
            yield reply
    except BrokenPipeError:
        raise
    except (OSError, urllib3.exceptions.HTTPError) as error:
        raise PostroomError(f"cannot reach {address.netloc}: {error.__cause__ or error}") from None


def _pools(scheme: str, host: str) -> urllib3.PoolManager:
    """Through the proxy that the environment names. A stack on this machine is never reached through one."""
    if host not in LOOPBACK:
        from urllib.request import getproxies, proxy_bypass

        if (proxy := getproxies().get(scheme)) and not proxy_bypass(host):
            url = proxy if "://" in proxy else f"http://{proxy}"
            login = urllib3.util.parse_url(url).auth
            headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
            return urllib3.ProxyManager(url, proxy_headers=headers)
    return urllib3.PoolManager()


def _refusal(host: str, reply: urllib3.BaseHTTPResponse) -> PostroomError:
    try:
        answer = jsondata.loads(reply.read())
        message, code = str(answer["message"]), answer.get("code")
    except (ValueError, KeyError, TypeError):
        message, code = f"{host} answered {reply.status} {reply.reason}", None
    if reply.status in PASSING and message in ("Service Unavailable", "Too Many Requests"):
        message = f"the API is too busy ({reply.status}); see whether this was done, then try again"
    return QUESTIONS[code](message) if code in QUESTIONS else ERRORS.get(reply.status, PostroomError)(message)
