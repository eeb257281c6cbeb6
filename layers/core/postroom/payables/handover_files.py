"""A hand-over's two objects: its parcel, and a ZIP of its rows and notes.

The originals are added whenever it is fetched, so deleting a document leaves no copy of it here.
"""

import io
import shutil
import zipfile
from collections.abc import Callable, Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from postroom.errors import NotFound, PostroomError
from postroom.invoices.ledgers.formats import LEDGERS
from postroom.invoices.ledgers.notes import note_of_missing, notes_of
from postroom.invoices.ledgers.parcels import Booking, Parcel
from postroom.records.moves import readable_by_ref
from postroom.records.queries import Pace
from postroom.storage import objects
from postroom.storage.items import RecordRow, RevisionRow, new_id
from postroom.storage.items.handovers import Handover
from postroom.storage.store import Store
from postroom.storage.table import batched
from postroom.teams.access import Principal

AT_ONCE = 16


def keep(store: Store, team: str, parcel: Parcel) -> str:
    """Gives the name of the objects. The parcel comes first, since erasing finds the ZIP by it."""
    folder, name = _folder(store, team), new_id()
    folder.put(f"{name}.json", parcel.model_dump_json().encode())
    folder.put(f"{name}.zip", papers_of(parcel))
    return name


def parcel_of(store: Store, handover: Handover) -> Parcel:
    return Parcel.model_validate_json(_read(store, handover, "json"))


def kept_papers(store: Store, handover: Handover) -> bytes:
    return _read(store, handover, "zip")


def papers_of(parcel: Parcel) -> bytes:
    """The ZIP without its originals."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (LEDGERS[parcel.format].files(parcel) | {"notes.txt": notes_of(parcel)}).items():
            archive.writestr(_entry(parcel, name, zipfile.ZIP_DEFLATED), content)
    return file.getvalue()


def write_zip(
    store: Store, who: Principal, parcel: Parcel, papers: bytes, file: IO[bytes], pace: Pace
) -> None:
    """Writes the papers and the originals into an empty file."""
    file.write(papers)
    missing = []
    with zipfile.ZipFile(file, "a") as archive, ThreadPoolExecutor(AT_ONCE) as pool:
        for bookings in batched(parcel.bookings, AT_ONCE):
            rows = readable_by_ref(store, who, (each.ref for each in bookings))
            fetches = {
                each.ref: pool.submit(_original, store, row, each)
                for each in bookings
                if (row := rows.get(each.ref))
            }
            for each in bookings:
                pace(0)
                if not (each.ref in fetches and (found := fetches[each.ref].result())):
                    missing.append(each)
                    continue
                with found["Body"], archive.open(_entry(parcel, f"originals/{each.file}"), "w") as target:
                    shutil.copyfileobj(found["Body"], target)
        if missing:
            archive.writestr(_entry(parcel, "missing-originals.txt"), note_of_missing(missing))


def erase(
    store: Store, team: str, is_erased: Callable[[str], bool], keys: Container[str], blank: str
) -> None:
    """As `Parcel.erase`, for all the team's objects: a hand-over that failed may have left some too."""
    folder = _folder(store, team)
    for name in folder.names():
        if name.endswith(".json") and (before := folder.get(name)):
            (parcel := Parcel.model_validate_json(before)).erase(is_erased, keys, blank)
            if (after := parcel.model_dump_json().encode()) != before:
                # The parcel comes last, so that an erasure that was cut short can be repeated.
                folder.put(f"{name.removesuffix('.json')}.zip", papers_of(parcel))
                folder.put(name, after)


def _original(store: Store, row: RecordRow, booking: Booking) -> Any | None:
    """S3's reply for the version that was booked. A version's id is no use: a move or a restore gives it another."""
    version_id = row.version_id
    if not (row.sha256 == booking.sha256 and (row.sha256 or row.revision == booking.revision)):
        version_id = _earlier_version(store, row, booking)
    return version_id and objects.fetch(store, store.bucket, f"{row.team}/{row.key}", VersionId=version_id)


def _earlier_version(store: Store, row: RecordRow, booking: Booking) -> str:
    revision = store.table.get(RevisionRow.at(row, booking.revision))
    with suppress(NotFound):
        # A record that moves takes along only its last version.
        if revision and booking.sha256 in ("", objects.sha256(store, row.team, row.key, revision.version_id)):
            return revision.version_id
    return ""


def _entry(parcel: Parcel, name: str, compression: int = zipfile.ZIP_STORED) -> zipfile.ZipInfo:
    """It has the hand-over's time, so that each fetch gives the same bytes."""
    entry = zipfile.ZipInfo(name, parcel.made_at.timetuple()[:6])
    entry.compress_type, entry.external_attr = compression, 0o100644 << 16
    return entry


def _read(store: Store, handover: Handover, ending: str) -> bytes:
    content = _folder(store, handover.team).get(f"{handover.content}.{ending}")
    if content is None:
        raise PostroomError(f"the files of hand-over {handover.id} are missing from the work bucket")
    return content


def _folder(store: Store, team: str) -> objects.Folder:
    return objects.Folder(store, f"records/{team}/handovers/")
