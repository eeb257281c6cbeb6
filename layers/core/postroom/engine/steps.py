"""One step: gathering its work units and arguments, and running them."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from postroom.engine import pool
from postroom.engine.context import RuntimeContext
from postroom.engine.decisions import named_options
from postroom.engine.handoff import Handoff
from postroom.engine.host import Host
from postroom.engine.manifest import Work
from postroom.engine.module import Module, cut_into_units, signature
from postroom.engine.options import option_value
from postroom.engine.outcome import Outcome
from postroom.engine.parcel import Parcel
from postroom.engine.plan import MAP_WIDTH, Step
from postroom.engine.units import run_unit
from postroom.engine.workflow import Workflow
from postroom.errors import NonRetryableError, Rejected
from postroom.formats.facts import Facts
from postroom.inference import Usage

Units = list[list[Any]]


@dataclass(frozen=True)
class StepCall:
    """One step of one run."""

    workflow: Workflow
    step: Step
    host: Host
    handoff: Handoff
    facts: Facts

    @cached_property
    def module(self) -> Module:
        return self.workflow.module_of(self.step)

    @property
    def is_shipped(self) -> bool:
        return type(self.module).__module__.startswith("postroom.")

    def dealt(self, batch: int) -> Units:
        return list(map(self._opened, self.handoff.dealt(self.step.name, batch)))

    def shares(self) -> Sequence[Units | None]:
        """The work units of each batch. A step that runs has at least one batch, so that it leaves a record.

        That one is None if rejections have left the step nothing to work on.
        """
        module, source = type(self.module), self.step.input
        items: list[Any]
        if module.initial:
            items = [self.host.scope.source]
        elif source.option:
            value = option_value(self.workflow, source.option)
            items = list(value) if isinstance(value, list | tuple) else [value]
        else:
            parcels, tainted = self.handoff.results(source.steps, signature(module).input.types)
            if tainted and not parcels:
                return [None]
            items = self._opened(parcels)
        units = cut_into_units(module, items)
        count = max(1, min(len(units), self.workflow.plan.max_batches)) if self.step.fans_out else 1
        return [units[len(units) * n // count : len(units) * (n + 1) // count] for n in range(count)]

    def run(self, units: Units | None, spent: Work) -> Outcome:
        """Runs one batch. What it asks of a model is added to `spent` at once, so a failure still shows it."""
        if units is None or (named := self._named_arguments()) is None:
            return Outcome(starved=True)
        module, services = self.module, _Services(self, spent)
        compute = module.compute or ("threads" if signature(type(module)).is_async else "inline")
        isolate = pool.in_process if compute == "processes" else pool.in_thread

        def one(items: Sequence[Any]) -> Outcome:
            return isolate(lambda via: self._run_unit(module, items, named, via), services, module.timeout)

        # A fan-out's batches already run side by side, so within one the units take turns.
        width = 1 if compute == "inline" or self.step.fans_out else local_width(module)
        whole = Outcome()
        for outcome in pool.side_by_side(one, units, width):
            whole.absorb(outcome)
        whole.work.absorb(spent)
        return whole

    def _opened(self, parcels: Sequence[Parcel]) -> list[Any]:
        return list(map(Parcel.open if self.is_shipped else Parcel.open_whole_copy, parcels))

    def _run_unit(
        self, module: Module, items: Sequence[Any], named: Mapping[str, Any], via: "_Services"
    ) -> Outcome:
        def context(rejection: Rejected | None) -> RuntimeContext:
            inference = self.host.inference.metered(via)
            return RuntimeContext(via.host, self.host.scope, inference, self.facts, rejection, via.so_far)

        return run_unit(self.step.name, module, items, named, context)

    def _named_arguments(self) -> dict[str, Any] | None:
        """The module's named arguments. None where a rejection has held one of them back."""
        module, named = self.module, named_options(self.workflow, self.step)
        for key, source in self.step.named.items():
            if source.option:
                continue
            slot = signature(type(module)).named[key]
            parcels, tainted = self.handoff.results(source.steps, slot.types)
            if tainted and not parcels:
                return None
            items = self._opened(parcels)
            if not slot.many and (len(items) > 1 or not (items or slot.optional)):
                raise NonRetryableError(
                    f"{module.kind} takes one {key}, but {' and '.join(source.steps)} gave {len(items)}"
                )
            named[key] = items if slot.many else next(iter(items), None)
        return named


class _Services:
    """What a work unit reaches outside itself. From a forked process, these calls go back over a pipe."""

    def __init__(self, call: StepCall, spent: Work) -> None:
        self.host, self._call, self._spent, self._lock = call.host, call, spent, threading.Lock()

    def admit(self) -> None:
        self.host.admit_model_call()

    def record(self, model: str, usage: Usage) -> None:
        with self._lock:
            self._spent.usage += usage
            self._spent.notes["model"] = model
        self.host.meter(model, usage)

    def so_far(self) -> Work:
        steps = [step.name for step in self._call.workflow.plan.steps]
        with self._lock:
            return self._call.handoff.work_of(steps[: steps.index(self._call.step.name)])


def local_width(module: Module) -> int:
    """How many work units run at once on one machine."""
    return module.max_in_flight or (pool.cores() if module.workload == "cpu" else MAP_WIDTH["io"])
