"""A vector for each leaf of the tree."""

from typing import Literal

from pydantic import Field

from postroom.engine import Chunk, Embedding, Module, Record, RuntimeContext
from postroom.workflows.ingest.pictures import Picture
from postroom.workflows.ingest.tables import Table


class Embed(Module):
    """Gives each chunk, turn, row, table and described picture its vector, for `ctx.vectors`."""

    kind: Literal["embed"] = "embed"
    enabled: bool = Field(default=True, description="Whether to embed, where an embedding model is set.")

    host = "doc_text"
    batch_size = 32
    max_children = 32
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, leaves: list[Chunk | Record | Table | Picture]) -> list[Embedding]:
        return ctx.vectors.of(leaves)
