"""EXPLAIN: what a run would do, and between which bounds its work and cost would lie. It stores nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from postroom.engine.decisions import decide, named_options
from postroom.engine.entity import Enrichment, Entity, Output
from postroom.engine.forecast import NONE, ONE, Estimate, Span
from postroom.engine.manifest import PROBE, Decision, Failure
from postroom.engine.measuring import configured
from postroom.engine.module import Module, Outlook, count_units, signature
from postroom.engine.options import option_value
from postroom.engine.plan import Plan, Step
from postroom.engine.workflow import Workflow
from postroom.errors import InvalidInput, LimitExceeded, PostroomError
from postroom.formats.facts import Facts
from postroom.formats.media_types import AUDIO_FORMATS, IMAGE_FORMATS, MEDIA_TYPES
from postroom.inference import Inference
from postroom.inference.models import Model
from postroom.inference.prices import price_of

EXTENSIONS = {"jpg": "jpeg", "tif": "tiff", "md": "markdown", "txt": "text", "htm": "html"}
# It is written with `jsondata`, and so as a number.
Amount = Annotated[Decimal, WithJsonSchema({"type": "number"})]


class Dollars(BaseModel):
    """For the model alone. `high` is None where the tokens have no bound or the model has no price."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    low: Amount = Decimal(0)
    high: Amount | None = Decimal(0)

    def __add__(self, other: "Dollars") -> "Dollars":
        high = None if self.high is None or other.high is None else self.high + other.high
        return Dollars(low=self.low + other.low, high=high)

    def __str__(self) -> str:
        if self.high is None:
            return f"${self.low:.4f} or more"
        return "$0" if not self.high else f"${self.low:.4f} to ${self.high:.4f}"


class Forecast(BaseModel):
    """Bounds for a run that is not refused and meets no execution error."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    units: Span = NONE
    model_calls: Span = NONE
    tokens: Span = NONE
    dollars: Dollars = Dollars()

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(**{name: value + getattr(other, name) for name, value in self})


@dataclass(frozen=True)
class Ceiling:
    """The most that a trigger lets one document cost. A document that is sure to cost more is refused."""

    tokens: int | None = None
    dollars: Decimal | None = None

    def enforce(self, forecast: Forecast) -> None:
        if self.tokens is not None and forecast.tokens.low > self.tokens:
            raise LimitExceeded(
                f"this document needs at least {forecast.tokens.low:,} tokens, "
                f"over the trigger's ceiling of {self.tokens:,}"
            )
        if self.dollars is not None and forecast.dollars.low > self.dollars:
            raise LimitExceeded(
                f"this document costs at least ${forecast.dollars.low:.4f}, "
                f"over the trigger's ceiling of ${self.dollars}"
            )


class ExplainedStep(Decision):
    forecast: Forecast


class Explanation(BaseModel):
    model_config = ConfigDict(defer_build=True)

    workflow: str
    facts: Facts
    steps: list[ExplainedStep]
    forecast: Forecast
    afterwards: list[Decision] = Field(
        [], description="What a stack does outside the run, once it has ended."
    )
    certain_failure: Failure | None = Field(None, description="The error that the run cannot get past.")


def facts_of_format(format: str, inference: Inference) -> Facts:
    """What holds for any ordinary file of a format, for a forecast before there are bytes."""
    format = format.lower().lstrip(".")
    format = EXTENSIONS.get(format, format)
    if format not in MEDIA_TYPES:
        raise InvalidInput(f"{format!r} is not a format that Postroom reads: {', '.join(MEDIA_TYPES)}")
    is_image = format in IMAGE_FORMATS
    return Facts(
        format=format,
        has_text_layer=None if format in ("pdf", "eml") else not is_image,
        is_scanned=None if format in ("pdf", "eml") else is_image,
        has_sheets=format in ("xlsx", "csv"),
        is_recording=format in AUDIO_FORMATS,
        **configured(inference),
    )


def explain(workflow: Workflow, facts: Facts, inference: Inference) -> Explanation:
    estimates: dict[str, Estimate] = {}
    steps = []
    for decision in decide(workflow, facts):
        forecast = Forecast()
        if decision.name != PROBE and decision.outcome == "run":
            step = workflow.plan.step(decision.name)
            module, inputs = workflow.module_of(step), _inputs(workflow, step, estimates)
            estimate = estimates[step.name] = module.estimate(facts, inputs, named_options(workflow, step))
            forecast = Forecast(units=count_units(type(module), inputs))
            if inference.configured:
                forecast += _spending(estimate, Model(inference.models.get(estimate.profile, "")))
        steps.append(ExplainedStep(**dict(decision), forecast=forecast))
    total = sum((step.forecast for step in steps), Forecast())
    by = "words and meaning" if inference.can_embed else "words"
    index = Decision(
        name="index", module="index", outcome="run", reason=f"a stack then indexes it by its {by}"
    )
    return Explanation(workflow=workflow.name, facts=facts, steps=steps, forecast=total, afterwards=[index])


def explain_outlook(workflow: Workflow, outlook: Outlook) -> Explanation:
    """As `explain`, and with the files that the options name it also says whether the run is certain to fail."""
    explanation = explain(workflow, outlook.facts, outlook.inference)
    return explanation.model_copy(update={"certain_failure": certain_failure(workflow, outlook)})


def certain_failure(workflow: Workflow, outlook: Outlook) -> Failure | None:
    """The first error that a step foresees, of the steps that the plan runs."""
    try:
        workflow.check(outlook.read_file)
        running = {each.name for each in decide(workflow, outlook.facts) if each.outcome == "run"}
        for step in (each for each in workflow.plan.steps if each.name in running):
            given = option_value(workflow, step.input.option) if step.input.option else ()
            items = given if isinstance(given, list | tuple) else [given]
            workflow.module_of(step).foresee(replace(outlook, items=items), named_options(workflow, step))
    except PostroomError as error:
        return Failure(code=error.code, message=str(error))
    return None


def _inputs(workflow: Workflow, step: Step, estimates: Mapping[str, Estimate]) -> Span:
    if step.input.option:
        value = option_value(workflow, step.input.option)
        return Span(len(value), len(value)) if isinstance(value, list | tuple) else ONE
    if not step.input.steps:
        return ONE
    wanted = signature(type(workflow.module_of(step))).input.types
    producers = [workflow.plan.step(name) for name in step.input.steps if name in estimates]
    return sum((_taken(workflow.module_of(each), estimates[each.name], wanted) for each in producers), NONE)


def _taken(producer: Module, estimate: Estimate, wanted: tuple[type[Entity], ...]) -> Span:
    """How many of a producer's children are of a wanted type."""
    if wanted and all(kind.kind in estimate.by_kind for kind in wanted):
        return sum((estimate.by_kind[kind.kind] for kind in wanted), NONE)
    made = signature(type(producer)).returns or (Entity,)
    everything = all(issubclass(kind, (*(wanted or [Entity]), Output, Enrichment)) for kind in made)
    return estimate.children if everything else Span(0, estimate.children.high)


def _spending(estimate: Estimate, model: Model) -> Forecast:
    price, sent, received = price_of(model.name), estimate.input_tokens, estimate.output_tokens
    if model.thinking_tokens:
        received += estimate.model_calls * Span(0, model.thinking_tokens)
    low = price.of(sent.low, received.low) if price else Decimal(0)
    high: Decimal | None = Decimal(0) if sent + received == NONE else None
    if price and sent.high is not None and received.high is not None:
        high = price.of(sent.high, received.high)
    return Forecast(
        model_calls=estimate.model_calls, tokens=sent + received, dollars=Dollars(low=low, high=high)
    )


def mermaid(plan: Plan, decisions: list[ExplainedStep]) -> str:
    """The plan as a Mermaid chart of data flow. A fan-out has a double border and a skipped step a dashed one."""
    lines = ["flowchart TD", f'    s_{PROBE}["{PROBE}"]']
    for step in plan.steps:
        lines.append(
            f'    s_{step.name}[["{step.name}"]]' if step.fans_out else f'    s_{step.name}["{step.name}"]'
        )
        lines += [f"    s_{name} --> s_{step.name}" for name in step.input.steps or [PROBE]]
        named = dict.fromkeys(name for source in step.named.values() for name in source.steps)
        lines += [f"    s_{name} -.-> s_{step.name}" for name in named]
    lines += [
        f"    style s_{each.name} stroke-dasharray: 4 4" for each in decisions if each.outcome == "skip"
    ]
    return "\n".join(lines)
