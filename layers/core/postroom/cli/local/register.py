"""`postroom run --register`: one table of a batch, with no stack."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from postroom import jsondata
from postroom.cli.remote.export import format_of, save
from postroom.cli.terminal import complain, say
from postroom.engine import Manifest
from postroom.engine.sources import Source
from postroom.extraction.roles import INVOICE
from postroom.invoices.batch_checks import screened
from postroom.invoices.register import Entry
from postroom.invoices.register_files import write_table


def write_register(file: Path, runs: Iterable[tuple[Source, Manifest]], out: Path) -> None:
    known = [
        (entry, manifest)
        for source, manifest in runs
        if (entry := _entry(source, manifest, out / source.folder))
    ]
    entries = screened(
        [entry for entry, _ in known],
        [_note(manifest, "sha256") or "" for _, manifest in known],
        date.today(),
    )
    for (before, _), entry in zip(known, entries, strict=True):
        for code, message in entry.flags[len(before.flags) :]:
            complain(f"{entry.source}: {code}: {message}", "warning")
    save(file, write_table(entries, format_of(file)))
    held = sum(entry.status == "needs_review" for entry in entries)
    say(f"{file} lists {len(entries)} documents, of which {held} need review")


def _entry(source: Source, manifest: Manifest, out: Path) -> Entry | None:
    """None for a mail or an archive that gave its parts, and has nothing to answer for."""
    flags = [(flag.code, flag.message) for flag in manifest.flags if not flag.lane]
    written = [each.key for each in manifest.outputs if each.key == f"{manifest.source}.extracted.json"]
    if manifest.error:
        flags.append((manifest.error.code, manifest.error.message))
    if not (written or flags):
        return None
    drafts = [each.answer for each in reversed(manifest.rejections) if each.answer]
    fields: Any = next((jsondata.loads((out / key).read_bytes()) for key in [*written, *drafts]), {})
    held = manifest.error or not written or any(flag.holds and not flag.lane for flag in manifest.flags)
    schema = (_note(manifest, "schemas") or {}).get("main", {})
    is_payable = schema.get("payable", False)
    return Entry(
        source.name,
        fields if isinstance(fields, dict) else {},
        "needs_review" if held else "ready",
        bool(written) and is_payable,
        flags,
        "--fields" if manifest.reader == "asserted" else "",
        is_payable=is_payable,
        kind=schema.get("title", ""),
        is_draft=not written,
        roles=schema.get("roles", INVOICE),
    )


def _note(manifest: Manifest, name: str) -> Any:
    return next((step.notes[name] for step in manifest.steps if name in step.notes), None)
