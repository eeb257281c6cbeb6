"""The lines of an e-invoice whose XML has none, read from its pages by the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from postroom.errors import Rejected
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import Standards
from postroom.extraction.checks.sums import sum_problems
from postroom.extraction.chunks import Excerpt
from postroom.extraction.merge import merge
from postroom.extraction.model_reader import ModelReader
from postroom.formats.text import Text


def read_missing_lines(
    reader: ModelReader,
    excerpts: Sequence[Excerpt],
    header: dict[str, Any],
    invoice: dict[str, Any],
    text: Text,
    standards: Standards,
) -> list[dict[str, Any]]:
    """Has the model read the lines. Raises `Rejected` unless they are printed and add up to the XML's totals."""
    properties = {"line_items": invoice["properties"]["line_items"]}
    schema = {"type": "object", "properties": properties, "required": ["line_items"]}
    answers = [replace(reader, schema=schema).read(excerpt) for excerpt in excerpts]
    # The XML has settled every other field, so whatever the model says of them is dropped.
    answer, _ = merge(
        [{"line_items": each.get("line_items")} if isinstance(each, dict) else each for each in answers]
    )
    review = Review(answer, schema, text, standards=standards)
    if problems := review.shape() or review.grounding():
        raise Rejected(problems, answer)
    lines: list[dict[str, Any]] = answer["line_items"]
    # The smallest profile states an amount due without the payment that explains it.
    totals = {key: value for key, value in header.items() if key != "amount_due"}
    problems = sum_problems(totals | answer, invoice)
    if problems and header.get("document_type") == "credit_note":
        # Its page may print as negative what its XML gives as positive.
        lines = [_negated(line) for line in lines]
        problems = problems if sum_problems(totals | {"line_items": lines}, invoice) else []
    if problems:
        raise Rejected(problems, answer)
    return lines


def _negated(line: dict[str, Any]) -> dict[str, Any]:
    factor = "unit_price" if line.get("unit_price", 0) < 0 else "quantity"
    return line | {key: -line[key] for key in ("amount", factor) if key in line}
