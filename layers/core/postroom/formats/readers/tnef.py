"""Converts a `winmail.dat` (TNEF, as in Microsoft's MS-OXTNEF) to an ordinary MIME mail.

tnefparse is not used: it cuts the zeros off a file's end, which spoils a ZIP, and passes over damage in silence.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from email.mime.message import MIMEMessage

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import TNEF_SIGNATURE
from postroom.formats.readers.code_pages import codec_of
from postroom.formats.readers.mail_faults import Fault, Unread
from postroom.formats.readers.outlook import object_streams
from postroom.formats.readers.outlook_mime import Bodies, attached_file, attached_object, mime_mail
from postroom.formats.readers.plain import decode

# Attributes
_SUBJECT, _BODY, _DATA, _TITLE = 0x8004, 0x800C, 0x800F, 0x8010
_NEW_ATTACHMENT, _MAIL_PROPERTIES, _FILE_PROPERTIES, _CODE_PAGE = 0x9002, 0x9003, 0x9005, 0x9007
_OF_FILE = {_DATA, _TITLE, _NEW_ATTACHMENT, _FILE_PROPERTIES}
_READ = {*_OF_FILE, _SUBJECT, _BODY, _MAIL_PROPERTIES, _CODE_PAGE}
# Dates, classes, ids, recipients and icons.
_BOOKKEEPING = {*range(0x000A), *range(0x8000, 0x8014), 0x8020, *range(0x9001, 0x9009)} - _READ

# Properties
_P_SUBJECT, _P_SENDER_NAME, _P_SENDER = 0x0037, 0x0C1A, 0x0C1F
_P_BODY, _P_RTF, _P_HTML, _P_HTML_CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
_P_LABEL, _P_DATA, _P_SHORT_NAME, _P_LONG_NAME, _P_CONTENT_ID = 0x3001, 0x3701, 0x3704, 0x3707, 0x3712
_P_PATH = 0x370D
_FIRST_NAMED = 0x8000

# Their types
_OBJECT, _STRING, _UNICODE, _BINARY, _LIST = 0x000D, 0x001E, 0x001F, 0x0102, 0x1000
_SIZES = {**dict.fromkeys((1, 2, 3, 4, 0xA, 0xB), 4), **dict.fromkeys((5, 6, 7, 0x14, 0x40), 8), 0x48: 16}
_GUID_BYTES = 16
_NOTHING = memoryview(b"")


def as_eml(content: bytes) -> bytes:
    return _Reader().mail(memoryview(content), 1).as_bytes()


@dataclass
class _Cursor:
    rest: memoryview

    def take(self, size: int, *, padded: bool = False) -> memoryview:
        if size > len(self.rest):
            raise EOFError
        taken, self.rest = self.rest[:size], self.rest[size + -size % 4 * padded :]
        return taken

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")


@dataclass
class _Item:
    """The mail itself, or one of its attachments."""

    attributes: dict[int, memoryview] = field(default_factory=dict)
    properties: dict[int, tuple[int, memoryview]] = field(default_factory=dict)  # each with its type
    is_damaged: bool = False

    def raw(self, property: int) -> memoryview:
        return self.properties.get(property, (0, _NOTHING))[1]

    def text(self, codec: str, *numbers: int) -> str:
        """The first of these properties or attributes that has any. Only attributes have numbers from 0x8000."""
        for number in numbers:
            kind, value = self.properties.get(number) or (_STRING, self.attributes.get(number, _NOTHING))
            if text := str(value, "utf-16-le" if kind == _UNICODE else codec, "replace").rstrip("\0"):
                return text
        return ""


class _Reader:
    def __init__(self) -> None:
        self._values = self._files = 0

    def mail(self, content: memoryview, depth: int) -> Message:
        limits.MAIL_DEPTH.check(depth)
        mail, files, lost = self._items(content)
        codec = codec_of(int.from_bytes(mail.attributes.get(_CODE_PAGE, b"")[:4], "little"))
        address = mail.text(codec, _P_SENDER)
        headers = {
            "From": f"{mail.text(codec, _P_SENDER_NAME)} {f'<{address}>' if '@' in address else ''}".strip(),
            "Subject": mail.text(codec, _P_SUBJECT, _SUBJECT),
        }
        bodies = Bodies(_html(mail, codec), bytes(mail.raw(_P_RTF)), mail.text(codec, _P_BODY, _BODY))
        parts = [self._attachment(file, codec, depth) for file in files]
        parts += [Unread("", b"".join(lost), Fault.DAMAGED).as_part()] if lost else []
        return mime_mail(headers, bodies, parts, depth)

    def _items(self, content: memoryview) -> tuple[_Item, list[_Item], list[memoryview]]:
        """The mail, its attachments, and the bytes that make no sense."""
        mail, files, lost = _Item(), list[_Item](), []
        for number, value, is_sound in self._attributes(content[len(TNEF_SIGNATURE) + 2 :]):
            if number in _BOOKKEEPING and is_sound:
                continue
            if number in _OF_FILE and (
                not files or number == _NEW_ATTACHMENT or number in files[-1].attributes
            ):
                files.append(_Item())
                self._files += 1
                limits.MAIL_PARTS.check(self._files)
            item = files[-1] if number in _OF_FILE else mail
            if item is mail and (not is_sound or number not in _READ or number in mail.attributes):
                lost.append(value)
                continue
            item.attributes[number] = value
            item.is_damaged |= not is_sound
            if number in (_MAIL_PROPERTIES, _FILE_PROPERTIES):
                try:
                    for property, kind, data in self._properties(_Cursor(value)):
                        item.properties[property] = kind, data
                except (EOFError, KeyError):
                    lost.append(value)
        return mail, files, lost

    def _attributes(self, content: memoryview) -> Iterator[tuple[int, memoryview, bool]]:
        """Each one's number and value, and whether its checksum holds. What is left over has the number -1."""
        cursor = _Cursor(content)
        while rest := cursor.rest:
            self._count()
            try:
                _, number, _, size = struct.unpack("<BHHI", cursor.take(9))
                value, checksum = cursor.take(size), int.from_bytes(cursor.take(2), "little")
            except EOFError:
                if bytes(rest).strip(b"\0\r\n "):
                    yield -1, rest, False
                return
            yield number, value, sum(value) % 0x10000 == checksum

    def _properties(self, cursor: _Cursor) -> Iterator[tuple[int, int, memoryview]]:
        for _ in range(cursor.number()):
            self._count()
            kind, number = struct.unpack("<HH", cursor.take(4))
            if number >= _FIRST_NAMED:
                cursor.take(_GUID_BYTES)
                cursor.take(cursor.number() if cursor.number() else 4, padded=True)  # a name, or a number
            single = kind & ~_LIST
            has_size = single in (_OBJECT, _STRING, _UNICODE, _BINARY)
            for _ in range(cursor.number() if has_size or kind & _LIST else 1):
                self._count()
                value = cursor.take(cursor.number() if has_size else _SIZES[single], padded=True)
                if number < _FIRST_NAMED:
                    yield number, kind, value

    def _attachment(self, file: _Item, codec: str, depth: int) -> Message:
        name = file.text(codec, _P_LONG_NAME, _TITLE, _P_SHORT_NAME, _P_LABEL)
        kind, stored = file.properties.get(_P_DATA, (_BINARY, _NOTHING))
        content = stored[_GUID_BYTES:] if kind == _OBJECT else stored or file.attributes.get(_DATA, stored)
        if not content and _P_PATH in file.properties:
            return Unread(name, b"", Fault.LINK).as_part()
        if file.is_damaged or not (content or _DATA in file.attributes):
            return Unread(name, bytes(content), Fault.DAMAGED).as_part()
        if kind == _OBJECT and content[: len(TNEF_SIGNATURE)] == TNEF_SIGNATURE:
            return MIMEMessage(self.mail(content, depth + 1))
        if kind == _OBJECT:
            try:
                return attached_object(name, object_streams(bytes(content)))
            except UnreadableDocument:
                return Unread(name, bytes(content), Fault.OBJECT).as_part()
        return attached_file(name, bytes(content), file.text(codec, _P_CONTENT_ID))

    def _count(self) -> None:
        self._values += 1
        limits.TNEF_VALUES.check(self._values)


def _html(mail: _Item, codec: str) -> str:
    if mail.properties.get(_P_HTML, (_STRING,))[0] != _BINARY:
        return mail.text(codec, _P_HTML)
    html, code_page = bytes(mail.raw(_P_HTML)), int.from_bytes(mail.raw(_P_HTML_CODE_PAGE)[:4], "little")
    try:
        return html.decode(codec_of(code_page) if code_page else "utf-8")
    except UnicodeDecodeError:
        return decode(html)
