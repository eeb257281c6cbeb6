"""A model's stored answers through the whole pipeline: `python -m benchmarks.answers FOLDER...`.

In the folders or below them, `answers/NAME.json` is the answer for the document beside `NAME.truth.json`. A server on
loopback gives it to every request, a retry too. No hosted model is called.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from postroom import jsondata
from postroom.engine import run_file
from postroom.formats import readers
from postroom.workflows.evaluation import TRUTH, mark
from postroom.workflows.process_upload import ProcessUpload
from tests.scripted_model import ScriptedModel

Data = dict[str, Any]

REQUIRED = ("vendor", "invoice_number", "date", "currency", "total")
# A stored answer is for the whole document, and is to be judged even where that carries an e-invoice.
WORKFLOW = ProcessUpload.configure(
    {"chunk": {"max_units": 10**6, "max_characters": 10**8}, "extract": {"readers": ["model"]}}
)


@dataclass
class Result:
    data: Data | None
    cause: str  # why it was refused or is held
    left_out: list[str]
    parts: int = 0


def replay(model: ScriptedModel, document: Path, *answers: Data) -> Result:
    """Of a file that is cut, the answer is taken to be the first part's."""
    model.script(*answers)
    with tempfile.TemporaryDirectory() as out:
        manifest = run_file(WORKFLOW, document, out, inference=model.inference)
        if parts := manifest.parts:
            document = Path(out, parts[0].key)
            manifest = run_file(WORKFLOW, document, out, inference=model.inference)
        file = Path(out, f"{document.name}.extracted.json")
        holding = "; ".join(flag.message for flag in manifest.flags if flag.holds)
        return Result(
            jsondata.loads(file.read_bytes()) if file.exists() else None,
            manifest.error.message if manifest.error else holding,
            [flag.field for flag in manifest.flags if flag.code == "left_out"],
            len(parts),
        )


def falsified(answer: Data) -> Iterator[tuple[str, Data]]:
    """The answer with one false value each time. The false total still adds up."""
    more, number = Decimal("7.13"), answer["invoice_number"]
    sums: Data = {name: answer[name] + more for name in ("total", "subtotal") if name in answer}
    sums |= next(({name: answer[name] + more} for name in ("prepaid", "amount_due") if name in answer), {})
    if lines := answer.get("line_items"):
        sums["line_items"] = [lines[0] | {"amount": lines[0]["amount"] + more}, *lines[1:]]
    yield "total", answer | sums
    yield "date", answer | {"date": str(date.fromisoformat(answer["date"]) - timedelta(367))}
    yield "invoice_number", answer | {"invoice_number": number[:-1] + ("7" if number[-1] == "4" else "4")}
    yield "vendor", answer | {"vendor": " ".join(["Norvale", *answer["vendor"].split()[1:]])}
    yield "iban", answer | {"iban": "GB29NWBK60161331926819"}


def drops_the_account(model: ScriptedModel, document: Path, answer: Data, iban: str) -> bool:
    """Whether the true account is lost, with nothing held, when a retry, made for another cause, leaves it out."""
    first = answer | {"iban": iban, "currency": "XTS"}
    result = replay(model, document, first, {key: answer[key] for key in answer.keys() - {"iban"}})
    return not result.cause and (result.data or {}).get("iban") != iban


def score(model: ScriptedModel, document: Path, answer: Data, truth: Data, counts: Counter[str]) -> None:
    result = replay(model, document, answer)
    is_true = all(name in truth and mark(name, truth[name], answer).verdict == "right" for name in REQUIRED)
    outcome = "refused" if result.data is None else "held" if result.cause else "published"
    wrong = [name for name in truth if mark(name, truth[name], result.data).verdict == "wrong"]
    counts.update(
        [f"{'true' if is_true else 'other'} answers {outcome}", *["documents cut"] * bool(result.parts)]
    )
    counts["true answers with a detail left out"] += is_true and bool(result.left_out)
    counts["published values that differ from their label"] += len(wrong)
    notes = [
        result.cause,
        result.left_out and f"left out: {', '.join(result.left_out)}",
        result.parts and f"cut in {result.parts}",
        *(f"{name} is {(result.data or {})[name]}, labelled {truth[name]}" for name in wrong),
    ]
    print(
        f"{document.name:30} {'true ' if is_true else 'other'} {outcome:9}", *filter(None, notes), flush=True
    )
    if not all(name in answer for name in REQUIRED):
        return
    for name, false in falsified(answer):
        refusal = replay(model, document, false)
        counts[f"falsified values {'refused' if refusal.data is None else 'PUBLISHED'}"] += 1
        if refusal.data is not None:
            print(f"  the false {name} {false[name]} was published")
    if "iban" in truth:
        is_dropped = drops_the_account(model, document, answer, truth["iban"])
        counts[f"true accounts {'DROPPED' if is_dropped else 'not dropped'}"] += 1


def main(folders: list[Path]) -> None:
    files = [path for folder in folders for path in sorted(folder.rglob("*.*"))]
    answers = {path.stem: path for path in files if path.parent.name == "answers"}
    counts: Counter[str] = Counter()
    read = readers.read
    once = lru_cache(4)(lambda content: read(content))
    with (
        ScriptedModel() as model,
        # Each document is run seven times, and OCR would take most of that time.
        patch.object(readers, "read", lambda content, *_: once(content)),
        patch.object(readers, "page_image", lru_cache(16)(readers.page_image)),
    ):
        for document in files:
            truth = document.with_name(document.stem + TRUTH)
            if document.stem in answers and document.suffix != ".json" and truth.exists():
                answer, labels = (
                    jsondata.loads(each.read_bytes()) for each in (answers[document.stem], truth)
                )
                score(model, document, answer, labels, counts)
    print("\nAn answer is true if its five required values agree with the labels.")
    for name, count in sorted(counts.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(each) for each in sys.argv[1:]])
