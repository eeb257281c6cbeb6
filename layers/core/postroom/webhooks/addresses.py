"""Where a webhook may point. Nothing here connects, or looks a name up."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import quote, urlsplit

from postroom.errors import InvalidInput

PUBLIC_ONLY = "a webhook's address must be public and begin with https://"
# Outside it, IPv6 has ways to spell an IPv4 address that a gateway would follow.
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# A resolver takes `127.1` or `0x7f.1` for a number, so the last label begins with a letter.
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]{1,62}")
_PRIVATE_NAMES = (".localhost", ".localdomain", ".local", ".internal", ".arpa")


@dataclass(frozen=True)
class Address:
    secure: bool
    host: str
    port: int
    target: str  # the path and the query
    on_this_machine: bool

    def admits(self, resolved: str) -> bool:
        """Whether its host may stand for this IP address."""
        number = ip_address(resolved)
        return number.is_loopback if self.on_this_machine else _is_public(number)


def checked_address(url: str, *, loopback: bool) -> Address:
    """Parses a webhook's URL, and raises unless it is public HTTPS. `loopback` allows this machine, even HTTP."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").removesuffix("."), parts.port
    except ValueError:
        raise InvalidInput("the webhook's address has a host or a port that cannot be read") from None
    if parts.scheme not in ("http", "https") or not host or port == 0 or re.search(r"[\x00-\x20\x7f\\]", url):
        raise InvalidInput("a webhook's address looks like https://example.com/path, with no spaces")
    if not host.isascii():
        # Python's IDNA is the old one, which would turn straße.example into somebody else's strasse.example.
        raise InvalidInput("write the host of a webhook's address in its ASCII form, which begins with xn--")
    if "@" in parts.netloc:
        raise InvalidInput(
            "a webhook's address cannot hold a user or a password; check the signature instead"
        )
    secure = parts.scheme == "https"
    local = host == "localhost"
    public = bool(_NAME.fullmatch(host)) and not host.endswith(_PRIVATE_NAMES)
    with suppress(ValueError):
        local, public = ip_address(host).is_loopback, _is_public(ip_address(host))
    if not ((public and secure) or (local and loopback)):
        raise InvalidInput(f"{PUBLIC_ONLY}, or be on this machine" if loopback else PUBLIC_ONLY)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Address(secure, host, port or (443 if secure else 80), quote(target, "/%?&=:@+,;!$'()*"), local)


def _is_public(number: IPv4Address | IPv6Address) -> bool:
    if isinstance(number, IPv6Address) and (
        number not in _GLOBAL_UNICAST or number.sixtofour or number.teredo
    ):
        return False
    return number.is_global and not number.is_multicast
