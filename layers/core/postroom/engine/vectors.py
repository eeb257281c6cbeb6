"""`ctx.vectors`: the nodes of the run's source, by meaning."""

import hashlib
from collections.abc import Callable, Sequence
from operator import mul
from typing import Any, TypeVar

from postroom.engine.entity import Embedding, Node, Record
from postroom.inference import Inference

N = TypeVar("N", bound=Node)


class Vectors:
    def __init__(self, find: Callable[[type[Any]], list[Any]], inference: Inference) -> None:
        self._find, self._inference = find, inference

    def of(self, nodes: Sequence[Node]) -> list[Embedding]:
        """An embedding for each node that has words. A module returns them, and the engine stores them."""
        worded = [node for node in nodes if _words(node).strip()]
        vectors, model = self._inference.embed(list(map(_words, worded))), self._inference.embedder.identity
        return [
            Embedding(parent_id=node.id, model=model, of_words=_digest(node), vector=vector)
            for node, vector in zip(worded, vectors, strict=True)
        ]

    def nearest(self, kind: type[N], text: str, limit: int = 5) -> list[tuple[N, float]]:
        """The nodes nearest `text`, with cosines, best first. Skips another model's vectors and edited nodes'."""
        [sought], model = self._inference.embed([text], query=True), self._inference.embedder.identity
        stored = {
            (each.parent_id, each.of_words): each for each in self._find(Embedding) if each.model == model
        }
        scored = [
            (node, sum(map(mul, sought, embedding.vector)))
            for node in self._find(kind)
            if (embedding := stored.get((node.id, _digest(node))))
        ]
        return sorted(scored, key=lambda each: -each[1])[:limit]


def _words(node: Node) -> str:
    if isinstance(node, Record):
        return ", ".join(f"{name}: {value}" for name, value in node.data.items() if value is not None)
    return node.content


def _digest(node: Node) -> str:
    return hashlib.sha256(_words(node).encode(errors="replace")).hexdigest()[:16]
