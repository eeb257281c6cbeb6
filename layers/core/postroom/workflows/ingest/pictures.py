"""A document's pictures, described if there is a model."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from postroom.engine import Estimate, Facts, File, Module, Node, RuntimeContext, Span
from postroom.inference.client import MAX_TOKENS

QUESTION = "Describe this picture in two or three sentences, with any figures that it shows."
PICTURE_TOKENS = 3_500  # the largest picture that is sent, with the question


class Picture(Node):
    """Its content is the model's description, which nothing checks."""

    page: int | None = None
    width: int
    height: int


class Pictures(Module):
    """Lists the pictures in a document, and has the model describe each."""

    kind: Literal["pictures"] = "pictures"
    describe: bool = Field(default=True, description="Ask the model, if one is set.")
    min_pixels: int = Field(default=100, ge=0, description="A picture with a shorter side is left out.")
    max_pictures: int = Field(default=20, gt=0, description="Further ones are left out, with a warning.")

    host = "doc_text"
    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> list[Picture]:
        large = (each for each in ctx.pdf.images(file) if min(each.width, each.height) >= self.min_pixels)
        describing = self.describe and ctx.inference.configured
        nodes = [
            Picture(
                parent_id=file.id,
                position=position,
                title=f"Picture {position + 1}",
                content=ctx.inference.describe(each.image, QUESTION) if describing else "",
                page=each.page,
                width=each.width,
                height=each.height,
            )
            for position, each in enumerate(islice(large, self.max_pictures))
        ]
        if next(large, None):
            ctx.warn(
                f"only the first {self.max_pictures} pictures became nodes; raise that step's limit to take more"
            )
        return nodes

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        pictures = Span(0, self.max_pictures)
        if not self.describe:
            return Estimate(pictures)
        return Estimate(
            pictures, pictures, pictures * Span(0, PICTURE_TOKENS), pictures * Span(0, MAX_TOKENS)
        )
