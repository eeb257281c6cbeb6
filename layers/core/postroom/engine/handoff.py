"""What passes between steps: results go through the host, and only `Progress` through the state machine."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from postroom import jsondata
from postroom.engine.entity import ENTITY_TYPES, Enrichment, Entity, Output
from postroom.engine.host import Host
from postroom.engine.manifest import Work
from postroom.engine.units import Outcome, pack_entity, unpack_entity
from postroom.formats.facts import Facts

# It begins each stored name. During a deploy, older code then finds no result, and the run starts over.
FORMAT = 2


class Progress(BaseModel):
    """Counts and booleans, never a document's content."""

    model_config = ConfigDict(defer_build=True)

    format: int = 1  # of the results when the execution began
    plan: str
    facts: Facts
    runs: dict[str, bool]
    batches: dict[str, list[int]] = {}


class Handoff:
    def __init__(self, host: Host, progress: Progress) -> None:
        self._host, self._progress = host, progress

    def settle(self, step: str, batch: int, outcome: Outcome, *, starved: bool) -> Outcome:
        """Store a batch's result, or adopt the one that an earlier try stored.

        A model may answer differently each time. Only the first answer stored is published and passed on.
        """
        content = {
            "work": outcome.work.model_dump(),
            "entities": outcome.entities,
            "rejected_answers": outcome.rejected_answers,
            "tainted": starved or bool(outcome.work.rejections or outcome.work.parts),
        }
        packed = jsondata.pack(content)
        stored = self._host.put(self._name("result", step, batch), packed)
        if stored == packed:
            return outcome
        first = jsondata.unpack(stored)
        return Outcome(Work.model_validate(first["work"]), first["entities"], first["rejected_answers"])

    def results(self, steps: Sequence[str]) -> tuple[list[Entity], bool]:
        """These steps' entities in order, and whether a rejection or a division held any back."""
        entities: list[Entity] = []
        tainted = False
        for stored in self._stored(steps):
            tainted |= stored["tainted"]
            entities += (
                unpack_entity(packed)
                for packed in stored["entities"]
                if not issubclass(ENTITY_TYPES[packed[0]], Output | Enrichment)
            )
        return entities, tainted

    def deal(self, step: str, batch: int, units: Sequence[Sequence[Entity]]) -> None:
        """Give a batch its own share of a fan-out, so that it need not load everyone's."""
        packed = [[pack_entity(entity) for entity in unit] for unit in units]
        self._host.put(self._name("input", step, batch), jsondata.pack(packed))

    def dealt(self, step: str, batch: int) -> list[list[Entity]]:
        packed = jsondata.unpack(self._host.get(self._name("input", step, batch)))
        return [[unpack_entity(entity) for entity in unit] for unit in packed]

    def _stored(self, steps: Sequence[str]) -> Iterator[Any]:
        for step in steps:
            for batch in self._progress.batches.get(step, [0]) if self._progress.runs[step] else []:
                yield jsondata.unpack(self._host.get(self._name("result", step, batch)))

    def _name(self, what: str, step: str, batch: int) -> str:
        return f"{FORMAT}/{self._progress.plan}/{step}/{what}-{batch}.json"
