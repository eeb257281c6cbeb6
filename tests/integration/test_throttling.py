"""The command, when the API's function or S3 is throttled."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from postroom import jsondata
from postroom.cli.remote import client
from postroom.cli.remote.connection import Connection
from postroom.errors import PostroomError
from tests import api_caller


@pytest.fixture
def api(store, olive, monkeypatch):
    """Every other answer is lost behind a 503, after the request was acted on."""
    handle, calls = api_caller.handle, []

    def flaky(event, store):
        calls.append(result := handle(event, store))
        busy = {"statusCode": 503, "body": '{"message":"Service Unavailable"}'}
        return result | busy if len(calls) % 2 else result

    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with api_caller.serving(store) as url, monkeypatch.context() as patch:
        document = olive.upload("note.txt")
        patch.setattr(api_caller, "handle", flaky)
        yield client.Client(Connection(url, olive.token)), document


def test_what_is_safe_to_repeat_is_repeated_and_starts_one_run(api):
    api, document = api
    assert api.post("/uploads", key="a.txt")["url"]
    assert api.post("/explain", format="pdf")["steps"]
    assert api.patch(f"/documents/{document}", {"visibility": "private"})["visibility"] == "private"
    run = api.post("/runs", document_id=document)
    assert [each["id"] for each in api.items("/runs")] == [run["id"]]


def test_what_would_be_made_twice_is_not(api):
    api, _ = api
    with pytest.raises(PostroomError, match="see whether this was done"):
        api.post("/triggers", prefix="twice/")
    assert [each["prefix"] for each in api.items("/triggers")].count("twice/") == 1


def test_a_file_is_sent_again_whole_when_s3_says_slow_down(tmp_path, monkeypatch):
    received = []

    class Both(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.extend([body] if self.command == "PUT" else [])
            self.send_response(503 if len(received) == 1 else 200)
            self.end_headers()
            self.wfile.write(jsondata.pack({"id": "u", "url": url, "headers": {}}))

        do_POST = do_PUT = answer

    monkeypatch.setattr(client, "PAUSES", (0,))
    (file := tmp_path / "a.txt").write_bytes(b"Hello.")
    with HTTPServer(("127.0.0.1", 0), Both) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            client.Client(Connection(url, "token")).upload(file, "a.txt", "text/plain")
        finally:
            server.shutdown()
    assert received == [b"Hello."] * 2
