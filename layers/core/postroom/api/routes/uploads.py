"""Putting a document in, and learning what came of it."""

from typing import Literal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.routes.triggers import Fire
from postroom.api.shapes import Answer, Key, Request, Visibility
from postroom.api.views import Run, show_runs
from postroom.intake import arrivals


class NewUpload(Request):
    key: Key = Field(description="Relative to the team. A key that exists gets a new version.")
    content_type: str | None = None
    visibility: Visibility | None = Field(
        None, description="A new document is `team` unless this says otherwise."
    )


class Upload(Answer):
    id: str
    url: str = Field(description="PUT the bytes here, once, with no Authorization header.")
    headers: dict[str, str] = Field(description="Send exactly these with the PUT.")


class Arrival(Answer):
    id: str
    key: str
    status: Literal["pending", "stored", "refused"] = Field(
        description="Pending until the bytes have come and every trigger that matches has fired."
    )
    reason: str | None = Field(description="Why it was refused.")
    document_id: str | None
    version_id: str | None
    fires: list[Fire]
    runs: list[Run]


@route("POST", "/uploads", 201)
def create_upload(call: Call, body: NewUpload) -> Upload:
    """Get a presigned PUT for one version of a document"""
    id, url, headers = arrivals.begin_upload(
        call.store, call.who, body.key, body.content_type or "", body.visibility
    )
    return Upload(id=id, url=url, headers=headers)


@route("GET", "/uploads/<id>")
def get_upload(call: Call, id: str) -> Arrival:
    """What came of one of the caller's uploads: its version, its fires and their runs"""
    arrival = arrivals.arrival_of(call.store, call.who, id)
    version = arrival.version
    return Arrival(
        id=id,
        key=arrival.key,
        status="pending" if not version else "refused" if version.refusal else "stored",
        reason=version.refusal if version else None,
        document_id=version.document_id if version and not version.refusal else None,
        version_id=version.version_id if version else None,
        fires=[Fire.model_validate(fire) for fire in arrival.fires],
        runs=show_runs(call, arrival.runs),
    )
