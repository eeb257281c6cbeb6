"""`postroom runs` and `postroom workflows`"""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli import options
from postroom.cli.flag_groups import with_groups
from postroom.cli.remote.common import (
    Columns,
    DocumentArgument,
    LimitFlag,
    connect,
    group,
    report,
    show_fields,
    show_list,
)
from postroom.cli.remote.follower import DEFAULT_TIMEOUT, Follower, TimeoutFlag, WaitFlag, outcome_of
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

RunArgument = Annotated[str, typer.Argument(metavar="ID", help="As `postroom runs` shows it.")]

RUNS: Columns = {"Run": "id", "Key": "key", "When": "created_at", "Tokens": "tokens", "Status": outcome_of}
DETAILS: Columns = {
    "Workflow": "workflow",
    "As": "member_name",
    "Reader": "reader",
    "Execution": "console_url",
}
STEPS: Columns = {
    "Step": "name",
    "Status": "status",
    "Seconds": lambda step: f"{step['seconds']:.1f}" if step["started_at"] else "",
    "Tokens": lambda step: step["usage"]["input_tokens"] + step["usage"]["output_tokens"] or "",
    "Why": lambda step: step["detail"] or (step["reason"] if step["status"] == "skipped" else ""),
}

app = group("List, start, follow, correct and cancel runs.")


@app.command("list")
def list_runs(
    status: Annotated[
        str | None, typer.Option(help="queued, running, succeeded, refused, failed or cancelled.")
    ] = None,
    document: Annotated[str | None, typer.Option(metavar="KEY", help="Only on this document.")] = None,
    prefix: Annotated[str | None, typer.Option(help="Only on documents under this prefix.")] = None,
    trigger: Annotated[str | None, typer.Option(metavar="ID", help="Only this trigger's.")] = None,
    workflow: Annotated[str | None, typer.Option(help="Only this workflow's.")] = None,
    attention: Annotated[
        bool, typer.Option("--attention", help="Only refused ones that await a correction.")
    ] = False,
    limit: LimitFlag = 50,
    as_json: options.JsonFlag = False,
) -> None:
    """The runs on documents that you can read, newest first."""
    client = connect()
    runs = client.items(
        "/runs",
        status=status,
        document_id=document and client.document(document)["id"],
        prefix=prefix,
        trigger_id=trigger,
        workflow=workflow,
        attention=attention,
    )
    show_list(islice(runs, limit), RUNS, as_json, "No runs.")


@app.command()
def show(
    id: RunArgument,
    wait: WaitFlag = False,
    timeout: TimeoutFlag = DEFAULT_TIMEOUT,
    as_json: options.JsonFlag = False,
) -> None:
    """One run, step by step."""
    client = connect()
    _show(client, client.get(f"/runs/{id}"), timeout if wait else None, as_json)


@app.command()
@with_groups
def start(
    key: DocumentArgument,
    workflow: options.StackWorkflowFlag = "process-upload",
    *,
    flags: options.StoredFlags,
    fields: options.FieldsFlag = None,
    idempotency_key: Annotated[
        str | None, typer.Option(help="The same key never starts a second run.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Only say what it would do and cost.")] = False,
    wait: WaitFlag = False,
    timeout: TimeoutFlag = DEFAULT_TIMEOUT,
    as_json: options.JsonFlag = False,
) -> None:
    """Run a workflow on an uploaded document, as you."""
    input, client = options.gather_options(None, flags, fields), connect()
    request = {"document_id": client.document(key)["id"], "workflow": workflow, "input": input}
    if explain:
        _show_explanation(client.post("/explain", **request), as_json)
    else:
        run = client.post("/runs", **request, idempotency_key=idempotency_key)
        _show(client, run, timeout if wait else None, as_json)


@app.command()
def rerun(
    id: RunArgument,
    fields: options.FieldsFlag = None,
    wait: WaitFlag = False,
    timeout: TimeoutFlag = DEFAULT_TIMEOUT,
    as_json: options.JsonFlag = False,
) -> None:
    """Run it again. With --fields, correct a refused run and carry on to the form."""
    corrected, client = options.read_json(fields) if fields else None, connect()
    _show(client, client.post(f"/runs/{id}/rerun", fields=corrected), timeout if wait else None, as_json)


@app.command()
def cancel(id: RunArgument, as_json: options.JsonFlag = False) -> None:
    """Cancel a queued or running run. Outputs already written stay."""
    run = connect().post(f"/runs/{id}/cancel")
    report(run, as_json, f"{id} is {run['status']}.")


@app.command()
def manifest(id: RunArgument) -> None:
    """Print a run's manifest, as JSON."""
    print_json(connect().get(f"/runs/{id}/manifest"))


@app.command()
def rejected(id: RunArgument) -> None:
    """Print the answer that was refused, as JSON, to correct and give to `rerun --fields`."""
    kept = [each for each in connect().items(f"/runs/{id}/rejections") if each["answer"] is not None]
    if not kept:
        raise NotFound("the run has kept no rejected answer")
    for problem in kept[0]["problems"]:
        complain(problem["message"], problem["path"] or "refused")
    if len(kept) > 1:
        complain(f"this is {kept[0]['label']}, the first of {len(kept)} rejected answers", "note")
    print_json(kept[0]["answer"])


def workflows(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this one's steps.")] = None,
    as_json: options.JsonFlag = False,
) -> None:
    """List the workflows that the stack can run."""
    if not name:
        show_list(connect().items("/workflows"), {"Name": "name", "Does": "description"}, as_json, "")
        return
    workflow = connect().get(f"/workflows/{name}")
    report(
        workflow,
        as_json,
        f"{workflow['description']}\nOptions: {', '.join(workflow['parameters']['properties'])}\n",
    )
    if not as_json:
        columns: Columns = {
            "Step": "name",
            "After": "after",
            "Scope": "scope",
            "If": "requires",
            "Unless": "forbids",
        }
        show_list(workflow["plan"], columns, False, "")


def _show(client: "Client", run: Any, wait_seconds: int | None, as_json: bool) -> None:
    if wait_seconds:
        run = Follower(client, wait_seconds).run(run["id"])
    if as_json:
        print_json(run)
    else:
        show_fields(run, {**RUNS, **DETAILS})
        if run["steps"]:
            say("")
            show_list(run["steps"], STEPS, False, "")
        for output in run["outputs"]:
            say(f"  {output['key']}{' (superseded)' if output['superseded'] else ''}")
        for warning in run["warnings"]:
            complain(warning, "warning")
    if wait_seconds and run["status"] != "succeeded":
        complain(f"{run['key']}: {outcome_of(run)}")
        raise typer.Exit(1)


def _show_explanation(explanation: Any, as_json: bool) -> None:
    from postroom.cli.local.explain import show_explanation
    from postroom.engine.explain import Explanation

    if as_json:
        print_json(explanation)
    else:
        show_explanation(Explanation.model_validate(explanation))
