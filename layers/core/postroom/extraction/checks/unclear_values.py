"""Values that were read from a word of which a part is unknown or out of sight."""

from collections.abc import Iterator
from typing import Any

from postroom.formats.text import Text


def unclear_places(evidence: list[dict[str, Any]], text: Text) -> Iterator[dict[str, Any]]:
    for place in evidence:
        if place["box"]:
            left, _, right, _ = place["box"]
            words = text.units[place["unit"]].words
            if any(not word.confidence and left < (word.left + word.right) / 2 < right for word in words):
                yield place
