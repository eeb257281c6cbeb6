"""Plain text."""

from postroom.documents import limits
from postroom.documents.read.draft import Draft
from postroom.errors import UnreadableDocument


def decode(content: bytes) -> str:
    """The text that the bytes hold, in whichever common encoding they have."""
    from charset_normalizer import from_bytes

    match = from_bytes(content).best()
    if match is None:
        raise UnreadableDocument("The file's text encoding is unknown. Save it as UTF-8.")
    return str(match)


def read_plain(content: bytes, draft: Draft) -> None:
    add_text(decode(content), draft)


def add_text(text: str, draft: Draft) -> None:
    limits.ROWS.check(text.count("\n") or text.count("\r"))
    for line in text.splitlines():
        draft.add(line, "row" if "\t" in line.strip() else "line")
