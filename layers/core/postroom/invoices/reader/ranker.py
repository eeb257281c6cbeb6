"""Ranks candidates with one linear model, for every field that is not computed. `training/` fits its weights."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import repeat
from typing import Any, NamedTuple

from postroom.invoices.reader.cells import Spot

# A score is the log of the odds against the document's not giving the field at all.
ENOUGH, LEAD = 2.0, 2.5
TAUGHT = 30.0  # a person's word outranks whatever was fitted
_WORTH_SHOWING = -7.0
# With one of these a value is plainly something else, however well it scores.
_RULED_OUT = {
    "invoice_number": {"says:cited", "earlier", "after:count"},
    "date": {"period", "earlier", "context:earlier:order"},
    "due_date": {"discount"},
    "vendor": {"over_company"},
}
# A narrow lead is enough for the one name that the sender's web address spells.
_SETTLES = {"website", "far_mail"}

Weights = Mapping[str, Mapping[str, float]]


@dataclass(eq=False)
class Candidate:
    value: Any
    spot: Spot
    features: set[str] = field(default_factory=set)
    label: str = ""  # folded
    taught: set[str] = field(default_factory=set)  # the fields that a person found under this label


class Ranking(NamedTuple):
    """A field's candidates with their scores: each value once, the best first."""

    scored: list[tuple[float, Candidate]]

    @property
    def plausible(self) -> list[Candidate]:
        return [candidate for score, candidate in self.scored[:4] if score > _WORTH_SHOWING]

    @property
    def rivals(self) -> list[Candidate]:
        """The best, and those that it does not lead clearly. Two values under one label are rivals anywhere."""
        if not self.scored or self.scored[0][0] < ENOUGH:
            return []
        top, best = self.scored[0]
        return [
            each
            for score, each in self.scored
            if top - score < LEAD
            or (
                score > 0
                and each.label == best.label
                and not each.features & {"label:none", "label:link"}
                and each.label
            )
        ]

    @property
    def winner(self) -> Candidate | None:
        rivals = self.rivals
        proven = [each for each in rivals if each.features & _SETTLES]
        return rivals[0] if len(rivals) == 1 or (rivals and proven == rivals[:1]) else None


def rank(name: str, candidates: Iterable[Candidate], weights: Weights | None = None) -> Ranking:
    own = (weights or _shipped())[name]
    best: dict[Any, tuple[float, Candidate]] = {}
    for each in candidates:
        score = own["bias"] + sum(map(own.get, each.features, repeat(0)))
        if not _RULED_OUT.get(name, set()).isdisjoint(each.features):
            score = min(score, -1)
        if each.taught:
            score = TAUGHT + score if name in each.taught else -TAUGHT
        if each.value not in best or score > best[each.value][0]:
            best[each.value] = score, each
    return Ranking(sorted(best.values(), key=lambda scored: -scored[0]))


@cache
def _shipped() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())["weights"]
    return weights
