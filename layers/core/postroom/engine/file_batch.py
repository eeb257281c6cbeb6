"""Running one workflow on many files, on every core."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from postroom.engine.manifest import Failure, Manifest
from postroom.engine.pool import cores
from postroom.engine.runner import run_file
from postroom.engine.workflow import Workflow
from postroom.errors import PostroomError
from postroom.splitting.page_ranges import WHOLE
from postroom.translation.memory import InProcessMemory

# Set before the workers are forked, so that neither needs to be pickled.
_job: tuple[Workflow, Path, InProcessMemory, Mapping[Path, str]]


def run_with_parts(
    workflow: Workflow, sources: Sequence[Path], out: Path, pages: str = ""
) -> Iterator[tuple[Path, Manifest]]:
    """Runs the files, then their parts, then the parts of those. `pages` divides each of the files by hand."""
    waiting = dict.fromkeys(sources, pages)
    while waiting:
        parts: dict[Path, str] = {}
        for source, manifest in run_files(workflow, list(waiting), out, waiting):
            yield source, manifest
            parts |= {out / part.key: WHOLE if part.is_whole else "" for part in manifest.parts}
        waiting = parts


def run_files(
    workflow: Workflow, sources: Sequence[Path], out: Path, pages: Mapping[Path, str] | None = None
) -> Iterator[tuple[Path, Manifest]]:
    """Runs the files, and yields each with its manifest, in order. One bad file does not stop the rest."""
    global _job
    _job = (workflow, out, InProcessMemory(), pages or {})
    if len(sources) == 1:
        yield sources[0], _run(sources[0])
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    done, workers = 0, min(cores(), len(sources))
    while done < len(sources):
        pool = ProcessPoolExecutor(workers or 1, multiprocessing.get_context("fork"))
        try:
            # After a crash, the next file runs alone, to learn whether it was the cause.
            for manifest in pool.map(_run, sources[done:] if workers else sources[done : done + 1]):
                yield sources[done], manifest
                done += 1
            workers = cores()
        except BrokenExecutor:
            if not workers:
                yield (
                    sources[done],
                    _failed(sources[done], "error", "the process that read this file crashed"),
                )
                done += 1
            workers = 0 if workers else cores()
        finally:
            pool.shutdown(cancel_futures=True)


def _run(source: Path) -> Manifest:
    workflow, out, memory, pages = _job
    try:
        return run_file(workflow, source, out, memory=memory, pages=pages.get(source, ""))
    except PostroomError as error:
        return _failed(source, error.code, str(error))


def _failed(source: Path, code: str, message: str) -> Manifest:
    failure = Failure(code=code, message=message)
    return Manifest(run_id="", workflow=_job[0].name, source=source.name, status="failed", error=failure)
