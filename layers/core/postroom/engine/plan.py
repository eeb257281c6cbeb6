"""The plan: a workflow as frozen data. Both runners, and EXPLAIN, read nothing else of its shape."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from postroom.engine.guards import Guard
from postroom.engine.manifest import PROBE
from postroom.engine.module import Module, ToolName, signature

PROBE_HOST: ToolName = "doc_text"
# Step Functions runs at most 40 items of a Map at once. Eight at a time is kind to a model's rate limit.
MAP_WIDTH = {"cpu": 40, "io": 8}
# An execution's history holds 25,000 events, about 7 for each batch of a Map.
MAX_BATCHES = 500
MAX_BATCHES_IN_ALL = 2_000


@dataclass(frozen=True)
class Retry:
    """How often, and after how long, a step that fails with `error` is tried again."""

    error: str
    retries: int
    first_wait: int
    backoff: float


RETRY_BUSY = Retry("ModelBusy", retries=5, first_wait=1, backoff=2.5)
RETRY_TIMEOUT = Retry("StepTimeout", retries=1, first_wait=1, backoff=1)
RETRY_ERROR = Retry("StepError", retries=2, first_wait=1, backoff=2)
RETRIES = (RETRY_BUSY, RETRY_TIMEOUT, RETRY_ERROR)


@dataclass(frozen=True)
class Source:
    """Where an argument comes from: earlier steps' results, joined in order, or an option."""

    steps: tuple[str, ...] = ()
    option: str | None = None


@dataclass(frozen=True)
class Step:
    name: str
    field: str  # the workflow's field that holds the module
    members: tuple[type[Module], ...]  # more than one for a union
    fans_out: bool
    input: Source  # empty for an initial module
    named: Mapping[str, Source]
    requires: tuple[Guard, ...]
    forbids: tuple[Guard, ...]
    conditional: bool  # whether some facts or options can skip it

    @property
    def host(self) -> ToolName:
        return self.members[0].host

    @property
    def needs_map(self) -> bool:
        """Whether it is a Map whatever its items are."""
        return self.fans_out and all(each.spreads is Module.spreads for each in self.members)

    @property
    def width(self) -> int:
        """How many batches of a fan-out run at once."""
        return min(min(each.max_in_flight or MAP_WIDTH[each.workload], 40) for each in self.members)

    @property
    def scope(self) -> str:
        if not self.fans_out:
            return "@root"
        if self.input.option:
            return f"@each(options.{self.input.option})"
        kinds = "|".join(entity.kind for entity in signature(self.members[0]).input.types)
        return f"@children_of({'|'.join(self.input.steps)})" + (f":{kinds}" if kinds else "")


@dataclass(frozen=True)
class Stage:
    """Neighbouring steps of one Lambda, and the Map that follows them. Between two Maps it has no steps."""

    name: str
    host: ToolName
    steps: tuple[Step, ...]
    then: Step | None

    @property
    def may_pause(self) -> bool:
        return len(self.steps) > 1 or any(step.fans_out for step in self.steps)


@dataclass(frozen=True)
class Plan:
    workflow: str
    steps: tuple[Step, ...]

    def step(self, name: str) -> Step:
        return next(step for step in self.steps if step.name == name)

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """The first one begins with the probe."""
        stages: list[Stage] = []
        host: ToolName | None = PROBE_HOST
        steps: list[Step] = []
        for step in self.steps:
            if step.needs_map:
                stages.append(_stage(host or step.host, steps, step, is_first=not stages))
                host, steps = None, []
            elif host in (None, step.host):
                host, steps = step.host, [*steps, step]
            else:
                stages.append(_stage(host or step.host, steps, None, is_first=not stages))
                host, steps = step.host, [step]
        return (*stages, _stage(host, steps, None, is_first=False)) if host else tuple(stages)

    @cached_property
    def id(self) -> str:
        """A hash of the steps and what they read. Results that were stored under another are not used."""
        shape = [(step.name, step.host, step.fans_out, step.input, step.named) for step in self.steps]
        return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]

    @property
    def layout(self) -> str:
        """The id and the stages' lengths, by which code can tell that an execution began on another plan."""
        return "-".join([self.id, *(str(len(stage.steps)) for stage in self.stages)])

    @property
    def max_batches(self) -> int:
        return min(MAX_BATCHES, MAX_BATCHES_IN_ALL // max(1, sum(step.fans_out for step in self.steps)))


def _stage(host: ToolName, steps: list[Step], then: Step | None, *, is_first: bool) -> Stage:
    """It is named for the last step that every run has, or else for its first."""
    names = [step.name for step in reversed(steps) if not step.conditional] + [step.name for step in steps]
    names.append(f"split {then.name}" if then and not is_first else PROBE)
    return Stage(names[0], host, tuple(steps), then)
