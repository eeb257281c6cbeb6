"""Fits the weights that rank candidates: `python -m training.fit [FOLDER ...]`.

For each field, a document's candidates and "none of them" share one softmax. Labelled folders add to the generated
layouts; the third of their layouts that is set aside is never used.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from postroom.invoices.reader.candidates import CODES, DAYS, PARTIES, Candidates
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.ranker import Candidate, Weights
from training.corpus import Sample, is_same, samples
from training.layouts import invoice
from training.tills import receipt

SHIPPED = Path(str(files("postroom.invoices.reader").joinpath("weights.json")))
STEPS, STEP, DECAY = 400, 0.08, 0.3
REAL = 10  # a real document counts as this many generated ones


class Choice(NamedTuple):
    options: list[list[str]]  # each candidate's features
    right: list[int]  # empty if the document does not give the field
    counts_as: int


def choices(
    documents: Iterable[Sample], fields: Iterable[str], weights: Weights | None
) -> Iterator[tuple[str, Choice]]:
    for sample in documents:
        if sample.truth.get("document_type") not in (None, "invoice", "credit_note"):
            continue
        found = Candidates(sample.text, Layout(sample.text, sample.locale), weights=weights)
        for field in (field for field in fields if field in sample.truth):
            true, candidates = sample.truth[field], found.of(field)
            right = [at for at, each in enumerate(candidates) if _is_right(field, each, true)]
            # That a labelled value is no candidate says nothing against those that are: OCR may have spoilt it.
            if right or not true:
                yield (
                    field,
                    Choice(
                        [["bias", *sorted(each.features)] for each in candidates],
                        right,
                        1 if sample.is_invented else REAL,
                    ),
                )


def _is_right(field: str, candidate: Candidate, true: object) -> bool:
    if field in DAYS:
        return true in [day.isoformat() for day in candidate.value]
    return is_same(field, candidate.value, true)


def fit_field(examples: list[Choice]) -> dict[str, float]:
    """Adam on the likelihood of the right candidates, with every weight drawn towards zero."""
    options = [
        (number, at, option) for number, each in enumerate(examples) for at, option in enumerate(each.options)
    ]
    names = sorted({feature for *_, option in options for feature in option})
    columns = {name: column for column, name in enumerate(names)}
    row, column = np.array([(row, columns[f]) for row, (*_, option) in enumerate(options) for f in option]).T
    example = np.array([number for number, *_ in options])
    is_right = np.array([at in examples[number].right for number, at, _ in options])
    counts_as = np.array([examples[number].counts_as for number in example])
    weights, pace, spread = np.zeros((3, len(names)))
    for _ in range(STEPS):
        odds = np.exp(np.bincount(row, weights[column]))
        whole, rightly = (np.bincount(example, each)[example] for each in (odds, odds * is_right))
        error = counts_as * (odds / (1 + whole) - odds * is_right / (rightly + 1e-30))
        slope = np.bincount(column, error[row]) + DECAY * weights
        pace, spread = 0.9 * pace + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights -= STEP * pace / (np.sqrt(spread) + 1e-3)
    return {
        name: round(float(each), 2) for name, each in zip(names, weights, strict=True) if abs(each) >= 0.05
    }


def fit(documents: list[Sample]) -> dict[str, dict[str, float]]:
    """A date's features depend on the invoice's number, which is therefore fitted first."""
    weights: dict[str, dict[str, float]] = {}
    for fields in ((*CODES, *PARTIES), DAYS):
        examples = defaultdict(list)
        for field, choice in choices(documents, fields, weights):
            examples[field].append(choice)
        for field, own in examples.items():
            weights[field] = {"bias": 0} | fit_field(own)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--generated", type=int, default=2400)
    parser.add_argument("--cache", type=Path, help="a folder of your own for the documents' texts")
    options = parser.parse_args()
    real = [sample for each, sample in samples(options.folders, options.cache) if not each.is_set_aside]
    made = [*map(invoice, range(options.generated)), *map(receipt, range(options.generated // 6))]
    fitted_on = {"generated": len(made), "labelled": len(real)}
    SHIPPED.write_text(json.dumps({"fitted_on": fitted_on, "weights": fit(made + real)}, indent=0) + "\n")


if __name__ == "__main__":
    main()
