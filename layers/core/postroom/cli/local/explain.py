"""`postroom explain`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom import jsondata
from postroom.cli import options
from postroom.cli.flag_groups import with_groups
from postroom.cli.hints import with_hint
from postroom.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from postroom.engine.explain import Explanation


@with_groups
def explain(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The document to measure.")] = None,
    source_format: Annotated[
        str | None, typer.Option("--as", metavar="FORMAT", help="Instead of a file: any pdf, xlsx, docx…")
    ] = None,
    workflow: options.WorkflowFlag = "process-upload",
    *,
    flags: options.Flags,
    fields: options.FieldsFlag = None,
    out: Annotated[Path | None, typer.Option(hidden=True)] = None,  # so that a `run` line can be reused
    as_json: options.JsonFlag = False,
    graph: Annotated[bool, typer.Option("--graph", help="Print the plan as a Mermaid diagram.")] = False,
) -> None:
    """Say what a run would do, why, and what it could cost. Nothing is stored or sent."""
    from postroom.engine import Facts, Outlook
    from postroom.engine.explain import explain_outlook, facts_of_format, mermaid
    from postroom.engine.folder_host import read_local
    from postroom.engine.measuring import measure
    from postroom.engine.records import Records
    from postroom.inference import Inference
    from postroom.translation.memory import InProcessMemory

    if (file and source_format) or not (file or source_format or graph):
        raise typer.BadParameter("give either a FILE or --as FORMAT")
    chosen = options.workflow_class(workflow)
    configured = chosen.configure(options.gather_options(chosen, flags, fields))
    inference = Inference.from_environment()
    facts = Facts()
    if file:
        facts = measure(read_local(file), inference, lambda: configured.needs_text(Records()))
    elif source_format:
        facts = facts_of_format(source_format, inference)
    outlook = Outlook(facts, inference, lambda name: read_local(Path(name)), InProcessMemory())
    explanation = explain_outlook(configured, outlook)
    if graph:
        say(mermaid(chosen.plan, explanation.steps if file or source_format else []))
    elif as_json:
        print_json(explanation.model_dump())
    else:
        show_explanation(explanation)


def show_explanation(explanation: "Explanation") -> None:
    facts = explanation.facts.model_dump(exclude_none=True)
    say(f"{explanation.workflow}: {_pairs(facts)}\n")
    units = {step.name: step.forecast.units for step in explanation.steps if step.forecast.units.high != 0}
    print_table(
        ("Step", "Outcome", "Scope", "Units", "Reason"),
        (
            (step.name, step.outcome, step.scope, units.get(step.name, ""), step.reason)
            for step in [*explanation.steps, *explanation.afterwards]
        ),
    )
    say("\nParameters")
    for step in explanation.steps:
        if step.outcome == "run" and step.parameters:
            say(f"  {step.name} ({step.module}): {_pairs(step.parameters)}")
    total = explanation.forecast
    say(f"\nWork units: {total.units}. Model calls: {total.model_calls}. Tokens: {total.tokens}.")
    say(f"Model cost: {total.dollars}.")
    if explanation.certain_failure:
        say(f"\nThis run will fail: {with_hint(explanation.certain_failure.message)}")


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={jsondata.dumps(value)}" for key, value in values.items())
