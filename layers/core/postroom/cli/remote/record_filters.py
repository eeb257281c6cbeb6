"""The flags by which `postroom records` and `postroom export` choose records."""

from typing import Annotated

import typer

PrefixArgument = Annotated[str, typer.Argument(metavar="PREFIX", help="Such as inbox/invoices/.")]
VendorFlag = Annotated[str | None, typer.Option(help="Any part of the vendor's name.")]
FromFlag = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="The first date, as 2030-01-01.")
]
ToFlag = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last date.")]
MinFlag = Annotated[str | None, typer.Option(metavar="AMOUNT", help="The lowest total.")]
MaxFlag = Annotated[str | None, typer.Option(metavar="AMOUNT", help="The highest total.")]
StatusFlag = Annotated[
    str | None, typer.Option(help="needs_review, awaiting_approval, ready, scheduled or dismissed.")
]
KindFlag = Annotated[str | None, typer.Option(help="A schema's title, such as invoice.")]
CodeFlag = Annotated[str | None, typer.Option("--flag", metavar="CODE", help="Such as duplicate.")]


def query(since: str | None, until: str | None, **others: str | None) -> dict[str, str]:
    return {name: value for name, value in {"from": since, "to": until, **others}.items() if value}
