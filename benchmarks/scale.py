"""Ten times the records, and ten times the vendors: `python -m benchmarks.scale`.

The API's handler runs in this process, with no limit on its time. The table is a bare emulator's in another process,
but for the records, which `many_records` serves. So the CPU seconds are Postroom's own, as a function would spend them.
They leave out the wait for DynamoDB, which the calls and items stand for.
"""

import base64
import csv
import io
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import openpyxl  # type: ignore[import-untyped]

from benchmarks.many_records import DAYS, ManyRecords, total_of
from postroom.local.emulator import ministack
from postroom.storage.items import new_id
from postroom.storage.store import Store
from postroom.teams import bootstrap
from tests.api_caller import Caller
from tests.integration.conftest import OUTPUTS, create_storage
from tests.integration.office import Books

RECORDS, VENDORS = (12_000, 120_000), (300, 3_000)
AIM = 12


@dataclass
class Cost:
    calls: int = 0
    items: int = 0
    cpu: float = 0

    def __str__(self) -> str:
        return f"{self.calls:>6,} calls {self.items:>8,} items {self.cpu:6.2f} CPU s"


@contextmanager
def counted(store: Store) -> Iterator[Cost]:
    """The calls to DynamoDB, and the items that it bills for reading."""
    read: list[int] = []

    def count(parsed: dict[str, Any], **_: object) -> None:
        found = sum(map(len, parsed.get("Responses", {}).values())) + ("Item" in parsed)
        read.append(parsed.get("ScannedCount", found))

    events, cost = store.client("dynamodb").meta.events, Cost()
    events.register("after-call", count)
    began = time.process_time()
    yield cost
    cost.cpu = time.process_time() - began
    cost.calls, cost.items = len(read), sum(read)
    events.unregister("after-call", count)


def exported(caller: Caller, **query: str) -> bytes:
    reply, store = caller.send("GET", "/records/export", **query), caller.store
    if reply.status == 200:
        return bytes(reply.content)
    key = unquote(urlsplit(reply.headers["Location"]).path).partition(f"/{store.work_bucket}/")[2]
    return bytes(store.s3.get_object(Bucket=store.work_bucket, Key=key)["Body"].read())


def amounts_in(content: bytes, format: str) -> list[Decimal]:
    if format == "csv":
        return [Decimal(row["_amount"]) for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))]
    rows = openpyxl.load_workbook(io.BytesIO(content), read_only=True)["Documents"].values
    column = next(rows).index("_amount")
    return [Decimal(str(row[column])) for row in rows]


def record_costs(caller: Caller, count: int) -> dict[str, Cost]:
    """Each answer is checked against what was put in."""
    costs, amounts = {}, sorted(map(total_of, range(count)))
    with counted(caller.store) as costs["Totals by vendor"]:
        totals = caller.items("/records/totals")
    assert [sum(each[name] for each in totals) for name in ("count", "total", "owed")] == [
        count,
        *[sum(amounts)] * 2,
    ]
    with counted(caller.store) as costs["Export as CSV"]:
        content = exported(caller, format="csv")
    assert sorted(amounts_in(content, "csv")) == amounts
    with counted(caller.store) as costs["The first of the ten years as a workbook"]:
        content = exported(caller, format="xlsx", to="2021-12-31")
    assert sorted(amounts_in(content, "xlsx")) == sorted(total_of(n) for n in range(count) if n % DAYS < 365)
    with counted(caller.store) as costs["Sorted by total, first page"]:
        first = caller.get("/records", sort="-total")
    with counted(caller.store) as costs["Sorted by total, next page"]:
        second = caller.get("/records", sort="-total", cursor=first["next"])
    assert [each["amount"] for each in first["items"] + second["items"]] == amounts[:-201:-1]
    with counted(caller.store) as costs["By date, a page of 50"]:
        assert len(caller.get("/records", limit=50)["items"]) == 50
    return costs


def vendor_costs(caller: Caller, count: int) -> dict[str, Cost]:
    costs, listed = (
        {},
        "\n".join(["Name,No", *(f"Supplier {number:05} Ltd,{number}" for number in range(count))]),
    )
    content, start = base64.b64encode(listed.encode()).decode(), 0
    with counted(caller.store) as costs["Importing them"]:
        while start is not None:
            start = caller.post("/vendors/import", content=content, start=start)["next"]
    with counted(caller.store) as costs["A page of 100"]:
        assert len(caller.get("/vendors")["items"]) == 100
    with counted(caller.store) as costs["Listing them all"]:
        assert [int(each["number"]) for each in caller.items("/vendors", limit=200)] == list(range(count))
    return costs


def compare(what: str, sizes: tuple[int, int], costs_at: Callable[[int], dict[str, Cost]]) -> None:
    # The smaller goes before and after, since a shared machine's speed drifts.
    before, many, after = map(costs_at, (*sizes, sizes[0]))
    few = {name: replace(cost, cpu=(cost.cpu + after[name].cpu) / 2) for name, cost in before.items()}
    print(f"{sizes[0]:,} {what}, then {sizes[1]:,}; the aim is at most {AIM}×", flush=True)
    for name in few:
        ratios = {
            each: getattr(many[name], each) / getattr(few[name], each) for each in ("calls", "items", "cpu")
        }
        shown = ", ".join(f"{each} {ratio:.1f}×" for each, ratio in ratios.items())
        print(f"  {name}: {shown}: {'met' if max(ratios.values()) <= AIM else 'NOT MET'}")
        print(f"    {few[name]}\n    {many[name]}", flush=True)


def main(folder: Path) -> None:
    with ministack(folder / "emulator.log") as emulator:
        store = Store.from_outputs(OUTPUTS, emulator.session(), emulator.url)
        create_storage(store)

        def new_team(name: str) -> Caller:
            return Caller.of(store, bootstrap.create_team(store, name))

        compare("vendors", VENDORS, lambda count: vendor_costs(new_team(new_id()), count))
        Books(caller := new_team("acme")).enter("a.txt")

        def among(count: int) -> dict[str, Cost]:
            own = replace(store)  # with a client of its own
            ManyRecords(own, "acme", "inbox/a.txt", count)
            return record_costs(Caller(own, caller.token), count)

        compare("records", RECORDS, among)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
