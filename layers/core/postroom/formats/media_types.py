"""Tells a file's format from its bytes. Names and declared types are often wrong, so neither is asked.

The trigger Lambda has no reading layer, so this module uses the standard library alone.
"""

import base64
import codecs
import csv
import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice, pairwise

from postroom.patterns import lazy_pattern

HEAD_BYTES = 65_536

_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES: Mapping[str, str] = {
    "pdf": "application/pdf",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "pptx": f"{_OFFICE}.presentationml.presentation",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "tiff": "image/tiff",
    "gif": "image/gif",
    "webp": "image/webp",
    "heic": "image/heic",
    "wav": "audio/wav",
    "mp3": "audio/mpeg",
    "m4a": "audio/mp4",
    "ogg": "audio/ogg",
    "flac": "audio/flac",
    "xml": "application/xml",
    "html": "text/html",
    "markdown": "text/markdown",
    "csv": "text/csv",
    "eml": "message/rfc822",
    "msg": "application/vnd.ms-outlook",
    "tnef": "application/vnd.ms-tnef",
    "p7m": "application/pkcs7-mime",
    "zip": "application/zip",
    "json": "application/json",
    "text": "text/plain",
    "unknown": "application/octet-stream",
}
IMAGE_FORMATS = frozenset({"png", "jpeg", "tiff", "gif", "webp", "heic"})
AUDIO_FORMATS = frozenset({"wav", "mp3", "m4a", "ogg", "flac"})

TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")
_SIGNED_DATA = rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02"
_BASE64_START = lazy_pattern(rb"\s*(?:-----BEGIN (?:PKCS7|CMS)-----\s*)?(M[A-Za-z\d+/]{23})")
_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "heic": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1(?!.*avif))",
    "wav": rb"RIFF....WAVE",
    "mp3": rb"ID3[\x02-\x04]\x00|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "m4a": rb"....ftypM4[AB] ",
    "ogg": rb"OggS\x00",
    "flac": rb"fLaC[\x00\x80]",
    "p7m": _SIGNED_DATA,
    "tnef": TNEF_SIGNATURE,
    "pdf": rb"\s*%PDF-",
    "unknown": _COMPOUND_FILE + rb"|....ftyp|\{\\rtf|%!PS",
}
_SIGNATURE = lazy_pattern(
    b"|".join(b"(?P<%s>%s)" % (name.encode(), each) for name, each in _SIGNATURES.items()), re.DOTALL
)
_OFFICE_FOLDERS = {b"word": "docx", b"xl": "xlsx", b"ppt": "pptx"}
# A part's name as it stands in a ZIP's local header or in its central directory.
_OFFICE_PART = lazy_pattern(rb"PK(?:\x03\x04.{26}|\x01\x02.{42})(word|xl|ppt)/", re.DOTALL)
# OpenDocument, EPUB, XPS and Apple's formats are ZIP files too, and known by their first entry.
_OTHER_OFFICE = lazy_pattern(
    rb"PK\x03\x04.{26}(?:mimetype|\[Content_Types\]|_rels/|docProps/|Index/\w+\.iwa)", re.DOTALL
)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PROLOGUE = lazy_pattern(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_HTML = lazy_pattern(
    r"<(?:!doctype\s+html|html|head|body|meta|title|style|link|script|div|p|span|table|h[1-6]|ul|ol|pre"
    r"|section|article|main|header|br|b|a|img|font|center)[\s>/]",
    re.IGNORECASE,
)
_MAIL_HEADER = lazy_pattern(r"^([\w-]+):", re.MULTILINE)
_MAIL_ONLY_HEADERS = {"mime-version", "message-id", "received", "content-type", "return-path"}
_AMOUNT_WITH_COMMA = lazy_pattern(
    r"(?:^|[\s€])-?[\d.]+,\d\d(?:$|[\s€])|[\s€$£]-?\d{1,3}(?:,\d{3})+\.\d\d(?:$|\s)"
)
_THOUSANDS = lazy_pattern(r"(?<=[\s$€£¥])-?\d{1,3}(?:,\d{3})+(?!\d)")
_MARKDOWN = lazy_pattern(
    r"^#{1,6} \S|^```|^\|? *:?-{3,}:? *\| *:?-{3,}|\A[^\n]+\n={3,}\r?$|\*\*\w[^*\n]{0,200}\*\*|\]\(https?://",
    re.MULTILINE,
)


def sniff(content: bytes) -> str:
    """The format of a file: a key of `MEDIA_TYPES`."""
    if content.startswith(_COMPOUND_FILE) and _OUTLOOK_STREAM in content:
        return "msg"
    if (start := _BASE64_START.match(content)) and re.match(
        _SIGNED_DATA, base64.b64decode(start[1]), re.DOTALL
    ):
        return "p7m"
    if signed := _SIGNATURE.match(content[:64]):
        return str(signed.lastgroup)
    if content.startswith(b"PK\x03\x04"):
        part = _OFFICE_PART.search(content)
        return _OFFICE_FOLDERS[part[1]] if part else "unknown" if _OTHER_OFFICE.match(content) else "zip"
    head = content[:HEAD_BYTES]
    text = _skeleton(head)
    if _is_mail(text):
        return "eml"
    # Some servers write a few bytes of their own before the header, and PDF viewers allow it.
    if re.search(rb"%PDF-\d\.\d\s", head[:1024]) and re.search(rb"\d 0 obj", head):
        return "pdf"
    if not text.strip() or len(_CONTROL.findall(text)) > 2 + len(text) / 100:
        return "unknown"
    return _text_format(text)


def media_type_of(head: bytes) -> str | None:
    """The media type that the first `HEAD_BYTES` of a file show, or None if they show none."""
    name = sniff(head)
    return None if name == "unknown" else MEDIA_TYPES[name]


def why_unknown(content: bytes) -> str:
    """The error message for a file whose format is not supported."""
    if not _skeleton(content[:HEAD_BYTES]).strip():
        return "The file is empty."
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            return "The Office file is password-protected. Save a copy without the password."
        return "The old Office formats (.doc, .xls, .ppt) are not read. Save it as DOCX, XLSX or PPTX."
    if content.startswith(b"PK"):
        return (
            "The file is a ZIP archive of unknown format. Unpack it, or save it as PDF, DOCX, XLSX or PPTX."
        )
    if content[4:8] == b"ftyp":
        return "The file is a video or an AVIF picture, which are not read. Save a picture as JPEG."
    return "The file's format is unknown. Save it as PDF, DOCX, XLSX, PPTX, an image or text."


def csv_delimiter(text: str) -> str | None:
    """The separator that gives most lines the same number of cells, if the text is a table at all."""
    if declared := re.match(r"sep=(.)[\r\n]", text):
        return declared[1]
    lines = list(islice(filter(str.strip, text[:HEAD_BYTES].splitlines()), 200))
    scores = {delimiter: _regularity(lines, delimiter) for delimiter in "\t;|,"}
    if not any(scores.values()):
        scores = {delimiter: _ragged_rows(lines, delimiter) for delimiter in "\t;,"}
    best = max(scores, key=lambda delimiter: scores[delimiter])
    return best if scores[best] else None


def _regularity(lines: list[str], delimiter: str) -> int:
    try:
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if row]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    # A title may stand above the header, so only the rows from the header on have to be regular.
    start = next(index for index, row in enumerate(rows) if len(row) == width)
    if count < 2 or start > min(10, 2 * count) or count < 0.6 * (len(rows) - start):
        return 0
    table = [row for row in rows if len(row) == width]
    if delimiter in ",;" and _is_punctuation(table, start):
        return 0
    return count


def _ragged_rows(lines: list[str], delimiter: str) -> int:
    """The number of rows if the lines are a form (short rows around a header with figures under it), else 0."""
    try:
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1]
    except csv.Error:
        return 0
    has_table = any(
        3 <= len(below) <= len(header)
        and all(re.fullmatch(r"[^\s\d][^\d]{0,40}", cell) for cell in header)
        and any(re.fullmatch(r"\W?\d[\d.,]*", cell) for cell in below)
        for header, below in pairwise(rows)
    )
    return len(rows) if has_table and len(rows) > len(lines) / 2 else 0


def _is_punctuation(table: list[list[str]], start: int) -> bool:
    """Whether the separators are those of sentences, or the commas of a list of amounts."""
    if sum(bool(re.search(r"\S {3,}\S", row[0])) for row in table) > len(table) / 2:
        return True  # the columns are made of spaces
    lines = [",".join(row) for row in table]
    if any(map(_THOUSANDS.search, lines)) and not any(
        re.search(r",\S", _THOUSANDS.sub("", x)) for x in lines
    ):
        return True  # not even a header has a comma of another kind
    priced = [bool(_AMOUNT_WITH_COMMA.search(line)) for line in lines]
    if priced[0] or (start and sum(priced) > len(table) / 2 and table[0][1].startswith(" ")):
        return True
    spaced = sum(row[1].startswith(" ") or row[1:] == [""] for row in table) > 0.8 * len(table)
    wordy = any(len(cell.split()) > 3 for cell in table[0]) or table[0][-1].endswith((".", "!", "?"))
    return spaced and (wordy or len(table[0]) == 2)


def _skeleton(head: bytes) -> str:
    """Roughly decodes a file's first bytes. Only ASCII must come out right to tell formats apart."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return head.decode(encoding, "replace")
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros.count(0) > 0.6 * len(zeros):
            return head.decode(encoding, "replace")
    return head.decode("utf-8-sig", "replace")


def _is_mail(text: str) -> bool:
    if not re.match(r"[\w-]+:|From \S+ ", text):
        return False
    header = re.split(r"\r?\n\r?\n", text, maxsplit=1)[0]
    if not all(re.match(r"[!-9;-~]+:|[ \t]|From |$", line) for line in header.split("\n")[:-1]):
        return False
    names = {name.lower() for name in _MAIL_HEADER.findall(header)}
    addressed = {"from", "subject"} <= names and "@" in header
    # What a signature wraps has no header but its type.
    is_entity = re.match(r"content-type:\s*\w+/", header, re.IGNORECASE) is not None
    return addressed or is_entity or (len(names) > 1 and bool(names & _MAIL_ONLY_HEADERS))


def _text_format(text: str) -> str:
    prologue = _PROLOGUE.match(text)
    body = text[prologue.end() :] if prologue else text
    declared = text.lstrip().startswith("<?xml")
    if re.match(r"<(?:!doctype\s+)?html[\s>]", body, re.IGNORECASE):
        return "html"
    if _HTML.match(body) and not declared:
        return "markdown" if re.search(r"\n\r?\n#{1,6} \w", body) else "html"
    if declared or (re.match(r"<(?:!DOCTYPE|[^\W\d][\w:.-]*[\s>/])", body) and re.search("</|/>", body)):
        return "xml"
    if re.match(r'\{\s*["}]|\[\s*(?:[{"\]\[]|-?[\d.]+\s*,)', body):
        return "json"
    delimiter = csv_delimiter(text)
    if _MARKDOWN.search(text) and delimiter in (None, "|"):
        return "markdown"
    return "csv" if delimiter else "text"
