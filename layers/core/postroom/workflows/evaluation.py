"""Scoring extraction against labelled documents: `NAME.truth.json` beside `NAME.ext`."""

import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from postroom import jsondata
from postroom.engine import Manifest, Workflow
from postroom.engine.file_batch import run_files
from postroom.engine.folder_host import read_local
from postroom.engine.records import Records
from postroom.engine.sources import Source, find_sources
from postroom.errors import InvalidInput
from postroom.extraction.schema_walker import is_number
from postroom.formats.printed import fold
from postroom.formats.readers.plain import decode

Verdict = Literal["right", "wrong", "absent", "refused"]
VERDICTS: tuple[Verdict, ...] = ("right", "wrong", "absent", "refused")

TRUTH = ".truth.json"
_LEGAL_FORMS = re.compile(
    r"(?: (?:ab|ag|and|as|bhd|bv|co|company|corp|corporation|gbr|gmbh|inc|incorporated|kg|limited|llc|llp|ltd|nv"
    r"|ohg|oy|plc|pte|pty|sa|sarl|sas|sdn|se|sl|spa|srl|ug))+$"
)


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    expected: Any
    got: Any = None


@dataclass(frozen=True)
class Scored:
    """One document's marks. `reason` says why it has no answer, if it has none."""

    file: str
    reader: str | None
    reason: str | None
    tokens: int
    seconds: float
    fields: dict[str, Mark]


@dataclass
class Evaluation:
    documents: list[Scored] = field(default_factory=list)
    seconds: float = 0

    @property
    def answered(self) -> int:
        return sum(document.reason is None for document in self.documents)

    @property
    def tokens(self) -> int:
        return sum(document.tokens for document in self.documents)

    @property
    def fields(self) -> dict[str, dict[Verdict, int]]:
        counts = Counter(
            (name, mark.verdict) for each in self.documents for name, mark in each.fields.items()
        )
        return {name: {verdict: counts[name, verdict] for verdict in VERDICTS} for name, _ in counts}


def evaluate(workflow: Workflow, folder: Path, records: Records | None = None) -> Evaluation:
    truths = dict(_labelled(folder))
    if not truths:
        raise InvalidInput(f"{folder} has no labelled document: put NAME{TRUTH} beside NAME.pdf")
    evaluation, started = Evaluation(), time.monotonic()
    with tempfile.TemporaryDirectory() as out:
        for source, manifest in run_files(workflow, list(truths), Path(out), records):
            answer = Path(out, f"{source.name}.extracted.json")
            data = jsondata.loads(answer.read_bytes()) if answer.exists() else None
            evaluation.documents.append(_scored(source, manifest, data, truths[source]))
    evaluation.seconds = round(time.monotonic() - started, 2)
    return evaluation


def _labelled(folder: Path) -> Iterator[tuple[Source, dict[str, Any]]]:
    """Each document with its truth, from `a.plain.pdf.truth.json`, `a.plain.truth.json` or `a.truth.json`."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder")
    sources = find_sources([folder])
    files = {(each.path.parent, each.path.name.lower()): each.path for each in sources}
    for source in sources:
        path = source.path
        stems = (path.name, path.stem, path.stem.removesuffix(".plain"))
        labels = (files.get((path.parent, f"{stem}{TRUTH}".lower())) for stem in stems)
        truth = next(filter(None, labels), None)
        if truth and path.suffix.lower() != ".json":
            yield source, _truth(truth)


def _truth(path: Path) -> dict[str, Any]:
    try:
        truth = jsondata.loads(decode(read_local(path)))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not JSON: {error}") from None
    if not isinstance(truth, dict):
        raise InvalidInput(f"{path} must be a JSON object of the fields' true values")
    return truth


def _scored(source: Source, manifest: Manifest, data: Any, truth: dict[str, Any]) -> Scored:
    reason = None
    if data is None:
        reason = manifest.error.message if manifest.error else "the workflow extracts no fields"
    marks = {name: mark(name, expected, data) for name, expected in truth.items()}
    return Scored(source.name, manifest.reader, reason, manifest.tokens, manifest.seconds, marks)


def mark(name: str, expected: Any, data: dict[str, Any] | None) -> Mark:
    if data is None:
        return Mark("refused", expected)
    got = data.get(name)
    if name == "line_count" and got is None and "line_items" in data:
        got = len(data["line_items"])
    if got is None and expected is not None:
        return Mark("absent", expected)
    if name == "vendor" and isinstance(expected, str) and isinstance(got, str):
        agrees = _bare_name(expected) == _bare_name(got)
    else:
        agrees = _agrees(expected, got, unsigned=data.get("document_type") == "credit_note")
    return Mark("right" if agrees else "wrong", expected, got)


def _agrees(expected: Any, got: Any, *, unsigned: bool) -> bool:
    if isinstance(expected, dict) and isinstance(got, dict):
        return all(_agrees(value, got.get(key), unsigned=unsigned) for key, value in expected.items())
    if isinstance(expected, list) and isinstance(got, list):
        pairs = zip(expected, got, strict=False)
        return len(expected) == len(got) and all(_agrees(*pair, unsigned=unsigned) for pair in pairs)
    if is_number(got) and re.fullmatch(r"-?\d+(\.\d+)?", str(expected)):
        return abs(Decimal(expected)) == abs(got) if unsigned else Decimal(expected) == got
    if isinstance(got, str) and expected is not None:
        return str(expected).split() == got.split()
    return bool(expected == got)


def _bare_name(name: str) -> str:
    """A company's name without case, accents, punctuation or legal form."""
    words = re.findall(r"\w+", fold(name).replace(".", ""))
    return _LEGAL_FORMS.sub("", " ".join(words)).replace(" ", "")
