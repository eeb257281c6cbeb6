"""The workflows that a stack can run, and what a run would do."""

import inspect
from functools import cache
from typing import Any

from pydantic import Field

from postroom.api.options import configured, outlook_for
from postroom.api.router import Call, route
from postroom.api.routes.runs import OnDocument
from postroom.api.shapes import Answer, Label, Page
from postroom.catalogue.downloads import read_content
from postroom.engine import Workflow as Definition
from postroom.engine import explain
from postroom.engine.measuring import measure
from postroom.errors import InvalidInput
from postroom.inference import Inference
from postroom.runs.stored_corrections import StoredCorrections
from postroom.storage.pagination import Window, slice_of
from postroom.teams.access import require
from postroom.workflows.registry import available_workflows, find_workflow


class Step(Answer):
    name: str
    group: str = Field(description="The group of options that configures it.")
    host: str
    scope: str
    after: list[str] = Field(description="The steps whose results it takes.")
    requires: list[str]
    forbids: list[str]


class Workflow(Answer):
    name: str
    description: str
    parameters: dict[str, Any] = Field(description="The JSON Schema of `input`.")
    plan: list[Step]
    graph: str = Field(description="The plan as a Mermaid diagram.")


class Question(OnDocument):
    format: Label | None = Field(None, description="Instead of a document: any pdf, xlsx, docx…")


@route("GET", "/workflows")
def list_workflows(call: Call, window: Window) -> Page[Workflow]:
    """The workflows, each with its parameters and plan"""
    require(call.who, "workflows:read", None, call.store.clock())
    found = slice_of(list(available_workflows().values()), window, lambda workflow: workflow.name)
    return Page(items=list(map(_show, found.items)), next=call.next(found))


@route("GET", "/workflows/<name>")
def get_workflow(call: Call, name: str) -> Workflow:
    """One workflow"""
    require(call.who, "workflows:read", None, call.store.clock())
    return _show(find_workflow(name))


@route("POST", "/explain")
def explain_run(call: Call, body: Question) -> explain.Explanation:
    """What a run would do, why, and what it could cost

    It is measured on a stored document, or assumed from a format. Nothing is stored or spent.
    """
    if bool(body.format) == bool(body.document_id or body.key):
        raise InvalidInput("give either a document (document_id or key) or a format")
    document = None if body.format else body.document(call, "files:read")
    require(call.who, "workflows:read", document, call.store.clock())
    workflow, _ = configured(call, body.workflow, body.input)
    inference = Inference.from_environment()
    if document:
        content = read_content(call.store, document, body.version_id)
        corrections = StoredCorrections(call.store, document, body.version_id)
        facts = measure(content, inference, lambda: workflow.needs_text(corrections))
    else:
        facts = explain.facts_of_format(str(body.format), inference)
    return explain.explain_outlook(workflow, outlook_for(call, facts, inference))


@cache
def _show(workflow: type[Definition]) -> Workflow:
    steps = [
        Step(
            name=step.name,
            group=step.field,
            host=step.host,
            scope=step.scope,
            after=list(
                dict.fromkeys(name for source in (step.input, *step.named.values()) for name in source.steps)
            ),
            requires=[guard.text for guard in step.requires],
            forbids=[guard.text for guard in step.forbids],
        )
        for step in workflow.plan.steps
    ]
    return Workflow(
        name=workflow.name,
        description=inspect.cleandoc(workflow.__doc__ or ""),
        parameters=workflow.model_json_schema(),
        plan=steps,
        graph=explain.mermaid(workflow.plan, []),
    )
