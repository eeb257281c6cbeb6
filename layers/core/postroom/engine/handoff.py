"""What passes between steps. Results stay in memory within a stage, and go through the host between stages.

Only `Progress` goes through the state machine.

The results that are not stored yet are stored together, under the name of the first, and only if that name is free.
So two tries of a stage agree on every stored result, and on all that led to it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pydantic import BaseModel, ConfigDict

from postroom.engine.entity import Enrichment, Entity, Output
from postroom.engine.failures import WorkflowChanged
from postroom.engine.host import Host
from postroom.engine.manifest import Work
from postroom.engine.outcome import Outcome
from postroom.engine.parcel import Parcel
from postroom.formats.facts import Facts

# It begins each stored name. During a deploy, older code then finds no result, and the run starts over.
FORMAT = 2


class Progress(BaseModel):
    """Counts, names and booleans, never a document's content."""

    model_config = ConfigDict(defer_build=True)

    plan: str  # its id
    facts: Facts
    sha256: str
    runs: dict[str, bool]
    batches: dict[str, list[int]] = {}
    # For each result that was stored with an earlier one, that one's name.
    stored_with: dict[str, str] = {}
    # Of a stage that has paused: how many of its steps are done or in a Map's hands, and that Map.
    steps_done: int = 0
    waits_for: str = ""


class Overtaken(Exception):
    """Another try has stored its results first. Those stand, so this try must begin again from them."""


class Handoff:
    def __init__(self, host: Host, progress: Progress, *, looks_back: bool) -> None:
        """Unless it `looks_back`, no earlier try is expected, and one is found only by being overtaken."""
        self._host, self._progress, self._looks_back = host, progress, looks_back
        self._stored: dict[str, Outcome] = {}
        self._unstored: dict[str, Outcome] = {}

    def stored(self, step: str, batch: int) -> Outcome | None:
        """The result that an earlier try has stored. A model may answer differently each time: the first stands."""
        name = self._name(step, batch)
        if self._looks_back and not self._unstored and name not in self._stored:
            self._looks_back = self._load(name)
        return self._stored.get(name)

    def add(self, step: str, batch: int, outcome: Outcome) -> None:
        self._unstored[self._name(step, batch)] = outcome

    def store(self) -> None:
        """Stores the results that are only in memory. Raises `Overtaken`."""
        if not (first := next(iter(self._unstored), None)):
            return
        if not self._host.put(first, self._unstored):
            raise Overtaken
        self._note(first, self._unstored)
        self._unstored = {}

    def results(self, steps: Sequence[str], kinds: tuple[type[Entity], ...]) -> tuple[list[Parcel], bool]:
        """These steps' entities of these kinds, in order, and whether a rejection or a division held any back."""
        outcomes = list(self._outcomes(steps))
        parcels = (parcel for outcome in outcomes for parcel in outcome.parcels)
        wanted = (each for each in parcels if each.holds(*kinds or [Entity]))
        passed_on = [each for each in wanted if not each.holds(Output, Enrichment)]
        return passed_on, any(outcome.is_tainted for outcome in outcomes)

    def work_of(self, steps: Iterable[str]) -> Work:
        """What the probe and these steps have done and said."""
        work = Work(notes={"sha256": self._progress.sha256})
        for outcome in self._outcomes(steps):
            work.absorb(outcome.work)
        return work

    def deal(self, step: str, batch: int, units: Sequence[Sequence[Entity]]) -> None:
        """Gives a batch its own share of a fan-out, so that it need not load everyone's."""
        shares = {str(n): Outcome(parcels=list(map(Parcel.of, unit))) for n, unit in enumerate(units)}
        self._host.put(self._name(step, batch, "share"), shares)

    def dealt(self, step: str, batch: int) -> list[list[Parcel]]:
        shares = self._host.get(self._name(step, batch, "share"))
        if shares is None:
            raise WorkflowChanged("the batch was given no share; the state machine may lack a stage")
        return [unit.parcels for unit in shares.values()]

    def _outcomes(self, steps: Iterable[str]) -> Iterator[Outcome]:
        for step in filter(self._progress.runs.get, steps):
            for name in (self._name(step, batch) for batch in self._progress.batches.get(step, [0])):
                if name not in self._unstored and name not in self._stored:
                    self._load(name)
                if not (outcome := self._unstored.get(name) or self._stored.get(name)):
                    raise WorkflowChanged("an earlier step has left no result; the state machine may lack it")
                yield outcome

    def _load(self, name: str) -> bool:
        first = self._progress.stored_with.get(name, name)
        self._note(first, outcomes := self._host.get(first) or {})
        return bool(outcomes)

    def _note(self, first: str, outcomes: Mapping[str, Outcome]) -> None:
        self._stored.update(outcomes)
        self._progress.stored_with |= {name: first for name in outcomes if name != first}

    def _name(self, step: str, batch: int, what: str = "result") -> str:
        return f"{FORMAT}/{self._progress.plan}/{step}/{what}-{batch}.json"
