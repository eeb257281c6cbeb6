"""Mail addresses and domains, as people type them and as they are compared."""

import re
from email.utils import getaddresses

from postroom.errors import InvalidInput

_DOMAIN = r"(?:[a-z0-9-]{1,63}\.)+[a-z0-9-]{2,63}"
_ADDRESS = re.compile(rf"[a-z0-9!#$%&'*+/=?^_`{{|}}~.-]{{1,64}}@{_DOMAIN}", re.ASCII | re.IGNORECASE)


def plain_address(text: str) -> str | None:
    """The address in lower case, or None if invalid. It is checked first: some non-ASCII letters lower to ASCII."""
    return text.lower() if len(text) <= 254 and _ADDRESS.fullmatch(text) else None


def sole_address(*headers: str) -> str | None:
    """The one address in `Mia <mia@acme.example>` or a bare address. None unless there is exactly one."""
    found = getaddresses(headers)
    return plain_address(found[0][1]) if len(found) == 1 else None


def typed_address(text: str) -> str:
    if address := sole_address(text.strip().removeprefix("mailto:")):
        return address
    raise InvalidInput("expected one mail address in ASCII, such as mia@acme.example")


def typed_domain(text: str) -> str:
    domain = text.strip().removeprefix("*").removeprefix("@").removesuffix(".")
    if not plain_address(f"a@{domain}"):
        raise InvalidInput("expected a domain in ASCII, such as acme.example or xn--mller-kva.example")
    return domain.lower()


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]
