"""Calling the API's handler as API Gateway would, on the moto store."""

import base64
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from postroom import jsondata
from postroom.api.app import handle
from postroom.catalogue.writers import Change, sortable
from postroom.intake import s3_events
from postroom.teams import bootstrap

ROOT = Path(__file__).parent.parent
INVOICE = (ROOT / "examples/invoice.pdf").read_bytes()
SAMPLE = json.loads((ROOT / "events/api-list-documents.json").read_text())
SEQUENCERS = count(1)


def event_for(method, target, headers, body=b""):
    address = urlsplit(target)
    context = {**SAMPLE["requestContext"], "http": {"method": method, "path": address.path}}
    return SAMPLE | {
        "rawPath": address.path,
        "rawQueryString": address.query,
        "queryStringParameters": dict(parse_qsl(address.query, keep_blank_values=True)),
        "headers": {name.lower(): value for name, value in headers.items()},
        "requestContext": context,
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }


@dataclass
class Reply:
    status: int
    headers: dict
    content: bytes

    @classmethod
    def of(cls, result):
        body = result["body"]
        content = base64.b64decode(body) if result.get("isBase64Encoded") else body.encode()
        return cls(result["statusCode"], result["headers"], content)

    @property
    def json(self):
        return jsondata.loads(self.content) if self.content else None


class Caller:
    """One token. `send` returns the reply; the verbs insist on success and return its JSON."""

    def __init__(self, store, token, id=None):
        self.store, self.token, self.id = store, token, id

    @classmethod
    def of(cls, store, member):
        return cls(store, bootstrap.create_token(store, member), member.id)

    def send(self, method, path, body=None, headers=None, **query):
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (headers or {})
        content = body if isinstance(body, bytes) else b"" if body is None else jsondata.pack(body)
        target = f"/api{path}?{urlencode(query)}" if query else f"/api{path}"
        return Reply.of(handle(event_for(method, target, headers, content), self.store))

    def expect(self, method, path, body=None, **query):
        reply = self.send(method, path, body, **query)
        assert reply.status < 300, (reply.status, reply.json)
        return reply.json

    def get(self, path, **query):
        return self.expect("GET", path, **query)

    def post(self, path, **body):
        return self.expect("POST", path, body)

    def patch(self, path, **body):
        return self.expect("PATCH", path, body)

    def delete(self, path, **query):
        return self.expect("DELETE", path, **query)

    def items(self, path, **query):
        page = self.get(path, **query)
        return page["items"] + (self.items(path, **query | {"cursor": page["next"]}) if page["next"] else [])

    def add(self, name, role="member"):
        member = self.post("/members", name=name, role=role)
        return Caller(self.store, self.post("/tokens", member_id=member["id"])["token"], member["id"])

    def colleague(self, name, role="admin"):
        """With a token from the operator, which this caller has not seen."""
        member = self.post("/members", name=name, role=role)
        return Caller.of(
            self.store, bootstrap.member_named(self.store, self.token.split(".")[1], member["id"])
        )

    def narrowed(self, *scopes):
        return Caller(self.store, self.post("/tokens", scopes=list(scopes))["token"], self.id)

    def upload(self, key, content=b"Hello.", content_type="text/plain", **more):
        """Returns the document's id."""
        upload = self.post("/uploads", key=key, content_type=content_type, **more)
        self.put_object(key, content, upload["headers"])
        return self.get(f"/uploads/{upload['id']}")["document_id"]

    def put_object(self, key, content, headers, principal_id="AWS:AROATHEAPI:api"):
        """The PUT, and then its event."""
        team, meta = self.token.split(".")[1], "x-amz-meta-"
        written = self.store.s3.put_object(
            Bucket=self.store.bucket,
            Key=f"{team}/{key}",
            Body=content,
            ContentType=headers.get("Content-Type", "text/plain"),
            Metadata={
                name.removeprefix(meta): value for name, value in headers.items() if name.startswith(meta)
            },
        )
        sequencer = sortable(f"{next(SEQUENCERS):X}")
        return s3_events.receive(self.store, Change(team, key, written["VersionId"], sequencer, principal_id))


@contextmanager
def serving(store):
    """The handler on a loopback port; yields its address."""

    class Gateway(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = Reply.of(handle(event_for(self.command, self.path, self.headers, body), store))
            self.send_response(reply.status)
            for name, value in {**reply.headers, "Content-Length": len(reply.content)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Gateway) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
