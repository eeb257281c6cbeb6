"""Many copies of one invoice, served to a store's client as DynamoDB would serve them.

An emulator takes minutes to store and to read so many, and its time says nothing about DynamoDB's. These answers are
spelled beforehand, and still go through all of botocore. Any other request goes to the emulator.
"""

import json
from bisect import bisect_left, bisect_right
from datetime import date, timedelta
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

from botocore.awsrequest import AWSResponse

from postroom import jsondata
from postroom.storage.bulk import Raw
from postroom.storage.items import DocumentRow, RecordRow, digest
from postroom.storage.items.records import records_of
from postroom.storage.store import Store

DAYS, VENDORS = 3650, 400
PAGE_BYTES = 1 << 20


def total_of(number: int) -> Decimal:
    return Decimal(100 + number * 7919 % 99_900).scaleb(-2)


def copy_of(source: Raw, record: Raw, number: int) -> tuple[Raw, Raw]:
    """A document and its record, with a date in ten years, and a number, vendor and total of its own."""

    def like(raw: Raw, **texts: str) -> Raw:
        return raw | {name: {"S": text} for name, text in texts.items()}

    team, key = source["team"]["S"], f"copies/{number}.pdf"
    id, vendor = digest(team, key), f"vendor {number % VENDORS}"
    day = (date(2021, 1, 1) + timedelta(number % DAYS)).isoformat()
    own = {"invoice_number": f"C-{number}", "date": day, "vendor": vendor, "total": total_of(number)}
    fields = jsondata.dumps(jsondata.loads(record["fields"]["S"]) | own)
    said = {"fields": fields, "vendor": vendor, "vendor_id": digest(vendor), "date": day, "key": key}
    order = dict.fromkeys(("gsi1sk", "gsi2sk"), f"{day}#{id}-main")
    return (
        like(source, pk=DocumentRow.at(team, id).pk, id=id, key=key, gsi1sk=key),
        like(record, pk=records_of(team, id), document_id=id, **said, **order),
    )


class ManyRecords:
    """They take the place of the team's own records, of which that at `key` is the model."""

    def __init__(self, store: Store, team: str, key: str, count: int) -> None:
        source = store.table.get(DocumentRow.at_key(team, key))
        record = source and store.table.get(RecordRow.at(team, f"{source.id}-main"))
        assert source and record
        models = source.serialize(), record.serialize()
        self._partition = RecordRow.of(team).partition
        self._spelled: dict[str, bytes] = {}  # by `pk`
        listed = []
        for number in range(count):
            rows = copy_of(*models, number)
            self._spelled |= {row["pk"]["S"]: json.dumps(row).encode() for row in rows}
            listed.append((rows[1]["gsi1sk"]["S"], rows[1]["pk"]["S"]))
        self._order, self._pks = zip(*sorted(listed), strict=True)
        size = sum(len(name) + len(str(*value.values())) for name, value in rows[1].items())
        self._rows_a_page = PAGE_BYTES // size
        events = store.client("dynamodb").meta.events
        events.register("before-send.dynamodb.Query", self._query)
        events.register("before-send.dynamodb.BatchGetItem", self._batch_get)

    def _query(self, request: Any, **_: object) -> AWSResponse | None:
        asked = json.loads(request.body)
        partition, *bounds = (each["S"] for each in asked["ExpressionAttributeValues"].values())
        if partition != self._partition:
            return None
        places = range(bisect_left(self._order, bounds[0]), bisect_right(self._order, bounds[1]))
        places = places if asked["ScanIndexForward"] else places[::-1]
        if start := asked.get("ExclusiveStartKey"):
            places = places[places.index(bisect_left(self._order, start["gsi1sk"]["S"])) + 1 :]
        page = places[: min(self._rows_a_page, asked.get("Limit", self._rows_a_page))]
        items = [self._spelled[self._pks[at]] for at in page]
        body = b'{"Items":[%b],"ScannedCount":%d' % (b",".join(items), len(items))
        if len(page) < len(places):
            last = {name: json.loads(items[-1])[name] for name in ("pk", "sk", "gsi1pk", "gsi1sk")}
            body += b',"LastEvaluatedKey":%b' % json.dumps(last).encode()
        return _reply(body + b"}")

    def _batch_get(self, request: Any, **_: object) -> AWSResponse | None:
        [(table, asked)] = json.loads(request.body)["RequestItems"].items()
        items = [self._spelled.get(key["pk"]["S"], b"") for key in asked["Keys"]]
        return (
            _reply(b'{"Responses":{"%b":[%b]}}' % (table.encode(), b",".join(items))) if all(items) else None
        )


def _reply(body: bytes) -> AWSResponse:
    return AWSResponse("", 200, {}, SimpleNamespace(stream=lambda: [body]))  # type: ignore[arg-type]
