"""The flags that tell a run on this machine what a stack knows of its team."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.terminal import complain
from postroom.errors import InvalidInput, UnreadableDocument

if TYPE_CHECKING:
    from postroom.engine.records import Records


@dataclass(frozen=True)
class TeamFlags:
    company: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Your company, which is never the vendor. Repeat it for other names, its VAT id or its IBAN.",
        ),
    ] = None
    vendors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Your vendors, as CSV or Excel: names, and perhaps VAT ids, IBANs and currencies.",
        ),
    ] = None

    def records(self) -> "Records | None":
        if not (self.company or self.vendors):
            return None
        from postroom.engine.folder_host import read_local
        from postroom.engine.records import Records
        from postroom.invoices.knowledge.given import recall_from
        from postroom.invoices.vendor_list import VendorList, read_vendor_list

        try:
            listed = read_vendor_list(read_local(self.vendors)) if self.vendors else VendorList([], [])
        except (InvalidInput, UnreadableDocument) as error:
            raise InvalidInput(f"{self.vendors}: {error}") from None
        for warning in listed.warnings:
            complain(f"{self.vendors}: {warning}", "warning")
        return Records(recall_from(self.company or [], listed.vendors))
