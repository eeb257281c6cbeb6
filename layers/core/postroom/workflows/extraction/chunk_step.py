"""The `chunk` step."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from postroom.engine import (
    Estimate,
    Facts,
    Module,
    NonRetryableError,
    Outlook,
    RuntimeContext,
    Span,
    Validator,
)
from postroom.engine.records import Correction
from postroom.extraction import chunks
from postroom.extraction.checks.strictness import Reader
from postroom.extraction.chunks import Excerpt, UnitRange
from postroom.extraction.schema import project
from postroom.formats.text import Text
from postroom.workflows.extraction.entities import Passage
from postroom.workflows.extraction.forecast import chunks_per_lane, lanes_by_model
from postroom.workflows.extraction.lanes import MAIN, Lane, LaneOptions, SchemaOption, load_lanes, load_schema
from postroom.workflows.extraction.readers import Readers, applicable
from postroom.workflows.extraction.validators import ChunkCoverage
from postroom.workflows.reading import SourceText

READERS: tuple[Reader, ...] = ("einvoice", "model", "builtin")
_BY_SCANNER = (
    "A scanner's own text was read, and that proves no number or account. "
    "OCR is not installed, or the file has too many pages for it."
)


class SplitText(Module):
    """Chooses each lane's reader, and cuts the text into chunks for the model."""

    kind: Literal["split_text"] = "split_text"

    host = "doc_extract_fields"
    max_model_calls = 0

    max_units: int = Field(chunks.MAX_UNITS, ge=1, description="Lines, rows and paragraphs in a chunk.")
    max_characters: int = Field(chunks.MAX_CHARACTERS, ge=100, description="Characters in a chunk.")
    validators: list[Literal["coverage"]] = Field(["coverage"], description="What the chunks must pass.")

    def split(self, ctx: RuntimeContext, text: Text) -> list[UnitRange]:
        """Cuts the text into ranges of units. A subclass with another way to cut overrides this."""
        return chunks.split(text, self.max_units, self.max_characters)

    def run(
        self,
        ctx: RuntimeContext,
        source: SourceText,
        schema: SchemaOption = "invoice",
        lanes: Mapping[str, str | LaneOptions] | None = None,
        readers: Sequence[Reader] = READERS,
        locale: str | None = None,
        asserted: dict[str, Any] | None = None,
        reread: bool = False,
    ) -> list[Passage | Lane]:

        text, own = source.text, source.for_class
        loaded = load_lanes(own.schema_ or schema, lanes or {}, ctx.files.read, locale)
        loaded[0] = loaded[0].model_copy(update={"template": own.template})
        ctx.note("schemas", {lane.name: lane.described for lane in loaded})
        given = {MAIN: Correction(asserted, ctx.scope.principal)} if asserted is not None else {}
        said = {
            lane.name: given.get(lane.name) or (None if reread else ctx.records.correction(lane.name))
            for lane in loaded
        }
        if not source.is_read:
            for lane in (lane for lane in loaded if not said[lane.name]):
                ctx.warn(lane.about("it was left out, since the file has no text to read it from"))
            loaded = [lane for lane in loaded if said[lane.name]]
        chooser = Readers(ctx, text, locale)
        chosen: list[list[Reader]] = [
            ["asserted"] if said[lane.name] else chooser.choose(lane, readers) for lane in loaded
        ]
        by_model = any(each[0] == "model" for each in chosen)
        cuts = self.split(ctx, text) if by_model else []
        if by_model and not cuts:
            raise NonRetryableError(f"{self.kind} gave no chunks")
        passages: list[Passage] = []
        for lane, (reader, *successors) in zip(loaded, chosen, strict=True):
            origin: dict[str, Any] = {
                "successors": tuple(successors),
                "overrides": reread or lane.name in given,
            }
            if correction := said[lane.name]:
                # A stored correction may have a field that its schema has lost since.
                is_stored = lane.name not in given
                fields = project(correction.fields, lane.json_schema) if is_stored else correction.fields
                origin |= {"asserted": fields, "asserted_by": correction.member_id}
            if reader not in ("asserted", "einvoice") and any(page.by_scanner for page in text.pages):
                ctx.flag("scanner_text", _BY_SCANNER, holds=False, lane=lane.name)
            ranges = cuts if reader == "model" else [UnitRange(0, len(text.units))]
            passages += _passages(lane, reader, text, ranges, origin)
            ctx.note(lane.named("reader"), reader)
            ctx.note(lane.named("schema"), lane.schema_id)
        return [*passages, *loaded]

    def chain(self, input: Any) -> Sequence[Validator]:
        return [ChunkCoverage() for _ in self.validators]

    def foresee(self, outlook: Outlook, options: Mapping[str, Any]) -> None:

        invoice = load_schema("invoice", outlook.read_file)
        for lane in load_lanes(
            options.get("schema", "invoice"), options.get("lanes") or {}, outlook.read_file
        ):
            if options.get("asserted") is None or lane.name != MAIN:
                applicable(lane, options.get("readers", READERS), outlook.facts, invoice)

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        by_model, count = lanes_by_model(facts, options.get("readers", ["model"]), options)
        each = chunks_per_lane(facts, self.max_units, self.max_characters)
        lanes = Span(count, count)
        passages = lanes + by_model * Span(each.low - 1, each.high and each.high - 1)
        return Estimate(passages + lanes, by_kind={Passage.kind: passages, Lane.kind: lanes})


def _passages(
    lane: Lane, reader: Reader, text: Text, ranges: list[UnitRange], origin: Mapping[str, Any]
) -> list[Passage]:
    return [
        Passage(
            lane_name=lane.name,
            lane=lane,
            reader=reader,
            **origin,
            index=index,
            count=len(ranges),
            covers=(ranges[index],),
            text=excerpt.text,
            table_header=excerpt.header,
        )
        for index, excerpt in enumerate(Excerpt(text).cut(ranges))
    ]
