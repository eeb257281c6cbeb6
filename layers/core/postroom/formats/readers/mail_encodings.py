"""Decodes a mail's parts, and finds the files that are encoded within its text."""

import binascii
import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from postroom.formats import limits
from postroom.formats.media_types import IMAGE_FORMATS, sniff
from postroom.formats.readers.mail_faults import Fault
from postroom.formats.readers.plain import decode
from postroom.patterns import lazy_pattern

# What cannot be a mail's wording, whatever type its part declares.
FILE_FORMATS = IMAGE_FORMATS | {"pdf", "docx", "xlsx", "pptx", "zip", "p7m", "msg", "tnef"}

_LONGEST_TOKEN, _LONGEST_SEAL = 400, 1024
# As mail programs spell it. A uuencoded part is text with a file in it, which `files_in` finds.
_NEEDS_NO_DECODING = lazy_pattern(r"^\W*$|bit|binary|plain|none|text|utf|iso|ascii|windows|uu")
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z\d+/=]", bytes([byte])))
_BASE64_LINES = lazy_pattern(rb"\s*+(?:[A-Za-z\d+/=]++[ \t\r]*+(?:\n|\Z))*+")
_IN_TEXT = lazy_pattern(
    rb"""^(?:
      begin\ [0-7]{3,4}\ (?P<uu_name>[^\r\n]{1,255})\r?\n
        (?P<uu>(?:[!-M][ -`]{2,90}\r?\n)++)(?P<uu_end>(?:[ `]?\r?\n){0,2}end\b)?
    | (?:begin-base64\ [0-7]{3,4}\ (?P<base64_name>[^\r\n]{1,255})\r?\n)?
        (?P<base64>(?:[A-Za-z\d+/]{60,1000}+\r?\n){2,}+(?:[A-Za-z\d+/]*+={0,2}\r?$)?)(?:\n====)?
    | (?P<encrypted>-----BEGIN\ PGP\ MESSAGE-----(?s:.*?)(?:-----END\ PGP\ MESSAGE-----|\Z))
    | (?P<key>-----BEGIN\ [A-Z\ ]{0,20}(?:SIGNATURE|KEY|KEY\ BLOCK|CERTIFICATE)-----(?:[^-]|-(?!-))*+)
    | (?P<binhex>\(This\ file\ must\ be\ converted\ with\ BinHex[^:]*+(?::[^:]*+:?)?)
    | (?P<yenc>=ybegin\ (?s:.*?)(?:\n=yend[^\n]*|\Z))
    )""",
    re.MULTILINE | re.VERBOSE,
)
_DATA_URL = lazy_pattern(rb"data:[\w/.+-]{1,100};base64,((?:[A-Za-z\d+/=\s]|&#\w{2,4};|%\w\w){200,}+)")
# Markup or damage has broken its lines: it is known by its start, its middle or its end.
_SPOILT_UUENCODING = lazy_pattern(
    rb"(?<!> )begin [0-7]{3,4} ([^\r\n<]{1,255}+)(?:\s|<[^<>]{0,200}>){1,20}+M\S{40}"
    rb"|(?:\nM[!-`]{60}\r?){2}\n|\n`\r?\nend\b"
)
_ATTACHMENT_HEADER = lazy_pattern(rb"(?i)\ncontent-disposition: *(?:attachment|inline;)")


class Decoded(NamedTuple):
    content: bytes
    fault: Fault | None = None
    name: str = ""
    footer: bytes = b""  # plain text that a mailing list has put behind base64


def decoded(raw: bytes, transfer_encoding: str) -> Decoded:
    """A part's bytes. The standard library would drop what follows padding, and pass damage on without a word."""
    if "base64" in transfer_encoding:
        return _from_base64(raw)
    if "quoted" in transfer_encoding:
        return Decoded(binascii.a2b_qp(raw))
    is_plain = _NEEDS_NO_DECODING.search(transfer_encoding) or is_whole(raw)
    return Decoded(raw, None if is_plain else Fault.ENCODING)


def files_in(text: bytes, *, is_html: bool = False) -> tuple[bytes, list[Decoded]]:
    """The text without the files that are encoded in it, and those files."""
    files: list[Decoded] = []

    def take(found: re.Match[bytes]) -> bytes:
        if file := _file(found, is_html):
            files.append(file)
            limits.MAIL_PARTS.check(len(files))
        return b"" if file else found[0]

    rest = _IN_TEXT.sub(take, text)
    if spoilt := _SPOILT_UUENCODING.search(rest):
        files.append(Decoded(rest, Fault.DAMAGED, _name(spoilt[1])))
    if len(_ATTACHMENT_HEADER.findall(rest)) > len(files):
        files.append(Decoded(rest, Fault.UNDIVIDED))
    return rest, files


def pasted_in(html: bytes) -> Iterator[bytes]:
    """The pictures and documents that a page holds as `data:` addresses."""
    for encoded in dict.fromkeys(_DATA_URL.findall(html)):
        plain = unquote_to_bytes(unescape(encoded.decode()))
        if sniff(content := _from_base64(plain).content) in FILE_FORMATS:
            yield content


def is_whole(content: bytes) -> bool:
    """Whether the file shows that it has its end, or will be refused when it is read if it has not."""
    format = sniff(content)
    return b"%%EOF" in content[-32:] if format == "pdf" else format in ("zip", "docx", "xlsx", "pptx", "xml")


def _file(found: re.Match[bytes], is_html: bool) -> Decoded | None:
    if found["uu"]:
        return _from_uuencoding(found["uu"], bool(found["uu_end"]))._replace(name=_name(found["uu_name"]))
    if found["base64"]:
        file = _from_base64(found["base64"])._replace(name=_name(found["base64_name"]))
        # Tokens and digital seals look the same but are short, and a page keeps its fonts and shapes in this way.
        longest = _LONGEST_SEAL if sniff(file.content) == "unknown" else _LONGEST_TOKEN
        is_long = len(file.content) > longest and not is_html
        return file if file.name or is_long or sniff(file.content) in (*FILE_FORMATS, "eml", "xml") else None
    if found["key"]:
        return None
    return Decoded(found[0], Fault.ENCRYPTED if found["encrypted"] else Fault.ENCODING)


def _from_base64(raw: bytes) -> Decoded:
    lines = _BASE64_LINES.match(raw)
    body, footer = raw[: lines.end() if lines else 0], raw[lines.end() if lines else 0 :]
    if not (body.strip() and (body.rstrip().endswith(b"=") or footer.lstrip().startswith((b"--", b"__")))):
        body, footer = raw, b""
    letters = body.translate(None, _NOT_BASE64)
    is_sound = len(letters) == len(body.translate(None, b" \t\r\n"))
    content = bytearray()
    for run in re.finditer(rb"([^=]++)(=*+)", letters):  # some programs pad every line
        odd = len(run[1]) % 4
        is_sound &= odd != 1 and len(run[2]) == -odd % 4
        content += binascii.a2b_base64(run[1][: -1 if odd == 1 else None] + b"==")
    whole = bytes(content)
    return Decoded(whole, None if is_sound or is_whole(whole) else Fault.DAMAGED, footer=footer)


def _from_uuencoding(lines: bytes, has_end: bool) -> Decoded:
    *full, _ = rows = lines.splitlines()
    try:
        # A line begins with its length. Some programs add a check letter, and mail servers trim spaces.
        content = b"".join(binascii.a2b_uu(row[: 1 + ((row[0] - 32) * 4 + 2) // 3]) for row in rows)
    except binascii.Error:
        return Decoded(lines, Fault.DAMAGED)
    is_trimmed = b"`" not in lines
    is_sound = has_end and len({row[0] if is_trimmed else (row[0], len(row)) for row in full}) < 2
    return Decoded(content, None if is_sound else Fault.DAMAGED)


def _name(name: bytes | None) -> str:
    return decode(name).strip() if name else ""
