"""The plan: a workflow as frozen data. Both runners, and EXPLAIN, read nothing else of its shape."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from postroom.engine.guards import Guard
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
class Plan:
    workflow: str
    steps: tuple[Step, ...]

    def step(self, name: str) -> Step:
        return next(step for step in self.steps if step.name == name)

    @cached_property
    def id(self) -> str:
        """A hash of the plan's shape, by which code can tell that an execution began on another plan."""
        shape = [(step.name, step.host, step.fans_out, step.input, step.named) for step in self.steps]
        return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]

    @property
    def max_batches(self) -> int:
        return min(MAX_BATCHES, MAX_BATCHES_IN_ALL // max(1, sum(step.fans_out for step in self.steps)))
