"""A run's step records, and the manifest that they fold into."""

from collections.abc import Sequence
from datetime import timedelta
from typing import cast

from postroom import jsondata
from postroom.engine.manifest import Failure, Manifest, RunStatus, StepRecord, build_manifest
from postroom.errors import NotFound
from postroom.inference import Usage
from postroom.storage.items import Run, StepRow
from postroom.storage.objects import run_records, run_work
from postroom.storage.store import Store
from postroom.storage.table import Put

# A redrive is possible for 14 days, and then needs the records of the steps that it does not repeat.
WORK_LIFE = timedelta(days=15)
MAX_ROW_BYTES = 100_000


def row_for(store: Store, run: Run, records: Sequence[StepRecord]) -> Put:
    """The write that keeps these records, one on each line."""
    row = StepRow(team=run.team, run_id=run.id, execution=run.execution, ttl=store.clock() + WORK_LIFE)
    packed = b"\n".join(jsondata.pack(record.model_dump()) for record in records)
    if len(packed) > MAX_ROW_BYTES:
        run_work(store, run).put(f"steps/{row.id}.json", packed)
    else:
        row.packed = packed
    return Put(row)


def fold(store: Store, run: Run, *, execution_succeeded: bool = False) -> Manifest:
    """Builds a manifest from the step records of the run's current execution."""
    rows = store.table.all(StepRow.of(run))
    packed = (row.packed or run_work(store, run).get(f"steps/{row.id}.json") for row in rows)
    lines = (line for each in packed if each for line in each.splitlines())
    records = [StepRecord.model_validate(jsondata.unpack(line)) for line in lines]
    if execution_succeeded:
        # Lambda may run a task twice at once. The try that Step Functions heard from is the one that counts.
        in_order = sorted(records, key=lambda each: each.started_at)
        done = {(each.step, each.batch): each.started_at for each in in_order if not each.failure}
        records = [
            each for each in records if (at := done.get((each.step, each.batch))) and each.started_at <= at
        ]
    return build_manifest(run.id, run.workflow, run.key, records)


def save_manifest(store: Store, run: Run, manifest: Manifest) -> None:
    run_records(store, run).put(_name(run), jsondata.pack(_as_the_run_stands(manifest, run).model_dump()))


def manifest_of(store: Store, run: Run) -> Manifest:
    """The run's final manifest or, while it is running, one built from its steps so far."""
    stored = run_records(store, run).get(_name(run)) if run.finished else None
    return _as_the_run_stands(
        Manifest.model_validate(jsondata.unpack(stored)) if stored else fold(store, run), run
    )


def kept_answer(store: Store, run: Run, name: str) -> bytes:
    """The answer that a manifest's rejection names, as JSON."""
    content = run_records(store, run).get(name) if name.startswith("rejected/") else None
    if content is None:
        raise NotFound("the run has kept no such answer")
    return content


def _name(run: Run) -> str:
    return f"manifest-{run.executions}-{run.redrives}.json"


def _as_the_run_stands(manifest: Manifest, run: Run) -> Manifest:
    """Copies the run's status, error and usage to the manifest. Usage includes workers that left no record."""
    manifest.status = cast(RunStatus, run.status)
    manifest.error = Failure(code=run.error_code, message=run.error_message or "") if run.error_code else None
    manifest.usage, manifest.tokens = Usage(run.calls, run.input_tokens, run.output_tokens), run.tokens
    if manifest.error and not any(step.status == "failed" for step in manifest.steps):
        unfinished = next((step for step in manifest.steps if step.status in ("pending", "running")), None)
        if unfinished:
            status = "failed" if run.status == "failed" else "pending"
            reported = unfinished.model_copy(update={"status": status, "detail": manifest.error.message})
            manifest.steps[manifest.steps.index(unfinished)] = reported
    return manifest
