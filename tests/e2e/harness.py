"""The deployed stack as tests use it.

`python -m tests.e2e.harness DIR` keeps one running, for `pytest --stack-state DIR`.
"""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx2

from postroom.local.access_key import AccessKey
from postroom.local.emulator import Emulator
from postroom.local.stack import DIRECT_WRITERS
from postroom.runs.manifests import manifest_of
from postroom.storage.items import Run
from postroom.storage.store import Store
from postroom.teams import bootstrap
from tests.identity_provider import identity_provider
from tests.scripted_model import ScriptedModel

ROOT = Path(__file__).parents[2]
POSTROOM = Path(sys.executable).with_name("postroom")
INVOICE = (ROOT / "examples/invoice.pdf").read_bytes()
INBOX = bootstrap.EXAMPLE_PREFIX
FAMILY = [".extracted.json", ".form.docx", ".form.es.docx", ".form.ja.docx", ".form.nl.docx"]
# Deployed beside the shipped workflows, as a user's own would be.
WORKFLOWS = [
    "examples/word_count.py:WordCount",
    "tests/e2e/workflows/bulky.py:Bulky",
    "tests/e2e/workflows/held.py:Held",
]


def eventually(look, what="it", seconds=120):
    """The first true result of `look`."""
    began = time.monotonic()
    while not (seen := look()):
        waited = time.monotonic() - began
        assert waited < seconds, f"waited {seconds} s for {what}"
        # Looking is work for the emulator too.
        time.sleep(min(0.1 + waited / 20, 2))
    return seen


def scripted_environment(model):
    return {**model.environment, "POSTROOM_WORKFLOWS": ",".join(WORKFLOWS)}


@contextmanager
def postroom_local(state, *arguments, env=None):
    """`postroom local`, once it is ready. Gives its `Stack`, whose `process` it is."""
    state.mkdir(exist_ok=True)
    (state / "stack.json").unlink(missing_ok=True)  # a killed one's would pass for this one's
    log = state / "postroom.log"
    command = [POSTROOM, "local", "--state", state, *arguments]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=os.environ | (env or {}), cwd=ROOT, stdout=output, stderr=output
        )
    try:
        eventually(lambda: (state / "stack.json").exists() or process.poll() is not None, "the stack", 900)
        assert process.poll() is None, log.read_text()
        yield Stack(state, process)
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(timeout=120)


class Stack:
    def __init__(self, state, process=None):
        self.state, self.process = state, process
        self.described = json.loads((state / "stack.json").read_text())
        self.api_url, self.outputs = self.described["api_url"], self.described["outputs"]
        self.emulator = Emulator(self.described["endpoint_url"], AccessKey.described_in(self.described))
        self.store = Store.from_outputs(self.outputs, self.emulator.session(), self.emulator.url)
        self.client = self.store.client

    def new_team(self, *, example_trigger=True):
        """Direct uploads count as its owner's."""
        owner = bootstrap.create_team(self.store, f"team-{uuid.uuid4().hex[:8]}")
        for writer in DIRECT_WRITERS:
            bootstrap.register_identity(self.store, owner, writer)
        if example_trigger:
            bootstrap.create_example_trigger(self.store, owner)
        return Team(self, owner, bootstrap.create_token(self.store, owner))

    def own_team(self):
        """The one that `postroom local` made."""
        return Team(self, bootstrap.first_owner(self.store, self.described["team"]), self.described["token"])

    def api(self, token):
        """A client for paths under /api."""
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=f"{self.api_url}/api", headers=headers, timeout=60, trust_env=False)

    def function(self, name):
        """The configuration of `trigger`, `doc_text` and so on."""
        return self.client("lambda").get_function_configuration(FunctionName=f"postroom-local-{name}")

    def log(self, name):
        events = self.client("logs").filter_log_events(
            logGroupName=self.function(name)["LoggingConfig"]["LogGroup"]
        )
        return "\n".join(event["message"] for event in events["events"])

    def history(self, run):
        pages = self.store.step_functions.get_paginator("get_execution_history")
        return pages.paginate(executionArn=self.store.execution_arn(run)).build_full_result()["events"]

    def states(self, run):
        """The type and seconds of each state that a run passed through, and of each item of its Maps.

        ministack's history leaves the items out, so each is taken to have lasted as long as its Map.
        """
        ended = self.store.step_functions.describe_execution(executionArn=self.store.execution_arn(run))
        batches, began, states = json.loads(ended["output"])["progress"]["batches"], {}, []
        for event in self.history(run):
            if details := event.get("stateEnteredEventDetails"):
                began[details["name"]] = event["timestamp"]
            elif (details := event.get("stateExitedEventDetails")) and "batch of" not in details["name"]:
                seconds = (event["timestamp"] - began[details["name"]]).total_seconds()
                states.append((event["type"].removesuffix("StateExited"), seconds))
                if states[-1][0] == "Map":
                    states += [("Task", seconds) for _ in batches[details["name"].partition(",")[0]]]
        return states


class Team:
    """Keys are relative to the team."""

    def __init__(self, stack, owner, token):
        self.store, self.owner, self.name, self.token = stack.store, owner, owner.team, token
        self.stack, self.api = stack, stack.api(token)

    def colleague(self, name):
        """The team as a new admin uses it, with a token from the operator, which the owner has not seen."""
        self.api.post("/members", json={"name": name, "role": "admin"}).raise_for_status()
        member = bootstrap.member_named(self.store, self.name, name)
        return Team(self.stack, member, bootstrap.create_token(self.store, member))

    def put(self, key, content=INVOICE, **options):
        """A plain S3 PUT. Gives the version's id."""
        return self.store.s3.put_object(**self._at(key), Body=content, **options)["VersionId"]

    def read(self, key):
        return self.store.s3.get_object(**self._at(key))["Body"].read()

    def versions(self):
        """The key of every version in the bucket, sorted: one that was written twice is there twice."""
        pages = self.store.s3.get_paginator("list_object_versions")
        found = pages.paginate(Bucket=self.store.bucket, Prefix=f"{self.name}/").search("Versions[].Key")
        return sorted(key.removeprefix(f"{self.name}/") for key in found if key)

    def add_trigger(self, prefix, **settings):
        response = self.api.post("/triggers", json={"prefix": prefix, **settings})
        assert response.is_success, response.text
        return response.json()["id"]

    def runs(self):
        """Oldest first."""
        return list(self.store.table.all(Run.of(self.name)))[::-1]

    def finished_runs(self, count=1, seconds=120):
        """Waits until there are at least `count` runs and all have ended."""

        def ended():
            runs = self.runs()
            return len(runs) >= count and all(run.finished for run in runs) and runs

        return eventually(ended, f"{count} finished runs", seconds)

    def succeeded_runs(self, count=1, seconds=120):
        runs = self.finished_runs(count, seconds)
        assert [(run.status, run.error_message) for run in runs] == [("succeeded", None)] * count
        return runs

    def manifest(self, run):
        return manifest_of(self.store, run)

    def _at(self, key):
        return {"Bucket": self.store.bucket, "Key": f"{self.name}/{key}"}


if __name__ == "__main__":
    # The servers only pick their ports here. Each pytest that attaches serves on them.
    with ScriptedModel() as server, identity_provider() as provider:
        settings = os.environ | scripted_environment(server) | provider.environment
    os.execve(POSTROOM, [POSTROOM, "local", "--state", *sys.argv[1:]], settings)
