"""A document's tables, with their cells."""

from itertools import groupby
from typing import Literal

from pydantic import Field

from postroom.engine import Module, Node, RuntimeContext
from postroom.formats.text import Unit
from postroom.workflows.reading import SourceText


class Table(Node):
    """Its content is its rows, with tabs between the cells."""

    page: int | None = None
    cells: list[list[str]]


class Tables(Module):
    """Makes a table of each run of rows that have the same number of cells."""

    kind: Literal["tables"] = "tables"
    min_rows: int = Field(default=2, ge=1, description="Fewer rows than this are no table.")
    max_rows: int = Field(default=200, ge=2, description="A longer table goes on in another node.")

    host = "doc_text"
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, source: SourceText) -> list[Table]:
        pieces: list[list[Unit]] = []
        for (_, width), run in groupby(source.text.units, _shape):
            if width > 1 and len(rows := list(run)) >= self.min_rows:
                pieces += (
                    rows[start : start + self.max_rows] for start in range(0, len(rows), self.max_rows)
                )
        return [
            Table(
                parent_id=source.file.id,
                position=position,
                title=" | ".join(rows[0].cells)[:200],
                content="\n".join(row.text for row in rows),
                page=rows[0].page,
                cells=[row.cells for row in rows],
            )
            for position, rows in enumerate(pieces)
        ]


def _shape(unit: Unit) -> tuple[int | None, int]:
    return unit.page, len(unit.cells) if unit.kind == "row" else 0
