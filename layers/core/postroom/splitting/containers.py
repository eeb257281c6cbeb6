"""The files in a mail or a ZIP, with every ZIP among them unpacked."""

import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers import unwrapped
from postroom.formats.readers.mail import Mail
from postroom.patterns import lazy_pattern

_SYSTEM_FILE = lazy_pattern(r"(?i)(?:^|/)(?:__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")
_COUNTED_ELSEWHERE = 0xFFFF  # ZIP64
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Member(NamedTuple):
    name: str
    content: bytes
    is_inline: bool = False  # a mail's body shows it
    is_zipped: bool = False

    @property
    def is_system_file(self) -> bool:
        return self.is_zipped and bool(_SYSTEM_FILE.search(self.name))


@dataclass
class Unpacker:
    """Unpacks mails and ZIPs. The limits hold for all that is inside one file, however it is nested."""

    _bytes: int = 0
    _files: int = 0

    def mail(self, mail: Mail, depth: int = 1) -> Iterator[Member]:
        for file in mail.attachments:
            yield from self._opened(Member(*file), depth)

    def zip(self, content: bytes, depth: int = 1) -> Iterator[Member]:
        limits.ARCHIVE_MEMBERS.check(content.count(b"PK\x01\x02"))
        try:
            with ZipFile(io.BytesIO(content)) as archive:
                stated = int.from_bytes(content[content.rindex(b"PK\x05\x06") + 10 :][:2], "little")
                if stated not in (len(archive.infolist()), _COUNTED_ELSEWHERE):
                    raise BadZipFile("its directory hides a file")
                entries = [entry for entry in archive.infolist() if not entry.is_dir()]
                self._bytes += sum(entry.file_size for entry in entries)
                limits.UNZIPPED_BYTES.check(self._bytes)
                members = [
                    Member(each.filename, _unzipped(archive, each), is_zipped=True) for each in entries
                ]
        except _DAMAGE as error:
            raise UnreadableDocument("The ZIP file is damaged or incomplete. Download it again.") from error
        for member in members:
            yield from self._opened(member, depth)

    def _opened(self, member: Member, depth: int) -> list[Member]:
        limits.ZIP_DEPTH.check(depth)
        try:
            content = unwrapped(member.content)
            if sniff(content) == "zip":
                return list(self.zip(content, depth + 1))
            if sniff(content) == "eml":  # its own run takes it apart, so here it is only counted
                list(self.mail(Mail(content), depth + 1))
        except UnreadableDocument:
            pass  # it stays a file, and reading that says why
        self._files += not member.is_system_file
        limits.PARTS.check(self._files)
        return [member]


def _unzipped(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise UnreadableDocument("The ZIP file is password-protected. Unpack it, and upload the files.")
    # Only these two can be unpacked in bounded steps.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableDocument("The ZIP file has an unusual compression. Unpack it, and upload the files.")
    with archive.open(entry) as file:
        return file.read(entry.file_size)
