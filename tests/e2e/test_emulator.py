"""Our changes to ministack, each tried with a small function of the test's own."""

import io
import json
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest

from postroom.storage.items import Vendor

pytestmark = pytest.mark.skipif("config.getoption('--endpoint')", reason="another's emulator is not patched")

HANDLER = """
import importlib, os, time

class StepFailed(Exception):
    pass

def handler(event, context):
    if "fail" in event:
        raise StepFailed(os.getpid())
    time.sleep(event.get("sleep", 0))
    return {"pid": os.getpid(), "file": importlib.import_module(event.get("import", "os")).__file__}
"""


@pytest.fixture
def function(stack):
    """Makes a function, and gives what calls it."""
    lambdas, made = stack.client("lambda"), []

    def make(layers=()):
        made.append(name := f"test-{uuid.uuid4().hex}")
        with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
            archive.writestr("main.py", HANDLER)
        lambdas.create_function(
            FunctionName=name,
            Runtime="python3.13",
            Role=stack.function("trigger")["Role"],
            Handler="main.handler",
            Timeout=60,
            Code={"ZipFile": code.getvalue()},
            Layers=list(layers),
        )
        return lambda event: json.load(
            lambdas.invoke(FunctionName=name, Payload=json.dumps(event))["Payload"]
        )

    yield make
    for name in made:
        lambdas.delete_function(FunctionName=name)


def test_an_exception_keeps_its_name_and_its_worker(function):
    call = function()
    error = call({"fail": True})
    assert error["errorType"] == "StepFailed"
    assert error["errorMessage"] == str(call({})["pid"])


def test_a_burst_shares_a_few_workers(function):
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(function(), [{"sleep": 0.2}] * 20))
    assert 1 < len({reply["pid"] for reply in replies}) <= 8


def test_a_function_cannot_import_the_emulators_own_packages(function):
    assert function()({"import": "yaml"})["errorType"] == "ModuleNotFoundError"


def test_functions_share_one_copy_of_a_layer(stack, function):
    layers = [layer["Arn"] for layer in stack.function("trigger")["Layers"]]
    first, second = (function(layers)({"import": "jmespath"}) for _ in range(2))
    assert first["pid"] != second["pid"]
    assert first["file"] == second["file"]


@pytest.mark.parametrize(
    ("origin", "status"), [("https://elsewhere.example", 403), ("http://127.0.0.1:3000", 200)]
)
def test_only_pages_on_this_machine_may_call_it(stack, origin, status):
    url = f"{stack.api_url}/"
    assert httpx2.get(url, headers={"Origin": origin}, trust_env=False).status_code == status


def test_a_large_index_is_paged_as_a_small_one_is(stack):
    table, team = stack.store.table, f"test-{uuid.uuid4().hex}"
    rows = [Vendor(team=team, names={f"{number % 300:03}": ""}) for number in range(600)]
    table.put_many(rows)

    def listed(**how):
        listing, cursor, found = replace(Vendor.by_name(team), **how), None, []
        while not found or cursor:
            page = table.page(listing, cursor, 50)
            found, cursor = found + [each.gsi1sk for each in page.items], page.next
        return found

    order = sorted(row.gsi1sk for row in rows)
    assert (listed(), listed(newest_first=True)) == (order, order[::-1])
    assert listed(prefix="1") == order[200:400]
    assert listed(start=order[7], end=order[207], newest_first=True) == order[207:6:-1]
    table.delete_many(rows[:1])
    assert listed() == [each for each in order if each != rows[0].gsi1sk]
