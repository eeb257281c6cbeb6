"""Which steps run, and why. EXPLAIN prints this and the probe stores it, so the two cannot disagree."""

from typing import Any

from postroom import jsondata
from postroom.engine.guards import OPTIONS, Lookup
from postroom.engine.manifest import PROBE, Decision
from postroom.engine.module import signature
from postroom.engine.options import option_value
from postroom.engine.plan import Step
from postroom.engine.workflow import Workflow
from postroom.formats.facts import Facts

LONGEST_PARAMETER = 2_000


def decide(workflow: Workflow, facts: Facts) -> list[Decision]:
    """One decision for the probe, then one for every step of the plan."""

    def lookup(name: str) -> Any:
        is_option = name.startswith(OPTIONS)
        return workflow.guarded_value(name.removeprefix(OPTIONS)) if is_option else getattr(facts, name)

    decisions = [Decision(name=PROBE, outcome="run", reason="every run starts by measuring its source")]
    running: set[str] = set()
    for step in workflow.plan.steps:
        obstacle = _guard_against(step, lookup) or _missing_input(workflow, step, running)
        if not obstacle:
            running.add(step.name)
        decisions.append(
            Decision(
                name=step.name,
                outcome="skip" if obstacle else "run",
                reason=obstacle or _why_it_runs(step, lookup),
                scope=step.scope,
                module=workflow.module_of(step).kind,
                parameters=_parameters(workflow, step),
            )
        )
    return decisions


def named_options(workflow: Workflow, step: Step) -> dict[str, Any]:
    return {key: option_value(workflow, source.option) for key, source in step.named.items() if source.option}


def _guard_against(step: Step, lookup: Lookup) -> str | None:
    # Not each other's negation: what nobody measured blocks a requirement, but is no reason to forbid.
    for guard in step.requires:
        if unknown := guard.unknown(lookup):
            return unknown
        if not guard.holds(lookup):
            return guard.explain(lookup, f"{step.name} runs only when")
    for guard in step.forbids:
        if not guard.unknown(lookup) and guard.holds(lookup):
            return guard.explain(lookup, f"{step.name} does not run when")
    return None


def _missing_input(workflow: Workflow, step: Step, running: set[str]) -> str | None:
    if step.input.option and not option_value(workflow, step.input.option):
        return f"options.{step.input.option} is empty"
    slots = signature(type(workflow.module_of(step))).named
    needed = [source for key, source in step.named.items() if not (slots[key].many or slots[key].optional)]
    for source in (step.input, *needed):
        if source.steps and running.isdisjoint(source.steps):
            return f"its input comes from {' or '.join(source.steps)}, which will not run"
    return None


def _why_it_runs(step: Step, lookup: Lookup) -> str:
    reasons = [guard.explain(lookup, f"{step.name} runs when") for guard in step.requires]
    reasons += [
        guard.unknown(lookup) or guard.explain(lookup, f"{step.name} runs unless") for guard in step.forbids
    ]
    if step.input.option:
        reasons.append(f"options.{step.input.option} is set")
    return "; ".join(reasons) or ("its input will be there" if step.conditional else "it always runs")


def _parameters(workflow: Workflow, step: Step) -> dict[str, Any]:
    values = workflow.module_of(step).model_dump(exclude={"kind"}, by_alias=True)
    values |= named_options(workflow, step)
    if step.input.option:
        values[step.input.option] = option_value(workflow, step.input.option)
    packed = {key: jsondata.pack(value) for key, value in values.items()}
    return {
        key: jsondata.loads(value) if len(value) <= LONGEST_PARAMETER else f"({len(value):,} bytes)"
        for key, value in packed.items()
    }
