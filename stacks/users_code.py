"""The workflows to deploy, and the files and requirements that those of users bring."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from postroom.engine import Workflow
from postroom.errors import InvalidInput
from postroom.local.cache import files_in
from postroom.workflows.registry import available_workflows, import_workflow


@dataclass
class Shipment:
    workflows: dict[str, type[Workflow]]
    # How a function finds each user's workflow, as `module:Class` or `path.py:Class`.
    specs: list[str] = field(default_factory=list)
    # By their path in the function's zip.
    files: dict[str, Path] = field(default_factory=dict)
    requirements: list[str] = field(default_factory=list)


def gather(listed: Sequence[str]) -> Shipment:
    """The shipped workflows, those installed through an entry point, and those `listed` in cdk.json."""
    shipment = Shipment(available_workflows() | {each.name: each for each in map(import_workflow, listed)})
    for workflow in shipment.workflows.values():
        top = workflow.__module__.partition(".")[0]
        if top == "postroom":
            continue
        module = sys.modules[top]
        if top.startswith("postroom_workflow_"):
            source = Path(module.__file__ or "")
            where = f"workflows/{source.name}"
            shipment.files[where] = source
        else:
            where = workflow.__module__
            _add_package(shipment, top)
        shipment.specs.append(f"{where}:{workflow.__name__}")
    return shipment


def _add_package(shipment: Shipment, name: str) -> None:
    if name == "functions":
        raise InvalidInput("a workflow's package cannot be named `functions`: Postroom's handlers are")
    module = sys.modules[name]
    if folders := [Path(folder) for folder in getattr(module, "__path__", [])]:
        for folder in folders:
            shipment.files |= {f"{name}/{path.relative_to(folder)}": path for path in files_in(folder)}
    else:
        shipment.files[f"{name}.py"] = Path(module.__file__ or "")
    for distribution in metadata.packages_distributions().get(name, []):
        for requirement in metadata.requires(distribution) or []:
            if not re.match(r"postroom(?![\w.-])", requirement, re.IGNORECASE):
                shipment.requirements.append(requirement)
