"""A workbook's sheet, or a CSV file, as typed cells."""

from dataclasses import dataclass, field
from decimal import Decimal

Cell = Decimal | str | bool | None  # a date or a time is an ISO 8601 string


@dataclass(frozen=True, slots=True)
class Sheet:
    """A sheet's cells, counted from 0 at A1. A row ends at its last value, so an empty row is `[]`."""

    name: str
    rows: list[list[Cell]]
    notes: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column
