"""Whole processes, each beside its peer and the last release: `python -m benchmarks.command_line [FOLDER...]`.

A figure is the least of several alternating rounds, after one that warms the bytecode and disk caches. Each
FOLDER holds PDFs of your own, and is raced as one more batch.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.release import COMMIT, ROOT, released
from tests import samples
from tests.integration.office import invoice_lines
from tests.unit.invoices.layouts import Invoice

INVOICE = ROOT / "examples/invoice.pdf"
BIN = Path(sys.executable).parent
CHAIN = ["--template", "purchase-approval", "--locales", "ja,nl,es"]
# invoice2data needs a template for each vendor. It loads its own as well, as it does by default.
PEER_TEMPLATE = r"""
issuer: Wrenfield & Oakum B.V.
keywords: [Wrenfield]
fields:
  amount: Total\s+EUR\s+([\d,.]+)
  date: Invoice date\s+(\d+ \w+ \d+)
  invoice_number: Invoice number\s+(\S+)
"""
BATCH_TEMPLATE = r"""
issuer: Harbour Lane Stationers Ltd
keywords: [Harbour Lane]
fields:
  amount: Total\D+([\d,.]+)
  date: '[Dd]ate:?\s+([\d-]{10}|\d+ \w+ \d+)'
  invoice_number: (HL-\d+)
"""

Command = Sequence[str | Path]


_NOT_INHERITED = ("AWS_", "ANTHROPIC_", "POSTROOM_", "PYTHONDONTWRITEBYTECODE")


def seconds(command: Command, codes: Sequence[int] = (0,), tree: Path = ROOT) -> float:
    """The wall time of a command that has the Postroom in `tree`."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    env["PYTHONPATH"] = str(tree / "layers/core")
    started = time.perf_counter()
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True)
    assert done.returncode in codes, done.stderr
    return time.perf_counter() - started


def cpu_seconds(command: Command, codes: Sequence[int] = (0,), tree: Path = ROOT) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds(command, codes, tree)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def race(
    title: str, ours: Callable[[], float], others: dict[str, Callable[[], float]], rounds: int = 7
) -> None:
    times = [[each() for each in (ours, *others.values())] for _ in range(1 + rounds)][1:]
    mine, *theirs = map(min, zip(*times, strict=True))
    beside = (
        f"{name}: {other:.2f} s; {mine / other:.2f}×" for name, other in zip(others, theirs, strict=True)
    )
    print(f"{title}: {mine:.2f} s; {'; '.join(beside)}", flush=True)


def run(source: Path, out: Path, *options: str) -> Command:
    return [BIN / "postroom", "run", source, *options, "--out", out]


def one_invoice(folder: Path, release: Path) -> None:
    (folder / "templates").mkdir()
    (folder / "templates/wrenfield.yml").write_text(PEER_TEMPLATE)
    peer: list[str | Path] = [
        BIN / "invoice2data",
        "-t",
        folder / "templates",
        "-f",
        "json",
        "-o",
        folder / "peer",
        INVOICE,
    ]
    race(
        "An e-invoice to data, a form and three translations",
        partial(seconds, run(INVOICE, folder, *CHAIN)),
        {
            COMMIT: partial(seconds, run(INVOICE, folder / COMMIT, *CHAIN), tree=release),
            "invoice2data, to data": partial(seconds, peer),
        },
    )
    assert all(
        "7163.68" in (folder / name).read_text() for name in ("peer.json", "invoice.pdf.extracted.json")
    )


def one_typed_pdf(folder: Path, release: Path) -> None:
    (typed := folder / "typed.pdf").write_bytes(samples.pdf(invoice_lines("HL-1000")))
    for title, options in {"to data": [], "to data and a form": CHAIN[:2]}.items():
        race(
            f"A typed PDF {title}",
            partial(seconds, run(typed, folder, *options)),
            {COMMIT: partial(seconds, run(typed, folder / COMMIT, *options), tree=release)},
        )
    assert "HL-1000" in (folder / "typed.pdf.extracted.json").read_text()


def invented_batch(folder: Path, release: Path, count: int = 110) -> None:
    """Invoices of many vendors, languages and layouts."""
    (inbox := folder / "invented").mkdir()
    invoices = [Invoice(seed) for seed in range(count)]
    for seed, invoice in enumerate(invoices):
        (inbox / f"{seed:03}.pdf").write_bytes(invoice.pdf())
    answers = race_batch(f"{count} varied typed PDFs", inbox, folder / "varied", release)
    for answer in answers:
        assert invoices[int(answer.name[:3])].truth["invoice_number"] in answer.read_text()
    assert len(answers) > 0.75 * count


def race_batch(title: str, inbox: Path, out: Path, release: Path) -> list[Path]:
    """Gives the files of data. A document that is refused has none, and makes the command exit with 1."""
    race(
        f"{title} to data, CPU time",
        partial(cpu_seconds, run(inbox, out / "now"), (0, 1)),
        {COMMIT: partial(cpu_seconds, run(inbox, out / COMMIT), (0, 1), release)},
        rounds=3,
    )
    now, then = (list((out / name).rglob("*.extracted.json")) for name in ("now", COMMIT))
    print(f"  {len(now)} gave data; at {COMMIT}, {len(then)}")
    return now


def many_invoices(folder: Path, count: int = 200) -> None:
    (inbox := folder / "inbox").mkdir()
    for number in range(count):
        shutil.copy(INVOICE, inbox / f"{number:03}.pdf")
    (inbox / "100-damaged.pdf").write_bytes(INVOICE.read_bytes()[:500])
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = seconds([BIN / "postroom", "run", inbox, *CHAIN, "--out", folder / "many"], codes=(1,))
    busy = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    finished = len(list((folder / "many").glob("*.form.es.docx")))
    print(
        f"{count} invoices and a damaged one: {finished} finished in {wall:.1f} s, on {busy / wall:.2f} cores"
    )


def batch(folder: Path, count: int = 110) -> None:
    """The peer needs a template for each vendor, so all have one vendor. Every number is another."""
    (inbox := folder / "batch").mkdir()
    for number in range(count):
        (inbox / f"{number:03}.pdf").write_bytes(samples.pdf(invoice_lines(f"HL-{1000 + number}")))
    (folder / "templates/harbour.yml").write_text(BATCH_TEMPLATE)
    ours = cpu_seconds([BIN / "postroom", "run", inbox, "--out", folder / "read"])
    theirs = cpu_seconds(
        [
            BIN / "invoice2data",
            "-t",
            folder / "templates",
            "-f",
            "json",
            "-o",
            folder / "all",
            *inbox.iterdir(),
        ]
    )
    assert (folder / "all.json").read_text().count("HL-") >= count
    print(
        f"{count} text PDFs to data: {ours:.1f} CPU seconds; invoice2data: {theirs:.1f}; {ours / theirs:.1f}×"
    )


def trigger_import() -> None:
    libraries = "import boto3, pynamodb.models, aws_lambda_powertools"
    ours = [sys.executable, "-c", "import functions.trigger.handler"]
    theirs = partial(seconds, [sys.executable, "-c", libraries])
    race("Importing the trigger", partial(seconds, ours), {"boto3, pynamodb and Powertools": theirs})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, released() as last:
        one_invoice(Path(name), last)
        one_typed_pdf(Path(name), last)
        invented_batch(Path(name), last)
        for place, own in enumerate(sys.argv[1:]):
            race_batch(f"The files in {own}", Path(own).resolve(), Path(name, f"own-{place}"), last)
        many_invoices(Path(name))
        batch(Path(name))
    trigger_import()
