"""What a module can ask of the team's records, as `ctx.records`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from postroom.engine.manifest import Work

if TYPE_CHECKING:
    from postroom.extraction.rule_readers import Recall


@dataclass(frozen=True)
class Correction:
    fields: dict[str, Any]
    member_id: str


@dataclass(frozen=True)
class Answered:
    """A lane's accepted data, and how it came about."""

    fields: dict[str, Any]
    reader: str
    # The run's options ask to replace a correction: they give the fields, or say `reread`.
    overrides: bool = False
    schema: dict[str, Any] | None = None
    suggestions: dict[str, Any] = field(default_factory=dict)  # the doubtful details that were left out


@dataclass(frozen=True)
class KnownRecord:
    id: str
    key: str
    kind: str
    revision: int
    status: str
    fields: dict[str, Any]
    flags: tuple[str, ...]  # their codes


class Records:
    """`ctx.records` where no records are stored, as in `postroom run`. The stack's host has a subclass."""

    def __init__(self, recall: "Recall | None" = None) -> None:
        self.recall = recall  # what the team knows that bears on a page; None if it knows nothing

    def find(
        self, *, limit: int = 100, fields: Mapping[str, object] = {}, **filters: Any
    ) -> list[KnownRecord]:
        """Other documents' records that the run's principal may read, newest first.

        `fields` are the API's `field.NAME` filters, by name. For the others see `RecordFilter`.
        """
        return []

    def correction(self, lane: str) -> Correction | None:
        """A person's correction of the lane's fields for this version of the source, if there is one."""
        return None

    def keep(self, answers: Mapping[str, Answered], so_far: Work) -> dict[str, dict[str, Any]]:
        """Make each lane's answer its record's revision, with the flags that the run has raised `so_far`.

        Returns the fields that stand, which may be a person's.
        """
        return {lane: answer.fields for lane, answer in answers.items()}
