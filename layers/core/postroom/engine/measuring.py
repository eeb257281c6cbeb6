"""The facts that a run's probe finds, and that its guards are judged by."""

from collections.abc import Callable
from typing import Any

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats.facts import Facts
from postroom.formats.media_types import sniff
from postroom.inference import Inference


def configured(inference: Inference) -> dict[str, Any]:
    """The facts that need no document."""
    return {"has_model": inference.configured, "has_embedder": inference.can_embed}


def measure(content: bytes, inference: Inference, needs_text: Callable[[], bool] = lambda: True) -> Facts:
    """The file's facts. One that cannot be read is refused, unless the run needs none of its text."""
    from postroom.formats.readers import probe

    try:
        facts = probe(content)
    except (UnreadableDocument, LimitExceeded):
        if needs_text():
            raise
        facts = Facts(
            format=sniff(content), byte_count=len(content), has_text_layer=False, has_einvoice=False
        )
    return facts.model_copy(update=configured(inference))
