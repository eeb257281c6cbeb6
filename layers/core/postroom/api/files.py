"""Answering with a file. One that is too large for Lambda's reply is fetched from S3."""

import secrets
from typing import IO

from aws_lambda_powertools.event_handler import Response

from postroom.api import jobs
from postroom.api.router import MAX_ANSWER_BYTES, Call, answer
from postroom.storage import links, objects


def answer_file(
    call: Call, file: IO[bytes], name: str, media_type: str, *, redirect: bool
) -> Response[bytes] | Response[str]:
    """`file` is at its end."""
    size = file.tell()
    file.seek(0)
    if size <= MAX_ANSWER_BYTES:
        return Response(
            200, media_type, file.read(), {"Content-Disposition": f'attachment; filename="{name}"'}
        )
    folder, name = objects.answers(call.store, call.who.team), f"{secrets.token_hex(16)}/{name}"
    folder.put(name, file)
    url = links.for_file(folder, name, jobs.LIFE)
    return Response(303, body="", headers={"Location": url}) if redirect else answer({"url": url})
