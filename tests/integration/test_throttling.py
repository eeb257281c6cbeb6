"""The command, when the API's function or S3 is throttled."""

import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from postroom import jsondata
from postroom.cli.remote import client
from postroom.cli.remote.connection import Connection
from postroom.errors import PostroomError
from tests import api_caller


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY", client.RETRY.new(backoff_factor=0, backoff_jitter=0))


@pytest.fixture
def api(store, olive, monkeypatch):
    """Every other answer is lost behind a 503, after the request was acted on."""
    handle, calls = api_caller.handle, []

    def flaky(event, store):
        calls.append(result := handle(event, store))
        busy = {"statusCode": 503, "body": '{"message":"Service Unavailable"}'}
        return result | busy if len(calls) % 2 else result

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


@pytest.fixture
def server():
    """Both the API and S3. It answers with each of `statuses` in turn, and hangs up at a None."""

    class Both(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.received.append((self.path, self.headers, body))
            if status := server.statuses.pop(0):
                content = jsondata.pack({"id": "u", "url": f"{server.url}/a/../b%2Bc?s=1", "headers": {}})
                self.send_response(status)
                self.send_header("Retry-After", "0")
                self.send_header("Location", "/moved")
                self.send_header("Content-Length", len(content) + server.missing_bytes * ("s=1" in self.path))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = answer

    with HTTPServer(("127.0.0.1", 0), Both) as server:
        server.url, server.received, server.missing_bytes = f"http://127.0.0.1:{server.server_port}", [], 0
        server.client = client.Client(Connection(server.url, "token"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "status", "sent"),
    [
        ("/payments", 503, 1),
        ("/payments", None, 1),
        ("/payments", 307, 1),
        ("/payments", 429, 6),
        ("/uploads", 503, 6),
        ("/uploads", None, 1),
    ],
)
def test_how_often_a_request_is_sent(server, path, status, sent):
    server.statuses = [status] * 9
    with pytest.raises(PostroomError, match=f"answered {status}" if status else "cannot reach"):
        server.client.post(path)
    assert len(server.received) == sent


def test_a_file_is_sent_again_whole_only_when_s3_says_slow_down(server, tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"Hello.")
    server.statuses = [200, 503, 500]
    with pytest.raises(PostroomError, match="answered 500"):
        server.client.upload(file, "a.txt", "text/plain")
    assert [body for _, _, body in server.received[1:]] == [b"Hello."] * 2


def test_a_download_goes_to_the_very_address_without_the_token_and_must_be_whole(server):
    server.statuses, server.missing_bytes = [200, 200], 1
    with pytest.raises(PostroomError, match="IncompleteRead"):
        server.client.download("id", io.BytesIO())
    path, headers, _ = server.received[1]
    assert (path, headers["Authorization"]) == ("/a/../b%2Bc?s=1", None)


def test_a_redirect_is_followed_without_the_token(server):
    server.statuses = [303, 200]
    assert server.client.get("/me")["id"] == "u"
    assert [(path, headers["Authorization"]) for path, headers, _ in server.received] == [
        ("/api/me", "Bearer token"),
        ("/moved", None),
    ]


def test_the_environments_proxy_is_used_for_all_but_this_machine(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//mia:a%40b@"))
    monkeypatch.setenv("no_proxy", "")
    server.statuses = [200, 200]
    client.Client(Connection("http://postroom.invalid", "token")).get("/me")
    server.client.get("/me")
    assert [(path, headers["Proxy-Authorization"]) for path, headers, _ in server.received] == [
        ("http://postroom.invalid/api/me", "Basic bWlhOmFAYg=="),
        ("/api/me", None),
    ]
