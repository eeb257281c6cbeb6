"""Translates plain text, and the text read from a PDF or a sheet."""

import re

from postroom.patterns import lazy_pattern
from postroom.translation.segments import Rewriter

_WRAPPED_LINE = 40  # characters; a shorter line ended because its writer ended it
_UNSPACED = lazy_pattern("[\u3001\u3041-\u30ff\u4e00-\u9fff]")


def rewrite(text: str, rewriter: Rewriter) -> str:
    """Translates plain text, first joining the lines of a wrapped sentence so that it is translated whole."""
    pieces, previous = [], None
    for line in text.split("\n"):
        pieces += [line] if previous is None else [_joint(previous, line), line]
        previous = line
    return rewriter.text("".join(pieces)).rstrip("\n") + "\n"


def _joint(line: str, following: str) -> str:
    if not line or not following or "\t" in line + following:
        return "\n"
    if len(line) >= _WRAPPED_LINE * 3 // 4 and _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
        return ""
    runs_on = following[0].islower() or re.search(r"(?:,|(?<!\S)[a-z]{1,4})\Z", line[-6:])
    return " " if len(line) >= _WRAPPED_LINE and line[-1] not in ".!?:" and runs_on else "\n"
