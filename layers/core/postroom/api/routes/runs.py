"""Starting, following and correcting runs."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler.openapi.params import Header, Query
from pydantic import Field

from postroom import jsondata
from postroom.api.options import configured
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Count, Dollars, Id, Key, Name, Page, Request, RunStatus
from postroom.api.views import Run, show_runs
from postroom.catalogue import lookups
from postroom.catalogue.downloads import read_content
from postroom.engine import Workflow
from postroom.engine.manifest import Manifest, Published, StepReport
from postroom.errors import Conflict, InvalidInput, NotFound, Problem
from postroom.intake import fires
from postroom.operations.migrations.records_from_runs import migrate_document
from postroom.runs import history, manifests, manual_runs, new_runs
from postroom.storage import items
from postroom.storage.pagination import Window, slice_of
from postroom.teams.access import Action, may
from postroom.workflows.extraction import load_schema
from postroom.workflows.registry import DEFAULT_WORKFLOW, find_workflow

READING_RUNS: tuple[Action, ...] = ("files:read", "workflows:read")
IdempotencyHeader = Annotated[str | None, Header(alias="idempotency-key", max_length=200)]


class OnDocument(Request):
    document_id: Id | None = None
    key: Key | None = Field(None, description="Instead of `document_id`.")
    version_id: Id | None = Field(None, description="By default the current version.")
    workflow: Name = DEFAULT_WORKFLOW
    input: dict[str, Any] = Field({}, description="The workflow's options.")

    def document(self, call: Call, action: Action) -> items.DocumentRow:
        if self.document_id:
            return lookups.get_document(call.store, call.who, self.document_id, action)
        if self.key:
            return lookups.document_at(call.store, call.who, self.key, action)
        raise InvalidInput("name the document by its document_id or its key")


class NewRun(OnDocument):
    fields: dict[str, Any] | None = Field(
        None, description="The caller's own values, used instead of extracting."
    )
    idempotency_key: Id | None = Field(
        None, description="The same key gives the same run, and starts no other."
    )
    max_tokens: Count | None = None
    max_dollars: Dollars | None = None


class Rerun(Request):
    input: dict[str, Any] = Field({}, description="Options to replace; the others stay as the run had them.")
    fields: dict[str, Any] | None = Field(
        None, description="The caller's own values, used instead of extracting."
    )
    idempotency_key: Id | None = None


class RunDetail(Run):
    input: dict[str, Any]
    console_url: str | None = Field(description="Its execution in the Step Functions console.")
    steps: list[StepReport]
    outputs: list[Published]
    warnings: list[str]


class RejectedAnswer(Answer):
    step: str
    label: str
    problems: list[Problem]
    attempts: int
    answer: Any = Field(description="What was rejected. Correct it and give it to a re-run as `fields`.")


@route("GET", "/runs")
def list_runs(
    call: Call,
    window: Window,
    status: RunStatus | None = None,
    document_id: str | None = None,
    trigger_id: str | None = None,
    workflow: str | None = None,
    prefix: Annotated[str | None, Query(max_length=1024, description="Of the source's key.")] = None,
    attention: Annotated[
        bool,
        Query(description="Only refused runs, or those of `status`, that left their document unresolved."),
    ] = False,
) -> Page[Run]:
    """The runs on documents that the caller can read, newest first"""
    only = history.RunFilter(document_id, trigger_id, workflow, status, prefix, attention)
    found = history.list_runs(call.store, call.who, only, window)
    return Page(items=show_runs(call, found.items), next=call.next(found))


@route("POST", "/runs", 201)
def create_run(call: Call, body: NewRun, idempotency_key: IdempotencyHeader = None) -> RunDetail:
    """Run a workflow on one document, as the caller, by the same path as a trigger"""
    return _start(call, body, idempotency_key)


def _start(
    call: Call,
    body: NewRun,
    idempotency_key: str | None,
    repeats: items.Run | None = None,
    fire: items.Fire | None = None,
) -> RunDetail:
    document = body.document(call, "workflows:run")
    input = body.input if body.fields is None else body.input | {"fields": body.fields}
    workflow, options = configured(call, body.workflow, input)
    if "fields" in input:  # they are saved as a correction at once
        migrate_document(call.store, document)
    run = manual_runs.start_by_hand(
        call.store,
        call.who,
        document,
        workflow.name,
        options,
        idempotency_key=body.idempotency_key or idempotency_key,
        version_id=body.version_id,
        max_tokens=body.max_tokens,
        max_dollars=body.max_dollars,
        schema=_schema_for_fields(workflow),
        repeats=repeats,
        fire=fire,
    )
    return _detail(call, run)


@route("GET", "/runs/<id>")
def get_run(call: Call, id: str) -> RunDetail:
    """One run, step by step"""
    return _detail(call, history.get_run(call.store, call.who, id)[0])


@route("GET", "/runs/<id>/manifest")
def get_manifest(call: Call, id: str) -> Manifest:
    """A run's record: steps, reader, model, attempts, warnings, rejections, tokens and time"""
    return manifests.manifest_of(call.store, history.get_run(call.store, call.who, id)[0])


@route("GET", "/runs/<id>/rejections")
def list_rejections(call: Call, window: Window, id: str) -> Page[RejectedAnswer]:
    """The answers that a run's validators rejected, each with its problems"""
    run, _ = history.get_run(call.store, call.who, id)
    numbered = list(enumerate(manifests.manifest_of(call.store, run).rejections))
    found = slice_of(numbered, window, lambda pair: f"{pair[0]:09}")
    shown = [
        RejectedAnswer(
            **each.model_dump(include={"step", "label", "problems", "attempts"}),
            answer=jsondata.loads(manifests.kept_answer(call.store, run, each.answer))
            if each.answer
            else None,
        )
        for _, each in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("GET", "/runs/<id>/schema")
def get_schema(call: Call, id: str) -> dict[str, Any]:
    """The JSON Schema that `fields` must meet in a re-run; a 404 if the workflow takes none"""
    run, _ = history.get_run(call.store, call.who, id)
    option = _schema_for_fields(find_workflow(run.workflow).configure(run.input))
    if option is None:
        raise NotFound(f"the workflow {run.workflow} takes no fields")
    return load_schema(
        option,
        lambda key: read_content(call.store, lookups.document_at(call.store, call.who, key)),
    )


@route("POST", "/runs/<id>/cancel")
def cancel_run(call: Call, id: str) -> RunDetail:
    """Cancel a queued or running run; outputs already written stay"""
    run, _ = history.get_run(call.store, call.who, id, "workflows:run")
    return _detail(call, manual_runs.cancel(call.store, call.who, run))


@route("POST", "/runs/<id>/rerun", 201)
def rerun(call: Call, id: str, body: Rerun, idempotency_key: IdempotencyHeader = None) -> RunDetail:
    """Run it again as the caller, on the document's current version

    With `fields`, this corrects its record and carries on to the form. A trigger's run has the ceilings that the
    trigger has now, and if it failed or was cancelled, the trigger's history shows the new one.
    """
    run, source = history.get_run(call.store, call.who, id, "workflows:run")
    input = new_runs.repeatable(run.input) | body.input
    if source.version_id != run.version_id and (body.fields or (run.input | input).get("fields")) is not None:
        raise Conflict("the document has a newer version, and the fields were written for the older one")
    trigger = call.store.table.get(items.Trigger.at(run.team, run.trigger_id)) if run.trigger_id else None
    again = NewRun(
        document_id=source.id,
        version_id=source.version_id,
        workflow=run.workflow,
        input=input,
        fields=body.fields,
        idempotency_key=body.idempotency_key,
        max_tokens=(trigger or run).max_tokens,
        max_dollars=(trigger or run).max_dollars,
    )
    fire = fires.fire_on(call.store, trigger, source, source.version_id) if trigger else None
    return _start(call, again, idempotency_key, run, fire)


def _schema_for_fields(workflow: Workflow) -> Any:
    options = workflow.model_dump(by_alias=True)
    return options.get("schema") if "fields" in options else None


def _detail(call: Call, run: items.Run) -> RunDetail:
    """A token that may run and not read runs is told the run's state, and nothing that it was given or found."""
    shown = dict(show_runs(call, [run])[0])
    if not all(may(call.who, action, None, call.store.clock()) for action in READING_RUNS):
        shown |= {"error": None, "reader": None, "tokens": 0}
        return RunDetail(**shown, input={}, console_url=None, steps=[], outputs=[], warnings=[])
    manifest = manifests.manifest_of(call.store, run)
    return RunDetail(
        **shown,
        input=run.input,
        console_url=_console_url(call.store.execution_arn(run)) if run.started_at else None,
        steps=manifest.steps,
        outputs=manifest.outputs,
        warnings=manifest.warnings,
    )


def _console_url(execution_arn: str) -> str:
    region = execution_arn.split(":")[3]
    return f"https://{region}.console.aws.amazon.com/states/home?region={region}#/v2/executions/details/{execution_arn}"
