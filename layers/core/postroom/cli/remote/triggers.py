"""`postroom trigger`"""

from itertools import islice
from typing import Annotated, Any

import typer

from postroom.cli import options
from postroom.cli.flag_groups import with_groups
from postroom.cli.remote.common import (
    Columns,
    LimitFlag,
    connect,
    group,
    listed,
    report,
    show_fields,
    show_list,
)
from postroom.cli.terminal import complain, print_json, say

TriggerArgument = Annotated[str, typer.Argument(metavar="ID", help="As `postroom trigger list` shows it.")]
TypesFlag = Annotated[
    list[str] | None, typer.Option("--type", help="Only this content type, or a family: image/*. Repeatable.")
]
DerivedFlag = Annotated[bool | None, typer.Option(help="Fire on the outputs of other triggers too.")]
TokensFlag = Annotated[int | None, typer.Option(help="Refuse a document that must cost more tokens.")]
DollarsFlag = Annotated[str | None, typer.Option(help="Refuse a document that must cost more dollars.")]

COLUMNS: Columns = {
    "Id": "id",
    "Prefix": "prefix",
    "Types": lambda trigger: trigger["content_types"] or "any",
    "Workflow": "workflow",
    "Enabled": "enabled",
    "Input": "input",
}
FIRES: Columns = {
    "When": "created_at",
    "Key": "key",
    "Version": "version_id",
    "Run": "run_id",
    "Why not": "reason",
}
DETAILS: Columns = {"On derived": "fire_on_derived", "Max tokens": "max_tokens", "Max dollars": "max_dollars"}

app = group("Run a workflow whenever a document lands under a prefix.")


@app.command("list")
def list_triggers(as_json: options.JsonFlag = False) -> None:
    """The team's triggers, and what remains of today's budget."""
    client = connect()
    show_list(
        client.items("/triggers"), COLUMNS, as_json, "No triggers; `postroom trigger create` makes one."
    )
    if not as_json:
        budget = client.get("/triggers", limit=1)["budget"]
        say(f"\n{budget['remaining_tokens']:,} of {budget['daily_tokens']:,} tokens remain today.")


@app.command()
@with_groups
def create(
    prefix: Annotated[str, typer.Argument(metavar="PREFIX", help="Such as inbox/invoices/.")],
    workflow: options.StackWorkflowFlag = "process-upload",
    types: TypesFlag = None,
    *,
    flags: options.StoredFlags,
    fire_on_derived: DerivedFlag = None,
    max_tokens: TokensFlag = None,
    max_dollars: DollarsFlag = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Make a trigger. Its workflow and options are checked now, before anything is spent."""
    trigger = connect().post(
        "/triggers",
        prefix=prefix,
        workflow=workflow,
        content_types=listed(types),
        input=options.gather_options(None, flags),
        fire_on_derived=fire_on_derived,
        max_tokens=max_tokens,
        max_dollars=max_dollars,
    )
    _show(trigger, as_json)


@app.command()
@with_groups
def update(
    id: TriggerArgument,
    prefix: Annotated[str | None, typer.Option(help="The new prefix.")] = None,
    workflow: Annotated[str | None, typer.Option(help="The new workflow.")] = None,
    types: TypesFlag = None,
    *,
    flags: options.StoredFlags,
    fire_on_derived: DerivedFlag = None,
    max_tokens: TokensFlag = None,
    max_dollars: DollarsFlag = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Change what the flags name, and keep the rest."""
    from postroom.cli.remote.client import given

    client = connect()
    input = client.get(f"/triggers/{id}")["input"]
    for name, value in options.gather_options(None, flags).items():
        is_group = isinstance(value, dict) and isinstance(input.get(name), dict)
        input[name] = input[name] | value if is_group else value
    changes = given(
        prefix=prefix,
        workflow=workflow,
        content_types=listed(types),
        input=input,
        fire_on_derived=fire_on_derived,
        max_tokens=max_tokens,
        max_dollars=max_dollars,
    )
    _show(client.patch(f"/triggers/{id}", changes), as_json)


@app.command()
def show(id: TriggerArgument, as_json: options.JsonFlag = False) -> None:
    """One trigger in full."""
    _show(connect().get(f"/triggers/{id}"), as_json)


@app.command()
def enable(id: TriggerArgument, as_json: options.JsonFlag = False) -> None:
    """Fire again, from the next upload on."""
    trigger = connect().patch(f"/triggers/{id}", {"enabled": True})
    report(trigger, as_json, f"{id} is enabled.")
    _warn_if_doomed(trigger)


@app.command()
def disable(id: TriggerArgument, as_json: options.JsonFlag = False) -> None:
    """Stop firing. Runs that have been queued go on."""
    report(connect().patch(f"/triggers/{id}", {"enabled": False}), as_json, f"{id} is disabled.")


@app.command()
def delete(id: TriggerArgument) -> None:
    """Delete a trigger. Its runs and their outputs stay."""
    connect().delete(f"/triggers/{id}")
    say(f"{id} is deleted.")


@app.command()
def fires(id: TriggerArgument, limit: LimitFlag = 50, as_json: options.JsonFlag = False) -> None:
    """Its history, newest first: which version, which run, or why not."""
    show_list(
        islice(connect().items(f"/triggers/{id}/fires"), limit), FIRES, as_json, "It has not fired yet."
    )


@app.command()
def backfill(
    id: TriggerArgument,
    failed: Annotated[bool, typer.Option("--failed", help="Also run again where its run failed.")] = False,
    as_json: options.JsonFlag = False,
) -> None:
    """Fire on the documents already under its prefix. A version that has fired does not fire again."""
    fired = connect().items(f"/triggers/{id}/backfill", "POST", limit=50, failed=failed)
    show_list(fired, FIRES, as_json, "Nothing under its prefix is left to run.")


def _show(trigger: Any, as_json: bool) -> None:
    if as_json:
        print_json(trigger)
    else:
        show_fields(trigger, {**COLUMNS, **DETAILS})
    _warn_if_doomed(trigger)


def _warn_if_doomed(trigger: Any) -> None:
    if failure := trigger.get("certain_failure"):
        complain(f"it is saved, but its runs will fail: {failure}", "warning")
    if warning := trigger.get("warning"):
        complain(f"it is saved, but {warning}", "warning")
