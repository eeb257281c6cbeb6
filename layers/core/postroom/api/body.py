"""Reading a request's JSON, within limits, so that nothing below meets text or numbers it cannot store."""

import re
from decimal import Decimal, InvalidOperation
from typing import Any

from postroom import jsondata
from postroom.errors import InvalidInput, LimitExceeded

MAX_BODY_BYTES = 2_000_000
MAX_DEPTH = 64
MAX_DIGITS = 100
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = f"the body is nested more than {MAX_DEPTH} levels deep"


def parse_body(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_BODY_BYTES:
        raise LimitExceeded(f"the body is over {MAX_BODY_BYTES:,} bytes; a file is sent as an upload")
    try:
        body = jsondata.loads(content.strip() or b"{}")
    except RecursionError:
        raise InvalidInput(_TOO_DEEP) from None
    except (ValueError, InvalidOperation) as error:
        raise InvalidInput(f"the body is not JSON in UTF-8: {error}") from None
    if not isinstance(body, dict):
        raise InvalidInput("the body must be a JSON object")
    check_values(body, "the body")
    return body


def check_values(value: object, where: str, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise InvalidInput(_TOO_DEEP)
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise InvalidInput(f"{where} holds a NUL or a lone surrogate, which is not text")
    if isinstance(value, int | Decimal) and abs(Decimal(value).adjusted()) > MAX_DIGITS:
        raise InvalidInput(f"{where} holds a number of more than {MAX_DIGITS} digits")
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            check_values(inner, where, depth + 1)
