"""Puts what a release stored into moto."""

import base64

from moto.s3.models import s3_backends

from postroom.storage.items import Member
from tests.integration.conftest import ACCOUNT


def load(store, objects, items):
    """Gives the owner of the team `acme`."""
    for each in objects:
        version_id, body = each["VersionId"], base64.b64decode(each["Body"])
        store.s3.put_object(Body=body, **{name: each[name] for name in each.keys() - {"VersionId", "Body"}})
        if version_id != "null":  # the table names each version by its id, which no call can choose
            s3_backends[ACCOUNT]["aws"].get_object(each["Bucket"], each["Key"])._version_id = version_id
    for item in items:
        raw = {name: {"B": base64.b64decode(of["B"])} if "B" in of else of for name, of in item.items()}
        store.client("dynamodb").put_item(TableName=store.table_name, Item=raw)
    return owner_of(store)


def owner_of(store):
    return next(member for member in store.table.all(Member.of("acme")) if member.role == "owner")
