"""Starts ministack, changed so that its Lambdas behave as AWS's do and only its owner can use it.

It runs as a script in the emulator's own environment, so it imports nothing of Postroom. It reaches into
private code, which is why ministack is pinned; tests/e2e covers each change.
"""

import hashlib
import io
import os
import re
import runpy
import shutil
import signal
import sys
import tempfile
import threading
import time
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus
from xml.sax.saxutils import unescape

from ministack import app
from ministack.core import lambda_runtime
from ministack.services import lambda_svc, s3

WORKERS_PER_FUNCTION = max(3, min(8, os.cpu_count() or 1))
RAISED = "__raised__"


def _edit_worker(old: str, new: str) -> None:
    assert lambda_runtime._PYTHON_WORKER_SCRIPT.count(old) == 1, f"ministack's worker has changed: {old}"
    lambda_runtime._PYTHON_WORKER_SCRIPT = lambda_runtime._PYTHON_WORKER_SCRIPT.replace(old, new)


def bound_workers() -> None:
    """Limits each function's workers. A burst would start a process for every event, until the machine hangs."""
    execute = lambda_svc._execute_function_warm
    slots: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(WORKERS_PER_FUNCTION))
    lock = threading.Lock()

    def in_turn(function: dict[str, Any], *arguments: Any) -> Any:
        with lock:
            slot = slots[function.get("config", function)["FunctionName"]]
        with slot:
            return execute(function, *arguments)

    lambda_svc._execute_function_warm = in_turn
    # Calls that only wait their turn would count against its limit for the account, and be dropped.
    lambda_svc._ACCOUNT_CONCURRENCY_CAP = 0


def name_errors() -> None:
    """Reports exceptions by class name. `Runtime.HandlerError` matches no Retry, and would end the worker."""
    _edit_worker(
        '{"status": "error", "error": str(e), "trace": traceback.format_exc()}',
        f'{{"status": "ok", "result": {{"{RAISED}": [type(e).__name__, str(e), traceback.format_exc()]}}}}',
    )
    execute = lambda_svc._execute_function_warm

    def named(*arguments: Any) -> Any:
        result = execute(*arguments)
        if isinstance(result["body"], dict) and RAISED in result["body"]:
            name, message, trace = result["body"][RAISED]
            body = {"errorType": name, "errorMessage": message}
            return {"body": body, "error": True, "log": f"{result['log']}\n{trace}"}
        return result

    lambda_svc._execute_function_warm = named


def hide_own_packages() -> None:
    """Hides the emulator's packages from functions, which could import one here and then fail on AWS."""
    _edit_worker(
        "def run():\n", 'def run():\n    sys.path[:] = [p for p in sys.path if "site-packages" not in p]\n'
    )


def unpack_layers_once() -> None:
    """Unpacks each layer once and gives workers its path. Each would otherwise unpack its own copy."""
    resolve = lambda_svc._resolve_layer_zip
    lock = threading.Lock()

    def note(attachment: Any) -> bytes:
        layer = resolve(attachment)
        folder = Path(tempfile.gettempdir(), f"layer-{hashlib.sha1(layer).hexdigest()}")
        with lock:
            if not folder.exists():
                zipfile.ZipFile(io.BytesIO(layer)).extractall(folder)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("where", str(folder))
        return packed.getvalue()

    lambda_svc._resolve_layer_zip = note
    line = '        _py = os.path.join(_ld, "python")\n'
    _edit_worker(line, '        _ld = open(os.path.join(_ld, "where")).read()\n' + line)


def download_versions() -> None:
    """Makes a GET of a named version honour `response-content-disposition`, so it is saved and not shown."""
    get_object = s3._get_object

    def overridden(bucket: str, key: str, headers: Any, query: Any = None) -> Any:
        reply = get_object(bucket, key, headers, query)
        if reply[0] == 200:
            s3._apply_response_overrides(reply[1], query or {})
        return reply

    s3._get_object = overridden


def encode_listed_keys() -> None:
    """Makes a list of versions honour `encoding-type`. One control character in a key would make it unreadable."""
    list_versions = s3._list_object_versions

    def encode(element: re.Match[str]) -> str:
        return f"<{element[1]}>{quote_plus(unescape(element[2]), safe='/')}<"

    def encoded(bucket: str, query: Any) -> Any:
        status, headers, body = list_versions(bucket, query)
        if status == 200 and s3._qp(query, "encoding-type", "") == "url":
            text = re.sub("<(Key|Prefix|Delimiter|KeyMarker|NextKeyMarker)>([^<]*)<", encode, body.decode())
            body = text.replace("<Name>", "<EncodingType>url</EncodingType><Name>", 1).encode()
        return status, headers, body

    s3._list_object_versions = encoded


def refuse_other_sites() -> None:
    """Refuses requests from other origins. The API and preflights need no key, so any web page could call them."""
    serve = app.app

    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        origin = dict(scope.get("headers", ())).get(b"origin")
        if origin is None or re.fullmatch(rb"http://(127\.0\.0\.1|localhost)(:\d+)?", origin):
            await serve(scope, receive, send)
        elif scope["type"] == "http":
            await send({"type": "http.response.start", "status": 403})
            await send(
                {"type": "http.response.body", "body": b"only pages on this machine may call the emulator"}
            )

    app.app = guarded


def sandbox_stored_pages() -> None:
    """Sandboxes all replies but the API's. Here S3 has the console's origin, so an upload could read its session."""
    serve = app.app

    async def sandboxed(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_with_policy(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                policy = (b"content-security-policy", b"sandbox; default-src 'none'")
                message = {**message, "headers": [*message.get("headers", ()), policy]}
            await send(message)

        is_api = scope.get("path", "").startswith("/_aws/execute-api/")
        await serve(scope, receive, send if is_api else send_with_policy)

    app.app = sandboxed


def stop_with_parent() -> None:
    """Stops the emulator when standard input closes, which it does however the parent process ends."""
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(60)
    os.killpg(0, signal.SIGKILL)


def sibling(name: str) -> dict[str, Any]:
    """What the script beside this one defines. This folder is not on the path."""
    return runpy.run_path(str(Path(__file__).with_name(name)))


def end() -> None:
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    # Workers would outlive the server.
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    bound_workers()
    name_errors()
    hide_own_packages()
    unpack_layers_once()
    download_versions()
    encode_listed_keys()
    sibling("ministack_pages.py")["page_large_indexes"]()
    sibling("ministack_guard.py")["require_key"]()
    refuse_other_sites()
    sandbox_stored_pages()
    if app.PERSIST_STATE:
        sibling("ministack_journal.py")["keep_state"](end)
    threading.Thread(target=stop_with_parent, daemon=True).start()
    try:
        app.main()
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        end()
