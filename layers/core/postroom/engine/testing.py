"""Trying one module without a workflow."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from postroom.engine.context import RuntimeContext
from postroom.engine.entity import Entity
from postroom.engine.folder_host import FolderHost
from postroom.engine.manifest import Flag
from postroom.engine.module import Module, cut_into_units
from postroom.engine.outcome import Outcome
from postroom.engine.units import run_unit
from postroom.errors import Rejected
from postroom.formats.facts import Facts
from postroom.inference import Inference


@dataclass(frozen=True)
class Trial:
    entities: list[Entity]
    results: list[Any]
    warnings: list[str]
    flags: list[Flag]


def try_module(
    module: Module,
    inputs: Sequence[Any] = (),
    *,
    source: bytes = b"",
    inference: Inference | None = None,
    facts: Facts | None = None,
    **named: Any,
) -> Trial:
    """Call a module as the engine would, with its batching and validators. Errors and rejections are raised.

    An initial module takes `source` instead of `inputs`. No model is reached unless `inference` is given.
    """
    inference = inference or Inference({})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "source")
        file.write_bytes(source)
        host = FolderHost(file, Path(folder), "trial", inference)

        def context(rejection: Rejected | None) -> RuntimeContext:
            return RuntimeContext(host, host.scope, inference, facts or Facts(), rejection)

        outcome = Outcome()
        for unit in cut_into_units(type(module), [host.scope.source] if module.initial else inputs):
            outcome.absorb(run_unit(module.kind, module, unit, named, context))
    for rejection in outcome.work.rejections:
        raise Rejected(rejection.problems)
    work = outcome.work
    return Trial([each.open() for each in outcome.parcels], work.results, work.warnings, work.flags)
