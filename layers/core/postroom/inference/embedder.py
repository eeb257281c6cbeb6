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

    @property
    def texts_a_request(self) -> int | None:
        """How many texts one request against a provider's quota takes. None where there is no such quota."""

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        """A unit vector for each text. Some models embed a search `query` differently from a document."""


def configured_embedder(*, retrying: bool = True) -> Embedder | None:
    """Without `retrying`, a provider is asked once: for a caller that cannot wait, or that keeps its own pace."""
    name = os.getenv(EMBEDDING_VARIABLE, "").strip()
    return embedder_named(name, retrying=retrying) if name else None


def embedder_named(name: str, *, retrying: bool = True) -> Embedder:
    """The Bedrock or local embedder of this name. Nothing is loaded or fetched until it is used."""
    return _on_bedrock(name, retrying) if name.startswith(BEDROCK) else _local(name)


@cache
def _on_bedrock(name: str, retrying: bool) -> Embedder:
    from postroom.inference.bedrock_embedder import BedrockEmbedder

    return BedrockEmbedder(name, retrying=retrying)


@cache
def _local(name: str) -> Embedder:
    from postroom.inference.local_embedder import LocalEmbedder

    return LocalEmbedder(name)


def unit(vector: Sequence[float]) -> Vector:
    length = math.hypot(*vector) or 1
    return [round(each / length, 5) for each in vector]
