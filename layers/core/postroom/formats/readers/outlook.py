"""Converts an Outlook `.msg` to an ordinary MIME mail."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from email.message import Message
from email.mime.message import MIMEMessage
from email.utils import format_datetime

import oxmsg
from olefile import OleFileIO
from oxmsg.attachment import Attachment
from oxmsg.domain import constants
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
from oxmsg.storage import Storage

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.mail_faults import Fault, Unread
from postroom.formats.readers.outlook_mime import Bodies, attached_file, attached_object, mime_mail
from postroom.patterns import lazy_pattern

_EMBEDDED = "__substg1.0_3701000D"  # a forwarded mail, or an object
_PROPERTIES = "__properties_version1.0"
_DAMAGE = (OSError, ValueError, LookupError, ArithmeticError, TypeError, RecursionError, struct.error)
_LOSS = lazy_pattern(r"incomplete|less than declared|out of range|referenced|Duplicate filename|storage type")


def as_eml(content: bytes) -> bytes:
    with _opening():
        return _mail(_storage(content), 1).as_bytes()


def object_streams(content: bytes) -> dict[str, bytes]:
    """The streams of an OLE object, which is a compound file as a `.msg` is."""
    with _opening():
        return _streams(_storage(content))


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, UnrecognizedCodePageError, UnsupportedEncodingError) as error:
        raise UnreadableDocument("The Outlook mail is damaged or incomplete. Save it again.") from error


def _storage(content: bytes) -> Storage:
    # By default olefile passes over a stream that is cut short, and a branch that it cannot reach.
    with OleFileIO(io.BytesIO(content)) as file:
        limits.UNZIPPED_BYTES.check(sum(entry.size for entry in file.direntries if entry))
        storage = Storage.from_ole(file)
        if any(_LOSS.search(str(issue)) for _, issue in file.parsing_issues):
            raise ValueError("a part of the file is missing")
    return storage


def _streams(storage: Storage) -> dict[str, bytes]:
    return {stream.name: stream.bytes_ for stream in storage.streams}


def _mail(storage: Storage, depth: int) -> Message:
    limits.MAIL_DEPTH.check(depth)
    saved = oxmsg.Message(storage)
    headers = {
        "From": saved.sender,
        "To": ", ".join(each.email_address or each.name for each in saved.recipients),
        "Date": format_datetime(saved.sent_date) if saved.sent_date else None,
        "Subject": saved.subject,
    }
    html = _html(saved)
    rtf = None if html else saved.properties.binary_prop_value(constants.PID_RTF_COMPRESSED)
    parts = [_attachment(each, depth) for each in storage.iter_attachment_storages()]
    if len(parts) < saved.attachment_count:
        parts.append(Unread("", b"", Fault.DAMAGED).as_part())
    return mime_mail(headers, Bodies(html, rtf, saved.body), parts, depth)


def _html(saved: oxmsg.Message) -> str | None:
    try:
        return saved.html_body
    except UnicodeDecodeError:  # its code page is misstated; the plain body is Unicode
        return None


def _attachment(storage: Storage, depth: int) -> Message:
    embedded = next((inner for inner in storage.storages if inner.name == _EMBEDDED), None)
    if embedded and _PROPERTIES in _streams(embedded):
        return MIMEMessage(_mail(_as_outermost(embedded), depth + 1))
    file = Attachment(storage)
    names = (constants.PID_ATTACH_LONG_FILENAME, constants.PID_ATTACH_FILENAME, constants.PID_DISPLAY_NAME)
    name = next(filter(None, map(file.properties.str_prop_value, names)), "")
    if embedded:
        return attached_object(name, _streams(embedded))
    if file.file_bytes is None:
        return Unread(name, b"", Fault.LINK).as_part()
    return attached_file(
        name, file.file_bytes, file.properties.str_prop_value(constants.PID_ATTACH_CONTENT_ID)
    )


def _as_outermost(mail: Storage) -> Storage:
    """oxmsg knows only the outermost mail's header, which ends in eight more bytes."""
    streams = (
        replace(each, bytes_=each.bytes_[:24] + bytes(8) + each.bytes_[24:])
        if each.name == _PROPERTIES
        else each
        for each in mail.streams
    )
    return replace(mail, streams=tuple(streams))
