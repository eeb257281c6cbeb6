"""Fits one of the reader's networks. For each output, a document's candidates and "none" share one softmax."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from postroom.invoices.reader.ranker import STEP
from training.examples import Example

Array = np.ndarray[Any, np.dtype[np.float32]]


class Plan(NamedTuple):
    hidden: int = 32
    steps: int = 1500
    batch: int = 64
    rate: float = 0.01
    dropped: float = 0.2  # the share of features that each step hides, so that none is relied on alone
    decay: float = 2e-3
    word_decay: float = 4  # times that, for words and runs of letters
    are_rivals: bool = False  # an example has one candidate, and the outputs share the softmax


class Weights(NamedTuple):
    rows: Array  # for each feature: the outputs' own weights, then the hidden units'
    out: Array  # from the hidden units to the outputs

    def forward(self, features: Any) -> tuple[Array, Array]:
        """The hidden units, and each output's odds."""
        sums, count = features @ self.rows, self.out.shape[1]
        hidden = np.maximum(sums[:, count:], 0)
        return hidden, np.exp(np.clip(sums[:, :count] + hidden @ self.out, -50, 50), dtype=np.float64)


class Fit:
    def __init__(self, outputs: list[str], examples: Sequence[Example], plan: Plan) -> None:
        self._outputs, self._examples, self._plan = outputs, examples, plan
        seen = Counter(name for each in examples for name in set().union(*each.options))
        common = (name for name, count in seen.items() if count >= (12 if name[0] == "~" else 4))
        self._names = ["bias", *sorted(common)]
        self._decay = np.array(
            [[plan.word_decay if each[0] in "~=" else 1] for each in self._names], np.float32
        )
        may_drop = (name != "bias" and (name[0] == "~" or not plan.are_rivals) for name in self._names)
        self._dropped = plan.dropped * np.array(list(may_drop))

        columns = {name: at for at, name in enumerate(self._names)}
        options = (option for each in examples for option in each.options)
        rows = [[0, *(columns[name] for name in option if name in columns)] for option in options]
        ends = np.cumsum([0, *map(len, rows)])
        self._features = csr_matrix((np.ones(ends[-1], np.float32), np.concatenate(rows), ends))
        self._starts = np.cumsum([0, *(len(each.options) for each in examples)])
        self._labelled = np.array([[name in each.right for name in outputs] for each in examples], np.float32)
        self._right = np.zeros((len(rows), len(outputs)), np.float32)
        for start, each in zip(self._starts, examples, strict=False):
            for at, name in enumerate(outputs):
                self._right[[start + own for own in each.right.get(name, ())], at] = 1

    def fit(self, shares: Array) -> Weights:
        """By Adam, on examples that are drawn by their shares."""
        plan, random, count = self._plan, np.random.default_rng(0), len(self._outputs)
        rows = random.normal(0, 0.05, (len(self._names), count + plan.hidden)).astype(np.float32)
        weights = Weights(rows, random.normal(0, 0.3, (plan.hidden, count)).astype(np.float32))
        moments = [(each, np.zeros_like(each), np.zeros_like(each)) for each in weights]
        batches = random.choice(len(shares), (plan.steps, plan.batch), p=shares / shares.sum())
        for step, batch in enumerate(batches, 1):
            rate = plan.rate * (1.02 - step / plan.steps)
            for (own, pace, spread), slope in zip(moments, self._slopes(weights, batch, random), strict=True):
                slope += plan.decay * own * (self._decay if own is rows else 1)
                pace += 0.1 * (slope - pace)
                spread += 0.005 * (slope**2 - spread)
                own[:] -= rate * pace / (np.sqrt(spread / (1 - 0.995**step)) + 1e-4)
            np.clip(rows, -127 * STEP, 127 * STEP, out=rows)
        return weights

    def _slopes(self, weights: Weights, batch: Any, random: np.random.Generator) -> tuple[Array, Array]:
        sizes = self._starts[batch + 1] - self._starts[batch]
        firsts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(batch)), sizes)
        rows = self._starts[batch][owner] + np.arange(len(owner)) - firsts[owner]
        features, right = self._features[rows], self._right[rows]
        features.data *= random.random(features.nnz) >= self._dropped[features.indices]
        hidden, odds = weights.forward(features)
        if self._plan.are_rivals:
            error = odds / (1 + odds.sum(1, keepdims=True)) - right
        else:
            whole, rightly = (np.add.reduceat(each, firsts)[owner] for each in (odds, odds * right))
            error = (odds / (1 + whole) - odds * right / (rightly + 1e-60)) * self._labelled[batch][owner]
        error = (error / len(batch)).astype(np.float32)
        return features.T @ np.hstack([error, (error @ weights.out.T) * (hidden > 0)]), hidden.T @ error

    def odds(self, weights: Weights, number: int) -> Array:
        """Of each candidate of an example, for each output."""
        return weights.forward(self._features[self._starts[number] : self._starts[number + 1]])[1]

    def stored(self, weights: Weights) -> dict[str, Any]:
        """What `ranker.Network` takes. Rows that change next to nothing are left out."""
        rows = dict(zip(self._names, np.round(weights.rows / STEP).astype(np.int8), strict=True))
        return {
            "outputs": dict(zip(self._outputs, weights.out.T.astype(float).round(3).tolist(), strict=True)),
            "rows": {
                name: row.tobytes().hex()
                for name, row in rows.items()
                if name == "bias" or abs(row).max() > 2
            },
        }
