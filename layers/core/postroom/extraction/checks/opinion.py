"""What a reader that needs no model knows of a document, for judging a model's answer."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from postroom.errors import Problem
from postroom.extraction.field_values import Fields
from postroom.extraction.schema_walker import Path


class Settled(NamedTuple):
    """What the document leaves open, as something else decides it."""

    value: Any
    by: str  # such as "the addresses"


class Opinion:
    """This base knows only what a reader has settled. A reader's subclass overrides what it can tell."""

    _settled: Mapping[str, Settled] = {}

    @classmethod
    def settling(cls, data: Fields, sources: Mapping[str, str]) -> Self:
        """One that knows these fields of the data, each by its source."""
        opinion = cls()
        opinion._settled = {name: Settled(data[name], by) for name, by in sources.items() if name in data}
        return opinion

    def of(self, path: Path) -> Any:
        """Its own value for a field, if it is sure of one."""
        return None

    def lacks(self, name: str) -> bool:
        """Whether nothing in the document could be this field, so that asking again would invite an invention."""
        return False

    def objections(self, data: Fields) -> Iterable[Problem]:
        """The values that are printed, but as something else."""
        return ()

    def unprinted(self, data: Fields) -> dict[str, Settled]:
        """The fields that the document does not print but that can be known, such as its currency."""
        return dict(self._settled)

    def day_first(self, data: Fields) -> Settled | None:
        """Whether the day comes first, in dates that could be read either way."""
        return None
