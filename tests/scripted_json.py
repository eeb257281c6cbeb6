"""A loopback server whose answers a function gives."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def json_server(answer):
    """`answer(path, headers, body)` gives a status and JSON data."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, data = answer(
                self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
            )
            self.send_response(status)
            self.send_header("Content-Length", str(len(body := json.dumps(data).encode())))
            self.end_headers()
            self.wfile.write(body)

        do_PUT = do_DELETE = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
