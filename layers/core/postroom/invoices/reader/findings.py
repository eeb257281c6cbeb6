"""What a reading gives: fields with their places, what is unclear, and what a person should look at."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from postroom.errors import Problem, Rejected
from postroom.formats.text import Text
from postroom.invoices.doubt import Doubt
from postroom.invoices.reader.cells import Spot, Unclear

if TYPE_CHECKING:
    from postroom.invoices.reader.candidates import Candidates

_MOST_RUNNERS_UP = 3


@dataclass
class Findings:
    text: Text
    fields: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    taught: bool = False  # a lesson was used
    day_by_terms: str | None = None  # the due date that terms in days give, even if another is printed
    day_first_by_terms: bool | None = None  # where only one order of day and month fits the due date
    candidates: "Candidates | None" = None  # all that it chose from
    _places: dict[str, tuple[Any, Spot]] = field(default_factory=dict)
    _runners_up: dict[str, dict[Any, Spot]] = field(default_factory=dict)

    def give(self, name: str, value: Any, spot: Spot | None = None) -> None:
        self.fields[name] = value
        if spot:
            self.place(name, value, spot)

    def place(self, path: str, value: Any, spot: Spot) -> None:
        self._places[path] = value, spot

    def spot_of(self, path: str) -> Spot | None:
        return self._places[path][1] if path in self._places else None

    def copy(self) -> "Findings":
        return replace(
            self,
            fields=dict(self.fields),
            _runners_up={name: dict(each) for name, each in self._runners_up.items()},
            _places=dict(self._places),
        )

    def keep_only(self, names: Iterable[str]) -> None:
        for name in self.fields.keys() - set(names):
            del self.fields[name]
        self._places = {
            path: place for path, place in self._places.items() if path.partition("[")[0] in self.fields
        }

    def offer(self, name: str, choices: Iterable[tuple[Any, Spot]]) -> None:
        for value, spot in choices:
            self._runners_up.setdefault(name, {}).setdefault(value, spot)

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unclear as cause:
            self.problems[name] = str(cause)

    def answer(self, spared: Iterable[str] = ()) -> dict[str, Any]:
        """The fields. Raises `Rejected`, with draft and evidence, if one that is not `spared` is unclear."""
        if problems := [
            Problem(f"$.{name}", cause) for name, cause in self.problems.items() if name not in spared
        ]:
            raise Rejected(problems, self.fields, self.evidence())
        return self.fields

    def evidence(self) -> list[dict[str, Any]]:
        entries = []
        for path in self._places | self._runners_up:
            value, spot = self._places.get(path, (None, None))
            others = [each for each in self._runners_up.get(path, {}).items() if each[0] != value]
            entry = {
                "path": f"$.{path}",
                **self._sighted(value, spot),
                "ambiguous": False,
                "approximate": False,
            }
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
        return {
            "value": value,
            "quote": spot and spot.text,
            "unit": spot and spot.cell.unit,
            "page": page,
            "box": box,
            "page_size": next(sizes, None) if box else None,
        }
