"""Turning text into vectors, with a local ONNX model or one on Bedrock."""

import math
import os
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from postroom.inference.models import BEDROCK

EMBEDDING_VARIABLE = "POSTROOM_EMBEDDING_MODEL"
# On a stack, a local model is named by its identity and lies in this folder of this layer.
PACKED, LAYER, FOLDER = "onnx:", "embed", "embedding-model"

Vector = list[float]


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """The name or hash that identifies the model. Only vectors of one identity can be compared."""

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        """A unit vector for each text. Some models embed a search `query` differently from a document."""


def configured_embedder() -> Embedder | None:
    name = os.getenv(EMBEDDING_VARIABLE, "").strip()
    return embedder_named(name) if name else None


@cache
def embedder_named(name: str) -> Embedder:
    """The Bedrock or local embedder of this name. Nothing is loaded or fetched until it is used."""
    if name.startswith(BEDROCK):
        from postroom.inference.bedrock_embedder import BedrockEmbedder

        return BedrockEmbedder(name)
    from postroom.inference.local_embedder import LocalEmbedder

    return LocalEmbedder(name)


def unit(vector: Sequence[float]) -> Vector:
    length = math.hypot(*vector) or 1
    return [round(each / length, 5) for each in vector]
