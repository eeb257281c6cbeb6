"""One invoice through the real stack, from a plain S3 PUT to the saved results."""

import tempfile
import time
from pathlib import Path, PurePosixPath

from postroom.engine import Manifest
from postroom.errors import InvalidInput, PostroomError
from postroom.local.deploy import Announce
from postroom.local.processes import last_lines
from postroom.local.stack import TEAM, local_stack
from postroom.local.toolchain import APP
from postroom.runs.manifests import manifest_of
from postroom.storage.items import Run
from postroom.storage.store import Store
from postroom.teams.bootstrap import EXAMPLE_PREFIX

INVOICE = APP / "examples" / "invoice.pdf"
# The invoice needs neither, and a first run is quicker without their wheels.
SETTINGS = {"ocr": False, "pdf": False}
PATIENCE_SECONDS = 180


def run_demo(out: Path, announce: Announce) -> tuple[Manifest, list[Path]]:
    """Runs the example invoice on a temporary stack. Gives the run's manifest, and the files saved in `out`."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot save the results in {out}: {error.strerror}") from None
    with (
        tempfile.TemporaryDirectory(prefix="postroom-") as state,
        local_stack(Path(state), SETTINGS, announce, keep=False) as stack,
    ):
        store, key = stack.store, f"{TEAM}/{EXAMPLE_PREFIX}{INVOICE.name}"
        announce(f"Uploading {INVOICE.name} to s3://{store.bucket}/{key}")
        store.s3.put_object(Bucket=store.bucket, Key=key, Body=INVOICE.read_bytes())
        if (manifest := _follow(store, announce)) is None:
            log = last_lines(Path(state, "emulator.log").read_text())
            raise PostroomError(
                f"the run did not end in {PATIENCE_SECONDS} seconds; the emulator said:\n{log}"
            )
        saved = [_save(store, output.key, out) for output in manifest.outputs]
        announce("Stopping the emulator")
    return manifest, saved


def _follow(store: Store, announce: Announce) -> Manifest | None:
    """Announces each step as it ends, and gives the run's manifest. None if the run takes too long."""
    told: set[str] = set()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.3)
        if (run := next(store.table.all(Run.of(TEAM)), None)) is None:
            continue
        manifest = manifest_of(store, run)
        for step in manifest.steps:
            if step.status == "succeeded" and step.name not in told:
                told.add(step.name)
                announce(f"  Step Functions: {step.name} is done")
        if run.status == "succeeded":
            return manifest
        if run.finished:
            raise PostroomError(f"the run ended as {run.status}: {run.error_message}")
    return None


def _save(store: Store, key: str, out: Path) -> Path:
    path = out / PurePosixPath(key).name
    path.write_bytes(store.s3.get_object(Bucket=store.bucket, Key=f"{TEAM}/{key}")["Body"].read())
    return path
