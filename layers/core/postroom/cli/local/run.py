"""`postroom run`"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli import options
from postroom.cli.flag_groups import with_groups
from postroom.cli.local.team_flags import TeamFlags
from postroom.cli.terminal import complain, say
from postroom.errors import InvalidInput

if TYPE_CHECKING:
    from postroom.engine import Manifest


@with_groups
def run(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Documents, or folders of them, with their subfolders."),
    ],
    workflow: options.WorkflowFlag = "process-upload",
    *,
    flags: options.Flags,
    team: TeamFlags,
    fields: options.FieldsFlag = None,
    out: Annotated[Path, typer.Option(help="The folder for the outputs and manifests.")] = Path("out"),
    register: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one table of the batch: .xlsx, .csv or .jsonl.")
    ] = None,
    pages: Annotated[
        str, typer.Option(help="Split a PDF or TIFF by hand, as in '1-2, 3, (4)'; `all` keeps it whole.")
    ] = "",
) -> None:
    """Run a workflow on files, in this process and without AWS."""
    from postroom.engine.file_batch import run_with_parts
    from postroom.engine.sources import find_sources

    chosen = options.workflow_class(workflow)
    configured = chosen.configure(options.gather_options(chosen, flags, fields))
    own, records = [each for each in (out, register, team.vendors) if each], team.records()
    sources = [replace(source, pages=pages) for source in find_sources(files, own)]
    if not sources:
        raise InvalidInput(f"there are no files in {files[0]}")
    if fields and len(sources) > 1:
        raise InvalidInput("--fields corrects one document; give it one FILE")
    if pages and len(sources) > 1:
        raise InvalidInput("--pages divides one file; give it one FILE")
    ended: Counter[str] = Counter()
    runs = []
    with _progress(len(sources)) as advance:
        for source, manifest in run_with_parts(configured, sources, out, records):
            runs.append((source, manifest))
            _report(source.path, manifest, out / source.folder, brief=max(len(sources), len(runs)) > 1)
            if manifest.error or not manifest.parts:
                ended[manifest.status] += 1
            advance(len(manifest.parts))
    if len(runs) > 1:
        say(", ".join(f"{count} {status}" for status, count in ended.items()) + f"; the results are in {out}")
    if register:
        from postroom.cli.local.register import write_register

        write_register(register, runs, out)
    raise typer.Exit(0 if ended.keys() == {"succeeded"} else 1)


def _report(source: Path, manifest: "Manifest", out: Path, *, brief: bool) -> None:
    from postroom import jsondata

    for warning in [*manifest.warnings, *(flag.message for flag in manifest.flags)]:
        complain(f"{source}: {warning}", "warning")
    if manifest.error:
        complain(f"{source}: {manifest.error.message}", manifest.status)
    elif count := len(manifest.parts):
        say(f"{source}: holds {count} document{'s' * (count > 1)}")
    else:
        reader = f", read by the {manifest.reader} reader" if manifest.reader else ""
        tokens = f", {manifest.tokens:,} tokens" if manifest.tokens else ""
        say(f"{source}: done{reader}{tokens}")
    for aside in (each for step in manifest.steps for each in step.notes.get("set_aside", [])):
        complain(f"{source}: {aside['what']} was set aside: {aside['reason']}", "note")
    for page in (each for step in manifest.steps for each in step.notes.get("attached", [])):
        complain(f"{source}: no value was taken from page {page['page']}, which is {page['what']}", "note")
    if brief:
        return
    for output in manifest.outputs:
        say(f"  {out / output.key}")
    if manifest.result is not None:
        say(jsondata.dumps(manifest.result, indent=2))
    for rejection in manifest.rejections:
        if rejection.answer and manifest.error:
            complain(f"the rejected answer is in {out / rejection.answer}", "note")


@contextmanager
def _progress(total: int) -> Iterator[Any]:
    if total == 1 or not sys.stderr.isatty():
        yield lambda more: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # No refresh thread: workers are forked, and a fork must not find a lock held.
    with Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Running", total=total)
        yield lambda more: bar.update(task, advance=1, total=(bar.tasks[0].total or 0) + more, refresh=True)
