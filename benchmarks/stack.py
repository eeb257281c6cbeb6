"""Load and cost on the local stack: `python -m benchmarks.stack [UPLOADS]`.

The functions report each AWS call that they make to a port on loopback, through botocore's client-side monitoring.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.release import released
from postroom.runs import queue
from stacks.needs import NEEDS
from tests.e2e.harness import FAMILY, INBOX, postroom_local

# The API is not on an upload's way, and the other two are deployed only for own workflows or an embedding model.
FUNCTIONS = [name for name in NEEDS if name not in ("api", "custom_step", "meanings")]
SAMPLES = 5
# List prices in us-east-1, in dollars.
TRANSITION, INVOCATION, GIGABYTE_SECOND = 25e-6, 0.2e-6, 16.6667e-6
S3_WRITE, S3_READ, WRITE_UNIT, READ_UNIT = 5e-6, 0.4e-6, 0.625e-6, 0.125e-6
# Capacity units for a call, with its indexes: rounded up from the number and size of the items in one run's calls.
UNITS = {"TransactWriteItems": 10, "PutItem": 2, "UpdateItem": 2, "DeleteItem": 2, "BatchWriteItem": 25}
READ_UNITS = 6
SECONDS_A_CALL = 0.025  # assumed, for AWS's network

Calls = Counter[tuple[str, str]]

REFUSED: Counter[str] = Counter()


def monitor(stack: Any) -> Calls:
    """A count by service and operation, which grows as the functions work."""
    calls: Calls = Counter()
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
    listener.bind(("127.0.0.1", 0))

    def listen() -> None:
        while event := json.loads(listener.recv(65_536)):
            if event["Type"] == "ApiCallAttempt":
                calls[event["Service"], event["Api"]] += 1
                REFUSED[event.get("AwsException", "")] += 1

    threading.Thread(target=listen, daemon=True).start()
    reporting = {"AWS_CSM_ENABLED": "true", "AWS_CSM_PORT": str(listener.getsockname()[1])}
    for function in map(stack.function, FUNCTIONS):
        stack.client("lambda").update_function_configuration(
            FunctionName=function["FunctionName"],
            Environment={"Variables": function["Environment"]["Variables"] | reporting},
        )
    return calls


def burst(stack: Any, calls: Calls, count: int) -> tuple[float, Any]:
    """The seconds until every run has ended, and the first run."""
    team, keys = stack.new_team(), [f"{INBOX}{number}.pdf" for number in range(count)]
    calls.clear()
    REFUSED.clear()
    started = time.monotonic()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(team.put, keys))
    # The team's row is far cheaper to watch than its runs.
    while queue.budget(team.store, team.name).team.running or len(team.runs()) < count:
        time.sleep(0.5)
    runs = team.succeeded_runs(count, seconds=3_600)
    elapsed = time.monotonic() - started
    assert team.versions() == sorted(key + suffix for key in keys for suffix in ("", *FAMILY))
    time.sleep(5)  # for the last outputs' events, and the index
    return elapsed, runs[0]


def made_to(service: str, calls: Calls) -> int:
    return sum(made for (asked, _), made in calls.items() if asked == service)


def cost(states: list[tuple[str, float]], calls: Calls) -> None:
    transitions, tasks = len(states) + 2, [seconds for kind, seconds in states if kind == "Task"]
    print(f"One invoice, three locales: {transitions} transitions, with the start and the end")
    seconds = sum(tasks) + calls.total() * SECONDS_A_CALL
    triggers_and_dispatch = 1 + len(FAMILY) + 1
    dollars = {
        "Step Functions": transitions * TRANSITION,
        "Lambda": (len(tasks) + triggers_and_dispatch) * INVOCATION
        + seconds * NEEDS["doc_text"].megabytes / 1024 * GIGABYTE_SECOND,
        "S3": S3_WRITE,
        "DynamoDB": 0.0,
    }
    for (service, operation), count in calls.items():
        if service == "S3":
            dollars[service] += count * (S3_READ if operation in ("GetObject", "HeadObject") else S3_WRITE)
        elif service == "DynamoDB":
            each = UNITS[operation] * WRITE_UNIT if operation in UNITS else READ_UNITS * READ_UNIT
            dollars[service] += count * each
    print(f"{made_to('DynamoDB', calls)} DynamoDB calls and {made_to('S3', calls)} S3 calls:")
    print(", ".join(f"{operation} {count}" for (_, operation), count in sorted(calls.items())))
    parts = ", ".join(f"{name} ${1_000 * each:.2f}" for name, each in dollars.items())
    print(f"1,000 invoices: ${1_000 * sum(dollars.values()):.2f} ({parts})")


def one_invoice(stack: Any, calls: Calls) -> None:
    """Each is a new team's first, which is the dearest. The median leaves out the calls of a minute's sweep."""
    samples = []
    for _ in range(SAMPLES):
        _, run = burst(stack, calls, 1)
        samples.append((stack.states(run), calls.copy()))
    samples.sort(key=lambda sample: sample[1].total())
    cost(*samples[SAMPLES // 2])
    print(f"DynamoDB calls in all {SAMPLES} samples:", *(made_to("DynamoDB", each) for _, each in samples))


def at_the_release() -> None:
    """The release's own benchmark counts in the same way, on a stack of its own."""
    with released() as folder:
        env = os.environ | {"PYTHONPATH": f"{folder}/layers/core"}
        command = [sys.executable, "-m", "benchmarks.stack", "10"]
        said = subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout
    print("At the release:", *said.splitlines()[:3], sep="\n  ")


def main(most: int) -> None:
    with tempfile.TemporaryDirectory() as name, postroom_local(Path(name, "state")) as stack:
        calls = monitor(stack)
        burst(stack, calls, 10)  # starts the workers
        one_invoice(stack, calls)
        spent = []
        for count in (most // 10, most):
            seconds = burst(stack, calls, count)[0]
            spent.append((seconds, calls.total()))
            table, bucket = (made_to(service, calls) / count for service in ("DynamoDB", "S3"))
            print(
                f"{count} uploads at once: {count} runs and one version of each output in {seconds:.0f} s, "
                f"with {table:.0f} DynamoDB and {bucket:.0f} S3 calls a run"
            )
        print(f"Transactions that had to be tried again: {REFUSED['TransactionCanceledException']}")
        longer, dearer = (many / few for few, many in zip(*spent, strict=True))
        print(f"Ten times the uploads took {longer:.1f} times as long, and {dearer:.1f} times the calls")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
    at_the_release()
