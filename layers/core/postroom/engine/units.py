"""One work unit: call the module, judge its answer, and ask again if it is rejected."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from postroom import jsondata
from postroom.engine.context import RuntimeContext
from postroom.engine.entity import Enrichment, Entity, Output
from postroom.engine.manifest import Attempt, Rejection, Work
from postroom.engine.module import Answer, Module, signature
from postroom.engine.outcome import Outcome
from postroom.engine.parcel import Parcel, pack_entity
from postroom.errors import LastingProblem, LimitExceeded, NonRetryableError, Problem, Rejected

MAX_PROBLEMS = 50
MAX_MESSAGE = 500
MAX_RESULT_BYTES = 64_000

ContextFactory = Callable[[Rejected | None], RuntimeContext]


def run_unit(
    step: str, module: Module, items: Sequence[Any], named: Mapping[str, Any], context: ContextFactory
) -> Outcome:
    outcome = Outcome(Work(units=1))
    for input in [list(items)] if signature(type(module)).input.many else items:
        outcome.absorb(_until_accepted(step, module, input, named, context))
    return outcome


def _until_accepted(
    step: str, module: Module, input: Any, named: Mapping[str, Any], context: ContextFactory
) -> Outcome:
    attempts: list[Attempt] = []
    rejected: Rejected | None = None
    while True:
        ctx = context(rejected)
        try:
            parcels = _answer(ctx, module, input, named)
        except Rejected as rejection:
            rejected = rejection
        else:
            ctx.said.attempts = attempts
            return Outcome(ctx.said, parcels)
        subject, label = _subject(module, input)
        is_lasting = any(isinstance(each, LastingProblem) for each in rejected.problems)
        if is_lasting or len(attempts) + 1 >= module.attempts_for(input):
            break
        attempts.append(Attempt(label=label, reason=str(rejected)[: 4 * MAX_MESSAGE]))
    problems = [Problem(each.path, each.message[:MAX_MESSAGE]) for each in rejected.problems[:MAX_PROBLEMS]]
    verdict = Rejection(
        step=step, subject=subject, label=label, problems=problems, attempts=len(attempts) + 1
    )
    kept: dict[str, bytes] = {}
    if rejected.answer is not None:
        verdict.answer = f"rejected/{step}-{subject}.json"
        kept[verdict.answer] = jsondata.pack(rejected.answer)
    if rejected.evidence is not None:
        verdict.evidence = f"rejected/{step}-{subject}.evidence.json"
        kept[verdict.evidence] = jsondata.pack(rejected.evidence)
    said = ctx.said
    work = Work(
        attempts=attempts, rejections=[verdict], warnings=said.warnings, flags=said.flags, notes=said.notes
    )
    return Outcome(work, [], kept)


def _subject(module: Module, input: Any) -> tuple[str, str]:
    """An id and a label for what the module was given."""
    first = input[0] if isinstance(input, list) and input else input
    if not isinstance(first, Entity):
        return Enrichment(name="item", subject=str(first), value=None).id, str(first)[:80]
    return first.id, str(getattr(first, module.group_by)) if module.group_by else first.label


def _answer(ctx: RuntimeContext, module: Module, input: Any, named: Mapping[str, Any]) -> list[Parcel]:
    returned = module.run(ctx, input, **named)  # type: ignore[attr-defined]
    if inspect.iscoroutine(returned):
        import asyncio

        returned = asyncio.run(returned)
    if module.terminal:
        ctx.said.results.append(_result(module, returned))
        returned = None
    outputs = _entities(module, returned) + ctx.files.uploads
    ctx.said.children = sum(not isinstance(each, Output | Enrichment) for each in outputs)
    if module.max_children is not None and ctx.said.children > module.max_children:
        raise LimitExceeded(
            f"{module.kind} returned {ctx.said.children} entities, but its max_children is {module.max_children}"
        )
    # Copied before the validators see them, so that nothing a validator does can change what moves on.
    parcels = [Parcel.of(each) for each in outputs]
    for validator in module.chain(input):
        findings = list(validator.check(ctx, Answer(input, named, outputs)))
        if problems := [each for each in findings if isinstance(each, Problem)]:
            raise Rejected(problems, _correctable(parcels))
        parcels += [Parcel.of(each) for each in findings if isinstance(each, Enrichment)]
    return parcels


def _correctable(parcels: list[Parcel]) -> Any:
    """What a person would want to see of a rejected answer: a lone entity's `data`, or else all of it."""
    answers = [pack_entity(each.open())[1] for each in parcels if not each.holds(Output, Enrichment)]
    return answers[0].get("data", answers[0]) if len(answers) == 1 else answers


def _entities(module: Module, returned: Any) -> list[Entity]:
    listed = isinstance(returned, list | tuple) or inspect.isgenerator(returned)
    entities = list(returned) if listed else [] if returned is None else [returned]
    for each in entities:
        if not isinstance(each, Entity):
            raise NonRetryableError(
                f"{module.kind} returned a {type(each).__name__}; a module returns an entity or a flat list "
                "of entities, unless it is terminal"
            )
    return entities


def _result(module: Module, returned: object) -> Any:
    packed = jsondata.pack(returned.model_dump() if isinstance(returned, BaseModel) else returned)
    if len(packed) > MAX_RESULT_BYTES:
        raise LimitExceeded(
            f"{module.kind} returned {len(packed):,} bytes, but a result holds {MAX_RESULT_BYTES:,}; "
            "write anything larger with ctx.files.upload"
        )
    return jsondata.loads(packed)
