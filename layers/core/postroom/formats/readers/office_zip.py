"""The ZIP container of DOCX, XLSX and PPTX files."""

import io
import posixpath
import zlib
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.xml import Element, parse_xml

_LOGO_BYTES = 100_000


class Relationship(NamedTuple):
    kind: str  # the last word of its type, such as "header"
    part: str


def open_archive(content: bytes) -> ZipFile:
    """Opens the archive, and checks that it is within the limits and each member unpacks to its stated size."""
    limits.ARCHIVE_MEMBERS.check(content.count(b"PK\x01\x02"))
    try:
        archive = ZipFile(io.BytesIO(content))
        members = archive.infolist()
        limits.UNZIPPED_BYTES.check(sum(member.file_size for member in members))
        if any(member.flag_bits & 1 for member in members):
            raise UnreadableDocument("The file is password-protected. Save a copy without the password.")
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise BadZipFile("a compression method that Office does not use")
        if broken := archive.testzip():
            raise BadZipFile(f"{broken} does not unpack")
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise UnreadableDocument(f"The Office file is damaged ({error}). Save it again.") from error
    return archive


def read_part(archive: ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as part:
            return part.read(archive.getinfo(name).file_size)
    except KeyError:
        raise UnreadableDocument(f"The Office file is damaged ({name} is missing). Save it again.") from None


def parse_part(archive: ZipFile, name: str) -> Element:
    return parse_xml(read_part(archive, name))


def relationships(archive: ZipFile, part: str) -> dict[str, Relationship]:
    """The parts that `part` refers to, by id. Anything outside the archive is left out."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.NameToInfo:
        return {}
    return {
        link.get("Id", ""): Relationship(
            link.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/"),
        )
        for link in parse_part(archive, listing)
        if link.get("TargetMode") != "External"
    }


def related(archive: ZipFile, part: str, kind: str) -> list[str]:
    return sorted({link.part for link in relationships(archive, part).values() if link.kind == kind})


def main_part(archive: ZipFile) -> str:
    for part in related(archive, "", "officeDocument"):
        return part
    raise UnreadableDocument("The Office file is damaged (it names no main part). Save it again.")


def linked_part(element: Element, links: dict[str, Relationship]) -> str:
    """The part that an element's `r:id` names."""
    for name, value in element.items():
        if str(name).endswith("}id") and str(value) in links:
            return links[str(value)].part
    raise UnreadableDocument("The Office file is damaged (a sheet or slide is missing). Save it again.")


def warn_of_pictures(archive: ZipFile, draft: Draft) -> None:
    """Warns that pictures were not read, if one is larger than a logo and so may be a pasted scan."""
    if any("/media/" in part.filename and part.file_size > _LOGO_BYTES for part in archive.infolist()):
        draft.warnings.append("The file's pictures were not read. If they hold text, export it as a PDF.")
