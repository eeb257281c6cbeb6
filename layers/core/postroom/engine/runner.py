"""Following a plan in this process, with the same wrapper and retries as the state machine."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from postroom.engine import steps
from postroom.engine.folder_host import FolderHost
from postroom.engine.host import Host
from postroom.engine.manifest import Manifest
from postroom.engine.plan import RETRIES
from postroom.engine.pool import side_by_side
from postroom.engine.workflow import Workflow
from postroom.inference import Inference, ModelBusy, SpendCapReached
from postroom.translation.memory import TranslationMemory

R = TypeVar("R")
Sleep = Callable[[float], None]
RECORDED_FAILURES = (steps.StepFailed, steps.StepError, steps.StepTimeout, ModelBusy, SpendCapReached)


def run_file(
    workflow: Workflow,
    source: Path | str,
    out: Path | str,
    *,
    inference: Inference | None = None,
    memory: TranslationMemory | None = None,
    sleep: Sleep = time.sleep,
    pages: str = "",
) -> Manifest:
    """Run a workflow on one file, writing into the folder `out`. The manifest says how it ended.

    A file of several documents gives its `parts`, each to be run in turn. `pages` divides it by hand.
    """
    host = FolderHost(
        Path(source), Path(out), workflow.name, inference or Inference.from_environment(), memory, pages=pages
    )
    with suppress(*RECORDED_FAILURES):
        follow(workflow, host, sleep)
    return host.close()


def follow(workflow: Workflow, host: Host, sleep: Sleep = time.sleep) -> None:
    progress = _retried(partial(steps.probe, workflow, host), sleep)
    for step in workflow.plan.steps:
        batches = [0] if progress.runs[step.name] else []
        if step.fans_out:
            batches = _retried(partial(steps.split, workflow, host, progress, step.name), sleep)
            progress.batches[step.name] = batches
        calls = [partial(steps.perform, workflow, host, progress, step.name, batch) for batch in batches]
        side_by_side(partial(_retried, sleep=sleep), calls, steps.local_width(workflow.module_of(step)))


def _retried(call: Callable[[], R], sleep: Sleep) -> R:
    tries: Counter[str] = Counter()
    while True:
        try:
            return call()
        except RECORDED_FAILURES as error:
            policy = next((each for each in RETRIES if each.error == type(error).__name__), None)
            if policy is None or tries[policy.error] == policy.retries:
                raise
            sleep(policy.first_wait * policy.backoff ** tries[policy.error])
            tries[policy.error] += 1
