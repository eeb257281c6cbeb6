"""What a run's manifest says about its source's records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from postroom.catalogue.publisher import rank_of
from postroom.engine.manifest import Flag, Manifest
from postroom.storage.items import RecordFlag, RecordRow, Run
from postroom.storage.items.records import MAIN


@dataclass
class RunNotes:
    """What a run's steps have noted so far."""

    run: Run
    notes: dict[str, Any]

    @property
    def lanes(self) -> set[str]:
        return {*self.notes.get("schemas", ()), *self.notes.get("lanes", ())}

    def schema_of(self, lane: str, whole: dict[str, Any] | None = None) -> tuple[str, Any]:
        """The title of a lane's schema, and its name or key, or else the schema itself."""
        noted, input = self.notes.get("schemas", {}).get(lane, {}), self.run.input
        given = input.get("schema", "invoice") if lane == MAIN else input.get("lanes", {}).get(lane)
        if lane != MAIN and isinstance(given, dict):
            given = given.get("schema")
        option = noted.get("option") or whole or given or "invoice"
        if isinstance(option, dict):
            return str(option.get("title", ""))[:200], option
        return noted.get("title", option.rpartition("/")[2].partition(".")[0]), option

    def rules_of(self, lane: str) -> dict[str, Any]:
        """Its schema's `payable` and `roles`, if the run came so far as to load that."""
        noted = self.notes.get("schemas", {}).get(lane, {})
        return {name: noted[name] for name in ("payable", "roles") if name in noted}

    def describe(self, row: RecordRow) -> None:
        row.rank, row.last_run_id = rank_of(self.run), self.run.id
        row.sha256, row.document_class = self.notes.get("sha256", ""), self.notes.get("class")


class RunReport(RunNotes):
    def __init__(self, run: Run, manifest: Manifest) -> None:
        super().__init__(run, {name: value for step in manifest.steps for name, value in step.notes.items()})
        self.manifest = manifest

    @property
    def later_flags(self) -> list[Flag]:
        """The flags of the steps after the one that saved the fields. All flags, if no step saved any."""
        steps = self.manifest.steps
        start = next((index + 1 for index, step in enumerate(steps) if "lanes" in step.notes), 0)
        return [flag for step in steps[start:] for flag in step.flags]


def on_record(flags: Iterable[Flag], lane: str, origin: str) -> list[RecordFlag]:
    ours = (flag for flag in flags if (flag.lane or MAIN) == lane)
    return [RecordFlag(flag.code, flag.message, flag.holds, flag.field, origin) for flag in ours]
