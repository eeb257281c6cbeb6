"""What a file turned out to hold. Each attachment and page is in a piece, or set aside with a reason."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from postroom.formats.media_types import MEDIA_TYPES, sniff

_VAGUE = ("text", "csv", "markdown", "unknown")  # where a name knows better than the bytes
_EXTENSIONS = {"jpeg": "jpg", "markdown": "md", "text": "txt", "unknown": "bin"}


class Piece(NamedTuple):
    """One of several documents, as a file."""

    stem: str  # what follows the source's name, as in `.pages-1-2`
    content: bytes
    is_whole: bool = False  # its pages are known to be one document
    extension: str = ""  # of the name that it had

    @property
    def suffix(self) -> str:
        format = sniff(self.content)
        if format in _VAGUE and re.fullmatch(r"[a-z\d]{1,5}", self.extension):
            return f"{self.stem}.{self.extension}"
        return f"{self.stem}.{_EXTENSIONS.get(format, format)}"

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[sniff(self.content)]


class Aside(NamedTuple):
    what: str
    reason: str


@dataclass
class Division:
    pieces: list[Piece] = field(default_factory=list)  # none if the file is read as it is
    aside: list[Aside] = field(default_factory=list)
    pages: str = ""  # as `Ranges` spells them
    # What a person must look at, if the file is read as it is.
    doubts: list[int] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    # The pieces of a mail with one document, in case its pages turn out to hold several.
    in_reserve: list[Piece] = field(default_factory=list)
