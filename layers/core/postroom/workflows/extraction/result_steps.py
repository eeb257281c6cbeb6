"""The steps `merge`, `normalize` and `fields`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from postroom.engine import (
    Estimate,
    Facts,
    Module,
    Output,
    Problem,
    Rejected,
    RuntimeContext,
    Span,
    Validator,
)
from postroom.engine.records import Answered
from postroom.extraction.checks.strictness import CheckName
from postroom.inference import ModelRefused
from postroom.inference.client import MAX_TOKENS
from postroom.workflows.extraction.entities import Fields, Reading, passage_id
from postroom.workflows.extraction.extract_step import ModelStep
from postroom.workflows.extraction.forecast import PROMPT_TOKENS
from postroom.workflows.extraction.judging import second_reader, verdict_on, with_unprinted
from postroom.workflows.extraction.lanes import MAIN, MAX_ATTEMPTS, MAX_LANES, MAX_REFERENCE_CHARACTERS, Lane
from postroom.workflows.extraction.readers import Readers
from postroom.workflows.extraction.validators import Evidence, ReadingStep
from postroom.workflows.reading import SourceText


class Merge(ReadingStep):
    """Joins one lane's readings, in chunk order. A subclass says how, in `join`."""

    group_by = "lane_name"

    validators: list[CheckName] = Field(["schema"], description="What the merged answer must pass.")
    accept_partial: bool = Field(False, description="Merge the accepted chunks even if others were refused.")

    def join(self, ctx: RuntimeContext, readings: list[Reading], source: SourceText) -> Any:
        raise NotImplementedError

    def run(self, ctx: RuntimeContext, readings: list[Reading], source: SourceText) -> Reading:
        from postroom.extraction.checks.conformance import without_nulls

        readings = sorted(readings, key=lambda reading: reading.index)
        first = readings[0]
        if failure := next((reading.failure for reading in readings if reading.failure), ""):
            readers = Readers(ctx, source.text, first.lane.locale)
            reader, data = readers.take_over(first.lane, first.successors, ModelRefused(failure))
            for index in range(first.count):
                ctx.excuse(passage_id(first.lane_name, index))
            said = tuple(ctx.said.warnings)
            whole = {
                "index": 0,
                "count": 1,
                "covers": (),
                "failure": "",
                "settled": getattr(data, "settled", {}),
                "suggestions": getattr(data, "suggestions", {}),
            }
            return first.revised(data, self.kind, reader=reader, warnings=said, **whole)
        self._account_for_missing(ctx, readings)
        data = first.data
        if first.count > 1:
            data = without_nulls(self.join(ctx, readings, source), first.lane.json_schema)
            data = with_unprinted(ctx, first.revised(data, self.kind), source.text)
        return first.revised(
            data,
            self.kind,
            index=0,
            count=1,
            covers=tuple(each for reading in readings for each in reading.covers),
            warnings=(*(each for reading in readings for each in reading.warnings), *ctx.said.warnings),
        )

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        return Estimate(Span(min(1, inputs.low), inputs.high and min(inputs.high, 1 + MAX_LANES)))

    def _account_for_missing(self, ctx: RuntimeContext, readings: list[Reading]) -> None:
        from postroom.extraction.merge import merge

        first = readings[0]
        missing = sorted(set(range(first.count)) - {reading.index for reading in readings})
        if not missing:
            return
        which = f"chunk {', '.join(str(index + 1) for index in missing)} of {first.count}"
        if not self.accept_partial:
            rest, _ = merge([reading.data for reading in readings])
            raise Rejected([Problem("", f"incomplete without {which}")], rest)
        ctx.warn(first.lane.about(f"the result is partial: it lacks {which}"))
        for index in missing:
            ctx.excuse(passage_id(first.lane_name, index))


class MergeInOrder(Merge):
    """Joins lists in chunk order, and reports single values on which the chunks disagree."""

    kind: Literal["merge_in_order"] = "merge_in_order"

    max_model_calls = 0

    on_conflict: Literal["refuse", "first", "last"] = Field(
        "refuse", description="Or keep the first or last chunk's value, with a warning."
    )

    def join(self, ctx: RuntimeContext, readings: list[Reading], source: SourceText) -> Any:
        from postroom.extraction.merge import merge

        data, conflicts = merge(
            [each.data for each in readings], "last" if self.on_conflict == "last" else "first"
        )
        if conflicts and self.on_conflict == "refuse":
            raise Rejected(conflicts, data)
        for conflict in conflicts:
            ctx.warn(readings[0].lane.about(f"{conflict}; the {self.on_conflict} was kept"))
        return data


class MergeByModel(Merge, ModelStep):
    """Joins lists in chunk order, and has the model settle single values on which the chunks disagree."""

    kind: Literal["merge_by_model"] = "merge_by_model"

    validators: list[CheckName] = Field(
        ["schema", "sums", "grounding"], description="What the merged answer must pass."
    )

    def join(self, ctx: RuntimeContext, readings: list[Reading], source: SourceText) -> Any:
        from postroom.extraction.model_reader import MERGING, prompt_identity

        first = readings[0]
        ctx.note("prompt", prompt_identity(MERGING))
        reader = self.model_reader(ctx, first.lane)
        return reader.reconcile(source.text, [reading.data for reading in readings])

    def attempts_for(self, input: list[Reading]) -> int:
        return (input[0].lane.attempts or self.attempts) if len(input) > 1 else 1

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        merged = super().estimate(facts, inputs, options).children
        # Only a lane of two chunks or more can have a conflict.
        calls = Span(0, inputs.high and min(inputs.high // 2, 1 + MAX_LANES) * MAX_ATTEMPTS)
        sent = calls * (PROMPT_TOKENS + Span(0, MAX_REFERENCE_CHARACTERS)) + Span(
            0, MAX_ATTEMPTS
        ) * inputs * Span(0, MAX_TOKENS)
        return Estimate(merged, calls, sent, calls * Span(0, MAX_TOKENS), self.profile.lower())


class Normalize(ReadingStep):
    """Tidies a lane's answer, and leaves out its doubtful details. Its validators have the last word."""

    kind: Literal["normalize"] = "normalize"

    max_model_calls = 0

    def tidy(self, ctx: RuntimeContext, reading: Reading) -> Any:
        """Gives the reading's data, normalized. A subclass with more to do overrides this."""
        from postroom.extraction.merge import normalize

        return normalize(reading.data, reading.lane.json_schema)

    def run(self, ctx: RuntimeContext, reading: Reading, source: SourceText) -> Reading:
        data = self.tidy(ctx, reading)
        if reading.reader == "model" and isinstance(data, dict):
            builtin = second_reader(ctx, reading, source.text)
            builtin.compare(reading.lane, data)
            data = builtin.complete(reading.lane, data)
        checks = list(dict.fromkeys([*self.validators, *reading.checks]))
        verdict = verdict_on(ctx, reading.revised(data, self.kind), source.text, checks)
        return reading.revised(
            verdict.published, self.kind, suggestions=reading.suggestions | verdict.suggestions
        )

    def chain(self, input: Any) -> Sequence[Validator]:
        return [*super().chain(input), Evidence()]

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        return Estimate(children=inputs)


class WriteFields(Module):
    """Enters each accepted lane's data in its record, publishes what stands there, and passes that on."""

    kind: Literal["write_fields"] = "write_fields"

    host = "doc_extract_fields"
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, readings: list[Reading], lanes: list[Lane]) -> list[Fields | Output]:
        accepted = {reading.lane_name for reading in readings}
        ctx.note("lanes", {lane.name: "accepted" if lane.name in accepted else "refused" for lane in lanes})
        written: list[Fields | Output] = []
        answers = {
            each.lane_name: Answered(
                each.data, each.reader, each.overrides, each.lane.json_schema, each.suggestions
            )
            for each in readings
        }
        standing = ctx.records.keep(answers, ctx.so_far())
        for answer in readings:
            reading = answer.revised(standing[answer.lane_name], answer.module)
            suffix = f"{reading.lane.named('.extracted')}.json"
            written.append(Output(suffix=suffix, content=reading.content, media_type=reading.media_type))
            lane = "" if reading.lane_name == MAIN else reading.lane_name
            written.append(
                Fields(
                    lane=lane,
                    data=reading.data,
                    json_schema=reading.lane.json_schema,
                    template=reading.lane.template,
                )
            )
        return written

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        return Estimate(children=inputs)
