"""The verdict on a reading. One attempt's module and validators share it, and so one index of the document."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from postroom.engine import RuntimeContext
from postroom.extraction.checks.opinion import Opinion
from postroom.extraction.checks.strictness import CheckName
from postroom.extraction.rule_readers import RuleReader
from postroom.formats.text import Text
from postroom.workflows.extraction.entities import Reading
from postroom.workflows.extraction.lanes import load_schema
from postroom.workflows.extraction.readers import Readers

if TYPE_CHECKING:
    from postroom.extraction.checks.verdict import Verdict


def verdict_on(ctx: RuntimeContext, reading: Reading, text: Text, checks: Sequence[CheckName]) -> "Verdict":
    """If details were left out of the reading in this attempt, the verdict is the one that left them out."""
    from postroom.extraction.checks.review import Review
    from postroom.extraction.checks.verdict import Verdict
    from postroom.extraction.schema import annotated

    verdict: Verdict | None = ctx.shared.get("verdict")
    if verdict is None:
        schema, by_code = reading.lane.json_schema, reading.reader in ("einvoice", "builtin")
        annotations = annotated(schema, load_schema("invoice", ctx.files.read)) if by_code else None
        review = Review(
            reading.data, schema, text, reading.reader, reading.standards, reading.covers, annotations
        )
        if reading.reader == "model":
            review.opinion = second_reader(ctx, reading, text).opinion
        elif reading.settled:
            review.opinion = Opinion.settling(reading.data, reading.settled)
        verdict = Verdict(review, checks)
    elif reading.data not in (verdict.review.data, verdict.published):
        verdict = verdict.on(reading.data)
    ctx.shared["verdict"] = verdict
    return verdict


def second_reader(ctx: RuntimeContext, reading: Reading, text: Text) -> RuleReader:
    reader: RuleReader = ctx.shared.get("builtin") or Readers(ctx, text, reading.lane.locale)["builtin"]
    ctx.shared["builtin"] = reader
    return reader


def with_unprinted(ctx: RuntimeContext, reading: Reading, text: Text) -> Any:
    """A model's data, with the fields that it could not give as they are not printed, but that can be known."""
    if reading.reader != "model" or not isinstance(reading.data, dict):
        return reading.data
    known = second_reader(ctx, reading, text).opinion.unprinted(reading.data)
    schema = reading.lane.json_schema
    asked = schema.get("properties" if schema.get("x-payable") else "required", ())
    return {name: each.value for name, each in known.items() if name in asked} | reading.data
