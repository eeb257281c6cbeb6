"""Conditional writes in the work bucket: reading an object's ETag, and replacing it if that is unchanged."""

from botocore.exceptions import ClientError

from postroom.storage.objects import OVERTAKEN, Folder, code_of, fetch


def read(folder: Folder, name: str) -> tuple[bytes, str] | None:
    """The object's content and ETag, or None if it is missing."""
    found = fetch(folder.store, folder.store.work_bucket, folder.prefix + name)
    return (found["Body"].read(), found["ETag"]) if found else None


def replace(folder: Folder, name: str, content: bytes, etag: str) -> bool:
    """Overwrites the object if it still has this ETag. False if someone else has written it since."""
    try:
        folder.store.s3.put_object(
            Bucket=folder.store.work_bucket, Key=folder.prefix + name, Body=content, IfMatch=etag
        )
    except ClientError as error:
        if code_of(error) in OVERTAKEN:
            return False
        raise
    return True
