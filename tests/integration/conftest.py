"""A stack's storage on moto, with one team in it."""

import json
import shlex
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import boto3
import pytest
import typer
from typer.testing import CliRunner

from functions import runtime
from postroom.storage.items import Identity, Member
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams import bootstrap
from postroom.teams.access import Principal
from tests.integration.local_run import runner
from tests.integration.office import Books, Office
from tests.integration.pipeline import OWNER_IDENTITY, Pipeline
from tests.integration.quick_moto import quick_moto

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


@pytest.fixture
def store(aws_session, clock):
    """Empty buckets and table, and a state machine for process-upload whose executions only sit there."""
    with quick_moto(aws_session):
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
def books(olive):
    return Books(olive)


@pytest.fixture
def office(pipeline, olive):
    return Office(pipeline, olive)


@pytest.fixture
def postroom(olive, store, monkeypatch, tmp_path):
    """The commands, as the owner, against the API on a loopback port."""
    from postroom.cli.remote.commands import add_remote_commands
    from tests.api_caller import serving

    add_remote_commands(app := typer.Typer())

    def run(line, code=0):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=bool(code))
        assert result.exit_code == code, result.output
        if code and not isinstance(result.exception, SystemExit):
            return f"{result.output}{result.exception}"
        return json.loads(result.stdout) if "--json" in line else result.output

    with serving(store) as url:
        monkeypatch.setenv("POSTROOM_API_URL", f"{url}/api/")
        monkeypatch.setenv("POSTROOM_TOKEN", olive.token)
        monkeypatch.setenv("POSTROOM_CONFIG", str(tmp_path / "config.json"))
        yield run


@pytest.fixture
def run(tmp_path_factory, model):
    return runner(tmp_path_factory, model)
