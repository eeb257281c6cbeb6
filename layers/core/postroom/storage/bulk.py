"""The whole table and whole buckets, for an operator's commands. No function has the rights for these."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import IO, Any

from postroom.storage import items, objects
from postroom.storage.items import Item
from postroom.storage.store import Store

Raw = dict[str, dict[str, Any]]  # an item, as DynamoDB spells it

# An item can be read only once the class of its kind has been imported.
for _module in pkgutil.iter_modules(items.__path__):
    importlib.import_module(f"{items.__name__}.{_module.name}")


def scan(store: Store) -> Iterator[Raw]:
    pages = (
        store.client("dynamodb")
        .get_paginator("scan")
        .paginate(TableName=store.table_name, ConsistentRead=True)
    )
    return (raw for page in pages for raw in page["Items"])


def item_of(raw: Raw) -> Any:
    return Item.from_raw_data(raw)


def work_objects(store: Store, prefix: str) -> Iterator[tuple[str, str]]:
    """The key and ETag of each object under a prefix of the work bucket."""
    pages = store.s3.get_paginator("list_objects_v2").paginate(Bucket=store.work_bucket, Prefix=prefix)
    return ((each["Key"], each["ETag"]) for page in pages for each in page.get("Contents", []))


def fetch(store: Store, bucket: str, key: str, version_id: str = "") -> Any | None:
    return objects.fetch(store, bucket, key, **({"VersionId": version_id} if version_id else {}))


def put(
    store: Store, bucket: str, key: str, body: IO[bytes], content_type: str, metadata: dict[str, str]
) -> str:
    """Writes an object. Gives the new version's id, if the bucket has versions."""
    typed = {"ContentType": content_type} if content_type else {}
    written = store.client("s3").put_object(Bucket=bucket, Key=key, Body=body, Metadata=metadata, **typed)
    return str(written.get("VersionId", ""))


def versions(store: Store, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The key and id of each version and delete marker in the documents bucket."""
    pages = (
        store.client("s3").get_paginator("list_object_versions").paginate(Bucket=store.bucket, Prefix=prefix)
    )
    return (
        (each["Key"], each["VersionId"])
        for page in pages
        for each in page.get("Versions", []) + page.get("DeleteMarkers", [])
    )


def delete_versions(store: Store, doomed: list[tuple[str, str]]) -> None:
    for key, version_id in doomed:
        store.s3.delete_object(Bucket=store.bucket, Key=key, VersionId=version_id)
