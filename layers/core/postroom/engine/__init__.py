"""One engine for every workflow.

A `Workflow`'s `run` is traced at import into a `Plan` (tracer.py). `decide` gives each step an outcome and a
reason from the probe's facts and the options. `runner.py` follows the plan in this process, and `stacks/`
compiles it to a state machine; both do each stage through `stages.py`, which reaches storage through a `Host`.
"""

from postroom.engine.context import RuntimeContext
from postroom.engine.entity import (
    Chunk,
    Document,
    Embedding,
    Enrichment,
    Entity,
    File,
    Node,
    Output,
    Page,
    Part,
    Record,
)
from postroom.engine.forecast import Estimate, Span
from postroom.engine.manifest import Manifest
from postroom.engine.module import Answer, DefinitionError, Module, Outlook, Validator
from postroom.engine.runner import run_file
from postroom.engine.tracer import Reference, WorkflowContext
from postroom.engine.workflow import Workflow
from postroom.errors import NonRetryableError, Problem, Rejected
from postroom.formats.facts import Facts

__all__ = [
    "Answer",
    "Chunk",
    "DefinitionError",
    "Document",
    "Embedding",
    "Enrichment",
    "Entity",
    "Estimate",
    "Facts",
    "File",
    "Manifest",
    "Module",
    "Node",
    "NonRetryableError",
    "Outlook",
    "Output",
    "Page",
    "Part",
    "Problem",
    "Record",
    "Reference",
    "Rejected",
    "RuntimeContext",
    "Span",
    "Validator",
    "Workflow",
    "WorkflowContext",
    "run_file",
]
