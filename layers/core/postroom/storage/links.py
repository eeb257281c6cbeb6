"""Presigned addresses, with which a client reads or writes one object in S3 itself."""

from datetime import timedelta
from urllib.parse import quote, urlsplit

from postroom.storage.items import Ticket
from postroom.storage.objects import TICKET, Folder
from postroom.storage.store import Store


def for_upload(
    store: Store, ticket: Ticket, content_type: str, life: timedelta
) -> tuple[str, dict[str, str]]:
    """The URL to PUT to, and the headers that its signature covers."""
    request = {
        "Bucket": store.bucket,
        "Key": f"{ticket.team}/{ticket.key}",
        "ContentType": content_type,
        "Metadata": {TICKET: ticket.text},
    }
    url = store.s3.generate_presigned_url("put_object", request, ExpiresIn=int(life.total_seconds()))
    return url, {"Content-Type": content_type, f"x-amz-meta-{TICKET}": ticket.text}


def for_download(store: Store, team: str, key: str, version_id: str, seconds: int) -> str:
    """A URL that makes a browser save the version and never display it, so uploaded HTML and SVG cannot run."""
    return _to_save(store, seconds, Bucket=store.bucket, Key=f"{team}/{key}", VersionId=version_id)


def for_file(folder: Folder, name: str, life: timedelta) -> str:
    """As `for_download`, for an object of the work bucket."""
    store = folder.store
    return _to_save(store, int(life.total_seconds()), Bucket=store.work_bucket, Key=folder.prefix + name)


def _to_save(store: Store, seconds: int, **where: str) -> str:
    name = quote(where["Key"].rpartition("/")[2], safe="")
    request = where | {
        "ResponseContentDisposition": f"attachment; filename*=UTF-8''{name}",
        "ResponseContentType": "application/octet-stream",
    }
    return store.s3.generate_presigned_url("get_object", request, ExpiresIn=seconds)


def origin(store: Store) -> str:
    """The scheme and host of the presigned URLs."""
    url = urlsplit(for_download(store, "any", "any", "any", 1))
    return f"{url.scheme}://{url.netloc}"
