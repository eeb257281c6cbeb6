"""Bounds on what extraction will ask of the model, from what the probe measured."""

from collections.abc import Mapping, Sequence
from typing import Any

from postroom.engine import Estimate, Facts, Span
from postroom.engine.forecast import NONE, ONE
from postroom.extraction.chunks import MAX_SCANNED_PAGES, halvings
from postroom.inference.client import MAX_TOKENS
from postroom.workflows.extraction.lanes import MAX_REFERENCE_CHARACTERS, LaneOptions

# For each call: the instructions, a schema of ordinary size and the reasons for a refusal.
PROMPT_TOKENS = Span(50, 5_000)
# The most that a page is taken to hold, where that is not measured, and the cost of its picture.
PAGE_LINES = 250
PAGE_CHARACTERS = 8_000
PICTURE_TOKENS = Span(20, 3_000)


def characters(facts: Facts) -> Span:
    if facts.char_count is not None:
        return Span(facts.char_count, facts.char_count)
    return Span(0, facts.page_count and facts.page_count * PAGE_CHARACTERS)


def lanes_by_model(facts: Facts, readers: Sequence[str], options: Mapping[str, Any]) -> tuple[Span, int]:
    """How many lanes the model reads, and how many lanes there are."""
    others = [
        each.schema_ if isinstance(each, LaneOptions) else each for each in options.get("lanes", {}).values()
    ]
    extracted = others if options.get("asserted") is not None else [options.get("schema", "invoice"), *others]
    return sum((_by_model(facts, readers, schema) for schema in extracted), NONE), 1 + len(others)


def _by_model(facts: Facts, readers: Sequence[str], schema: object) -> Span:
    if facts.has_model is False or "model" not in readers:
        return NONE
    before = set(readers[: readers.index("model")])
    if facts.has_einvoice is False:
        before.discard("einvoice")
    if (
        "einvoice" in before
        and facts.has_einvoice
        and facts.format == "xml"
        and schema in ("invoice", "receipt")
    ):
        return NONE
    # The XML in a PDF may prove broken or lack its lines, and the built-in reader may refuse.
    return ONE if facts.has_model and (not before or schema == "intake") else Span(0, 1)


def chunks_per_lane(facts: Facts, max_units: int, max_characters: int) -> Span:
    size = characters(facts)
    least = max(1, -(-(facts.unit_count or 0) // max_units))
    if size.high is None:
        return Span(least, None)
    # A PDF's lines are not counted, but each has a character and a line break.
    units = facts.unit_count or min((size.high + 1) // 2, (facts.page_count or size.high) * PAGE_LINES)
    scanned = (facts.page_count or 0) if facts.needs_ocr else 0
    if units <= max_units and size.high < max_characters and scanned <= MAX_SCANNED_PAGES:
        return ONE
    # A chunk is at least half as long as it may be, or else ends before a very long unit.
    most = 2 * units // max_units + 4 * size.high // max_characters + 2 * scanned // MAX_SCANNED_PAGES + 1
    return Span(least, max(least, min(units, most)))


def reading(facts: Facts, lanes: Span, chunks: Span, attempts: int, has_references: bool) -> Estimate:
    """Bounds the model's calls and tokens for `chunks`, those of all `lanes`. A cut reply is retried in halves."""
    size = characters(facts)
    levels = 1 + halvings(size.high)
    calls = chunks * Span(1, attempts * (2**levels - 1))
    # From a token for sixteen characters to four tokens for one.
    text = Span(size.low // 16, size.high and size.high * 4)
    if facts.needs_ocr:
        # Every page gives some text or a picture, and a page that is cut in parts is shown with each.
        text += Span(facts.page_count or 1, facts.page_count) * PICTURE_TOKENS * Span(1, 2 ** (levels - 1))
    prompt = PROMPT_TOKENS + Span(0, MAX_REFERENCE_CHARACTERS if has_references else 0)
    earlier_answers = chunks * Span(0, (attempts - 1) * MAX_TOKENS * 2 ** (levels - 1))
    sent = lanes * text * Span(1, attempts * levels) + calls * prompt + earlier_answers
    return Estimate(NONE, calls, sent, calls * Span(1, MAX_TOKENS))
