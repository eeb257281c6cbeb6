"""The readers that need no model: what one must offer, and the register of those that ship."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from postroom.errors import Problem
from postroom.extraction.checks.opinion import Opinion
from postroom.extraction.checks.strictness import Standards
from postroom.formats.facts import Facts
from postroom.formats.text import Text

if TYPE_CHECKING:
    from postroom.extraction.model_reader import ModelReader

Data = dict[str, Any]
# By their names in the option `extract.readers`. Each is imported when it is first used.
REGISTERED = {
    "einvoice": "postroom.invoices.readers:XmlReader",
    "builtin": "postroom.invoices.readers:PageReader",
}
EINVOICES_IN_FILE = "postroom.invoices.einvoice.carried:carried_by"  # a `CarriedBy`, for splitting


class Known(NamedTuple):
    """What a team knows that bears on a page. The company and each party have `names`, `vat_ids` and `accounts`."""

    company: Data = {}
    parties: Sequence[Data] = ()
    lessons: Sequence[Data] = ()


# Looks that up by marks: the page's names, ids, contacts and layout.
Recall = Callable[[list[str]], Known]


class Lane(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def json_schema(self) -> Data: ...
    def named(self, base: str) -> str: ...
    def about(self, message: str) -> str: ...


class Report(Protocol):
    """The part of a step's context through which a reader speaks."""

    def warn(self, message: str) -> None: ...
    def flag(
        self, code: str, message: str, *, holds: bool = True, field: str = "", lane: str = ""
    ) -> None: ...
    def note(self, name: str, value: object) -> None: ...


class ModelHelp(NamedTuple):
    """A model that a reader may ask for what the document's own data lacks."""

    reader: Callable[[], "ModelReader"]
    attempts: int
    standards: Standards


class Placed(Data):
    """Fields, with the places from which they were read, and what settled those that the page leaves open."""

    places: list[Data]
    settled: dict[str, str]
    suggestions: Data  # what was read and left out


@dataclass
class RuleReader(ABC):
    """Reads one document in the shape of the shipped schema, from which a lane takes the fields that it declares."""

    report: Report
    text: Text
    locale: str | None
    shipped: Data
    xml: Callable[[], bytes | None]  # the e-invoice that the file is or carries
    recall: Recall | None

    @staticmethod
    @abstractmethod
    def obstacle(schema: Data, shipped: Data, facts: Facts, has_model: bool) -> str | None:
        """Why it cannot fill this schema from such a file. What the facts leave open is taken to be favourable."""

    @abstractmethod
    def faults(self, lane: Lane, has_model: bool) -> list[Problem]:
        """What its answer would be refused for. It reports nothing."""

    @abstractmethod
    def read(self, lane: Lane, model: ModelHelp | None = None) -> Data:
        """The lane's fields. Raises `Rejected`, with all that was read."""

    def identity(self, lane: Lane) -> tuple[str, str]:
        """The text's party and number, for comparing. The number is empty unless it has all that the lane requires."""
        return "", ""

    @property
    def opinion(self) -> Opinion:
        return Opinion()

    def complete(self, lane: Lane, data: Data) -> Data:
        """A model's answer, with what it left out for not being printed, but that surely follows from what is."""
        return data

    def compare(self, lane: Lane, data: Data) -> None:  # noqa: B027
        """Flags the values of a model's answer that it is sure are wrong."""


def registered(name: str) -> type[RuleReader]:
    reader: type[RuleReader] = resolve_name(REGISTERED[name])
    return reader
