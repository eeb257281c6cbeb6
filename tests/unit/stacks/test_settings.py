import json
from pathlib import Path

import boto3
import pytest

from postroom.errors import InvalidInput
from postroom.storage.store import Store
from stacks.settings import Settings

ROOT = Path(__file__).parents[3]


def test_cdk_json_as_shipped_says_only_the_defaults():
    context = json.loads((ROOT / "cdk.json").read_text())["context"]
    assert Settings.from_context(context["stage"], context["postroom"]) == Settings()


def test_a_stages_own_settings_win():
    stated = {"model": "small", "log_retention_days": 7, "stages": {"prod": {"model": "large"}}}
    prod, dev = (Settings.from_context(stage, stated) for stage in ("prod", None))
    assert (prod.name, prod.model, prod.log_retention_days) == ("postroom-prod", "large", 7)
    assert (dev.name, dev.model) == ("postroom-dev", "small")


@pytest.mark.parametrize(
    ("stage", "stated", "complaint"),
    [
        ("dev", {"modle": "x"}, "modle"),
        ("dev", {"pdf": "no"}, "pdf"),
        ("dev", {"reader_roles": ["*"]}, "reader_roles"),
        ("dev", {"log_retention_days": 31}, "log_retention_days"),
        ("dev", {"model_profiles": {"fast": "x"}}, "default model"),
        ("dev", {"sign_in": {"issuer": "http://login.acme.example", "client_id": "a"}}, "sign_in.issuer"),
        ("dev", {"sign_in": {"issuer": "https://login.acme.example"}}, "sign_in.client_id"),
        ("dev", "{not json", "must be an object"),
        ("dev-2", {}, "stage"),
    ],
)
def test_a_mistake_is_named(stage, stated, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        Settings.from_context(stage, stated)


def test_only_bedrock_alone_needs_no_key():
    assert Settings().needs_key
    assert not Settings(model="bedrock:a").needs_key
    assert Settings(model="bedrock:a", model_profiles={"fast": "b"}).needs_key


def test_on_aws_a_presigned_link_names_the_buckets_region():
    """A browser's upload would not survive the redirect that a new bucket's global name answers with."""
    store = Store("table", "bucket", "work", "prefix", boto3.Session("test", "test", region_name="eu-west-1"))
    link = store.s3.generate_presigned_url("put_object", {"Bucket": "bucket", "Key": "a"})
    assert link.startswith("https://bucket.s3.eu-west-1.amazonaws.com/")
