"""Records as a file."""

from tempfile import TemporaryFile
from typing import Annotated, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from postroom.api.files import AsJson, Redirect, answer_file
from postroom.api.jobs import UNDER_WAY
from postroom.api.record_filters import Filters, excerpts
from postroom.api.router import Call, route
from postroom.api.routes.handovers import hand_over_as_file
from postroom.api.shapes import Label
from postroom.errors import InvalidInput
from postroom.invoices import register_files
from postroom.payables.register_entries import WholeEntries


@route("GET", "/records/export", other=UNDER_WAY)
def export_records(
    call: Call,
    filters: Filters,
    format: Literal["csv", "jsonl", "xlsx", "datev", "xero"] = "csv",
    rows: Annotated[Label | None, Query(description="One row for each item of this list.")] = None,
    redirect: Redirect = True,
    as_json: AsJson = False,
) -> Response[bytes] | Response[str]:
    """The records as one file, oldest first

    For a file of over 4.5 MB, the answer is a redirect to a short-lived address in S3.

    `datev` and `xero` give a ZIP, and hand its records over: the next holds only what is new. A client that may
    send a request twice should use `POST /handovers`.
    """
    if format == "datev" or format == "xero":
        if rows:
            raise InvalidInput(f"`rows` is not for {format}, which has a row for each tax rate")
        return hand_over_as_file(call, filters, format, redirect=redirect, as_json=as_json)
    entries = WholeEntries(call.store, call.who.team, excerpts(call, filters, whole=True), call.pace)
    with TemporaryFile() as file:
        register_files.write_into(file, entries, format, rows)
        media_type = register_files.MEDIA_TYPES[format]
        return answer_file(call, file, f"records.{format}", media_type, redirect=redirect, as_json=as_json)
