"""How a stretch of formatted text looks, and what a person reads of it."""

from collections.abc import Iterable
from typing import Literal

from postroom.formats.readers.superscripts import raised
from postroom.formats.readers.text_builder import Draft

Look = Literal["plain", "raised", "hidden", "struck through"]
Run = tuple[str, Look]


def as_seen(runs: Iterable[Run], draft: Draft) -> str:
    """Joins the runs' visible text, and warns in the draft of hidden or struck words that are left out."""
    kept: list[str] = []
    for text, look in runs:
        if look == "hidden" or look == "struck through":
            if any(map(str.isalnum, text)):
                draft.left_out(look)
            if look == "struck through":  # it still takes up room
                kept += [char for char in text if char in "\t\n"] or [" "] * (" " in text)
        elif text:
            kept.append(raised("".join(kept[-8:]), text) if look == "raised" else text)
    return "".join(kept)
