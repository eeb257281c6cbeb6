"""The step wrapper. Both runners do everything through these three functions.

`probe` measures the source and decides which steps run. `split` cuts a fan-out into batches. `perform` does
one batch of one step: authorize, load, run, validate, meter, publish, record.

A failure's message goes into the step's record. What is raised carries a code alone, since it reaches logs
and the state machine, and its class name selects the retry policy in `plan.RETRIES`.
"""

import hashlib
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any

from postroom.engine import pool
from postroom.engine.context import RuntimeContext
from postroom.engine.decisions import decide, named_options
from postroom.engine.entity import ENTITY_TYPES, Enrichment, Node, Output, Part
from postroom.engine.explain import Ceiling, explain, measure
from postroom.engine.handoff import FORMAT, Handoff, Progress
from postroom.engine.host import Host
from postroom.engine.manifest import PROBE, Failure, StepRecord, Work
from postroom.engine.module import Module, cut_into_units, signature
from postroom.engine.options import option_value
from postroom.engine.plan import MAP_WIDTH, Step
from postroom.engine.records import Records
from postroom.engine.units import Outcome, run_unit, unpack_entity
from postroom.engine.workflow import Workflow
from postroom.errors import NonRetryableError, PostroomError
from postroom.inference import ModelBusy, SpendCapReached, Usage

MAX_FAILURE = 4_000


class StepFailed(Exception):
    """A step failed for good, and is not retried."""


class StepError(Exception):
    """A step failed in an unforeseen way. It is retried."""


class StepTimeout(Exception):
    """A work unit passed its module's timeout. It is retried once."""


class WorkflowChanged(NonRetryableError):
    """The execution follows an older plan than the deployed code. The run must start again."""

    code = "workflow_changed"


def probe(workflow: Workflow, host: Host, ceiling: Ceiling | None = None) -> Progress:
    with recorded(host, PROBE) as record:
        host.authorize()
        needs_text = partial(workflow.needs_text, getattr(host, "records", Records()))
        record.facts = measure(host.read_source(), host.inference, needs_text)
        record.work.notes["sha256"] = hashlib.sha256(host.read_source()).hexdigest()
        record.decisions = decide(workflow, record.facts)
        if ceiling:
            ceiling.enforce(explain(workflow, record.facts, host.inference).forecast)
        runs = {decision.name: decision.outcome == "run" for decision in record.decisions}
        return Progress(format=FORMAT, plan=workflow.plan.id, facts=record.facts, runs=runs)


def split(workflow: Workflow, host: Host, progress: Progress, name: str) -> list[int]:
    """The batches of a fan-out. A step that runs has at least one, so that it always leaves a record."""
    with recorded(host, name, only_failure=True):
        step = _current_step(workflow, progress, name)
        if not progress.runs[name]:
            return []
        host.authorize()
        handoff = Handoff(host, progress)
        units, _ = _input_units(workflow, step, host, handoff)
        batches = _share_out(units, workflow.plan.max_batches)
        if len(batches) > 1 and step.input.steps:
            pool.side_by_side(
                lambda n: handoff.deal(name, n, batches[n]), range(len(batches)), MAP_WIDTH["io"]
            )
        return list(range(len(batches)))


def perform(workflow: Workflow, host: Host, progress: Progress, name: str, batch: int = 0) -> None:
    with recorded(host, name, batch) as record:
        step = _current_step(workflow, progress, name)
        if not progress.runs[name]:
            raise WorkflowChanged("the state machine is older than the guard that skips this step")
        record.batches = len(progress.batches.get(name, [0]))
        host.authorize()
        handoff = Handoff(host, progress)
        if record.batches > 1 and step.input.steps:
            units, starved = handoff.dealt(name, batch), False
        else:
            units, starved = _input_units(workflow, step, host, handoff)
            units = _share_out(units, record.batches)[batch]
        named = None if starved else _named_arguments(workflow, step, handoff)
        record.starved = named is None
        meter = _Meter(host, record.work)
        outcome = Outcome() if named is None else _run(workflow, step, units, named, progress, meter)
        outcome = handoff.settle(name, batch, outcome, starved=record.starved)
        record.work.absorb(outcome.work)
        _persist(host, name, outcome, record.work)


@contextmanager
def recorded(host: Host, step: str, batch: int = 0, *, only_failure: bool = False) -> Iterator[StepRecord]:
    """Record how the block ends, and let only a code escape."""
    record = StepRecord(step=step, batch=batch, started_at=datetime.now(UTC))
    started = time.monotonic()
    escaping: Exception | None = None
    try:
        yield record
    except Exception as error:
        record.failure, escaping = _classified(error)
    record.seconds = round(time.monotonic() - started, 3)
    if escaping or not only_failure:
        host.record(record)
    if escaping:
        raise escaping from None


def _classified(error: Exception) -> tuple[Failure, Exception]:
    if not isinstance(error, PostroomError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
        return Failure(code="error", message=f"{where}: {error}"[:MAX_FAILURE]), StepError(where)
    failure = Failure(code=error.code, message=str(error)[:MAX_FAILURE])
    for named in (ModelBusy, SpendCapReached, WorkflowChanged):
        if isinstance(error, named):
            return failure, named(error.code)
    if isinstance(error, pool.UnitTimeout):
        return failure, StepTimeout(error.code)
    return failure, (StepFailed if isinstance(error, NonRetryableError) else StepError)(error.code)


def _current_step(workflow: Workflow, progress: Progress, name: str) -> Step:
    if progress.plan != workflow.plan.id or name not in progress.runs:
        raise WorkflowChanged("the workflow was changed while this run was in flight")
    return workflow.plan.step(name)


def _input_units(
    workflow: Workflow, step: Step, host: Host, handoff: Handoff
) -> tuple[list[list[Any]], bool]:
    """The step's work units, and whether rejections have left it nothing to work on."""
    module = type(workflow.module_of(step))
    items: list[Any]
    tainted = False
    if module.initial:
        items = [host.scope.source]
    elif step.input.option:
        value = option_value(workflow, step.input.option)
        items = list(value) if isinstance(value, list | tuple) else [value]
    else:
        entities, tainted = handoff.results(step.input.steps)
        items = signature(module).input.select(entities)
    return cut_into_units(module, items), tainted and not items


def _share_out(units: Sequence[list[Any]], most: int) -> list[list[list[Any]]]:
    count = max(1, min(len(units), most))
    return [list(units[len(units) * n // count : len(units) * (n + 1) // count]) for n in range(count)]


def _named_arguments(workflow: Workflow, step: Step, handoff: Handoff) -> dict[str, Any] | None:
    """The module's named arguments. None where a rejection has held one of them back."""
    module = workflow.module_of(step)
    named = named_options(workflow, step)
    for key, source in step.named.items():
        if source.option:
            continue
        slot = signature(type(module)).named[key]
        entities, tainted = handoff.results(source.steps)
        items = slot.select(entities)
        if tainted and not items:
            return None
        if not slot.many and (len(items) > 1 or not (items or slot.optional)):
            raise NonRetryableError(
                f"{module.kind} takes one {key}, but {' and '.join(source.steps)} gave {len(items)}"
            )
        named[key] = items if slot.many else next(iter(items), None)
    return named


class _Meter:
    """Adds each model reply's usage to the step's record at once, so a step that fails later still shows it."""

    def __init__(self, host: Host, work: Work) -> None:
        self.host, self._work, self._lock = host, work, threading.Lock()

    def admit(self) -> None:
        self.host.admit_model_call()

    def record(self, model: str, usage: Usage) -> None:
        with self._lock:
            self._work.usage += usage
            self._work.notes["model"] = model
        self.host.meter(model, usage)


def _run(
    workflow: Workflow,
    step: Step,
    units: Sequence[Sequence[Any]],
    named: Mapping[str, Any],
    progress: Progress,
    meter: _Meter,
) -> Outcome:
    module = workflow.module_of(step)
    scope, inference = meter.host.scope, meter.host.inference
    compute = module.compute or ("threads" if signature(type(module)).is_async else "inline")
    isolate = pool.in_process if compute == "processes" else pool.in_thread

    def one(items: Sequence[Any]) -> Outcome:
        def work(via: _Meter) -> Outcome:
            return run_unit(
                step.name,
                module,
                items,
                named,
                lambda rejection: RuntimeContext(
                    via.host, scope, inference.metered(via), progress.facts, rejection
                ),
            )

        return isolate(work, meter, module.timeout)

    # A fan-out's batches already run side by side, so within one the units take turns.
    width = 1 if compute == "inline" or step.fans_out else local_width(module)
    whole = Outcome()
    for outcome in pool.side_by_side(one, units, width):
        whole.absorb(outcome)
    return whole


def local_width(module: Module) -> int:
    """How many work units run at once on one machine."""
    return module.max_in_flight or (pool.cores() if module.workload == "cpu" else MAP_WIDTH["io"])


def _persist(host: Host, step: str, outcome: Outcome, work: Work) -> None:
    for name, answer in outcome.rejected_answers.items():
        host.keep(name, answer)
    entities = [
        unpack_entity(packed)
        for packed in outcome.entities
        if issubclass(ENTITY_TYPES[packed[0]], Node | Enrichment | Output)
    ]
    outputs = [entity for entity in entities if isinstance(entity, Output)]
    if len({output.suffix for output in outputs}) < len(outputs):
        raise NonRetryableError(f"step {step} gives two outputs the same suffix, so one would be lost")
    if rows := _node_rows(step, [entity for entity in entities if isinstance(entity, Node)]):
        host.save_nodes(rows)
    if enrichments := [entity for entity in entities if isinstance(entity, Enrichment)]:
        host.save_enrichments(step, enrichments)
    if outcome.work.parts is not None:
        work.outputs += host.divide(step, [output for output in outputs if isinstance(output, Part)])
        outputs = [output for output in outputs if not isinstance(output, Part)]
    for output in outputs:
        work.outputs.append(host.publish(step, output))


def _node_rows(step: str, nodes: Sequence[Node]) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for node in nodes:
        row = {**node.model_dump(), "id": node.id, "kind": node.kind, "produced_by": step}
        if rows.setdefault(row["id"], row) != row:
            raise NonRetryableError(
                f"step {step} gives two different {node.kind} nodes the same {' and '.join(node.id_from)}, "
                "so one would be lost"
            )
    return list(rows.values())
