"""Following a plan in this process, with the same stages and retries as the state machine."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from postroom.engine.failures import RETRIED, StepFailed
from postroom.engine.folder_host import FolderHost
from postroom.engine.handoff import Progress
from postroom.engine.host import Host
from postroom.engine.manifest import Manifest
from postroom.engine.plan import RETRIES, Step
from postroom.engine.pool import side_by_side
from postroom.engine.records import Records
from postroom.engine.stages import Try, run_batch, run_stage
from postroom.engine.steps import local_width
from postroom.engine.workflow import Workflow
from postroom.inference import Inference, SpendCapReached
from postroom.translation.memory import TranslationMemory

R = TypeVar("R")
Sleep = Callable[[float], None]


def run_file(
    workflow: Workflow,
    source: Path | str,
    out: Path | str,
    *,
    inference: Inference | None = None,
    memory: TranslationMemory | None = None,
    sleep: Sleep = time.sleep,
    pages: str = "",
    records: Records | None = None,
) -> Manifest:
    """Run a workflow on one file, writing into the folder `out`. The manifest says how it ended.

    A file of several documents gives its `parts`, each to be run in turn. `pages` divides it by hand.
    """
    host = FolderHost(
        Path(source),
        Path(out),
        workflow.name,
        inference or Inference.from_environment(),
        memory,
        pages=pages,
        records=records,
    )
    with suppress(*RETRIED, StepFailed, SpendCapReached):  # each is in the records
        follow(workflow, host, sleep)
    return host.close()


def follow(workflow: Workflow, host: Host, sleep: Sleep = time.sleep) -> None:
    """Runs the stages in turn, as `stacks/definition.py` has the state machine do."""

    def run_map(step: Step, progress: Progress) -> None:
        calls = [partial(run_batch, workflow, host, step, n, progress) for n in progress.batches[step.name]]
        module = workflow.module_of(step)
        # With no model to wait for, translations would only contend for the interpreter.
        is_alone = module.host == "doc_translate" and not host.inference.configured
        side_by_side(partial(_retried, sleep=sleep), calls, 1 if is_alone else local_width(module))

    progress = None
    for stage in workflow.plan.stages:
        progress = _retried(partial(run_stage, workflow, host, stage, progress), sleep)
        while progress.steps_done:
            if progress.waits_for:
                run_map(workflow.plan.step(progress.waits_for), progress)
            progress = _retried(partial(run_stage, workflow, host, stage, progress), sleep)
        if stage.then:
            run_map(stage.then, progress)


def _retried(call: Callable[[Try], R], sleep: Sleep) -> R:
    tries: Counter[str] = Counter()
    while True:
        try:
            return call(Try(is_retry=bool(tries.total())))
        except RETRIED as error:
            policy = next(each for each in RETRIES if each.error == type(error).__name__)
            if tries[policy.error] == policy.retries:
                raise
            sleep(policy.first_wait * policy.backoff ** tries[policy.error])
            tries[policy.error] += 1
