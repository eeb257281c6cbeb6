"""The two buckets: documents by version id, and each document's share of the work bucket."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO, Any

from botocore.exceptions import ClientError

from postroom.errors import NotFound
from postroom.formats import limits
from postroom.storage.items import Run, Ticket
from postroom.storage.store import Store
from postroom.storage.table import batched, tries

TICKET = "postroom-ticket"  # the name in an object's metadata
MAX_KEY_BYTES = 1024
MISSING = ("404", "NoSuchKey", "NoSuchVersion")
# How S3 refuses a conditional write.
OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict", *MISSING)


@dataclass(frozen=True, slots=True)
class Head:
    version_id: str
    etag: str
    size: int
    content_type: str
    ticket: str | None
    written_at: datetime


@dataclass(frozen=True, slots=True)
class Listed:
    s3_key: str
    version_id: str
    written_at: datetime


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


def fetch(store: Store, bucket: str, key: str, **more: str) -> Any | None:
    """S3's reply to a GET, with its `Body` unread. None if the object is missing."""
    try:
        return store.client("s3").get_object(Bucket=bucket, Key=key, **more)
    except ClientError as error:
        if code_of(error) in MISSING:
            return None
        raise


def head(store: Store, team: str, key: str, version_id: str | None = None) -> Head | None:
    try:
        which = {"VersionId": version_id} if version_id else {}
        found = store.client("s3").head_object(Bucket=store.bucket, Key=f"{team}/{key}", **which)
    except ClientError as error:
        if code_of(error) in MISSING:
            return None
        raise
    return Head(
        found["VersionId"],
        found["ETag"],
        found["ContentLength"],
        found.get("ContentType", ""),
        found.get("Metadata", {}).get(TICKET),
        found["LastModified"],
    )


def read(store: Store, team: str, key: str, version_id: str, first: int | None = None) -> bytes:
    """One version's bytes, or only the `first` of them."""
    part = {"Range": f"bytes=0-{first - 1}"} if first else {}
    if not (found := fetch(store, store.bucket, f"{team}/{key}", VersionId=version_id, **part)):
        raise NotFound(f"this version of {PurePosixPath(key).name} was deleted from S3")
    with found["Body"]:
        limits.BYTES.check(found["ContentLength"])
        return bytes(found["Body"].read())


def sha256(store: Store, team: str, key: str, version_id: str) -> str:
    if not (found := fetch(store, store.bucket, f"{team}/{key}", VersionId=version_id)):
        raise NotFound(f"this version of {PurePosixPath(key).name} was deleted from S3")
    return sha256_of(found)


def sha256_of(found: Any) -> str:
    """The hash of what `fetch` has found, read a megabyte at a time."""
    digest = hashlib.sha256()
    for chunk in found["Body"].iter_chunks(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()


def write(store: Store, ticket: Ticket, content: bytes, content_type: str, seen: Head | None) -> Head | None:
    """Writes the bytes at the ticket's key. None if the object is no longer as it was `seen`."""
    try:
        written = store.client("s3").put_object(
            Bucket=store.bucket,
            Key=f"{ticket.team}/{ticket.key}",
            Body=content,
            ContentType=content_type,
            Metadata={TICKET: ticket.text},
            **({"IfMatch": seen.etag} if seen else {"IfNoneMatch": "*"}),
        )
    except ClientError as error:
        if code_of(error) in OVERTAKEN:
            return None
        raise
    return Head(written["VersionId"], written["ETag"], len(content), content_type, ticket.text, store.clock())


def delete_version(store: Store, team: str, key: str, version_id: str) -> None:
    store.s3.delete_object(Bucket=store.bucket, Key=f"{team}/{key}", VersionId=version_id)


def version_ids(store: Store, team: str, key: str) -> list[str]:
    """The ids of a key's versions, oldest first."""
    found: list[str] = []
    s3_key = f"{team}/{key}"
    for page in store.s3.get_paginator("list_object_versions").paginate(Bucket=store.bucket, Prefix=s3_key):
        versions = page.get("Versions", [])
        found += [version["VersionId"] for version in versions if version["Key"] == s3_key]
        if versions and versions[-1]["Key"] != s3_key:
            break
    return found[::-1]


def versions_of_team(store: Store, team: str, after: str = "") -> Iterator[Listed]:
    """The team's versions by key, each key's newest first, without those under a later delete marker."""
    deleted_at: dict[str, datetime] = {}
    listing = store.s3.get_paginator("list_object_versions")
    start: Any = {"KeyMarker": f"{team}/{after}"} if after else {}
    for page in listing.paginate(Bucket=store.bucket, Prefix=f"{team}/", **start):
        for marker in page.get("DeleteMarkers", []):
            deleted_at.setdefault(marker["Key"], marker["LastModified"])
        for each in page.get("Versions", []):
            deleted = each["Key"] in deleted_at and each["LastModified"] <= deleted_at[each["Key"]]
            if each["VersionId"] != "null" and (each["IsLatest"] or not deleted):
                yield Listed(each["Key"], each["VersionId"], each["LastModified"])


def read_range(store: Store, name: str, first: int, last: int) -> bytes:
    """The bytes `first` to `last` of an object in the work bucket. `name` is its whole key."""
    found = store.s3.get_object(Bucket=store.work_bucket, Key=name, Range=f"bytes={first}-{last}")
    return found["Body"].read()


@dataclass(frozen=True)
class Folder:
    """A prefix in the work bucket."""

    store: Store
    prefix: str

    def get(self, name: str, part: range | None = None) -> bytes | None:
        which = {"Range": f"bytes={part[0]}-{part[-1]}"} if part else {}
        found = fetch(self.store, self.store.work_bucket, self.prefix + name, **which)
        return found["Body"].read() if found else None

    def put(self, name: str, content: bytes | IO[bytes]) -> None:
        self.store.s3.put_object(Bucket=self.store.work_bucket, Key=self.prefix + name, Body=content)

    def put_once(self, name: str, content: bytes) -> bytes:
        """Writes the object unless it exists, and gives the content of whichever write came first."""
        for _ in tries():
            try:
                self.store.s3.put_object(
                    Bucket=self.store.work_bucket, Key=self.prefix + name, Body=content, IfNoneMatch="*"
                )
            except ClientError as error:
                if code_of(error) not in OVERTAKEN:
                    raise
                if (first := self.get(name)) is None:
                    continue
                content = first
            break
        return content

    def names(self, beginning: str = "") -> Iterator[str]:
        listing = self.store.s3.get_paginator("list_objects_v2")
        for page in listing.paginate(Bucket=self.store.work_bucket, Prefix=self.prefix + beginning):
            yield from (each["Key"].removeprefix(self.prefix) for each in page.get("Contents", []))

    def erase(self) -> None:
        self.delete(self.names())

    def delete(self, names: Iterable[str]) -> None:
        for batch in batched(names, 1000):
            reply = self.store.s3.delete_objects(
                Bucket=self.store.work_bucket,
                Delete={"Objects": [{"Key": self.prefix + name} for name in batch], "Quiet": True},
            )
            if errors := reply.get("Errors"):
                raise OSError(f"{len(errors)} objects could not be erased: {errors[0].get('Code')}")


def records(store: Store, team: str, document_id: str) -> Folder:
    """The document's lasting folder in the work bucket. It is kept until the document is deleted."""
    return Folder(store, f"records/{team}/{document_id}/")


def work(store: Store, team: str, document_id: str) -> Folder:
    """The document's temporary folder in the work bucket. Its objects expire after 15 days."""
    return Folder(store, f"work/{team}/{document_id}/")


def answers(store: Store, team: str) -> Folder:
    """What the API has worked out for a caller to fetch. Its objects expire after a day."""
    return Folder(store, f"answers/{team}/")


def run_records(store: Store, run: Run) -> Folder:
    return Folder(store, f"{records(store, run.team, run.document_id).prefix}runs/{run.id}/")


def run_work(store: Store, run: Run) -> Folder:
    return Folder(store, f"{work(store, run.team, run.document_id).prefix}{run.id}/")
