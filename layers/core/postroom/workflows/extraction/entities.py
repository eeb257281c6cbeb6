"""What passes between the steps of extraction."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from postroom import jsondata
from postroom.engine import Entity
from postroom.extraction.checks.strictness import CheckName, Reader, Standards
from postroom.extraction.chunks import UnitRange
from postroom.workflows.extraction.lanes import Lane
from postroom.workflows.reading import PackedText


class _InLane(Entity):
    id_from = ("lane_name", "index")
    passed_by_reference: ClassVar[tuple[str, ...]] = ("lane",)

    lane_name: str
    lane: Lane
    reader: Reader
    successors: tuple[Reader, ...] = ()  # those that may take over if the model fails for good
    asserted_by: str = ""  # the member whose fields these are, if the reader is `asserted`
    overrides: bool = False  # the run's options ask to replace a correction
    index: int = 0  # its place among the lane's chunks
    count: int = 1
    covers: tuple[UnitRange, ...]

    def place(self) -> dict[str, Any]:
        """The fields that a reading takes over from its passage."""
        return {name: getattr(self, name) for name in _InLane.model_fields}

    @property
    def label(self) -> str:
        return (
            self.lane_name if self.count == 1 else f"{self.lane_name}, chunk {self.index + 1} of {self.count}"
        )


class Passage(_InLane):
    """One chunk, for one lane's reader. Only the model reads a document in several."""

    passed_by_reference = ("lane", "text")

    text: PackedText
    table_header: str = ""
    asserted: dict[str, Any] | None = None


class Reading(_InLane):
    """A lane's answer for one chunk or, once merged, for the document, with where it came from."""

    passed_by_reference = ("lane", "places")

    data: Any = Field(repr=False)
    media_type: Literal["application/json"] = "application/json"
    module: str
    standards: Standards = Standards()
    warnings: tuple[str, ...] = ()
    places: list[dict[str, Any]] = Field([], repr=False)  # where the reader says that it read its values
    settled: dict[str, str] = Field({}, repr=False)  # for a field that the page leaves open, what decided it
    checks: tuple[CheckName, ...] = ()  # those that it has passed, though with details that may be doubtful
    suggestions: dict[str, Any] = Field({}, repr=False)  # the details that were left out, by their paths
    # Why the model gave no data for this chunk. Only the merge has the whole text for a successor to read.
    failure: str = ""

    @property
    def content(self) -> bytes:
        # A lone surrogate, which JSON can spell and UTF-8 cannot, is written as its escape.
        return f"{jsondata.dumps(self.data, indent=2)}\n".encode(errors="backslashreplace")

    def revised(self, data: Any, module: str, **changes: Any) -> Self:
        return self.model_copy(update={"data": data, "module": module, **changes})


class Fields(Entity):
    """A lane's accepted data, for the steps that follow."""

    id_from = ("lane",)
    passed_by_reference = ("json_schema",)

    lane: str = ""  # empty for the main one
    data: dict[str, Any]
    json_schema: dict[str, Any]
    template: str | None = None  # in place of the run's, for this class of document

    def template_or(self, usual: str) -> str:
        return usual if self.template is None else self.template

    @property
    def label(self) -> str:
        return self.lane or "fields"


def passage_id(lane_name: str, index: int) -> str:
    identity: dict[str, Any] = {"lane_name": lane_name, "index": index}
    return Passage.model_construct(**identity).id
