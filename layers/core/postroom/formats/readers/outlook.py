"""Converts an Outlook `.msg` to an ordinary MIME mail."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime

import oxmsg
from olefile import OleFileIO
from oxmsg.attachment import Attachment
from oxmsg.domain import constants
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
from oxmsg.storage import Storage

from postroom.errors import UnreadableDocument
from postroom.formats import limits

_FORWARDED = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_DAMAGE = (OSError, ValueError, LookupError, ArithmeticError, TypeError, RecursionError, struct.error)


def as_eml(content: bytes) -> bytes:
    try:
        with OleFileIO(io.BytesIO(content)) as file:
            limits.UNZIPPED_BYTES.check(sum(entry.size for entry in file.direntries if entry))
            storage = Storage.from_ole(file)
        return _mail(storage, 1).as_bytes()
    except (*_DAMAGE, UnrecognizedCodePageError, UnsupportedEncodingError) as error:
        raise UnreadableDocument("The Outlook mail is damaged or incomplete. Save it again.") from error


def _mail(storage: Storage, depth: int) -> Message:
    limits.MAIL_DEPTH.check(depth)
    saved = oxmsg.Message(storage)
    # The same file gives the same bytes. Every part is in base64, so none can hold this boundary.
    mail = MIMEMultipart(boundary=f"=_level_{depth}_")
    headers = {
        "From": saved.sender,
        "To": ", ".join(each.email_address or each.name for each in saved.recipients),
        "Date": saved.sent_date and format_datetime(saved.sent_date),
        "Subject": saved.subject,
    }
    for name, value in headers.items():
        if value:
            mail[name] = _on_one_line(value)
    if body := _html(saved):
        mail.attach(MIMEText(body, "html", "utf-8"))
    elif saved.body:
        mail.attach(MIMEText(saved.body, "plain", "utf-8"))
    for part in _attachments(storage, depth):
        mail.attach(part)
    return mail


def _html(saved: oxmsg.Message) -> str | None:
    try:
        return saved.html_body
    except UnicodeDecodeError:  # its code page is misstated; the plain body is Unicode
        return None


def _attachments(storage: Storage, depth: int) -> Iterator[Message]:
    for inner in storage.iter_attachment_storages():
        if forwarded := _forwarded(inner):
            yield MIMEMessage(_mail(forwarded, depth + 1))
            continue
        # A link or an embedded object has no bytes. It stays, empty, so that it is named as not read.
        file = Attachment(inner)
        part = MIMEApplication(file.file_bytes or b"")
        name = file.file_name or file.properties.str_prop_value(constants.PID_ATTACH_FILENAME) or ""
        part.add_header("Content-Disposition", "attachment", filename=_on_one_line(name))
        if content_id := file.properties.str_prop_value(constants.PID_ATTACH_CONTENT_ID):
            part["Content-ID"] = _on_one_line(content_id)
        yield part


def _forwarded(attachment: Storage) -> Storage | None:
    for inner in attachment.storages:
        if inner.name == _FORWARDED and any(stream.name == _PROPERTIES for stream in inner.streams):
            # oxmsg knows only the outermost mail's header, which is eight bytes longer.
            streams = (
                replace(each, bytes_=bytes(8) + each.bytes_) if each.name == _PROPERTIES else each
                for each in inner.streams
            )
            return replace(inner, streams=tuple(streams))
    return None


def _on_one_line(value: str) -> str:
    return " ".join(value.replace("\0", "").split())
