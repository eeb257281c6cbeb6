"""What a reading gives: fields with their places, what is unclear, and what a person should look at."""

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from postroom.errors import Problem, Rejected
from postroom.extraction.checks.opinion import Settled
from postroom.formats.text import Text
from postroom.invoices.doubt import Doubt
from postroom.invoices.reader.cells import Spot, Unclear
from postroom.invoices.reader.ranker import Choice

if TYPE_CHECKING:
    from postroom.invoices.reader.knowledge import Knowledge

_MOST_RUNNERS_UP = 3


@dataclass
class Findings:
    text: Text
    fields: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    guesses: dict[str, Any] = field(default_factory=dict)  # for unclear fields; only a draft has them
    suggestions: dict[str, Any] = field(default_factory=dict)  # left out, for a person to look at
    settled: dict[str, str] = field(default_factory=dict)  # what decided a field that the page leaves open
    unread: set[str] = field(default_factory=set)  # own properties that are printed, but unclear
    is_invoice: bool = False
    day_by_terms: str | None = None  # the due date that terms in days give, even if another is printed
    day_first: Settled | None = None  # where the page does not show it
    knowledge: "Knowledge | None" = None  # with all that it chose from
    _places: dict[str, tuple[Any, Spot]] = field(default_factory=dict)
    _runners_up: dict[str, dict[Any, Spot]] = field(default_factory=dict)

    def give(self, name: str, value: Any, spot: Spot | None = None) -> None:
        self.fields[name] = value
        if spot:
            self.place(name, value, spot)

    def settle(self, name: str, settled: Settled, spot: Spot | None = None) -> None:
        self.give(name, settled.value, spot)
        self.settled[name] = settled.by

    def guess(self, name: str, value: Any, spot: Spot | None = None) -> None:
        self.guesses[name] = value
        if spot:
            self.place(name, value, spot)

    def doubt(self, code: str, message: str, name: str, *, holds: bool = True) -> None:
        self.doubts.append(Doubt(code, message, name, holds))

    def place(self, path: str, value: Any, spot: Spot) -> None:
        self._places[path] = value, spot

    def spot_of(self, path: str) -> Spot | None:
        return self._places[path][1] if path in self._places else None

    def only(self, names: Container[str]) -> "Findings":
        """A copy with just these fields, and no problems."""
        parts = ("fields", "guesses", "suggestions", "settled", "_places", "_runners_up")
        kept = {
            part: {k: v for k, v in vars(self)[part].items() if k.partition("[")[0] in names}
            for part in parts
        }
        return replace(self, problems={}, **kept)  # type: ignore[arg-type]

    def offer(self, name: str, ranking: Iterable[Choice]) -> None:
        """Keeps the runners-up, the likeliest first."""
        likely = (each.candidate for each in ranking if each.chance > 0.001)
        self._runners_up[name] = {value: each.spot for each in islice(likely, 4) for value in each.shown}

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unclear as cause:
            self.problems[name] = str(cause)

    def answer(self, spared: Iterable[str] = ()) -> dict[str, Any]:
        """The fields. Raises `Rejected`, with draft and evidence, if one that is not `spared` is unclear."""
        problems = [Problem(f"$.{name}", why) for name, why in self.problems.items() if name not in spared]
        if problems:
            raise Rejected(problems, self.fields | self.guesses, self.evidence())
        return self.fields

    def evidence(self) -> list[dict[str, Any]]:
        entries = []
        for path in self._places | self._runners_up:
            value, spot = self._places.get(path, (None, None))
            others = [each for each in self._runners_up.get(path, {}).items() if each[0] != value]
            entry = {"path": f"$.{path}"} | self._sighted(value, spot)
            entry |= {"ambiguous": False, "approximate": False}
            if others:
                entry["runners_up"] = [self._sighted(*each) for each in others[:_MOST_RUNNERS_UP]]
            entries += [entry] if (spot and not isinstance(value, list)) or others else []
        return entries

    def _sighted(self, value: Any, spot: Spot | None) -> dict[str, Any]:
        page = self.text.units[spot.cell.unit].page if spot else None
        box = [round(edge, 1) for edge in spot.box] if spot and spot.cell.words else None
        sizes = (
            [round(each.width, 1), round(each.height, 1)] for each in self.text.pages if each.number == page
        )
        quoted = {"value": value, "quote": spot and spot.text, "unit": spot and spot.cell.unit}
        return quoted | {"page": page, "box": box, "page_size": next(sizes, None) if box else None}
