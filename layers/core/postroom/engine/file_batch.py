"""Running one workflow on many files, on every core."""

import gc
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from postroom.engine.manifest import Failure, Manifest
from postroom.engine.pool import cores
from postroom.engine.records import Records
from postroom.engine.runner import run_file
from postroom.engine.sources import Source
from postroom.engine.workflow import Workflow
from postroom.errors import PostroomError
from postroom.extraction.rule_readers import REGISTERED
from postroom.splitting.page_ranges import WHOLE
from postroom.translation.memory import InProcessMemory

_FOR_PDFS = (
    "postroom.formats.readers.pdf",
    "postroom.splitting.boundaries",
    "postroom.splitting.paged_files",
    *(reader.partition(":")[0] for reader in REGISTERED.values()),
)

# Set before the workers are forked, so that neither needs to be pickled.
_job: tuple[Workflow, Path, InProcessMemory, Records | None]


def run_with_parts(
    workflow: Workflow, sources: Sequence[Source], out: Path, records: Records | None = None
) -> Iterator[tuple[Source, Manifest]]:
    """Runs the files, then their parts, then the parts of those."""
    while sources:
        parts: list[Source] = []
        for source, manifest in run_files(workflow, sources, out, records):
            yield source, manifest
            parts += [
                Source(out / source.folder / part.key, source.folder, WHOLE if part.is_whole else "")
                for part in manifest.parts
            ]
        sources = parts


def run_files(
    workflow: Workflow, sources: Sequence[Source], out: Path, records: Records | None = None
) -> Iterator[tuple[Source, Manifest]]:
    """Runs the files, and yields each with its manifest, in order. One bad file does not stop the rest."""
    global _job
    _job = (workflow, out, InProcessMemory(), records)
    if len(sources) == 1:
        yield sources[0], _run(sources[0])
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    _import_for_workers(sources)
    done, workers = 0, min(cores(), len(sources))
    while done < len(sources):
        # A worker's collector would otherwise touch, and so copy, all the memory that it shares.
        pool = ProcessPoolExecutor(workers or 1, multiprocessing.get_context("fork"), gc.freeze)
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


def _import_for_workers(sources: Sequence[Source]) -> None:
    """Imports before the fork what each worker would otherwise import for itself."""
    if any(source.path.suffix.lower() == ".pdf" for source in sources):
        for name in _FOR_PDFS:
            import_module(name)


def _run(source: Source) -> Manifest:
    workflow, out, memory, records = _job
    try:
        return run_file(
            workflow, source.path, out / source.folder, memory=memory, pages=source.pages, records=records
        )
    except PostroomError as error:
        return _failed(source, error.code, str(error))


def _failed(source: Source, code: str, message: str) -> Manifest:
    failure = Failure(code=code, message=message)
    return Manifest(run_id="", workflow=_job[0].name, source=source.path.name, status="failed", error=failure)
