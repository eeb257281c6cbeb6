"""Makes ministack answer only requests that are signed with its key. By itself it answers anyone.

The key is the one in its environment. Keys that IAM or STS gave to its holder count too, since the CDK assumes roles.
Only two things need no signature: the HTTP API, which has its own tokens, and a browser's preflight.

Like `patched_ministack.py`, it runs in the emulator's own environment.
"""

import hashlib
import os
import re
import uuid
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs

from ministack import app
from ministack.core import iam_actions, iam_evaluator, lambda_runtime, router, sigv4
from ministack.services import lambda_svc

KEY_ID, SECRET = os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
NEEDS_KEY = "Sign the request (Signature Version 4) with the key in the local stack's stack.json."


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    raw_path: str
    query: dict[str, list[str]]
    headers: dict[str, str]
    body: bytes

    @property
    def service(self) -> str:
        """Where ministack would send it. Any header, and even the body, can decide that."""
        parameters = app._routing_params(self.method, self.path, self.headers, self.body, self.query)
        return str(router.detect_service(self.method, self.path, self.headers, parameters))


def _request(scope: dict[str, Any], body: bytes) -> Request:
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").lower(), sigv4.decode_header_value(raw_value)
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    query = parse_qs(scope["query_string"].decode(errors="replace"), keep_blank_values=True)
    return Request(scope["method"], scope["path"], scope["raw_path"].decode("latin-1"), query, headers, body)


def _is_for_the_api(request: Request) -> bool:
    """With another host, or nothing after the API's id, ministack would pass it to some other service."""
    return bool(
        re.match(r"/_aws/execute-api/[^/]+/", request.path)
        and re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", request.headers.get("host", ""))
    )


def _secret_of(key_id: str) -> str | None:
    # ministack also takes "test", and any account's number, for the id of its own key.
    if iam_evaluator.is_root_access_key(key_id):
        return SECRET if key_id == KEY_ID else None
    return getattr(iam_evaluator.resolve_credential(key_id), "secret_access_key", None)


def _fault(request: Request) -> str | None:
    """Why the request is refused. None if it is rightly signed."""
    # A client that the API redirects to a link still sends its token, since the host is the same.
    is_link = not request.headers.get("authorization", "").startswith("AWS4-")
    signature = (
        sigv4.parse_query_signature(request.query)
        if is_link
        else sigv4.parse_header_signature(request.headers)
    )
    if isinstance(signature, tuple) or not (secret := _secret_of(signature.access_key_id)):
        return NEEDS_KEY
    signed = (request.method, request.raw_path, request.query, request.headers, request.body)
    if not signature.signature.isascii() or sigv4.header_signature_failure(
        signature, secret, *signed, presigned=is_link
    ):
        return f"The signature does not match. {NEEDS_KEY}"
    # One of these would turn a link to upload into one that copies any object.
    added = {name for name in request.headers if name.startswith("x-amz-")}
    if added := added - set(signature.signed_headers.split(";")):
        return f"These headers are not signed: {', '.join(sorted(added))}."
    return _fault_of_link(request, signature) if is_link else _fault_of_call(request, signature)


def _fault_of_link(request: Request, signature: Any) -> str | None:
    if request.service != "s3":
        return "A presigned link is good for S3 alone."
    seconds = request.query.get("X-Amz-Expires", ["0"])[0]
    return "Request has expired" if sigv4.presigned_request_is_expired(signature.amz_date, seconds) else None


def _fault_of_call(request: Request, signature: Any) -> str | None:
    if sigv4.request_time_failure(signature):
        return "The time of the signature is too far from now."
    stated = request.headers.get("x-amz-content-sha256", "")
    if re.fullmatch("[0-9a-f]{64}", stated) and stated != hashlib.sha256(request.body).hexdigest():
        return "The body is not the one that was signed."
    return None


def _own_reply(request: Request) -> Any:
    """The reply to a request that must not reach ministack's services. None for one that may."""
    if _is_for_the_api(request):
        return None
    reply_id = str(uuid.uuid4())
    if request.method == "OPTIONS":
        # Answered here, since ministack would hand some of them to a function.
        return app._handle_options_request("OPTIONS", request.path, request.headers, request.query, reply_id)
    if fault := _fault(request):
        refusal = iam_actions.access_denied_response(
            request.service,
            "",
            "",
            reply_id,
            error_code="AccessDenied",
            message=fault,
            headers=request.headers,
        )
        return app._with_data_plane_headers(refusal, reply_id)
    return None


def _check_every_request() -> None:
    serve = app.app

    async def checked(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            await serve(scope, receive, send)
        elif scope["type"] == "http":
            await check(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def check(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if (body := await _body(receive)) is None:
            return
        if reply := _own_reply(_request(scope, body)):
            await app._send_response(send, *reply)
            return
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Any:
            return unread.pop() if unread else await receive()

        await serve(scope, receive_again, send)

    app.app = checked


async def _body(receive: Any) -> bytes | None:
    """None if the caller hung up."""
    chunks = []
    while (message := await receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)
    return None


def _give_functions_the_key() -> None:
    credentials = lambda_runtime.execution_credentials

    def keyed(config: dict[str, Any]) -> Any:
        if not app.AUTH:
            return credentials(config) | {"AWS_ACCESS_KEY_ID": KEY_ID}
        # A role's secret is a hash of this text, which anyone could work out. Only its end names the role.
        return credentials(config | {"Role": f"{SECRET}/{config['Role']}"})

    lambda_runtime.execution_credentials = lambda_svc.execution_credentials = keyed


def require_key() -> None:
    _give_functions_the_key()
    _check_every_request()
