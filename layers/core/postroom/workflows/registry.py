"""Finding a workflow: shipped, installed through an entry point, listed for a deployment, or in a file."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from postroom.engine import DefinitionError, Workflow
from postroom.errors import InvalidInput, NotFound

DEFAULT_WORKFLOW = "process-upload"
SHIPPED = (
    "postroom.workflows.process_upload:ProcessUpload",
    "postroom.workflows.ingest:Ingest",
    "postroom.workflows.ingest:IngestWithFacts",
    "postroom.workflows.translate_only:TranslateOnly",
)
ENTRY_POINTS = "postroom.workflows"
# Comma-separated `module:Class` or `path.py:Class`. A deployment sets it from cdk.json.
LISTED_VARIABLE = "POSTROOM_WORKFLOWS"


def _workflows() -> Iterator[type[Workflow]]:
    yield from map(import_workflow, SHIPPED)
    listed = filter(None, map(str.strip, os.environ.get(LISTED_VARIABLE, "").split(",")))
    # All are imported at once, so that every function knows of the same entities and names them alike.
    yield from [import_workflow(spec) for spec in listed]
    # Last, since finding them means reading every installed package's metadata.
    from importlib.metadata import entry_points

    yield from (import_workflow(point.value) for point in entry_points(group=ENTRY_POINTS))


def available_workflows() -> dict[str, type[Workflow]]:
    return {workflow.name: workflow for workflow in _workflows()}


def find_workflow(name: str) -> type[Workflow]:
    """Finds a workflow by its name or class name. Safe for a name from a request: the name is never imported."""
    for workflow in _workflows():
        if name.lower().replace("_", "-") in (workflow.name, workflow.__name__.lower()):
            return workflow
    raise NotFound(f"there is no workflow {name!r}; there is {', '.join(available_workflows())}")


def import_workflow(spec: str) -> type[Workflow]:
    """Imports the workflow `package.module:Class` or `path.py:Class`."""
    where, _, class_name = spec.rpartition(":")
    if not where:
        raise InvalidInput(f"{spec!r} must name a class too, as in {spec}:MyWorkflow")
    # As with `python -m`, a user's package may lie in the current folder.
    if spec not in SHIPPED and not where.endswith(".py") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = _import_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
    except DefinitionError as error:
        raise InvalidInput(str(error)) from error
    except Exception as error:
        raise InvalidInput(f"cannot load {where}: {type(error).__name__}: {error}") from error
    workflow = getattr(module, class_name, None)
    if not (isinstance(workflow, type) and issubclass(workflow, Workflow) and hasattr(workflow, "plan")):
        raise InvalidInput(f"{where} has no workflow named {class_name}")
    return workflow


def _import_file(path: Path) -> ModuleType:
    # The name is part of each entity's stored type, so it must not depend on where the file lies.
    name = f"postroom_workflow_{path.stem}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
