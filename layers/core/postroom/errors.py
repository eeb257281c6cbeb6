"""Failures that Postroom explains to a person.

A message may quote a document, so it is shown only to those who can read that document. Logs and state
machine data carry the `code` alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar


def did_you_mean(name: str, known: Iterable[str], least: float = 0.7) -> str:
    """The end of a message that refuses a name: the nearest known one, if any is `least` alike."""
    from difflib import get_close_matches

    by_spelling = {each.casefold(): each for each in known if each != name}
    near = get_close_matches(name.casefold(), by_spelling, n=1, cutoff=least)
    return f"; did you mean {by_spelling[near[0]]}?" if near else ""


class PostroomError(Exception):
    """A failure with a cause that a user can act on. Inside a step it is retried."""

    code: ClassVar[str] = "error"


class NonRetryableError(PostroomError):
    """The same input would fail again, so the step fails at once."""

    code = "failed"


class InvalidInput(NonRetryableError):
    """An option, schema, template or locale that cannot be used."""

    code = "invalid_input"


class UnreadableDocument(NonRetryableError):
    """An empty, damaged, password-protected or unknown file."""

    code = "unreadable"


class LimitExceeded(NonRetryableError):
    code = "limit_exceeded"


class NotFound(NonRetryableError):
    """Missing, or not the caller's to see: the two look the same."""

    code = "not_found"


class Forbidden(NonRetryableError):
    code = "forbidden"


class Conflict(NonRetryableError):
    code = "conflict"


class AmountDiffers(Conflict):
    """What was paid is not what was owed. A person may say that it settles the record all the same."""

    code = "amount_differs"


class DayHasPassed(Conflict):
    """A payment file may have been carried out, so cancelling it takes a person's word that it was not."""

    code = "day_has_passed"


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault in an answer. `path` is a JSONPath such as `$.total`, or empty for the whole answer."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class LastingProblem(Problem):
    """A fault that asking again cannot mend, so that no further attempt is made."""


class Rejected(PostroomError):
    """An answer that is not to be trusted. It is a verdict, not an execution error."""

    code = "rejected"

    def __init__(self, problems: Iterable[Problem], answer: object = None, evidence: object = None) -> None:
        self.problems = tuple(problems)
        # Kept as JSON data, so that a person can correct it.
        self.answer = answer
        # Where that answer's values stand, as an accepted answer's evidence, with any `runners_up`.
        self.evidence = evidence
        super().__init__(self.problems, answer, evidence)

    def __str__(self) -> str:
        shown = "; ".join(map(str, self.problems[:10]))
        more = len(self.problems) - 10
        return f"{shown}; and {more} more" if more > 0 else shown
