"""Reading and writing the table.

pynamodb gives the items and the expressions. It binds a table's name to each class, though, and the command
line talks to whichever stack it is pointed at, so the calls are made here. Reads are consistent, and the
conflicts that no SDK retries are retried.
"""

import base64
import json
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

from botocore.exceptions import ClientError
from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action
from pynamodb.expressions.update import Update as Actions

from postroom.errors import InvalidInput, PostroomError
from postroom.storage.items import DocumentRow, Item, Key, Listing

I = TypeVar("I", bound=Item)  # noqa: E741
T = TypeVar("T")

ABSENT = Item.pk.does_not_exist()
PRESENT = Item.pk.exists()
MAX_TRIES = 12
_MAX_SORT_KEY = 1024
_PASSING = {"None", "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}


class Contended(PostroomError):
    """Others kept changing the same items. Nothing was lost, and another try is safe."""

    code = "contended"


def tries() -> Iterator[int]:
    """Yields the tries of a read-then-conditional-write loop. Waits between them, and raises after the last."""
    for number in range(MAX_TRIES):
        if number > 1:
            time.sleep(random.uniform(0, min(1, 0.01 * 2**number)))
        yield number
    raise Contended("too many changes were made at once; try again")


@dataclass(frozen=True, eq=False)
class Put:
    item: Item
    when: Condition | None = None


@dataclass(frozen=True, eq=False)
class Update:
    """An update of one item. It never creates the item unless `when` is None."""

    key: Key[Item]
    actions: Sequence[Action]
    when: Condition | None = field(default_factory=Item.pk.exists)


@dataclass(frozen=True, eq=False)
class Delete:
    key: Key[Item]
    when: Condition | None = None


@dataclass(frozen=True, eq=False)
class ConditionCheck:
    key: Key[Item]
    when: Condition


Write = Put | Update | Delete | ConditionCheck


def revised(document: DocumentRow) -> Put:
    """Store this changed copy, unless the row has changed since it was read."""
    read = document.revision
    document.revision += 1
    return Put(document, DocumentRow.revision == read if read else ABSENT)


def next_edition(item: Any) -> Put:
    """As `revised`, for an item that counts its writes in `edition`."""
    read = item.edition
    item.edition += 1
    return Put(item, type(item).edition == read if read else ABSENT)


@dataclass(frozen=True)
class QueryPage(Generic[I]):
    items: list[I]
    next: str | None  # an empty page can have one too


class Table:
    def __init__(self, client: Any, name: str, item: Callable[[Any], Any] = Item.from_raw_data) -> None:
        self._client, self._name, self._item = client, name, item
        for operation in ("Query", "BatchGetItem"):
            event = f"before-parse.dynamodb.{operation}"
            client.meta.events.register(event, _parse_plainly, unique_id=event)

    def get(self, key: Key[I]) -> I | None:
        if not _possible(key):
            return None
        found = self._client.get_item(TableName=self._name, Key=_raw(key), ConsistentRead=True)
        return self._item(found["Item"]) if "Item" in found else None

    def get_many(self, keys: Iterable[Key[Any]]) -> list[Any]:
        """Reads the items in the order asked for, with None for a missing one. One request reads a hundred."""
        keys = list(keys)
        found: dict[tuple[str, str], Item] = {}
        for batch in batched(filter(_possible, dict.fromkeys(keys)), 100):
            wanted = {self._name: {"Keys": [_raw(key) for key in batch], "ConsistentRead": True}}
            for _ in tries():
                reply = self._client.batch_get_item(RequestItems=wanted)
                for raw in reply["Responses"].get(self._name, []):
                    found[raw["pk"]["S"], raw["sk"]["S"]] = self._item(raw)
                if not (wanted := reply.get("UnprocessedKeys")):
                    break
        return [found.get((key.pk, key.sk)) for key in keys]

    def page(
        self,
        listing: Listing[I],
        cursor: str | None = None,
        limit: int | None = None,
        where: Condition | None = None,
    ) -> QueryPage[I]:
        """One Query. `limit` counts the items looked at, before `where`."""
        if _size(listing.prefix) > _MAX_SORT_KEY:
            return QueryPage([], None)
        within = Path(f"{listing.index}pk") == listing.partition
        if listing.start:
            end = listing.end or listing.prefix + "\U0010ffff"
            within &= Path(f"{listing.index}sk").between(listing.start, end)
        elif listing.prefix:
            within &= Path(f"{listing.index}sk").startswith(listing.prefix)
        request = _expressions(KeyConditionExpression=within, FilterExpression=where)
        request |= {"IndexName": listing.index} if listing.index else {"ConsistentRead": True}
        if limit:
            request["Limit"] = limit
        if cursor:
            request["ExclusiveStartKey"] = _start(listing, cursor)
        reply = self._client.query(TableName=self._name, ScanIndexForward=not listing.newest_first, **request)
        items, last = [self._item(raw) for raw in reply["Items"]], reply.get("LastEvaluatedKey")
        return QueryPage(items, _cursor({name: value["S"] for name, value in last.items()}) if last else None)

    def all(self, listing: Listing[I], where: Condition | None = None) -> Iterator[I]:
        page = self.page(listing, where=where)
        yield from page.items
        while page.next:
            page = self.page(listing, page.next, where=where)
            yield from page.items

    def write(self, *writes: Write) -> bool:
        """Makes all the writes or none. False if a condition does not hold."""
        return not self.unmet(*writes)

    def unmet(self, *writes: Write) -> list[Write]:
        """As `write`, but returns the writes whose conditions failed."""
        requests = [{type(write).__name__: self._request(write)} for write in writes]
        try:
            if len(writes) == 1 and not isinstance(writes[0], ConditionCheck):
                [(verb, request)] = requests[0].items()
                _patiently(lambda: getattr(self._client, f"{verb.lower()}_item")(**request))
            else:
                _patiently(lambda: self._client.transact_write_items(TransactItems=requests))
        except ClientError as error:
            reasons = zip(writes, _reasons(error), strict=False)
            if failed := [write for write, reason in reasons if reason == "ConditionalCheckFailed"]:
                return failed
            raise
        return []

    def put_many(self, items: Iterable[Item]) -> None:
        """Writes the items in batches, without conditions and not as a transaction."""
        self._write_batches({"PutRequest": {"Item": _stored(item)}} for item in items)

    def delete_many(self, items: Iterable[Item]) -> None:
        self._write_batches({"DeleteRequest": {"Key": _raw(item.place())}} for item in items)

    def delete_all(self, listing: Listing[Item]) -> None:
        self.delete_many(self.all(listing))

    def _write_batches(self, requests: Iterable[dict[str, Any]]) -> None:
        for batch in batched(requests, 25):
            wanted = {self._name: batch}
            for _ in tries():
                if not (wanted := self._client.batch_write_item(RequestItems=wanted).get("UnprocessedItems")):
                    break

    def _request(self, write: Write) -> dict[str, Any]:
        actions = Actions(*write.actions) if isinstance(write, Update) else None
        request = _expressions(ConditionExpression=write.when, UpdateExpression=actions)
        target = {"Item": _stored(write.item)} if isinstance(write, Put) else {"Key": _raw(write.key)}
        return {"TableName": self._name, **target, **request}


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def cursor_after(listing: Listing[I], item: I) -> str:
    """The cursor that resumes after `item`, for a caller that filters a page and stops in the middle of it."""
    return _cursor({name: getattr(item, name) for name in _key_names(listing)})


def _patiently(call: Callable[[], object]) -> None:
    for _ in tries():
        try:
            call()
            return
        except ClientError as error:
            if not _PASSING.issuperset(_reasons(error)):
                raise


def _reasons(error: ClientError) -> list[str]:
    response: Any = error.response
    if cancelled := response.get("CancellationReasons"):
        return [reason.get("Code") or "None" for reason in cancelled]
    return [response["Error"]["Code"].removesuffix("Exception")]


def _expressions(**expressions: Condition | Actions | None) -> dict[str, Any]:
    names: dict[str, str] = {}
    values: dict[str, Any] = {}
    request: dict[str, Any] = {
        name: each.serialize(names, values) for name, each in expressions.items() if each is not None
    }
    if names:
        request["ExpressionAttributeNames"] = {placeholder: name for name, placeholder in names.items()}
    if values:
        request["ExpressionAttributeValues"] = values
    return request


def _stored(item: Item) -> dict[str, Any]:
    place = item.place()
    item.pk, item.sk = place.pk, place.sk
    item.gsi1pk = item.gsi1sk = item.gsi2pk = item.gsi2sk = None
    for listing, order in item.indexed():
        setattr(item, f"{listing.index}pk", listing.partition)
        setattr(item, f"{listing.index}sk", order)
    return item.serialize()


def _parse_plainly(response_dict: Any, customized_response_dict: Any, **_: object) -> None:
    """Spares botocore's walk over every attribute, which takes ten times as long and changes only binary ones."""
    if response_dict["status_code"] == 200 and b'"B"' not in response_dict["body"]:
        customized_response_dict.update(json.loads(response_dict["body"]))
        response_dict["body"] = b"{}"


def _raw(key: Key[Item]) -> dict[str, Any]:
    return {"pk": {"S": key.pk}, "sk": {"S": key.sk}}


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _possible(key: Key[Item]) -> bool:
    """Whether DynamoDB would accept the key. An id from a request may be empty or too long."""
    return all(0 < _size(part) <= _MAX_SORT_KEY for part in (key.pk, key.sk))


def _key_names(listing: Listing[Item]) -> set[str]:
    return {"pk", "sk", f"{listing.index}pk", f"{listing.index}sk"}


def _cursor(key: dict[str, str]) -> str:
    return base64.urlsafe_b64encode(json.dumps(key, separators=(",", ":")).encode()).decode().rstrip("=")


def _start(listing: Listing[Item], cursor: str) -> dict[str, Any]:
    try:
        key = json.loads(base64.urlsafe_b64decode(cursor + "=="))
        fits = (
            set(key) == _key_names(listing)
            and all(0 < len(value.encode()) <= _MAX_SORT_KEY for value in key.values())
            and key[f"{listing.index}pk"] == listing.partition
            and key[f"{listing.index}sk"].startswith(listing.prefix)
        )
    except (ValueError, TypeError, AttributeError):
        fits = False
    if not fits:
        raise InvalidInput("the cursor is not one that this list gave; start again without it")
    return {name: {"S": value} for name, value in key.items()}
