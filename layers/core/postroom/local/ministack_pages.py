"""Makes a page of a large index cost ministack the same wherever it is, as it does DynamoDB.

By itself it sorts and tests the whole partition for each page, so reading 120,000 records takes half an hour.
Here it is shown only the entries that the page can hold, and still does all the rest itself.

Like `patched_ministack.py`, it runs in the emulator's own environment.
"""

import re
import threading
from bisect import bisect_left, bisect_right
from typing import Any

from ministack.services import dynamodb

LARGE = 500  # entries of one partition
BETWEEN = re.compile(r"BETWEEN (:\w+) AND (:\w+)")
BEGINS = re.compile(r"begins_with ?\(#\w+, (:\w+)\)")
WHOLE_PARTITION = re.compile(r"#\w+ = :\w+")
Entry = tuple[str, str, str]  # its sort key in the index, and its key in the table

_query, _members, _index_item = dynamodb._query, dynamodb._index_members, dynamodb._index_item
_evaluate = dynamodb._evaluate_condition
_asked = threading.local()
# By index and partition: its members, and those in order.
_sorted: dict[tuple[str, str], tuple[Any, list[Entry]]] = {}


def _in_order(table: Any, index: str, partition: str, members: Any) -> list[Entry]:
    known = _sorted.get((index, partition))
    if not (known and known[0] is members):
        entries = sorted((table["items"][pk][sk][f"{index}sk"]["S"], pk, sk) for pk, sk in members)
        known = _sorted[index, partition] = members, entries
    return known[1]


def _places(entries: list[Entry], request: Any) -> range:
    """Where the entries that may be on the page stand, in the order asked for."""
    condition, values = request["KeyConditionExpression"], request["ExpressionAttributeValues"]
    first, end = 0, len(entries)
    if bounds := BETWEEN.search(condition) or BEGINS.search(condition):
        low, high = (values[name]["S"] for name in (bounds.groups()[0], bounds.groups()[-1]))
        length = len(low) if bounds.re is BEGINS else None
        first = bisect_left(entries, low, key=lambda entry: entry[0])
        end = bisect_right(entries, high, key=lambda entry: entry[0][:length])
    start = request.get("ExclusiveStartKey")
    after = start and tuple(start[name]["S"] for name in (f"{request['IndexName']}sk", "pk", "sk"))
    if request.get("ScanIndexForward", True):
        return range(max(first, bisect_right(entries, after)) if after else first, end)
    return range(first, min(end, bisect_left(entries, after)) if after else end)[::-1]


def _members_of_the_page(table: Any) -> Any:
    every, request = _members(table), getattr(_asked, "request", {})
    index, condition = request.get("IndexName"), request.get("KeyConditionExpression", "")
    if index not in ("gsi1", "gsi2") or re.search("[<>]|=.*=", condition):
        return every
    names, values = request.get("ExpressionAttributeNames", {}), request.get("ExpressionAttributeValues", {})
    partition = dynamodb._extract_pk_from_condition(condition, values, names, f"{index}pk")
    members = every[index].get(partition, ())
    if len(members) < LARGE or ("AND" in condition.upper()) != bool(
        BETWEEN.search(condition) or BEGINS.search(condition)
    ):
        return every
    entries = _in_order(table, index, partition, members)
    places = _places(entries, request)
    items = (table["items"][entries[at][1]][entries[at][2]] for at in places)
    page, _ = dynamodb._paginate_evaluated_items(items, request.get("Limit"), table, index)
    # With one more, by which it tells that there is a next page.
    return {index: {partition: [entries[at][1:] for at in places[: len(page) + 1]]}}


def _query_a_page(request: Any) -> Any:
    _asked.request = request
    try:
        return _query(request)
    finally:
        _asked.request = {}


def _index_and_forget_the_order(table: Any, pk: str, sk: str, item: Any, add: bool) -> None:
    _index_item(table, pk, sk, item, add)
    for index in ("gsi1", "gsi2"):
        _sorted.pop((index, item.get(f"{index}pk", {}).get("S")), None)


def _meets(condition: str, item: Any, values: Any, names: Any, slot: str = "ConditionExpression") -> Any:
    """A query's items are those of its partition already. Testing each would make a long queue slow to take from."""
    is_given = slot == "KeyConditionExpression" and WHOLE_PARTITION.fullmatch(condition)
    return bool(is_given) or _evaluate(condition, item, values, names, slot)


def page_large_indexes() -> None:
    dynamodb._evaluate_condition = _meets
    dynamodb._query, dynamodb._index_members = _query_a_page, _members_of_the_page
    dynamodb._index_item = _index_and_forget_the_order
