"""Waiting for uploads and runs to end."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.hints import with_hint
from postroom.cli.terminal import complain
from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

WaitFlag = Annotated[bool, typer.Option("--wait", help="Follow it to the end; exit 1 unless all succeeded.")]
TimeoutFlag = Annotated[int, typer.Option(min=1, metavar="SECONDS", help="How long --wait waits.")]
DEFAULT_TIMEOUT = 3600


class Follower:
    def __init__(self, client: "Client", timeout: int) -> None:
        self._client, self._deadline = client, time.monotonic() + timeout
        self._said: set[str] = set()

    def upload(self, id: str, *, with_runs: bool) -> Any:
        """The upload, once it is a document that the next command can name, or once its runs have ended."""
        upload = self._until(f"/uploads/{id}", lambda upload: upload["status"] != "pending")
        return (
            upload | {"runs": [each for run in upload["runs"] for each in self.with_parts(run["id"])]}
            if with_runs
            else upload
        )

    def run(self, id: str) -> Any:
        return self._until(f"/runs/{id}", lambda run: run["status"] not in ("queued", "running"))

    def with_parts(self, id: str) -> list[Any]:
        """The run, then those of the parts that it gave."""
        run = self.run(id)
        ids = [output["run_id"] for output in run["outputs"] if output.get("run_id")]
        return [run, *(each for id in ids for each in self.with_parts(id))]

    def _until(self, path: str, ended: Callable[[Any], bool]) -> Any:
        pause = 0.2
        while not ended(seen := self._client.get(path)):
            if (reason := seen.get("waiting")) and reason not in self._said:
                self._said.add(reason)
                complain(reason, "waiting")
            if time.monotonic() > self._deadline:
                raise PostroomError(f"{seen['key']} is still {seen['status']}; see `postroom runs`")
            time.sleep(pause)
            pause = min(pause * 1.3, 3)
        return seen


def outcome_of(run: Any) -> str:
    why = run["error"]["message"] if run["error"] else run["waiting"]
    return f"{run['status']}: {with_hint(why)}" if why else str(run["status"])
