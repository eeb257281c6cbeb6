"""The hook through which a kind of document adds its rules to records."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from postroom.extraction.field_values import Fields
    from postroom.extraction.rule_readers import Known
    from postroom.formats.text import Text
    from postroom.records.status import Record
    from postroom.storage.items import RecordFlag, RecordRow, Team
    from postroom.storage.store import Store
    from postroom.storage.table import Write

# By name, so that no entry point can forget to register it and so save a record unchecked.
REGISTERED = "postroom.payables.invoice_kind:KIND"


class Learned(NamedTuple):
    id: str  # of its party
    marks: list[str]  # by which a page finds it
    lesson: dict[str, Any]  # with `by_person`, and `cues` by field
    is_like: Callable[[dict[str, Any]], bool]  # whether another lesson says as much


class Summary(NamedTuple):
    """What lists are sorted and filtered by."""

    party: str
    number: str
    date: str  # as 2031-03-14, or empty
    due_date: str
    amount: Decimal | None
    currency: str


class Kind(Protocol):
    def summary(self, row: "RecordRow") -> Summary: ...

    def flags(self, record: "Record") -> "list[RecordFlag]":
        """Flags that are worked out whenever the record is read, with no I/O."""

    def needs_approval(self, record: "Record") -> bool: ...

    def revised(self, row: "RecordRow", before: "RecordRow") -> None:
        """Notes on the row what must be remembered of its new revision."""

    def is_same(self, store: "Store", row: "RecordRow", fields: "Fields") -> bool:
        """Whether a version with these fields is the same document, and so may take the record's place."""

    def listed(self, record: "Record") -> "list[Write]":
        """The writes that keep the kind's own lists true, with no I/O. A locked record has them too."""

    def screen(self, store: "Store", record: "Record") -> "list[Write]":
        """Flags the row by the team's history. Gives the writes that belong in the record's transaction."""

    def saved(self, store: "Store", row: "RecordRow") -> None:
        """Brings the records that depend on this one up to date. A crash may skip it, so paying must not rely on it."""

    def learn(self, text: "Text", row: "RecordRow", fields: "Fields") -> Learned | None:
        """What an accepted record's fields show of its document."""

    def reread(self, text: "Text", changes: "Fields") -> "Fields":
        """The changes to a draft's other guesses that follow from a person's. None removes a field."""

    def known(self, store: "Store", team: "Team", marks: list[str]) -> "Known":
        """The team's own company, and the parties that have these marks."""


@cache
def kind() -> Kind:
    """The rules for every record, whatever its schema."""
    registered: Kind = resolve_name(REGISTERED)
    return registered
