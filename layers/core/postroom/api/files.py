"""Answering with a file. One that is too large for Lambda's reply is fetched from S3."""

import base64
import secrets
from typing import IO, Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from postroom.api import jobs
from postroom.api.router import MAX_ANSWER_BYTES, Call, answer
from postroom.storage import links, objects

ZIP = "application/zip"
Redirect = Annotated[bool, Query(description="With false, a large file's address comes as JSON.")]
AsJson = Annotated[
    bool,
    Query(
        description="With true, the answer is JSON: a small file's `content` in base64, or else its `url`."
    ),
]


def answer_file(
    call: Call, file: IO[bytes], name: str, media_type: str, *, redirect: bool, as_json: bool = False
) -> Response[bytes] | Response[str]:
    """`file` is at its end."""
    size = file.tell()
    file.seek(0)
    if as_json and size <= MAX_ANSWER_BYTES // 2:
        return answer({"content": base64.b64encode(file.read()).decode()})
    if not as_json and size <= MAX_ANSWER_BYTES:
        return Response(
            200, media_type, file.read(), {"Content-Disposition": f'attachment; filename="{name}"'}
        )
    folder, name = objects.answers(call.store, call.who.team), f"{secrets.token_hex(16)}/{name}"
    folder.put(name, file)
    url = links.for_file(folder, name, jobs.LIFE)
    return (
        answer({"url": url}) if as_json or not redirect else Response(303, body="", headers={"Location": url})
    )
