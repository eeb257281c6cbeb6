"""What a step has made, and its form in storage."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from postroom import jsondata
from postroom.engine.manifest import Work
from postroom.engine.parcel import Parcel, pack_entity, unpack_entity


@dataclass
class Outcome:
    work: Work = field(default_factory=Work)
    parcels: list[Parcel] = field(default_factory=list)
    rejected_answers: dict[str, bytes] = field(default_factory=dict)
    starved: bool = False  # a rejection upstream left the step without input

    @property
    def is_tainted(self) -> bool:
        """Whether a rejection or a division has held entities back."""
        return self.starved or bool(self.work.rejections or self.work.parts)

    def absorb(self, other: "Outcome") -> None:
        self.work.absorb(other.work)
        self.parcels += other.parcels
        self.rejected_answers |= other.rejected_answers


def pack_outcomes(outcomes: Mapping[str, Outcome]) -> bytes:
    """One line of JSON for each."""
    lines = (
        {
            "name": name,
            "work": outcome.work.model_dump(),
            "entities": [pack_entity(parcel.open()) for parcel in outcome.parcels],
            "rejected_answers": outcome.rejected_answers,
            "tainted": outcome.is_tainted,
        }
        for name, outcome in outcomes.items()
    )
    return b"\n".join(map(jsondata.pack, lines))


def unpack_outcomes(content: bytes, name: str) -> dict[str, Outcome]:
    """The outcomes in the object `name`. One without a name has the object's."""
    outcomes = {}
    for line in map(jsondata.unpack, content.splitlines()):
        parcels = [Parcel.of(unpack_entity(packed)) for packed in line["entities"]]
        outcome = Outcome(Work.model_validate(line["work"]), parcels, line["rejected_answers"])
        outcome.starved = line["tainted"] and not outcome.is_tainted
        outcomes[line.get("name", name)] = outcome
    return outcomes
