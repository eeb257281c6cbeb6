"""Fits the reader's networks and calibrates them: `python -m training.fit [FOLDER ...]`.

It learns from generated pages, from the written ones in this folder, and from the labelled documents in the given
folders that `fitted_on.toml` lists, less the third that is set aside.

How likely a field's best value must be is set on layouts left out of the fit. Each network is fitted on all folds
but one in turn, and judged on that one.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files
from multiprocessing import Pool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from training import corpus, examples
from training.examples import OUTPUTS, ROLES, Example
from training.layouts import invoice
from training.network import Array, Fit, Plan
from training.tills import receipt

SHIPPED = Path(str(files("postroom.invoices.reader").joinpath("weights.json")))
FOLDS, GENERATED, LABELS = 5, 5000, 150_000
# A currency has few features, and any one of them may decide.
PLANS = {"currencies": Plan(hidden=8, decay=2e-4, dropped=0)}
# How often a document is drawn, by where it is from.
GENERATED_SHARE, WRITTEN_SHARE, PUBLIC_SHARE = 1, 10, 20
# Of the values that are only just accepted, the share that is right. Most are far likelier.
RIGHT, RIGHT_OF_A_TOTAL = 0.88, 0.92
LEAST_SURE, MOST_SURE = 0.85, 0.95
Verdicts = list[tuple[float, bool]]  # the chance of the best value, and whether it is right


class Document(NamedTuple):
    examples: dict[str, Example]  # by network
    share: int
    fold: int | None = None  # a generated one is always fitted on


def generated(seed: int) -> Document:
    return Document(examples.of_a_document(invoice(seed) if seed % 7 else receipt(seed)), GENERATED_SHARE)


def labelled(share: int, sample: corpus.Sample) -> Document:
    return Document(examples.of_a_document(sample), share, sample.layout_hash // 3 % FOLDS)


def sure_from(verdicts: Verdicts, right: float) -> float:
    """The chance at which that share of answers was right, by a logistic curve through the verdicts."""
    chances, were_right = np.array([each for each in verdicts if each[0] > 0.5] or [(0.5, False)]).T
    scores, signs = logit(np.minimum(chances, 0.995)), 2 * were_right - 1
    line = minimize(
        lambda own: -log_expit(signs * (own[0] * scores + own[1])).sum() + (own[0] - 1) ** 2, [1, 0]
    ).x
    return round(float(np.clip(expit((logit(right) - line[1]) / line[0]), LEAST_SURE, MOST_SURE)), 2)


def _verdicts(example: Example, outputs: list[str], odds: Array) -> Iterator[tuple[str, tuple[float, bool]]]:
    for at, name in enumerate(outputs):
        by_value = defaultdict[str, float](float)
        for value, own in zip(example.values, odds[:, at], strict=True):
            by_value[value] += float(own)
        best = max(by_value, key=by_value.__getitem__)
        if name in example.right:
            is_right = any(example.values[each] == best for each in example.right[name])
            yield name, (by_value[best] / (1 + sum(by_value.values())), is_right)


def fit_network(documents: Sequence[Document], name: str) -> tuple[dict[str, Any], dict[str, float]]:
    """The network, and how sure it must be of each output."""
    own, outputs = [each for each in documents if name in each.examples], OUTPUTS[name]
    fit = Fit(outputs, [each.examples[name] for each in own], PLANS.get(name, Plan()))
    verdicts = {field: Verdicts() for field in outputs}
    for fold in range(FOLDS):
        weights = fit.fit(np.array([each.share * (each.fold != fold) for each in own]))
        for at, left_out in ((at, each) for at, each in enumerate(own) if each.fold == fold):
            for field, verdict in _verdicts(left_out.examples[name], outputs, fit.odds(weights, at)):
                verdicts[field].append(verdict)
    network = fit.stored(fit.fit(np.array([each.share for each in own])))
    return network, {
        field: sure_from(verdicts[field], RIGHT_OF_A_TOTAL if field == "total" else RIGHT)
        for field in outputs
    }


def fit_roles() -> dict[str, Any]:
    plan = Plan(hidden=16, steps=4000, batch=256, decay=1e-4, are_rivals=True)
    fit = Fit(ROLES, list(map(examples.of_a_label, range(LABELS))), plan)
    return fit.stored(fit.fit(np.ones(LABELS, np.float32)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder of your own for the documents' texts")
    options = parser.parse_args()
    written = list(corpus.written())
    public = list(filter(corpus.may_be_fitted_on, corpus.samples(options.folders, options.cache)))

    # The other networks' features rest on this one, which the reader loads from the file.
    networks, sure = {"roles": fit_roles()}, dict[str, float]()
    weights = json.loads(SHIPPED.read_bytes())
    SHIPPED.write_text(json.dumps(weights | {"networks": weights["networks"] | networks}))

    with Pool() as pool:
        documents = pool.map(generated, range(GENERATED), 50)
        documents += pool.map(partial(labelled, WRITTEN_SHARE), written, 10)
        documents += pool.map(partial(labelled, PUBLIC_SHARE), public, 10)
        fits = pool.map(partial(fit_network, documents), OUTPUTS, 1)
    for name, (network, own) in zip(OUTPUTS, fits, strict=True):
        networks[name], sure = network, sure | own
    fitted_on = {"generated": GENERATED, "written": len(written), "public": len(public)}
    SHIPPED.write_text(
        json.dumps({"fitted_on": fitted_on, "sure": sure, "networks": networks}, indent=0) + "\n"
    )
    print(fitted_on, sure)


if __name__ == "__main__":
    main()
