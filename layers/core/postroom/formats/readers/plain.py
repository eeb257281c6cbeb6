"""Plain text."""

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.text_builder import Draft

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "mac-roman", "cp850", "cp1251", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# One odd letter is too little to overrule the commonest code page: £ would come out as Ł.
_HEAD_START = {"Windows-1252": 0.05}


def decode(content: bytes) -> str:
    """The text that the bytes hold, in whichever common encoding they have."""
    import chardet

    guesses = chardet.detect_all(
        content, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=len(content) + 1
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(str(guess["encoding"]), 0))
    try:
        return content.decode(best["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UnreadableDocument("The file's text encoding is unknown. Save it as UTF-8.") from error


def read_plain(content: bytes, draft: Draft) -> None:
    add_text(decode(content), draft)


def add_text(text: str, draft: Draft) -> None:
    limits.ROWS.check(text.count("\n") or text.count("\r"))
    for line in text.splitlines():
        draft.add(line, "row" if "\t" in line.strip() else "line")
