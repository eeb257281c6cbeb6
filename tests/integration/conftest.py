"""A stack's storage on moto, with one team in it."""

import copy
import json
import shlex
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import boto3
import pytest
import typer
from moto import mock_aws
from moto.core.serialize import BaseJSONSerializer, ResponseSerializer
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models import Table as MotoTable
from moto.dynamodb.models.dynamo_type import DynamoType
from typer.testing import CliRunner

from functions import runtime
from postroom.storage.items import Identity, Member
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams import bootstrap
from postroom.teams.access import Principal
from tests.integration.office import Office
from tests.integration.pipeline import OWNER_IDENTITY, Pipeline

ACCOUNT, REGION = "123456789012", "us-east-1"
OUTPUTS = {
    "Table": "postroom",
    "Bucket": "postroom-documents",
    "WorkBucket": "postroom-work",
    "StateMachinePrefix": f"arn:aws:states:{REGION}:{ACCOUNT}:stateMachine:postroom-",
}


@dataclass
class Clock:
    ahead: timedelta = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.ahead

    def advance(self, **span):
        self.ahead += timedelta(**span)


@pytest.fixture(scope="session")
def aws_session():
    """Shared, since each new session reads botocore's service models again."""
    return boto3.Session(aws_access_key_id="test", aws_secret_access_key="test", region_name=REGION)


@pytest.fixture
def clock():
    return Clock()


def _get_value(serializer, value, key, shape, slowly=ResponseSerializer.get_value):
    """moto tries many spellings of all ten types for each attribute that it returns: half of its time."""
    if (
        isinstance(value, dict)
        and len(value) == 1
        and getattr(getattr(shape, "parent", None), "name", "") == "AttributeValue"
    ):
        return value.get(key)
    return slowly(serializer, value, key, shape)


@pytest.fixture
def store(aws_session, clock, monkeypatch):
    """Empty buckets and table, and a state machine for process-upload whose executions only sit there."""
    speed_up_moto(monkeypatch)
    monkeypatch.setattr(ResponseSerializer, "get_value", _get_value)
    with mock_aws(config={"core": {"reset_boto3_session": False}}):
        store = Store(*OUTPUTS.values(), session=aws_session, clock=clock)
        create_storage(store)
        create_state_machine(store, "process-upload")
        yield store


@pytest.fixture
def owner(store):
    """The owner of the team `acme`, whose direct uploads come from OWNER_IDENTITY."""
    member = bootstrap.create_team(store, "acme", "Olive")
    bootstrap.register_identity(store, member, OWNER_IDENTITY)
    return member


@pytest.fixture
def add_member(store, owner):
    def add(name, role="member", team="acme"):
        member = Member(team=team, name=name, role=role)
        store.table.write(Put(member))
        return member

    return add


@pytest.fixture
def pipeline(store, owner, monkeypatch):
    """The handlers, pointed at `store`, with the small workflow `loud` deployed too."""
    monkeypatch.setenv("POSTROOM_WORKFLOWS", "tests.integration.pipeline:Loud")
    monkeypatch.setattr(runtime.metrics.provider, "namespace", "Postroom")
    monkeypatch.setattr(Store, "from_environment", lambda: store)
    runtime.store.cache_clear()
    create_state_machine(store, "loud")
    yield Pipeline(store)
    runtime.store.cache_clear()


@pytest.fixture
def add_uploader(store, add_member):
    """A member with an IAM identity. Pass its `identity` to `pipeline.upload`."""

    def add(name, role="member", scopes=None):
        member = add_member(name, role)
        member.identity, member.who = f"AWS:AROA{name.upper()}:session", Principal.of(member, scopes)
        identity = Identity(team="acme", id=f"AROA{name.upper()}", member_id=member.id, scopes=scopes)
        store.table.write(Put(identity))
        return member

    return add


def _transact(backend, writes, without_rollback=DynamoDBBackend.transact_write_items):
    """Rolls back from copies of just the items that it names."""
    before = []
    for write in (each for kinds in writes for each in kinds.values()):
        key = write.get("Key") or write["Item"]
        rows, sk = backend.tables[write["TableName"]].items[DynamoType(key["pk"])], DynamoType(key["sk"])
        before.append((rows, sk, copy.deepcopy(rows.get(sk))))
    try:
        without_rollback(backend, writes)
    except Exception:
        for rows, sk, item in before:
            rows.pop(sk, None)
            rows.update({sk: item} if item else {})
        raise


def speed_up_moto(monkeypatch):
    """With the same results. It copies the table for each write of a transaction, and probes each value's type."""
    monkeypatch.setattr(MotoTable, "__deepcopy__", lambda table, _: table, False)
    monkeypatch.setattr(DynamoDBBackend, "transact_write_items", _transact)
    slowly = BaseJSONSerializer._serialize_type_structure

    def serialize(self, into, value, shape, key):
        if shape.name == "AttributeValue" and isinstance(value, dict) and value.keys() & {"S", "N", "BOOL"}:
            into[key] = value
        else:
            slowly(self, into, value, shape, key)

    monkeypatch.setattr(BaseJSONSerializer, "_serialize_type_structure", serialize)


def create_storage(store):
    def keys(prefix):
        return [
            {"AttributeName": f"{prefix}pk", "KeyType": "HASH"},
            {"AttributeName": f"{prefix}sk", "KeyType": "RANGE"},
        ]

    store.client("dynamodb").create_table(
        TableName=store.table_name,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=keys(""),
        AttributeDefinitions=[
            {"AttributeName": f"{index}{part}", "AttributeType": "S"}
            for index in ("", "gsi1", "gsi2")
            for part in ("pk", "sk")
        ],
        GlobalSecondaryIndexes=[
            {"IndexName": index, "KeySchema": keys(index), "Projection": {"ProjectionType": "ALL"}}
            for index in ("gsi1", "gsi2")
        ],
    )
    store.s3.create_bucket(Bucket=store.bucket)
    store.s3.put_bucket_versioning(Bucket=store.bucket, VersioningConfiguration={"Status": "Enabled"})
    store.s3.create_bucket(Bucket=store.work_bucket)


def create_state_machine(store, workflow):
    store.step_functions.create_state_machine(
        name=f"postroom-{workflow}",
        definition='{"StartAt": "probe", "States": {"probe": {"Type": "Succeed"}}}',
        roleArn=f"arn:aws:iam::{ACCOUNT}:role/postroom",
    )


@pytest.fixture
def olive(store, owner):
    """The owner, calling the API."""
    from tests.api_caller import Caller

    return Caller.of(store, owner)


@pytest.fixture
def office(pipeline, olive):
    return Office(pipeline, olive)


@pytest.fixture
def postroom(olive, store, monkeypatch):
    """The commands, as the owner, against the API on a loopback port."""
    from postroom.cli.remote.commands import add_remote_commands
    from tests.api_caller import serving

    add_remote_commands(app := typer.Typer())

    def run(line, code=0):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    with serving(store) as url:
        monkeypatch.setenv("POSTROOM_API_URL", f"{url}/api/")
        monkeypatch.setenv("POSTROOM_TOKEN", olive.token)
        yield run
