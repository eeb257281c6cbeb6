"""What a run leaves behind: a record from each call of a step, folded into one manifest."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from postroom.errors import Problem, Rejected
from postroom.formats.facts import Facts
from postroom.inference import Usage

FORMAT_VERSION = 1
PROBE = "probe"  # the first step of every run

RunStatus = Literal["queued", "running", "succeeded", "refused", "failed", "cancelled"]
StepStatus = Literal["pending", "running", "succeeded", "refused", "failed", "skipped"]


class Decision(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    outcome: Literal["run", "skip"]
    reason: str
    scope: str = "@root"
    module: str = PROBE
    parameters: dict[str, Any] = {}


class _Stored(BaseModel):
    """Store with `jsondata.pack(model.model_dump())`, which keeps Decimals as numbers."""

    model_config = ConfigDict(defer_build=True)


class Failure(_Stored):
    code: str
    message: str


class Flag(_Stored):
    """Something about a document that a person must see. It goes onto the lane's record."""

    code: str = Field(pattern=r"^[a-z][a-z0-9_.-]{0,63}$")
    message: str
    holds: bool = Field(True, description="Whether the record waits until a person accepts it.")
    field: str = Field("", description="The field that it is about. Correcting that field lifts the flag.")
    lane: str = Field("", description="Empty for the main one.")


class Attempt(_Stored):
    """An attempt that was rejected or that failed, and so was not the last word."""

    label: str
    reason: str


class Rejection(_Stored):
    step: str
    subject: str  # the id of the entity that the module was given
    label: str
    problems: list[Problem]
    attempts: int
    answer: str | None = Field(None, description="The name under which the rejected answer is kept.")
    evidence: str | None = Field(None, description="The name under which its values' places are kept.")

    def __str__(self) -> str:
        return str(Rejected(self.problems))


class Published(_Stored):
    key: str
    media_type: str
    # A newer source's output already holds the key, so nothing was written.
    superseded: bool = False
    is_part: bool = False
    is_whole: bool = Field(False, description="A part whose pages are known to be one document.")
    run_id: str | None = Field(None, description="On a stack, the run that reads this part.")


class Work(_Stored):
    """What was done and said. It adds up, from a call to a batch to a step."""

    units: int = 0
    children: int = 0
    usage: Usage = Usage()
    attempts: list[Attempt] = Field(default_factory=list)
    rejections: list[Rejection] = Field(default_factory=list)
    excused: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    flags: list[Flag] = Field(default_factory=list)
    notes: dict[str, Any] = Field(default_factory=dict)
    outputs: list[Published] = Field(default_factory=list)
    results: list[Any] = Field(default_factory=list)
    parts: int | None = None  # how many the source was divided into; None if the step did not look

    def absorb(self, other: "Work") -> None:
        self.units += other.units
        self.children += other.children
        self.usage += other.usage
        self.attempts.extend(other.attempts)
        self.rejections.extend(other.rejections)
        self.excused.extend(other.excused)
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))
        self.flags.extend([flag for flag in other.flags if flag not in self.flags])
        self.notes.update(other.notes)
        self.outputs.extend(other.outputs)
        self.results.extend(other.results)
        if other.parts is not None:
            self.parts = (self.parts or 0) + other.parts


class StepRecord(_Stored):
    """One try at one batch of a step. A retry leaves another record with a later `started_at`."""

    format_version: int = FORMAT_VERSION
    step: str
    batch: int = 0
    batches: int = 1
    started_at: datetime
    seconds: float = 0
    work: Work = Field(default_factory=Work)
    failure: Failure | None = None
    starved: bool = False  # a rejection upstream left it without input
    is_adopted: bool = False  # it found the result that an earlier try had stored
    facts: Facts | None = None  # these two are the probe's
    decisions: list[Decision] = []


class StepReport(Decision):
    status: StepStatus
    detail: str = ""
    started_at: datetime | None = None
    seconds: float = 0
    units: int = 0
    children: int = 0
    usage: Usage = Usage()
    attempts: list[Attempt] = Field(default_factory=list)
    notes: dict[str, Any] = Field(default_factory=dict)
    flags: list[Flag] = Field(default_factory=list)


class Manifest(_Stored):
    format_version: int = FORMAT_VERSION
    run_id: str
    workflow: str
    source: str
    status: RunStatus
    error: Failure | None = None
    reader: str | None = None
    facts: Facts | None = None
    steps: list[StepReport] = []
    outputs: list[Published] = []
    result: Any = Field(None, description="What the terminal module returned; a list if it was called often.")
    warnings: list[str] = []
    flags: list[Flag] = []
    rejections: list[Rejection] = []
    usage: Usage = Usage()
    tokens: int = 0
    seconds: float = 0

    @property
    def parts(self) -> list[Published]:
        return [output for output in self.outputs if output.is_part and not output.superseded]


def build_manifest(run_id: str, workflow: str, source: str, records: Sequence[StepRecord]) -> Manifest:
    """Folds step records into a manifest. "failed" is final only once the runner has stopped retrying."""
    records = sorted(records, key=lambda record: record.started_at)
    probe = next((record for record in reversed(records) if record.decisions), None)
    by_step: dict[str, list[StepRecord]] = {}
    for record in records:
        by_step.setdefault(record.step, []).append(record)
    works = {name: _fold(its_records) for name, its_records in by_step.items()}
    whole = Work()
    for work in works.values():
        whole.absorb(work)
    standing = [rejection for rejection in whole.rejections if rejection.subject not in whole.excused]
    steps = [
        _report(decision, by_step.get(decision.name, []), works.get(decision.name, Work()), standing, whole)
        for decision in (probe.decisions if probe else [])
    ]
    failure = next((record.failure for record in _latest(records) if record.failure), None)
    status: RunStatus = "succeeded"
    if failure:
        status = "failed"
    elif not steps or any(step.status in ("pending", "running") for step in steps):
        status = "running"
    elif standing:
        status, failure = "refused", Failure(code=Rejected.code, message=_refusal(standing))
    return Manifest(
        run_id=run_id,
        workflow=workflow,
        source=source,
        status=status,
        error=failure,
        reader=whole.notes.get("reader"),
        facts=probe.facts if probe else None,
        steps=steps,
        outputs=whole.outputs,
        result=whole.results[0] if len(whole.results) == 1 else whole.results or None,
        warnings=whole.warnings,
        flags=whole.flags,
        rejections=whole.rejections,
        usage=whole.usage,
        tokens=whole.usage.tokens,
        seconds=_elapsed(records),
    )


def _latest(records: Sequence[StepRecord]) -> list[StepRecord]:
    latest = {(record.step, record.batch): record for record in records}
    return [latest[key] for key in sorted(latest, key=lambda key: key[1])]


def _fold(records: Sequence[StepRecord]) -> Work:
    latest = _latest(records)
    final = {id(record) for record in latest}
    work = Work()
    for record in records:
        if record.failure and id(record) not in final:
            work.attempts.append(Attempt(label=f"batch {record.batch}", reason=record.failure.message))
    for record in latest:
        work.absorb(record.work)
    # Tokens that a failed try spent were spent all the same. An adopted answer's count if its own try left no record.
    spending = [record for record in records if record.work.usage.calls and not record.is_adopted]
    seen = {record.batch for record in spending}
    spending += [record for record in latest if record.batch not in seen]
    work.usage = sum((record.work.usage for record in spending), Usage())
    return work


def _report(
    decision: Decision, records: list[StepRecord], work: Work, standing: list[Rejection], whole: Work
) -> StepReport:
    latest = _latest(records)
    failure = next((record.failure for record in latest if record.failure), None)
    refusals = [rejection for rejection in standing if rejection.step == decision.name]
    status: StepStatus
    if decision.outcome == "skip":
        status, detail = "skipped", ""
    elif not latest:
        status, detail = "pending", ""
    elif failure:
        status, detail = "failed", failure.message
    elif len(latest) < latest[0].batches:
        status, detail = "running", f"{len(latest)} of {latest[0].batches} batches"
    elif latest[0].starved:
        status = "skipped"
        detail = "each part has a run of its own" if whole.parts else "its input was refused"
    else:
        status, detail = ("refused", _refusal(refusals)) if refusals else ("succeeded", "")
    return StepReport(
        **dict(decision),
        **{key: getattr(work, key) for key in ("units", "children", "usage", "attempts", "notes", "flags")},
        status=status,
        detail=detail,
        started_at=records[0].started_at if records else None,
        seconds=_elapsed([record for record in records if not record.is_adopted]),
    )


def _refusal(rejections: Sequence[Rejection]) -> str:
    if len(rejections) == 1:
        return str(rejections[0])
    shown = " | ".join(f"{rejection.label}: {rejection}" for rejection in rejections[:3])
    return shown if len(rejections) <= 3 else f"{shown} | and {len(rejections) - 3} more"


def _elapsed(records: Sequence[StepRecord]) -> float:
    ends = [
        (record.started_at - records[0].started_at).total_seconds() + record.seconds for record in records
    ]
    return round(max(ends, default=0), 3)
