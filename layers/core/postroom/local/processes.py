"""Child processes that never outlive the block that started them."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from postroom.errors import PostroomError

Command = Sequence[str | Path]


@contextmanager
def started(
    what: str, command: Command, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Iterator[Callable[[], str]]:
    """Run `command` beside the block. Calling the result waits for its output, and raises if it failed."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
        )

        def finish() -> str:
            failed = process.wait()
            output.seek(0)
            text = output.read().decode(errors="replace").strip()
            if failed:
                raise PostroomError(f"{what} failed:\n{last_lines(text)}")
            return text

        try:
            yield finish
        finally:
            kill_group(process)


def run(what: str, command: Command, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> str:
    with started(what, command, env, cwd) as finish:
        return finish()


def kill_group(leader: "subprocess.Popen[bytes]") -> None:
    # macOS answers "not permitted" for a group that has only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


def last_lines(text: str) -> str:
    return "\n".join(text.splitlines()[-25:])
