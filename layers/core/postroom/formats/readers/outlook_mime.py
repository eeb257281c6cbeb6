"""Builds an ordinary MIME mail from what Outlook keeps in a `.msg` or a `winmail.dat`."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from typing import NamedTuple

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats.media_types import IMAGE_FORMATS, sniff
from postroom.formats.readers.mail import LOGO_PIXELS
from postroom.formats.readers.mail_faults import Fault, Unread, file_part, on_one_line

_PACKAGER = "\x01ole10native"
# Where Acrobat and pasted pictures, Office, and Windows' packager keep an object's file.
_OBJECT_STREAMS = ("contents", "package", _PACKAGER)
# The packager's label and path, and then the path of a copy, stand before the file's size.
_PACKAGED = rb"(?s).{6}([^\0]*)\0[^\0]*\0.{8}[^\0]*\0(.{4})"


class Bodies(NamedTuple):
    """The renditions of a mail's text. Any may be missing."""

    html: str | None
    packed_rtf: bytes | None
    plain: str | None


def mime_mail(
    headers: Mapping[str, str | None], bodies: Bodies, parts: Iterable[Message], depth: int
) -> Message:
    # The same file gives the same bytes. Every part is in base64, so none can hold this boundary.
    mail = MIMEMultipart(boundary=f"=_level_{depth}_")
    for name, value in headers.items():
        if value:
            mail[name] = on_one_line(value)
    for part in (*_body(bodies, depth), *parts):
        mail.attach(part)
    return mail


def attached_file(name: str, content: bytes, content_id: str | None) -> Message:
    part = file_part(name, content)
    if content_id:
        part["Content-ID"] = "<shown>"
    return part


def attached_object(name: str, streams: Mapping[str, bytes]) -> Message:
    """The file or picture in an OLE object, given its streams by name."""
    by_name = {each.lower(): content for each, content in streams.items()}
    content = next((by_name[each] for each in _OBJECT_STREAMS if each in by_name), b"")
    if bitmap := next((each for each in (content, content[4:]) if each.startswith(b"BM")), None):
        return _picture(name, bitmap)
    if packaged := re.match(_PACKAGED, by_name.get(_PACKAGER, b"")):
        size, rest = int.from_bytes(packaged[2], "little"), packaged.string[packaged.end() :]
        if 0 < size <= len(rest):
            return file_part(packaged[1].decode("cp1252", "replace"), rest[:size])
    if sniff(content) == "unknown":
        return Unread(name, max(streams.values(), key=len, default=b""), Fault.OBJECT).as_part()
    return file_part(name, content)


def _body(bodies: Bodies, depth: int) -> Iterator[Message]:
    html, plain = bodies.html, bodies.plain
    if bodies.packed_rtf and not html:
        from postroom.formats.readers.rtf import unpacked_body

        try:
            rtf = unpacked_body(bodies.packed_rtf)
        except (UnreadableDocument, LimitExceeded) as error:
            fault = Fault.TOO_LARGE if isinstance(error, LimitExceeded) else Fault.DAMAGED
            yield Unread("", bodies.packed_rtf, fault).as_part()
        else:
            html, plain = (rtf.text, plain) if rtf.is_html else (None, plain or rtf.text)
            yield from (Unread("", each, Fault.OBJECT).as_part() for each in rtf.objects)
            for content, pixels in rtf.pictures:
                if sniff(content) in IMAGE_FORMATS:
                    yield attached_file("", content, "shown")
                elif not 0 < pixels < LOGO_PIXELS:
                    yield Unread("", content, Fault.OBJECT).as_part()
    texts = [MIMEText(text, kind, "utf-8") for kind, text in (("plain", plain), ("html", html)) if text]
    yield from [MIMEMultipart("alternative", f"=_texts_{depth}_", texts)] if len(texts) > 1 else texts


def _picture(name: str, bitmap: bytes) -> Message:
    """A picture that was pasted into the text, as a PNG: Outlook keeps it as a bitmap, which is not read."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(bitmap), formats=["BMP"]) as image:
            # Only a compressed bitmap can be a bomb, and Outlook writes none.
            if image.width * image.height > 8 * len(bitmap):
                return Unread(name, bitmap, Fault.OBJECT).as_part()
            image.save(png := io.BytesIO(), "PNG", compress_level=1)
    except (OSError, ValueError, Image.DecompressionBombError):
        return Unread(name, bitmap, Fault.DAMAGED).as_part()
    return attached_file(name, png.getvalue(), "shown")
