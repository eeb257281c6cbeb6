"""The shipped validators, and the base of the modules that name them in an option."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import Field

from postroom.engine import Answer, Enrichment, Module, Problem, RuntimeContext, Validator
from postroom.extraction.checks.strictness import EVERY_CHECK, CheckName
from postroom.extraction.chunks import UnitRange, coverage_problems
from postroom.workflows.extraction.entities import Passage, Reading
from postroom.workflows.extraction.judging import verdict_on

if TYPE_CHECKING:
    from postroom.extraction.checks.verdict import Verdict


def reading_of(answer: Answer) -> Reading:
    return next(each for each in answer.outputs if isinstance(each, Reading))


def _verdict(ctx: RuntimeContext, answer: Answer, checks: Sequence[CheckName]) -> "Verdict":
    text = answer.input.text if isinstance(answer.input, Passage) else answer.named["source"].text
    return verdict_on(ctx, reading_of(answer), text, checks)


class WholeAnswer(Validator):
    """One check of an answer for the whole document. A doubtful detail does not fail it."""

    name: CheckName
    among: Sequence[CheckName] = EVERY_CHECK

    def check(self, ctx: RuntimeContext, answer: Answer) -> Iterable[Problem]:
        verdict, lane = _verdict(ctx, answer, self.among), reading_of(answer).lane
        problems = verdict.refusals(self.name)
        while verdict.review.warnings:
            ctx.warn(lane.about(verdict.review.warnings.pop(0)))
        return problems


class PartialSchema(Validator):
    """One chunk's answer has the schema's shape, though any field may be absent."""

    ibans: bool = False  # a wrong one gets a second go; only the whole document can say whose fault it is

    def check(self, ctx: RuntimeContext, answer: Answer) -> Iterable[Problem]:
        from postroom.extraction.checks.conformance import schema_problems
        from postroom.extraction.schema import partial

        reading = reading_of(answer)
        schema = {"type": "object"} | partial(reading.lane.json_schema)
        return schema_problems(reading.data, schema, check_ibans=self.ibans and not ctx.rejection)


class PartialGrounding(Validator):
    """Gives the model a second go at a chunk's items. Only the whole document can refuse them for good."""

    misread: bool = True
    skipped: bool = False

    def check(self, ctx: RuntimeContext, answer: Answer) -> Iterable[Problem]:
        from postroom.extraction.checks.review import misread_items, skipped_items

        reading = reading_of(answer)
        if ctx.rejection or reading.failure:
            return []
        chunk = reading.data, reading.lane.json_schema, answer.input.text, reading.lane.locale
        misread = misread_items(*chunk) if self.misread else []
        return misread or (skipped_items(*chunk) if self.skipped else [])


class ChunkCoverage(Validator):
    """Each lane's chunks are in order, and hold every unit once."""

    def check(self, ctx: RuntimeContext, answer: Answer) -> Iterable[Problem]:
        by_lane: dict[str, list[UnitRange]] = {}
        for passage in (each for each in answer.outputs if isinstance(each, Passage)):
            by_lane.setdefault(passage.lane_name, []).extend(passage.covers)
        count = len(answer.input.text.units)
        return dict.fromkeys(each for ranges in by_lane.values() for each in coverage_problems(ranges, count))


class Evidence(Validator):
    """Refuses nothing. It ends the last chain, flags what was left out or settled, and records the places."""

    def check(self, ctx: RuntimeContext, answer: Answer) -> Iterable[Enrichment]:
        from postroom.extraction.checks.unclear_values import unclear_places

        reading, verdict = reading_of(answer), _verdict(ctx, answer, ())
        review = verdict.review
        for each in verdict.remarks():
            ctx.flag(each.code, each.message, holds=each.holds, field=each.field, lane=reading.lane_name)
        read_at = {(place["path"], place["value"]): place for place in reading.places if place["quote"]}
        places = [read_at.get((place["path"], place["value"]), place) for place in verdict.evidence()]
        for place in unclear_places(places, review.text) if reading.reader in ("model", "builtin") else ():
            field = place["path"].removeprefix("$.")
            message = (
                f"Part of {place['quote']!r}, which gives {field}, cannot be made out. Check it on the page."
            )
            ctx.flag("unclear", message, field=field.partition("[")[0], lane=reading.lane_name)
        sources = {f"$.{name}": {"settled_by": by} for name, by in reading.settled.items()}
        places = [place | sources.get(place["path"], {}) for place in places]
        if reading.reader == "asserted":
            places = [place | {"asserted_by": reading.asserted_by or ctx.scope.principal} for place in places]
        yield Enrichment(name=reading.lane.named("fields"), value=places)
        if reading.suggestions:
            yield Enrichment(name=reading.lane.named("suggestions"), value=reading.suggestions)


class ReadingStep(Module):
    """A step of extraction whose answer is a `Reading`."""

    host = "doc_extract_fields"
    max_children = 1

    validators: list[CheckName] = Field(list(EVERY_CHECK), description="What the answer must pass, in order.")

    def chain(self, input: Any) -> Sequence[Validator]:
        return [WholeAnswer(name=name, among=self.validators) for name in self.validators]
