"""The few options of a trigger that a kind shows. The others stay as they are."""

from dataclasses import dataclass
from typing import Any

from postroom.engine.options import option_value
from postroom.kinds.drafts import KindDraft
from postroom.storage.items import Trigger
from postroom.workflows.extraction.chunk_step import READERS
from postroom.workflows.registry import DEFAULT_WORKFLOW, find_workflow


@dataclass(frozen=True)
class Options:
    template: str
    languages: list[str]
    readers: list[str]

    @property
    def uses_model(self) -> bool:
        return "model" in self.readers


def options_of(trigger: Trigger | None) -> Options:
    """With its workflow's defaults."""
    name, input = (trigger.workflow, trigger.input) if trigger else (DEFAULT_WORKFLOW, {})
    workflow = find_workflow(name).configure(input)
    template, locales, readers = (
        option_value(workflow, each) for each in ("template", "locales", "extract.readers")
    )
    return Options(template or "", locales or [], readers or [])


def edited_input(trigger: Trigger | None, draft: KindDraft) -> dict[str, Any]:
    input, was = dict(trigger.input) if trigger else {}, options_of(trigger)
    if draft.template not in (None, was.template):
        input["template"] = draft.template
        if not draft.template and not input.get("classes"):
            input.pop("format", None)  # it was the form's
    if draft.languages not in (None, was.languages):
        input["locales"] = draft.languages
    if draft.uses_model not in (None, was.uses_model):
        wanted = {*was.readers, "model"} if draft.uses_model else {*was.readers, "builtin"} - {"model"}
        readers = [name for name in (*READERS, "own") if name in wanted]
        input["extract"] = {**input.get("extract", {}), "readers": readers}
    return input
