"""A workbook's sheets, each profiled and turned into records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from postroom.engine import (
    Enrichment,
    Entity,
    Estimate,
    Facts,
    File,
    Module,
    Node,
    Record,
    RuntimeContext,
    Span,
)

HEADER_WITHIN = 20  # rows that are not empty


class Sheet(Node):
    """One sheet of a workbook. Its content is whatever stands above its table."""


class SheetRow(Record):
    """Its position is the row number that a spreadsheet shows."""

    notes: dict[str, str] = Field(default_factory=dict)


class SheetTable(Entity):
    """A sheet's cells, on their way to the steps that fan out over sheets."""

    id_from = ("sheet",)

    sheet: Sheet
    columns: list[str]
    rows: list[tuple[int, list[Any]]]
    notes: list[tuple[int, int, str]]

    @property
    def label(self) -> str:
        return self.sheet.title


class ListSheets(Module):
    """Finds each sheet's table: its header, and the rows below it that are not empty."""

    kind: Literal["list_sheets"] = "list_sheets"

    host = "doc_text"
    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> list[Sheet | SheetTable]:
        from postroom.formats.readers import sheets

        found: list[Sheet | SheetTable] = []
        for position, cells in enumerate(sheets(ctx.files.read(file))):
            rows = [(number, row) for number, row in enumerate(cells.rows, start=1) if _filled(row)]
            header = _header_index([row for _, row in rows])
            above, below = ([], rows) if header is None else (rows[:header], rows[header + 1 :])
            title_lines = "\n".join(" ".join(map(str, _filled(row))) for _, row in above)
            sheet = Sheet(parent_id=file.id, position=position, title=cells.name, content=title_lines)
            width = max((len(row) for _, row in rows[header:]), default=0)
            columns = _column_names([] if header is None else rows[header][1], width)
            notes = [(row + 1, column, note) for (row, column), note in cells.notes.items()]
            found += [sheet, SheetTable(sheet=sheet, columns=columns, rows=below, notes=notes)]
        return found

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        sheets = Span(facts.sheet_count or 1, facts.sheet_count)
        return Estimate(sheets + sheets, by_kind={"sheet_table": sheets})


class ProfileSheet(Module):
    """Notes a sheet's size and, if asked, what each column holds."""

    kind: Literal["profile_sheet"] = "profile_sheet"
    sketch_columns: bool = Field(
        default=True, description="Also give each column's types, range and common values."
    )

    host = "doc_text"
    batch_size = 5
    max_children = 0
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, table: SheetTable) -> list[Enrichment]:
        used = _used_columns(table)
        found: dict[str, Any] = {"profile": {"rows": len(table.rows), "columns": list(used.values())}}
        if self.sketch_columns:
            found["columns"] = [
                {"name": name, **_sketch([row[index] for _, row in table.rows if index < len(row)])}
                for index, name in used.items()
            ]
        return [Enrichment(subject=table.sheet.id, name=name, value=value) for name, value in found.items()]


class SheetRecords(Module):
    """Makes a record of each row, keyed by the header."""

    kind: Literal["sheet_records"] = "sheet_records"
    max_rows: int = Field(default=10_000, gt=0, description="Rows past this are left out, with a warning.")
    with_cell_notes: bool = Field(default=True, description="Keep each cell's comment with its record.")

    host = "doc_text"
    batch_size = 5

    def run(self, ctx: RuntimeContext, table: SheetTable) -> list[SheetRow | Enrichment]:
        kept, parent, used = table.rows[: self.max_rows], table.sheet.id, _used_columns(table)
        if len(kept) < len(table.rows):
            ctx.warn(
                f"sheet {table.sheet.title!r} has {len(table.rows):,} rows and only the first {len(kept):,} "
                "became records; raise that step's limit to take more"
            )
        notes: dict[int, dict[str, str]] = {}
        for number, column, note in table.notes if self.with_cell_notes else ():
            notes.setdefault(number, {})[used.get(column) or _letters(column)] = note
        records = [
            SheetRow(
                parent_id=parent,
                position=number,
                data={name: row[index] if index < len(row) else None for index, name in used.items()},
                notes=notes.get(number, {}),
            )
            for number, row in kept
        ]
        count = Enrichment(subject=parent, name="records", value={"kept": len(kept), "rows": len(table.rows)})
        return [*records, count]

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        bounds = [(inputs * Span(0, self.max_rows)).high, facts.unit_count]
        return Estimate(Span(0, min((bound for bound in bounds if bound is not None), default=None)))


def _filled(row: Sequence[Any]) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip()]


def _header_index(rows: Sequence[Sequence[Any]]) -> int | None:
    """The first row about as wide as the table, if it starts with a word. Narrower rows above it are titles."""
    widths = [len(_filled(row)) for row in rows[:HEADER_WITHIN]]
    for index, width in enumerate(widths):
        if width > max(widths) / 2:
            labels = [cell for cell in _filled(rows[index]) if _sort(cell) == "text" or _is_year(cell)]
            return index if len(labels) == width and any(_sort(cell) == "text" for cell in labels) else None
    return None


def _is_year(cell: Any) -> bool:
    return _sort(cell) == "number" and cell in range(1990, 2100)


def _column_names(header: Sequence[Any], width: int) -> list[str]:
    """A column without a heading is named by its letters, and a repeated heading gets them added."""
    names: dict[str, None] = {}
    for index in range(width):
        given = " ".join(str(header[index]).split()) if _filled(header[index : index + 1]) else ""
        name = given or _letters(index)
        while name in names:
            name = f"{name} ({_letters(index)})"
        names[name] = None
    return list(names)


def _used_columns(table: SheetTable) -> dict[int, str]:
    """The columns' names by index, without the columns that have neither a heading nor a value."""
    filled = {index for _, row in table.rows for index, cell in enumerate(row) if cell is not None}
    return {n: name for n, name in enumerate(table.columns) if n in filled or name != _letters(n)}


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _sort(cell: Any) -> str:
    return "flag" if isinstance(cell, bool) else "number" if isinstance(cell, Decimal | int) else "text"


def _sketch(cells: Sequence[Any]) -> dict[str, Any]:
    values = _filled(cells)
    numbers = [value for value in values if _sort(value) == "number"]
    counts = Counter(str(value)[:100] for value in values)
    return {
        "filled": len(values),
        "types": dict(Counter(map(_sort, values))),
        "distinct": len(set(map(str, values))),
        "common": [value for value, _ in counts.most_common(5)],
        **({"min": min(numbers), "max": max(numbers)} if numbers else {}),
    }
