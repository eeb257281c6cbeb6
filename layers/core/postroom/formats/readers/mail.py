"""Parses an e-mail. Each of its bytes ends in a passage or an attachment, or is set aside, or is named as unread."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email import errors, message_from_bytes, policy
from email.message import Message
from html import unescape
from typing import NamedTuple

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers.mail_encodings import (
    FILE_FORMATS,
    Decoded,
    decoded,
    files_in,
    is_whole,
    pasted_in,
)
from postroom.formats.readers.mail_faults import Fault, Unread, fault_of
from postroom.formats.readers.plain import decode
from postroom.formats.readers.wrappers import unwrapped
from postroom.patterns import lazy_pattern

LOGO_PIXELS = 150_000  # a picture in the body that has fewer is taken for a logo
_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_MAILS = ("message/rfc822", "message/global", "message/news")
_ELSEWHERE = {"message/partial": Fault.FRAGMENT, "message/external-body": Fault.LINK}
_REPORT = lazy_pattern(r"message/.*(?:-status|-notification|-report|-headers)|text/rfc822-headers")
_TEXT_FORMATS = ("text", "csv", "markdown")
# S/MIME's two kinds of encrypted data.
_ENVELOPED = lazy_pattern(
    rb"\x30.{1,5}\x06.\x2a\x86\x48\x86\xf7\x0d\x01(?:\x07\x03|\x09\x10\x01\x17)", re.DOTALL
)
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_PART_HEADER = lazy_pattern(rb"(?im)^content-(?:type|transfer-encoding|disposition):")
_HTML_TAG = lazy_pattern(rb"(?i)</(?:p|div|td|span)>|<br[ />]")
_OTHER_RENDITION = "another rendition of the mail's text"


class Attachment(NamedTuple):
    name: str
    content: bytes
    is_inline: bool  # the body shows it, as it would a logo


class Passage(NamedTuple):
    text: str
    is_html: bool = False


class _Part(Message):
    """A MIME part whose mail or report the parser leaves as bytes, unless it is a mail that needs no decoding."""

    @property
    def media_type(self) -> str:
        return super().get_content_type()

    @property
    def transfer_encoding(self) -> str:
        return str(self.get("Content-Transfer-Encoding", "")).strip().lower()

    def get_content_type(self) -> str:
        is_plain_mail = self.media_type in _MAILS and not re.search(
            "base64|quoted|uu", self.transfer_encoding
        )
        is_opaque = self.media_type.startswith("message/") and not is_plain_mail
        return "application/octet-stream" if is_opaque else self.media_type

    def take_content(self) -> Decoded:
        encoding = self.transfer_encoding
        del self["Content-Transfer-Encoding"]
        raw = self.get_payload(decode=True)
        assert isinstance(raw, bytes)
        # Some programs copy a forwarded mail's own encoding to the part around it.
        is_mislabelled = "base64" in encoding and self.media_type in _MAILS and sniff(raw) == "eml"
        return Decoded(raw) if is_mislabelled else decoded(raw, encoding)

    @property
    def children(self) -> list["_Part"]:
        payload = self.get_payload() if self.is_multipart() else []
        return [child for child in payload if isinstance(child, _Part)]

    @property
    def is_blank(self) -> bool:
        return not self.keys() and not str(self.get_payload()).strip()


class Mail:
    """A mail together with the mails that it forwards. It may be signed, or saved by Outlook."""

    def __init__(self, content: bytes) -> None:
        self.passages: list[Passage] = []
        self.attachments: list[Attachment] = []
        self.unread: list[Unread] = []
        self.unshown: list[tuple[str, Passage]] = []  # text that mail programs do not show, with what it is
        self.aside: list[tuple[str, str]] = []  # what can be no document: its name, and what it is
        self.has_wording = False  # other than headers
        self._parts = self._opened_bytes = 0
        self._cut: _Part | None = None  # the part in which a mail breaks off
        self._add_file(unwrapped(content), 1)

    def _add_file(self, content: bytes, depth: int) -> None:
        self._opened_bytes += len(content) * (depth > 1)
        limits.UNZIPPED_BYTES.check(self._opened_bytes)
        try:
            message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), self._new_part)
        except RecursionError:
            limits.MAIL_DEPTH.check(limits.MAIL_DEPTH.most + 1)
        self._add_mail(message, depth)

    def _add_mail(self, message: _Part, depth: int) -> None:
        self.passages.append(Passage("\n".join(_headers(message))))
        is_open = any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects)
        # Some programs close a mail with the mark that opens a part.
        if is_open and not any(last.is_blank for last in message.children[-1:]):
            *_, self._cut = message.walk()
            self.unread.append(Unread("", b"", Fault.CUT_SHORT))
        self._add_part(message, depth)

    def _add_part(self, part: _Part, depth: int, unshown: str = "") -> None:
        """Collects a MIME part's text and files. `unshown` says what its text is, if that is not the body."""
        limits.MAIL_DEPTH.check(depth)
        if not part.is_multipart():
            self._add_leaf(part, depth, unshown)
            return
        # Of a body's renditions the HTML one is read, since it keeps the tables.
        is_choice = part.get_content_subtype() == "alternative"
        richest = next(filter(_has_html, part.children), None) if is_choice else None
        for child in part.children:
            if part.media_type in _MAILS:
                self._add_mail(child, depth + 1)
            else:
                self._add_part(
                    child, depth + 1, _OTHER_RENDITION if richest not in (None, child) else unshown
                )
        for text in filter(None, (part.preamble, part.epilogue)):
            self._add_text(text.encode("ascii", "surrogateescape"), depth, "text outside the mail's parts")

    def _add_leaf(self, part: _Part, depth: int, unshown: str) -> None:
        is_cut, media_type = part is self._cut, part.media_type
        content, fault, _, footer = part.take_content()
        name = _header_text(part.get_filename() or "")
        is_file = bool(name) or part.get_content_disposition() == "attachment"
        is_body = media_type in ("text/plain", "text/html") and not is_file
        if is_cut and not is_body and not is_whole(content):
            fault = Fault.DAMAGED
        if media_type.startswith("multipart/"):  # the parser found no boundary
            fault, is_body = Fault.UNDIVIDED if _PART_HEADER.search(content) else fault, True
        if fault := fault_of(part) or _ELSEWHERE.get(media_type) or fault:
            self.unread.append(Unread(name, content, fault))
        elif is_body:
            self._add_text(content, depth, unshown, part)
        elif _REPORT.fullmatch(media_type):
            self._add_text(content, depth, "a report on a mail's delivery")
        elif media_type in _MAILS and sniff(content) in _TEXT_FORMATS:  # too few headers to tell by
            self._add_file(content, depth + 1)
        else:
            self._add_attachment(Attachment(name, content, "Content-ID" in part), depth, media_type)
        self._add_text(footer, depth, "text behind an encoded part")

    def _add_text(self, content: bytes, depth: int, unshown: str, part: _Part | None = None) -> None:
        if not content.strip():
            return
        is_html = part is not None and part.media_type == "text/html"
        is_xml = content.startswith(b"<?xml") and not (is_html and _HTML_TAG.search(content))
        if sniff(content) in (*FILE_FORMATS, *["xml"] * is_xml):
            self._add_attachment(Attachment("", content, False), depth)
            return
        pasted = list(pasted_in(content)) if is_html else []
        rest, files = files_in(content, is_html=is_html)
        passage = Passage(_body_text(rest, part), is_html)
        if passage.text.strip() and unshown:
            self.unshown.append((unshown, passage))
        elif passage.text.strip():
            self.passages.append(passage)
            self.has_wording = True
        self._add_encoded([*files, *(Decoded(each) for each in pasted)], depth)

    def _add_encoded(self, files: list[Decoded], depth: int, name: str = "") -> None:
        limits.MAIL_DEPTH.check(depth)
        for file in files:
            self._count()
            if file.fault:
                self.unread.append(Unread(file.name or name, file.content, file.fault))
            else:
                self._add_attachment(Attachment(file.name or name, file.content, not file.name), depth + 1)

    def _add_attachment(self, file: Attachment, depth: int, media_type: str = "") -> None:
        name, content = file.name, file.content
        is_winmail = sniff(content) == "tnef"
        with suppress(UnreadableDocument):  # a damaged one stays an attachment, and reading that says why
            if (inner := unwrapped(content)) is not content:
                content, name = inner, re.sub(r"(?i)(\.p7m)+$", "", name)
        format = sniff(content)
        rest, encoded = files_in(content) if format in _TEXT_FORMATS else (content, [])
        if format == "eml":
            before = len(self.passages)
            self._add_file(content, depth + 1)
            if is_winmail:
                self._keep_richer_body(before)
        elif _ENVELOPED.match(content):
            self.unread.append(Unread(name, content, Fault.ENCRYPTED))
        elif what := _as_harmless(name, content, media_type):
            self.aside.append((name or media_type, what))
        elif rest.strip() or not encoded:
            extension = mimetypes.guess_extension(media_type) or ""
            name = name or f"attachment-{len(self.attachments) + 1}{extension}"
            self.attachments.append(Attachment(name, rest, file.is_inline))
        self._add_encoded(encoded, depth, name)

    def _keep_richer_body(self, start: int) -> None:
        """Outlook sends its text twice: plain, and formatted in the `winmail.dat` whose passages begin at `start`."""
        plain = _words(self.passages[start - 1])
        rich = {word for passage in self.passages[start + 1 : start + 2] for word in _words(passage)}
        if plain and len(plain & rich) >= 0.8 * len(plain):
            self.unshown.append((_OTHER_RENDITION, self.passages.pop(start - 1)))

    def _new_part(self) -> _Part:
        """Counts as the parser goes, since its time and stack grow with every part and level."""
        self._count()
        return _Part()

    def _count(self) -> None:
        self._parts += 1
        limits.MAIL_PARTS.check(self._parts)


def _as_harmless(name: str, content: bytes, media_type: str) -> str:
    """What the attachment is, if it can be no document. A label alone does not make it so."""
    if content.startswith(_APPLE_DOUBLE):
        return "a file of the operating system"
    if media_type == "application/pgp-encrypted" and content.split() == [b"Version:", b"1"]:
        return "the label of an encrypted part"
    is_labelled = media_type.endswith(("pkcs7-signature", "pgp-signature")) or name.lower().endswith(".p7s")
    is_armoured = re.fullmatch(
        rb"-----BEGIN PGP SIGNATURE-----[^-]*+-----END PGP SIGNATURE-----", content.strip()
    )
    is_signature = is_labelled and (sniff(content) in ("p7m", "unknown") or content.startswith(b"-----BEGIN"))
    return "a signature" if is_armoured or is_signature else ""


def _words(passage: Passage) -> set[str]:
    text = unescape(re.sub(r"<[^<>]*>", " ", passage.text)) if passage.is_html else passage.text
    return set(re.findall(r"\w+", text))


def _has_html(part: Message) -> bool:
    return any(each.get_content_type() == "text/html" and each.get_payload() for each in part.walk())


def _headers(message: Message) -> Iterator[str]:
    values = {name.title(): value for name, value in message.raw_items()}
    return (f"{name}: {_header_text(values[name])}" for name in _HEADERS if name in values)


def _header_text(value: str) -> str:
    # Parsed as a subject, which is free text: the address parsers raise on what real mails contain.
    return str(policy.default.header_factory("subject", " ".join(value[:4000].split())))


def _body_text(content: bytes, part: Message | None) -> str:
    limits.TEXT_BYTES.check(len(content))
    if part is None:  # it has no declared encoding, and is only searched for an invoice
        return content.decode(errors="replace")
    with suppress(LookupError, ValueError):
        return content.decode(part.get_content_charset("ascii"))
    return decode(content)
