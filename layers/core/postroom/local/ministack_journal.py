"""Makes ministack keep its state through a kill or a power cut. By itself it saves only at a clean stop.

- Each request's changes to the table are one line of a journal, which a start plays over the last snapshot.
- An object's bytes and its metadata are synced, and replace the old ones together.
- Everything else is saved when a deployment has ended, and at a stop, but never half deployed.

Like `patched_ministack.py`, it runs in the emulator's own environment. `state_folder.py` tidies up before a start.
"""

import asyncio
import json
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ministack import app
from ministack.core import persistence
from ministack.services import cloudformation, dynamodb, s3, stepfunctions

SERVICES = Path(persistence.STATE_DIR)
SYNC_SECONDS = 0.5
LONGEST_JOURNAL = 64 * 1024 * 1024
DEPLOYED = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "DELETE_COMPLETE")


def _stage(path: Path, content: bytes) -> Path:
    staged = Path(f"{path}.tmp")
    with open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return staged


def _replace_together(files: dict[Path, bytes]) -> None:
    for staged in [_stage(path, content) for path, content in files.items()]:
        staged.replace(staged.with_suffix(""))


class Journal:
    """A log of the table's changes. A line holds whole items, so replaying it over a later snapshot is harmless."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("ab", buffering=0)
        self._touched: deque[tuple[Any, str, str]] = deque()
        self._unsynced = False

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def play(self) -> None:
        tables = {table["TableArn"]: table for table in dynamodb._tables.all_values()}
        with self._path.open("rb") as lines:
            for line in lines:
                try:
                    changes = json.loads(line)
                except ValueError:
                    break  # cut short, so it was never answered
                for arn, pk, sk, item in changes:
                    if arn in tables and item:
                        dynamodb._set_item(tables[arn], pk, sk, item)
                    elif arn in tables:
                        dynamodb._remove_item(tables[arn], pk, sk)

    def watch(self, change: Callable[..., Any]) -> Callable[..., Any]:
        def watched(table: Any, pk: str, sk: str, *item: Any) -> Any:
            self._touched.append((table, pk, sk))
            return change(table, pk, sk, *item)

        return watched

    def append(self) -> None:
        touched = [self._touched.popleft() for _ in range(len(self._touched))]
        changes = [
            [table["TableArn"], pk, sk, table["items"].get(pk, {}).get(sk)] for table, pk, sk in touched
        ]
        if changes:
            self._file.write(json.dumps(changes).encode() + b"\n")
            self._unsynced = True

    def sync(self) -> None:
        if self._unsynced:
            self._unsynced = False
            os.fsync(self._file.fileno())

    def empty(self) -> None:
        folder = os.open(SERVICES, os.O_RDONLY)
        os.fsync(folder)  # so that the snapshot is there before the journal is gone
        os.close(folder)
        self._file.truncate(0)
        os.fsync(self._file.fileno())


def _stacks() -> list[tuple[str, str]]:
    return [
        (stack["StackStatus"], f"{stack['StackId']} {stack.get('LastUpdatedTime')}")
        for stack in cloudformation._stacks.all_values()
    ]


def _settled() -> bool:
    return all(status in DEPLOYED for status, _ in _stacks())


def _state_of(get_state: Callable[[], Any]) -> Any:
    """Calls `get_state` again until no other thread, of an execution or a function, changes it mid-copy."""
    while True:
        try:
            return get_state()
        except RuntimeError as error:
            if "during iteration" not in str(error):
                raise


def _without_running_executions() -> Any:
    """Step Functions' state without running executions, which would come back as failed. Their runs restart."""
    state = stepfunctions.get_state()
    executions = state["executions"]._data
    for key in [key for key, execution in executions.items() if execution["status"] == "RUNNING"]:
        del executions[key]
    return state


def _snapshot(journal: Journal, *only: str) -> None:
    services = app._build_persistence_save_dict() | {"stepfunctions": _without_running_executions}
    files = {}
    # The stacks go last, which is how a start tells that all are staged.
    for name in only or sorted(services, key=lambda name: name == "cloudformation"):
        if (state := _state_of(services[name])) is not None:
            saved = {"__ministack_format__": persistence._state_format_version(name), "payload": state}
            files[SERVICES / f"{name}.json"] = json.dumps(saved, default=persistence._json_default).encode()
    _replace_together(files)
    journal.empty()


def _journal_the_table(journal: Journal) -> None:
    dynamodb._set_item = journal.watch(dynamodb._set_item)
    dynamodb._remove_item = journal.watch(dynamodb._remove_item)
    handle = dynamodb.handle_request

    async def journalled(*request: Any) -> Any:
        reply = await handle(*request)
        journal.append()
        if journal.size > LONGEST_JOURNAL and _settled():
            _snapshot(journal, "dynamodb")
        return reply

    def keep_syncing() -> None:
        while True:
            time.sleep(SYNC_SECONDS)
            journal.sync()

    dynamodb.handle_request = journalled
    threading.Thread(target=keep_syncing, daemon=True).start()


def _write_objects_whole(journal: Journal) -> None:
    persist = s3._persist_object
    pending = threading.local()

    def write(path: str, content: Any, *, text: bool = False) -> None:
        files = {Path(path): content.encode() if text else content}
        if getattr(pending, "files", None) is None:
            _replace_together(files)
        else:
            pending.files |= files

    def persist_whole(bucket: str, *rest: Any) -> None:
        if bucket in s3._bucket_notifications:
            journal.sync()  # the ticket that says whose it is
        pending.files = {}
        try:
            persist(bucket, *rest)
            _replace_together(pending.files)
        finally:
            pending.files = None

    s3._atomic_write, s3._persist_object = write, persist_whole


def _save_deployments(journal: Journal) -> None:
    handle, saved = cloudformation.handle_request, _stacks()

    async def saving(*request: Any) -> Any:
        nonlocal saved
        reply = await handle(*request)
        if _stacks() != saved and _settled():
            saved = _stacks()
            _snapshot(journal)
        return reply

    cloudformation.handle_request = saving


def keep_state(end: Callable[[], None]) -> None:
    """Turns saving on. `end` is called right after the last save, with no request between, so no run fails."""
    SERVICES.mkdir(exist_ok=True)
    journal, load = Journal(SERVICES / "dynamodb.journal"), app._load_persisted_state

    def stop() -> None:
        try:
            journal.sync()
            if _settled():
                _snapshot(journal)
        finally:
            end()

    def load_and_watch() -> None:
        load()
        if journal.size:
            journal.play()
            _snapshot(journal, "dynamodb")
        _journal_the_table(journal)
        _write_objects_whole(journal)
        _save_deployments(journal)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop)

    app._load_persisted_state = load_and_watch
