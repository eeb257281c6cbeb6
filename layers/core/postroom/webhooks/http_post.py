"""One POST to a receiver: to an address that was checked, within a time limit, and never redirected."""

import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from postroom.errors import InvalidInput
from postroom.webhooks.addresses import Address, checked_address

SECONDS = 15  # for all of it


@dataclass(frozen=True)
class Outcome:
    status_code: int | None = None
    error: str | None = None  # never the receiver's own words
    overloaded: bool = False


def post(url: str, headers: Mapping[str, str], body: bytes, *, loopback: bool) -> Outcome:
    deadline = time.monotonic() + SECONDS
    try:
        status = _exchange(checked_address(url, loopback=loopback), headers, body, deadline)
    except InvalidInput as refusal:
        return Outcome(error=str(refusal))
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            return Outcome(error=f"the receiver did not answer within {SECONDS} seconds", overloaded=True)
        return Outcome(error=_cause(error))
    if 200 <= status < 300:
        return Outcome(status)
    redirect = ", and a redirect is not followed" if 300 <= status < 400 else ""
    return Outcome(status, f"the receiver answered {status}{redirect}", overloaded=status == 429)


def _exchange(address: Address, headers: Mapping[str, str], body: bytes, deadline: float) -> int:
    connection = (
        HTTPSConnection(address.host, address.port, context=_tls())
        if address.secure
        else HTTPConnection(address.host, address.port)
    )
    with closing(connection), _connect(address, deadline) as plain, plain.dup() as same:
        # A socket's timeout is for each read, which a receiver could stretch a byte at a time.
        cutoff = threading.Timer(deadline - time.monotonic(), _cut, [same])
        cutoff.start()
        try:
            plain.settimeout(SECONDS)
            connection.sock = (
                _tls().wrap_socket(plain, server_hostname=address.host) if address.secure else plain
            )
            connection.request("POST", address.target, body, dict(headers))
            with connection.getresponse() as response:
                return response.status
        finally:
            cutoff.cancel()


def _connect(address: Address, deadline: float) -> socket.socket:
    """Resolves the host and connects to the very IP addresses that it checked: a second look-up could differ."""
    found = sorted(socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM))  # IPv4 first
    numbers = [str(place[0]) for *_, place in found]
    if not all(map(address.admits, numbers)):
        raise InvalidInput(f"{address.host} stands for an address that is not public")
    failures = []
    for left, number in zip(range(len(numbers), 0, -1), numbers, strict=True):
        try:
            return socket.create_connection(
                (number, address.port), max(0.1, deadline - time.monotonic()) / left
            )
        except OSError as error:
            failures.append(error)
    raise failures[0]


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _cause(error: Exception) -> str:
    if isinstance(error, socket.gaierror):
        return "the receiver's name was not found"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the receiver's certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return "the receiver does not speak TLS as it should"
    if isinstance(error, OSError):
        return f"the connection failed: {error.strerror or 'it was closed without an answer'}"
    return "the receiver's answer is not HTTP"
