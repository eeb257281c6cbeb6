"""Something that a reader wants a person to see before an invoice is paid."""

from typing import NamedTuple


class Doubt(NamedTuple):
    code: str
    message: str
    field: str = ""
    holds: bool = True
