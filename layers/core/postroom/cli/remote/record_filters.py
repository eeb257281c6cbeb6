"""The flags by which `postroom records`, `export` and `search` choose records."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from postroom.errors import InvalidInput

PrefixArgument = Annotated[str, typer.Argument(metavar="PREFIX", help="Such as inbox/invoices/.")]
VendorFlag = Annotated[
    str | None, typer.Option("--vendor", "--party", help="Any part of the vendor's, or other party's, name.")
]
FromFlag = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="The first date, as 2030-01-01.")
]
ToFlag = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last date.")]
StatusFlag = Annotated[
    str | None, typer.Option(help="needs_review, awaiting_approval, ready, scheduled, paid or dismissed.")
]


@dataclass(frozen=True)
class Flags:
    vendor: VendorFlag = None
    since: FromFlag = None
    until: ToFlag = None
    min_total: Annotated[str | None, typer.Option(metavar="AMOUNT", help="The lowest total.")] = None
    max_total: Annotated[str | None, typer.Option(metavar="AMOUNT", help="The highest total.")] = None
    status: StatusFlag = None
    kind: Annotated[str | None, typer.Option(help="A schema's title, such as invoice.")] = None
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="By any field; NAME.from and NAME.to give a range. Repeatable."
        ),
    ] = None
    flag: Annotated[str | None, typer.Option("--flag", metavar="CODE", help="Such as duplicate.")] = None
    uncoded: Annotated[bool, typer.Option("--uncoded", help="Those that still need an account.")] = False

    @property
    def query(self) -> dict[str, Any]:
        """Those that are given, by the API's names."""
        names = {"since": "from", "until": "to"}
        given = {names.get(name, name): value for name, value in vars(self).items() if value}
        for typed in given.pop("field", ()):
            name, _, value = typed.partition("=")
            if not value or f"field.{name}" in given:
                raise InvalidInput(f"--field {typed}: name each field once, as in po_number=PO-77")
            given[f"field.{name}"] = value
        return given
