"""Parses an e-mail into its text and its attachments."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email import errors, message_from_bytes, policy
from email.message import Message
from typing import NamedTuple

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers.plain import decode
from postroom.formats.readers.wrappers import unwrapped
from postroom.patterns import lazy_pattern

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_SIGNATURES = ("pkcs7-signature", "pgp-signature")
# S/MIME's two kinds of encrypted data.
_ENVELOPED = lazy_pattern(
    rb"\x30.{1,5}\x06.\x2a\x86\x48\x86\xf7\x0d\x01(?:\x07\x03|\x09\x10\x01\x17)", re.DOTALL
)
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)


class Attachment(NamedTuple):
    name: str
    content: bytes
    is_inline: bool  # the body shows it, as it would a logo


class Passage(NamedTuple):
    text: str
    is_html: bool = False


class Mail:
    """A mail together with the mails that it forwards. It may be signed, or saved by Outlook."""

    def __init__(self, content: bytes) -> None:
        self.passages: list[Passage] = []
        self.attachments: list[Attachment] = []
        self.is_cut_short = False
        self.is_encrypted = False
        self._parts = 0
        self._add_file(unwrapped(content), 1)

    def _add_file(self, content: bytes, depth: int) -> None:
        # Counted on the bytes first: the parser's time and stack grow with every part and level.
        self._parts += len(re.findall(rb"\n(?:--[^\n]{1,80}\n)?[Cc]ontent-[Tt]ype:", content))
        limits.MAIL_PARTS.check(self._parts)
        try:
            message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"))
        except RecursionError:
            limits.MAIL_DEPTH.check(limits.MAIL_DEPTH.most + 1)
        self._add_mail(message, depth)

    def _add_mail(self, message: Message, depth: int) -> None:
        self.passages.append(Passage("\n".join(_headers(message))))
        self._add_part(message, depth)

    def _add_part(self, part: Message, depth: int, *, is_spare: bool = False) -> None:
        """Collects a MIME part's text and files. `is_spare` marks an alternative body that is not read."""
        limits.MAIL_DEPTH.check(depth)
        self.is_cut_short |= any(isinstance(defect, _CUT_SHORT) for defect in part.defects)
        self.is_encrypted |= part.get_content_subtype().endswith("encrypted")
        payload = part.get_payload()
        if not isinstance(payload, list):
            self._add_leaf(part, depth, is_spare)
            return
        children = [child for child in payload if isinstance(child, Message)]
        # Of a body's renditions the HTML one is read, since it keeps the tables.
        richest = next((child for child in children if _has_html(child)), None)
        for child in children:
            if part.get_content_maintype() == "message":
                self._add_mail(child, depth + 1)
            else:
                spare = part.get_content_subtype() == "alternative" and richest not in (None, child)
                self._add_part(child, depth + 1, is_spare=is_spare or spare)

    def _add_leaf(self, part: Message, depth: int, is_spare: bool) -> None:
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes) or part.get_content_subtype().endswith(_SIGNATURES):
            return
        media_type, name = part.get_content_type(), _header_text(part.get_filename() or "")
        attached = part.get_content_disposition() == "attachment"
        if media_type in ("text/plain", "text/html") and not name and not attached:
            if not is_spare:
                self.passages.append(Passage(_body_text(part, content), media_type == "text/html"))
            return
        with suppress(UnreadableDocument):  # a damaged one stays an attachment, and reading that says why
            if (inner := unwrapped(content)) is not content:
                content, name = inner, re.sub(r"(?i)(\.p7m)+$", "", name)
        if sniff(content) == "eml":
            self._add_file(content, depth + 1)
        elif _ENVELOPED.match(content):
            self.is_encrypted = True
        else:
            name = (
                name or f"attachment-{len(self.attachments) + 1}{mimetypes.guess_extension(media_type) or ''}"
            )
            self.attachments.append(Attachment(name, content, "Content-ID" in part))


def _has_html(part: Message) -> bool:
    return any(each.get_content_type() == "text/html" and each.get_payload() for each in part.walk())


def _headers(message: Message) -> Iterator[str]:
    values = {name.title(): value for name, value in message.raw_items()}
    return (f"{name}: {_header_text(values[name])}" for name in _HEADERS if name in values)


def _header_text(value: str) -> str:
    # Parsed as a subject, which is free text: the address parsers raise on what real mails contain.
    return str(policy.default.header_factory("subject", " ".join(value[:4000].split())))


def _body_text(part: Message, content: bytes) -> str:
    limits.TEXT_BYTES.check(len(content))
    with suppress(LookupError, ValueError):
        return content.decode(part.get_content_charset("ascii"))
    return decode(content)
