"""Checking a workflow's name and options, as the caller, before anything is spent."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any

from postroom.api.router import Call
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at
from postroom.engine import Facts, Outlook, Workflow
from postroom.errors import InvalidInput, NotFound
from postroom.inference import Inference
from postroom.runs.new_runs import options_of
from postroom.runs.translation_memory import StoredMemory
from postroom.workflows.registry import find_workflow


def configured(call: Call, name: str, input: Mapping[str, Any]) -> tuple[Workflow, dict[str, Any]]:
    """With the options as they are to be stored."""
    options = options_of(input)
    try:
        workflow = find_workflow(name).configure(options)
        workflow.check(lambda key: read_content(call.store, document_at(call.store, call.who, key)))
    except NotFound as error:
        # A 404 would say that the trigger or the document is missing.
        raise InvalidInput(str(error)) from None
    return workflow, options


def warning_of_private_files(call: Call, workflow: Workflow) -> str | None:
    """A trigger's run acts as its uploader, who may not be able to read the templates and schemas that it names."""
    private: dict[str, None] = {}

    def read(key: str) -> bytes:
        document = document_at(call.store, call.who, key)
        if document.visibility != "team":
            private[f"“{PurePosixPath(key).name}”"] = None
        return read_content(call.store, document)

    workflow.check(read)
    if not private:
        return None
    are, them = ("are", "them") if len(private) > 1 else ("is", "it")
    return (
        f"{' and '.join(private)} {are} not open to the team, so the uploads of members who cannot read {them} "
        f"will fail; share {them} with the whole team"
    )


def outlook_for(call: Call, facts: Facts, inference: Inference) -> Outlook:
    """What a run by the caller would have to work with."""
    document = cache(partial(document_at, call.store, call.who))
    return Outlook(
        facts,
        inference,
        read_file=cache(lambda key: read_content(call.store, document(key))),
        # It is asked only for the wording of files that the caller was just allowed to read.
        memory=StoredMemory(call.store, call.who.team, admit=lambda _: None),
        private_id=lambda key: None if document(key).visibility == "team" else document(key).id,
    )
