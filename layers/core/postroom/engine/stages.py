"""Running a stage, or one batch of a Map. Both runners do everything through `run_stage` and `run_batch`.

A stage is the neighbouring steps of one Lambda. The first begins with the probe, which measures the source and
decides which steps run. Each step is run, validated and metered; its result is stored only

1. after a model's answer, or a user's own module, so that neither is asked twice,
2. before an effect, so that every try publishes the same,
3. before the stage ends, pauses or is retried.

A stage pauses for a Map that it could not spare. It also pauses before a step that would otherwise have less than
its own 15 minutes or its own retries, since a Lambda call and a state have only one set of each.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from postroom.engine import pool
from postroom.engine.decisions import decide
from postroom.engine.effects import carry_out, has_effects
from postroom.engine.failures import RETRIED
from postroom.engine.handoff import Handoff, Overtaken, Progress
from postroom.engine.host import Host
from postroom.engine.journal import Journal
from postroom.engine.manifest import PROBE, Work
from postroom.engine.measuring import measure
from postroom.engine.plan import MAP_WIDTH, Stage, Step
from postroom.engine.records import Records
from postroom.engine.steps import StepCall, Units
from postroom.engine.workflow import Workflow
from postroom.formats.facts import Facts

R = TypeVar("R")
PAUSE_AFTER_SECONDS = 30


@dataclass(frozen=True)
class Try:
    is_retry: bool = False  # the state's last try failed
    looks_back: bool = False  # results may be stored already, though it is no retry


def run_stage(
    workflow: Workflow,
    host: Host,
    stage: Stage,
    progress: Progress | None,
    this: Try,
    admit: Callable[[Facts], None] = lambda _: None,
) -> Progress:
    """Goes on with the stage until it ends or pauses, and gives the next Map its batches.

    Without `progress` it begins with the probe, and `admit` may refuse the source by its facts.
    """

    def attempt(journal: Journal, this: Try) -> Progress:
        begun = progress.model_copy(deep=True) if progress else _probe(workflow, host, journal, admit)
        return _Worker(workflow, host, journal, begun, this, is_authorized=not progress).go_on(stage)

    return _from_what_stands(host, attempt, this)


def run_batch(workflow: Workflow, host: Host, step: Step, batch: int, progress: Progress, this: Try) -> None:
    def attempt(journal: Journal, this: Try) -> None:
        _Worker(workflow, host, journal, progress.model_copy(deep=True), this).do_batch(step, batch)

    _from_what_stands(host, attempt, this)


def _from_what_stands(host: Host, attempt: Callable[[Journal, Try], R], this: Try) -> R:
    while True:
        try:
            with Journal(host) as journal:
                return attempt(journal, this)
        except Overtaken:
            this = Try(this.is_retry, looks_back=True)


def _probe(workflow: Workflow, host: Host, journal: Journal, admit: Callable[[Facts], None]) -> Progress:
    with journal.entry(PROBE) as record:
        host.authorize()
        needs_text = partial(workflow.needs_text, getattr(host, "records", Records()))
        record.facts = facts = measure(host.read_source(), host.inference, needs_text)
        record.work.notes["sha256"] = sha256 = hashlib.sha256(host.read_source()).hexdigest()
        record.decisions = decide(workflow, facts)
        admit(facts)
    # At once: if a step kills the function, the run's end must still know what the run was for.
    journal.flush()
    runs = {decision.name: decision.outcome == "run" for decision in record.decisions}
    return Progress(plan=workflow.plan.id, facts=facts, sha256=sha256, runs=runs)


class _Worker:
    def __init__(
        self,
        workflow: Workflow,
        host: Host,
        journal: Journal,
        progress: Progress,
        this: Try,
        *,
        is_authorized: bool = False,
    ) -> None:
        self._workflow, self._host, self._journal, self._progress = workflow, host, journal, progress
        self._handoff = Handoff(host, progress, looks_back=this.is_retry or this.looks_back)
        self._is_retry, self._is_authorized = this.is_retry, is_authorized
        self._began, self._has_worked = time.monotonic(), False

    def go_on(self, stage: Stage) -> Progress:
        progress = self._progress
        due = [step for step in stage.steps[progress.steps_done :] if progress.runs[step.name]]
        progress.steps_done, progress.waits_for = 0, ""
        for step in due:
            self._do_step(step)
            if progress.waits_for or (step is not due[-1] and self._has_used_its_share()):
                progress.steps_done = stage.steps.index(step) + 1
                break
        if due:
            self._store(step)
        if stage.then and not progress.steps_done:
            self._give_to_map(stage.then, self._shares(stage.then) if progress.runs[stage.then.name] else [])
        return progress

    def do_batch(self, step: Step, batch: int) -> None:
        if len(self._progress.batches[step.name]) > 1 and step.input.steps:
            with self._journal.entry(step.name, batch, only_failure=True):
                self._authorize(step)
                units: Units | None = self._call(step).dealt(batch)
        else:
            units = self._shares(step, batch)[batch]
        self._perform(step, batch, units)
        self._store(step, batch)

    def _has_used_its_share(self) -> bool:
        return (self._is_retry and self._has_worked) or time.monotonic() - self._began > PAUSE_AFTER_SECONDS

    def _do_step(self, step: Step) -> None:
        try:
            shares = self._shares(step)
            if step.fans_out and self._spreads(step, shares):
                self._store(step)
                self._give_to_map(step, shares)
                self._progress.waits_for = step.name
                return
            if step.fans_out:
                self._progress.batches[step.name] = list(range(len(shares)))
            for batch, units in enumerate(shares):
                self._perform(step, batch, units)
        except RETRIED:
            with suppress(Exception):  # the step's own error says more, and a retry can work them out anew
                self._handoff.store()
            raise

    def _shares(self, step: Step, batch: int = 0) -> Sequence[Units | None]:
        with self._journal.entry(step.name, batch, only_failure=True):
            self._authorize(step)
            return self._call(step).shares()

    def _spreads(self, step: Step, shares: Sequence[Units | None]) -> bool:
        with self._journal.entry(step.name, only_failure=True):
            items = [item for units in shares for unit in units or [] for item in unit]
            return self._workflow.module_of(step).spreads(items)

    def _give_to_map(self, step: Step, shares: Sequence[Units | None]) -> None:
        batches = self._progress.batches[step.name] = list(range(len(shares)))
        if len(shares) > 1 and step.input.steps:
            with self._journal.entry(step.name, only_failure=True):
                pool.side_by_side(
                    lambda n: self._handoff.deal(step.name, n, shares[n] or []), batches, MAP_WIDTH["io"]
                )

    def _perform(self, step: Step, batch: int, units: Units | None) -> None:
        with self._journal.entry(step.name, batch) as record:
            record.batches = len(self._progress.batches.get(step.name, [0]))
            call, outcome = self._call(step), self._handoff.stored(step.name, batch)
            record.is_adopted = outcome is not None
            if outcome is None:
                self._handoff.add(step.name, batch, outcome := call.run(units, record.work))
            record.work, record.starved = Work(), outcome.starved
            record.work.absorb(outcome.work)
            if (is_lasting := has_effects(outcome)) or outcome.work.usage.calls or not call.is_shipped:
                self._handoff.store()
            carry_out(self._host, step.name, outcome, record.work)
            self._has_worked |= is_lasting or not record.is_adopted

    def _store(self, step: Step, batch: int = 0) -> None:
        with self._journal.entry(step.name, batch, only_failure=True):
            self._handoff.store()

    def _authorize(self, step: Step) -> None:
        """A shipped step has no effect but through the host, which asks for itself. A user's may have any."""
        if not (self._is_authorized and self._call(step).is_shipped):
            self._host.authorize()
        self._is_authorized = True

    def _call(self, step: Step) -> StepCall:
        return StepCall(self._workflow, step, self._host, self._handoff, self._progress.facts)
