"""Things going wrong on the deployed stack."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from postroom.local.deploy import deploy
from postroom.runs import queue
from tests.e2e.harness import INBOX, POSTROOM, ROOT, eventually, postroom_local
from tests.scripted_model import HttpError
from tests.unit.extraction.invoices import LINES, answer

PLAIN_INVOICE = "\n".join(LINES).encode()


class Gate:
    def __init__(self, folder):
        self.folder = folder

    def hold(self, team):
        team.add_trigger("held/", workflow="held", input={"hold": {"gate": str(self.folder)}})

    def worker(self):
        """The process id of the worker that is waiting here."""
        mark = eventually(lambda: next(self.folder.glob("worker-*"), None), "a worker")
        mark.unlink()
        return int(mark.name.partition("-")[2])

    @contextmanager
    def closed(self):
        (self.folder / "open").unlink(missing_ok=True)
        for mark in self.folder.glob("worker-*"):
            mark.unlink()
        try:
            yield
        finally:
            (self.folder / "open").touch()


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate").mkdir()
    return Gate(tmp_path / "gate")


def family(*names):
    return sorted(f"held/{name}{suffix}" for name in names for suffix in ("", ".held", ".stamped"))


def slots(team):
    return queue.budget(team.store, team.name).team.running


def test_a_worker_killed_in_the_middle_of_a_step(team, gate):
    gate.hold(team)
    with gate.closed():
        team.put("held/a", b"words")
        os.kill(gate.worker(), signal.SIGKILL)
    team.succeeded_runs()
    assert (team.versions(), slots(team)) == (family("a"), set())


def test_an_execution_stopped_from_outside(team, gate):
    gate.hold(team)
    with gate.closed():
        team.put("held/a", b"words")
        gate.worker()
        (run,) = eventually(team.runs)
        team.store.step_functions.stop_execution(executionArn=team.store.execution_arn(run))
        (run,) = team.finished_runs()
    assert (run.status, run.error_code, slots(team)) == ("cancelled", "stopped", set())


def test_a_busy_model_is_waited_for(team, model):
    team.add_trigger("plain/")
    model.script(HttpError(429), HttpError(529), answer())
    team.put("plain/a.txt", PLAIN_INVOICE)
    (run,) = team.succeeded_runs()
    attempts = next(step.attempts for step in team.manifest(run).steps if step.name == "extract")
    assert ["429" in attempts[0].reason, "529" in attempts[1].reason] == [True, True]
    assert team.versions() == ["plain/a.txt", "plain/a.txt.extracted.json"]


def test_a_spend_cap_pauses_the_queue_and_fails_no_run(team, model):
    team.add_trigger("plain/")
    team.api.patch("/budget", json={"concurrency": 1}).raise_for_status()
    model.script(HttpError(429, "enforced_spend_limit_reached"))
    for name in "abc":
        team.put(f"plain/{name}.txt", PLAIN_INVOICE)
    eventually(lambda: queue.budget(team.store, team.name).paused and len(team.runs()) == 3, "the pause")
    assert ([run.status for run in team.runs()], len(model.requests)) == (["queued"] * 3, 1)
    model.script(answer())
    queue.resume(team.store, team.name)
    team.succeeded_runs(3)


def test_an_event_in_the_failure_queue_is_replayed(stack, team):
    """The trigger really fails on it, since a row that it must read is damaged."""
    table, failures = {"TableName": stack.store.table_name}, {"QueueUrl": stack.outputs["FailureQueueUrl"]}
    damaged = {"pk": {"S": f"team#{team.name}"}, "sk": {"S": "trigger#damaged"}}

    def waiting():
        found = stack.client("sqs").get_queue_attributes(**failures, AttributeNames=["All"])
        return int(found["Attributes"]["ApproximateNumberOfMessages"])

    def postroom(*words):
        command = [POSTROOM, *words, "--state", stack.state]
        return subprocess.run(command, capture_output=True, text=True)

    stack.client("dynamodb").put_item(**table, Item=damaged | {"kind": {"S": "unheard_of"}})
    team.put(f"{INBOX}a.pdf")
    eventually(waiting, "the failure queue")
    stack.client("dynamodb").delete_item(**table, Key=damaged)
    doctor = postroom("doctor", "--team", team.name, "--grace", "0")
    assert (doctor.returncode, f"{INBOX}a.pdf" in doctor.stdout, team.runs()) == (1, True, []), doctor
    assert "1 replayed, 0 left" in postroom("replay").stdout
    team.succeeded_runs()
    assert waiting() == 0


def test_a_changed_workflow_and_a_restart_while_runs_are_in_flight(tmp_path, gate):
    """The workflow lies outside the checkout, as a user's would."""
    flow = tmp_path / "held.py"
    flow.write_text((ROOT / "tests/e2e/workflows/held.py").read_text())
    listed = {"POSTROOM_WORKFLOWS": f"{flow}:Held"}
    with gate.closed(), postroom_local(tmp_path / "state", env=listed) as stack:
        team = stack.own_team()
        gate.hold(team)
        team.api.patch("/budget", json={"concurrency": 1}).raise_for_status()
        team.put("held/a", b"words")
        gate.worker()
        flow.write_text(flow.read_text().replace("first_shape", "second_shape"))
        deploy(stack.emulator, {"workflows": [f"{flow}:Held"]}, print)
        (gate.folder / "open").touch()
        (run,) = team.succeeded_runs()
        assert (run.restarts, team.manifest(run).steps[-1].name) == (1, "second_shape")

        for mark in gate.folder.iterdir():
            mark.unlink()
        for name in "bcd":
            team.put(f"held/{name}", b"words")
        gate.worker()
        eventually(lambda: len(team.runs()) == 4, "three more runs")
        assert sorted(run.status for run in team.runs()) == ["queued", "queued", "running", "succeeded"]

    with postroom_local(tmp_path / "state", env=listed) as stack:
        team = stack.own_team()
        team.succeeded_runs(4)
        assert (team.versions(), slots(team)) == (family(*"abcd"), set())
