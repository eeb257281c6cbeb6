"""Gives each candidate for a field its probability, by small networks that `training/` fits."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from math import exp
from operator import mul
from typing import Any, NamedTuple

from postroom.invoices.reader.cells import Spot

STEP = 1 / 32  # a weight is stored as a signed byte of these


@dataclass(eq=False)
class Candidate:
    value: Any
    spot: Spot
    features: set[str] = field(default_factory=set)
    label: str = ""  # folded

    @property
    def shown(self) -> list[Any]:
        """As a field would have it. A date may have two readings."""
        return [day.isoformat() for day in self.value] if isinstance(self.value, tuple) else [self.value]


Favour = Callable[[Candidate], float]  # what the team's knowledge multiplies a candidate's odds by


class Choice(NamedTuple):
    chance: float  # of the value, wherever it is printed
    candidate: Candidate  # its likeliest printing


class Network:
    """Adds up a row for each feature. A row's first numbers are the outputs' own, and the rest a hidden layer."""

    def __init__(self, outputs: dict[str, list[float]], rows: dict[str, str]) -> None:
        self._outputs, self._rows = outputs, rows
        self._row = cache(lambda name: array("b", bytes.fromhex(rows[name])).tolist())
        self.odds = lru_cache(maxsize=2048)(self._odds)

    def _odds(self, features: frozenset[str]) -> dict[str, float]:
        """For each output, the odds against there being none."""
        rows = map(self._row, ["bias", *self._rows.keys() & features])
        sums = list(map(sum, zip(*rows, strict=True)))
        hidden = [each if each > 0 else 0 for each in sums[len(self._outputs) :]]
        return {
            name: exp(min(STEP * (own + sum(map(mul, hidden, weights))), 50))
            for own, (name, weights) in zip(sums, self._outputs.items(), strict=False)
        }


@cache
def fitted() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


@cache
def network_for(output: str) -> Network:
    return _network(next(name for name, each in fitted()["networks"].items() if output in each["outputs"]))


@cache
def _network(name: str) -> Network:
    return Network(**fitted()["networks"][name])


def rank(
    name: str, candidates: Iterable[Candidate], favour: Favour | None = None, *, is_among_them: bool = False
) -> list[Choice]:
    """Each value once, the likeliest first. What their chances leave is that the field is none of them."""
    odds_of, printings = network_for(name).odds, defaultdict[Any, dict[Candidate, float]](dict)
    for each in candidates:
        factor = favour(each) if favour else 1
        printings[each.value][each] = odds_of(frozenset(each.features))[name] * factor
    odds = [(sum(each.values()), max(each, key=each.__getitem__)) for each in printings.values()]
    whole = sum(own for own, _ in odds) + (not is_among_them) or 1
    return sorted((Choice(own / whole, best) for own, best in odds), key=lambda each: -each.chance)


def winner(name: str, ranking: Sequence[Choice]) -> Candidate | None:
    """The best, if it is as likely as the calibration asks."""
    return ranking[0].candidate if ranking and ranking[0].chance >= fitted()["sure"][name] else None


def holding(prefix: str = "", /, **signs: object) -> set[str]:
    """The names of the signs that hold, as features."""
    return {prefix + name for name, holds in signs.items() if holds}


@lru_cache(maxsize=2048)
def letters(plain: str) -> frozenset[str]:
    """The runs of four letters in a label's last words, from which spellings that no list has are understood."""
    words = [f"<{word}>" for word in re.findall(r"[^\W\d_]{2,24}", plain)[-4:]]
    return frozenset(f"~{word[at : at + 4]}" for word in words for at in range(len(word) - 3))
