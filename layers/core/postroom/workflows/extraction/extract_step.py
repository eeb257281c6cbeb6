"""The `extract` step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, model_validator

from postroom.engine import Estimate, Facts, Rejected, RuntimeContext, Span, Validator
from postroom.extraction.checks.strictness import Standards
from postroom.extraction.chunks import Excerpt
from postroom.extraction.rule_readers import ModelHelp
from postroom.inference import ModelFailed
from postroom.workflows.extraction import forecast
from postroom.workflows.extraction.entities import Passage, Reading
from postroom.workflows.extraction.judging import verdict_on, with_unprinted
from postroom.workflows.extraction.lanes import MAX_ATTEMPTS, Lane, LaneOptions, load_references
from postroom.workflows.extraction.readers import Readers
from postroom.workflows.extraction.validators import PartialGrounding, PartialSchema, ReadingStep

if TYPE_CHECKING:
    from postroom.extraction.model_reader import ModelReader


class ModelStep(ReadingStep):
    """A step that may ask a model."""

    workload = "io"

    attempts: int = Field(2, ge=1, le=MAX_ATTEMPTS, description="How often the model may answer.")
    profile: str = Field("", description="`fast` is the model that POSTROOM_MODEL_FAST names.")
    references: list[str] = Field(
        [], description="Documents that the model is shown too, such as a vendor list."
    )

    def model_reader(self, ctx: RuntimeContext, lane: Lane) -> "ModelReader":
        from postroom.extraction.model_reader import ModelReader
        from postroom.formats.readers import page_image

        keys = self.references if lane.references is None else lane.references
        if keys:
            ctx.note(lane.named("references"), keys)
        return ModelReader(
            ctx.inference,
            lane.json_schema,
            self.profile if lane.profile is None else lane.profile,
            lane.locale,
            load_references(keys, ctx.files.read),
            ctx.rejection.problems if ctx.rejection else (),
            lambda page: page_image(ctx.files.read(ctx.scope.source), page.number, turn=page.turn),
            ctx.warn,
        )


class ExtractFields(ModelStep):
    """Reads one chunk's fields, with the reader that was chosen for its lane."""

    kind: Literal["extract_fields"] = "extract_fields"

    readers: list[Literal["einvoice", "model", "builtin", "own"]] = Field(
        ["einvoice", "model", "builtin"], min_length=1, description="The first that applies is used."
    )
    grounding: Literal["refuse", "warn", "off"] = Field(
        "refuse", description="What to do with a value that is not in the document."
    )
    require_operands: bool = Field(True, description="Refuse a model's answer that leaves a sum uncheckable.")

    @model_validator(mode="before")
    @classmethod
    def _own_reader_needs_no_other(cls, options: Any) -> Any:
        if cls.read is ExtractFields.read or not isinstance(options, dict):
            return options
        return {"readers": ["einvoice", "model", "builtin", "own"]} | options

    def run(
        self,
        ctx: RuntimeContext,
        passage: Passage,
        asserted: dict[str, Any] | None = None,
        # These two are for `estimate`: a passage carries its own lane.
        schema: object = None,
        lanes: object = None,
    ) -> Reading:
        asserted = asserted if passage.asserted is None else passage.asserted
        if passage.reader == "asserted":
            ctx.note("asserted_by", passage.asserted_by or ctx.scope.principal)
            return self._reading(ctx, passage, asserted)
        if passage.reader == "model" and ctx.rejection and isinstance(ctx.rejection.answer, dict):
            return self._read_again(ctx, passage, ctx.rejection)
        try:
            return self._reading(ctx, passage, self.read(ctx, passage))
        except ModelFailed as error:
            if not passage.successors:
                raise
            if passage.count > 1:
                return self._reading(ctx, passage, {}, failure=str(error))
            readers = Readers(ctx, passage.text, passage.lane.locale)
            reader, data = readers.take_over(passage.lane, passage.successors, error)
            return self._reading(ctx, passage, data, reader=reader)

    def _read_again(self, ctx: RuntimeContext, passage: Passage, rejection: Rejected) -> Reading:
        """Asks the model again. The answer that was refused stands unless the new one is better."""
        from postroom.extraction.second_answer import SecondAnswer, joined_for_chunk

        earlier = self._reading(ctx, passage, rejection.answer)
        join: Callable[[Any], Any] = partial(joined_for_chunk, earlier.data, schema=passage.lane.json_schema)
        if passage.count == 1:
            second = SecondAnswer(verdict_on(ctx, earlier, passage.text, self.validators))
            # A chain stops at its first check that fails. The model is told what the others would say too.
            ctx.rejection = Rejected(dict.fromkeys([*rejection.problems, *second.reasons]), earlier.data)
            join = second.joined
        try:
            later = self.read(ctx, passage)
        except ModelFailed as error:
            ctx.warn(passage.lane.about(f"the model gave no second answer: {error}"))
            return earlier
        except Rejected as refusal:
            raise Rejected([*refusal.problems, *rejection.problems], earlier.data) from None
        return self._reading(ctx, passage, join(later))

    def _reading(self, ctx: RuntimeContext, passage: Passage, data: Any, **changes: Any) -> Reading:
        from postroom.extraction.checks.conformance import without_nulls

        reading = Reading(
            **passage.place() | changes,
            data=data,
            module=self.kind,
            standards=self._standards(passage.lane),
            warnings=tuple(ctx.said.warnings),
            places=getattr(data, "places", []),
            settled=getattr(data, "settled", {}),
            suggestions=getattr(data, "suggestions", {}),
        )
        if passage.count > 1:
            return reading
        reading = reading.revised(without_nulls(data, passage.lane.json_schema), self.kind)
        checks = tuple(self.validators) if passage.reader == "model" else ()
        return reading.revised(with_unprinted(ctx, reading, passage.text), self.kind, checks=checks)

    def read(self, ctx: RuntimeContext, passage: Passage) -> Any:
        """The passage's fields. A subclass with another way to read overrides this."""
        lane = passage.lane
        if passage.reader == "model":
            from postroom.extraction.model_reader import READING, prompt_identity

            ctx.note("prompt", prompt_identity(READING))
            excerpt = Excerpt(passage.text, passage.count == 1, passage.table_header)
            earlier = ctx.rejection.answer if ctx.rejection else None
            return replace(self.model_reader(ctx, lane), earlier=earlier).read(excerpt)
        model = ModelHelp(
            lambda: self.model_reader(ctx, lane), lane.attempts or self.attempts, self._standards(lane)
        )
        reader = Readers(ctx, passage.text, lane.locale)[
            "builtin" if passage.reader == "own" else passage.reader
        ]
        return reader.read(lane, model if ctx.inference.configured and "model" in self.readers else None)

    def _standards(self, lane: Lane) -> Standards:
        return Standards(self.grounding, self.require_operands, lane.locale)

    def chain(self, input: Passage) -> Sequence[Validator]:
        """The validators of a model's answer, run here so that it can try again. `normalize` judges all again."""
        if input.reader != "model":
            return []
        if input.count == 1:
            return super().chain(input)
        may_retry = self.attempts_for(input) > 1
        chain: list[Validator] = [PartialSchema(ibans=may_retry)] if "schema" in self.validators else []
        if may_retry:
            misread = "grounding" in self.validators and self.grounding == "refuse"
            chain.append(PartialGrounding(misread=misread, skipped="rows" in self.validators))
        return chain

    def spreads(self, items: Sequence[Passage]) -> bool:
        return sum(passage.reader in ("model", "own") for passage in items) > 1

    def attempts_for(self, input: Passage) -> int:
        return (input.lane.attempts or self.attempts) if input.reader == "model" else 1

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        by_model, count = forecast.lanes_by_model(facts, self.readers, options)
        if by_model.high == 0:
            return Estimate(inputs)
        own = [each for each in options.get("lanes", {}).values() if isinstance(each, LaneOptions)]
        attempts = max([self.attempts, *(each.attempts or 0 for each in own)])
        has_references = bool(self.references) or any(each.references for each in own)
        # Every other lane is one passage.
        chunks = Span(by_model.low and inputs.low - (count - by_model.low), inputs.high)
        spending = forecast.reading(facts, by_model, chunks, attempts, has_references)
        return replace(spending, children=inputs, profile=self.profile.lower())
