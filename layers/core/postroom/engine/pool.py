"""Running work units inline, in threads or in processes, each within its time limit."""

import os
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

from postroom.errors import NonRetryableError, PostroomError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")
S = TypeVar("S")


class UnitTimeout(PostroomError):
    code = "timeout"

    def __str__(self) -> str:
        return f"a work unit took longer than its timeout of {self.args[0]:g} s"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(work: Callable[[T], R], items: Sequence[T], width: int) -> list[R]:
    """Maps `work` over `items` in `width` threads, keeping their order. After a failure, nothing more starts."""
    if width == 1 or len(items) <= 1:
        return [work(item) for item in items]
    failed = threading.Event()

    def guarded(item: T) -> R | None:
        if failed.is_set():
            return None
        try:
            return work(item)
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(width) as pool:
        return list(pool.map(guarded, items))  # type: ignore[arg-type]


def in_thread(work: Callable[[S], R], services: S, timeout: float | None) -> R:
    """Runs `work` with a timeout. A thread cannot be killed, so a late one is abandoned and its result unused."""
    if timeout is None:
        return work(services)
    future: Future[R] = Future()

    def target() -> None:
        try:
            future.set_result(work(services))
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    thread.join(timeout)
    if not future.done():
        raise UnitTimeout(timeout)
    return future.result()


def in_process(work: Callable[[S], R], services: S, timeout: float | None) -> R:
    """Runs `work` in a forked child, over a pipe, since Lambda has no shared memory for a process pool.

    The child's calls on `services` are carried out here, so the two never share a connection.
    """
    import multiprocessing

    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()
    child = forking.Process(target=_child, args=(work, theirs))
    child.start()
    theirs.close()
    deadline = None if timeout is None else time.monotonic() + timeout
    try:
        while ours.poll(None if deadline is None else max(0, deadline - time.monotonic())):
            verb, content = ours.recv()
            if verb != "call":
                return _opened(verb, content)  # type: ignore[no-any-return]
            path, args = content
            ours.send(_attempt(reduce(getattr, path, services), *args))  # type: ignore[arg-type]
        raise UnitTimeout(timeout)
    except EOFError:
        raise PostroomError("a worker process ended without an answer") from None
    finally:
        child.kill()
        child.join()
        ours.close()


def _child(work: Callable[[Any], Any], pipe: "Connection") -> None:
    pipe.send(_attempt(work, _Remote(pipe, threading.Lock(), ())))


class _Remote:
    def __init__(self, pipe: "Connection", lock: threading.Lock, path: tuple[str, ...]) -> None:
        self._pipe, self._lock, self._path = pipe, lock, path

    def __getattr__(self, name: str) -> "_Remote":
        return _Remote(self._pipe, self._lock, (*self._path, name))

    def __call__(self, *args: object) -> Any:
        with self._lock:
            self._pipe.send(("call", (self._path, args)))
            return _opened(*self._pipe.recv())


def _attempt(function: Callable[..., Any], *args: object) -> tuple[str, Any]:
    try:
        return "return", function(*args)
    except Exception as error:
        try:
            return "raise", pickle.loads(pickle.dumps(error))
        except Exception:
            plain = NonRetryableError if isinstance(error, NonRetryableError) else PostroomError
            return "raise", plain(f"{type(error).__name__}: {error}")


def _opened(verb: str, content: Any) -> Any:
    if verb == "raise":
        raise content
    return content
