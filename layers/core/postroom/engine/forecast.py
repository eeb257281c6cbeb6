"""Intervals, for saying how much work a run will be before it starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Span:
    """From `low` to `high`, both included. A `high` of None is "no known bound"."""

    low: int
    high: int | None

    def __add__(self, other: "Span") -> "Span":
        high = None if self.high is None or other.high is None else self.high + other.high
        return Span(self.low + other.low, high)

    def __mul__(self, other: "Span") -> "Span":
        if self.high == 0 or other.high == 0:
            return NONE
        high = None if self.high is None or other.high is None else self.high * other.high
        return Span(self.low * other.low, high)

    def __contains__(self, count: int) -> bool:
        return self.low <= count and (self.high is None or count <= self.high)

    def __str__(self) -> str:
        if self.high is None:
            return f"{self.low:,} or more"
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"

    def divided_by(self, size: int) -> "Span":
        """Both bounds divided by `size`, rounded up."""
        return Span(-(-self.low // size), None if self.high is None else -(-self.high // size))


NONE = Span(0, 0)
ONE = Span(1, 1)
UNKNOWN = Span(0, None)


@dataclass(frozen=True, slots=True)
class Estimate:
    """For one step: the entities it passes on, and what it asks of a model."""

    children: Span
    model_calls: Span = NONE
    input_tokens: Span = NONE
    output_tokens: Span = NONE
    profile: str = ""
    # Where the children are of several kinds: bounds for one kind, for a step that takes only that.
    by_kind: Mapping[str, Span] = field(default_factory=dict)
