"""What the reader asks of a team's knowledge. This base knows nothing; `invoices.knowledge` has the team's."""

from collections.abc import Sequence
from typing import Literal

from postroom.extraction.checks.opinion import Settled
from postroom.extraction.field_values import Fields
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.ranker import Candidate, Favour

Habit = Literal["currency", "day_first", "document_type"]


class Knowledge:
    def __init__(self, found: Candidates) -> None:
        self.found, self.is_taught = found, False

    def taught(self, field: str) -> Sequence[Candidate]:
        """The candidates that stand where an accepted record of this layout had the field."""
        return ()

    def cues(self, name: str) -> Sequence[str]:
        """The places in which an accepted record of this layout had a team's own property."""
        return ()

    def typed(self, field: str, printed: str) -> Settled | None:
        """What an accepted record had for this printed value."""
        return None

    def unprinted(self, field: str) -> Settled | None:
        """The party of an accepted record of the document's issuer, if no line of that one named it."""
        return None

    def favour(self, field: str, fields: Fields) -> tuple[Favour, str] | None:
        """How it changes the odds where the page leaves a field open, and what to name as the source."""
        return None

    def rules_out(self, field: str, value: Candidate | str) -> bool:
        """Whether it is the company's own, or stands where a person took a value out."""
        return False

    def vendor(self, clear: Candidate | None) -> Settled | None:
        """The vendor, if it knows better than the page's `clear` name. Raises `Unclear` if none may be given."""
        return None

    def usual(self, what: Habit, fields: Fields) -> Settled | None:
        return None

    def excuses(self, about: str) -> bool:
        """Whether an accepted record has shown that this sum does not apply to the layout."""
        return False
