"""The emulator answers only what is signed with its key, and the few routes that need none."""

import json
import stat
import subprocess
import time
from dataclasses import astuple, replace

import httpx2
import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

from postroom.local.access_key import AccessKey
from postroom.local.emulator import REGION, ministack

pytestmark = pytest.mark.skipif("config.getoption('--endpoint')", reason="another's emulator is not patched")

WORDS = b"for the owner alone"
LIST_TABLES = {"X-Amz-Target": "DynamoDB_20120810.ListTables"}


def send(method, url, **options):
    return httpx2.request(method, url, trust_env=False, timeout=60, **options)


def client(emulator, service):
    return emulator.session().client(service, endpoint_url=emulator.url)


@pytest.fixture
def place(stack, team):
    team.put("note.txt", WORDS)
    return {"Bucket": stack.store.bucket, "Key": f"{team.name}/note.txt"}


def test_the_key_is_where_only_its_owner_can_read_it(stack):
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (stack.state, stack.state / "stack.json")]
    assert modes == [0o700, 0o600]
    commands = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True)
    is_shown = (
        stack.described["secret_access_key"] in commands.stdout + (stack.state / "emulator.log").read_text()
    )
    assert not is_shown


@pytest.mark.parametrize(
    "changes",
    [
        {"access_key_id": "test", "secret_access_key": "test"},
        {"access_key_id": "test"},
        {"access_key_id": "000000000000"},
        {"access_key_id": "AKIAANOTHER"},
        {"secret_access_key": "wrong"},
    ],
    ids=str,
)
def test_another_key_can_neither_read_nor_start_a_function(stack, place, changes):
    other = replace(stack.emulator, key=replace(stack.emulator.key, **changes))
    assert client(stack.emulator, "s3").get_object(**place)["Body"].read() == WORDS
    with pytest.raises(ClientError, match=r"AccessDenied.*stack\.json"):
        client(other, "s3").get_object(**place)
    with pytest.raises(ClientError, match="AccessDenied"):
        client(other, "dynamodb").scan(TableName=stack.store.table_name)
    with pytest.raises(ClientError, match="AccessDenied"):
        client(other, "lambda").invoke(FunctionName="postroom-local-dispatch")


def test_a_signed_call_holds_for_its_own_body_and_time(stack, place, monkeypatch):
    url = f"{stack.emulator.url}/{place['Bucket']}/{place['Key']}"

    def put(body):
        request = AWSRequest("PUT", url, data=WORDS)
        S3SigV4Auth(Credentials(*astuple(stack.emulator.key)), "s3", REGION).add_auth(request)
        return send("PUT", url, headers=dict(request.headers.items()), content=body).status_code

    assert (put(WORDS), put(b"something else")) == (200, 403)
    monkeypatch.setattr("botocore.auth.SIGV4_TIMESTAMP", "20200101T000000Z")
    assert put(WORDS) == 403


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("GET", "/{Bucket}/{Key}", {}),
        ("GET", "/{Key}", {"Host": "{Bucket}.s3.localhost"}),
        ("GET", "/{Bucket}/{Key}?AWSAccessKeyId={id}&Signature=x&Expires=9999999999", {}),
        ("POST", "/", LIST_TABLES),
        ("POST", "/2015-03-31/functions/postroom-local-dispatch/invocations", {}),
        ("GET", "/_aws/lambda-url/any/", {}),
        ("GET", "/_ministack/health", {}),
        ("GET", "/_localstack/health", {}),
        ("GET", "/_ministack/lambda-code/postroom-local-api", {}),
        ("POST", "/_ministack/config", {}),
        ("POST", "/_aws/execute-api/{api}", LIST_TABLES),
        ("GET", "/_aws/execute-api/{api}/", {"Host": "{Bucket}.s3.localhost"}),
    ],
)
def test_what_is_not_signed_is_refused(stack, place, method, path, headers):
    names = place | {"id": stack.emulator.key.access_key_id, "api": stack.api_url.rpartition("/")[2]}
    headers = {name: value.format(**names) for name, value in headers.items()}
    refused = send(method, stack.emulator.url + path.format(**names), headers=headers)
    assert (refused.status_code, "stack.json" in refused.text) == (403, True)


def test_the_apis_route_leads_to_the_api_alone(stack, place):
    assert send("POST", f"{stack.api_url}/api/uploads", headers=LIST_TABLES, json={}).status_code == 401
    unknown = send("POST", f"{stack.emulator.url}/_aws/execute-api/none/", headers=LIST_TABLES, json={})
    assert unknown.status_code == 404
    climbing = send("GET", f"{stack.api_url}/{'%2E%2E/' * 3}{place['Bucket']}/{place['Key']}")
    assert climbing.is_client_error and WORDS not in climbing.content


def test_a_link_to_download_holds_for_its_object_until_it_expires(stack, place):
    link = stack.store.s3.generate_presigned_url("get_object", place, ExpiresIn=600)
    assert send("GET", link).content == WORDS
    assert send("GET", link, headers={"Authorization": "Bearer kept-in-a-redirect"}).content == WORDS
    for tampered in (
        link.replace("note.txt", "other.txt"),
        link.replace("Expires=600", "Expires=601"),
        link[:-1] + ("1" if link.endswith("0") else "0"),
        link[:-1] + "é",
        link.partition("&X-Amz-Signature")[0],
        f"{link}&acl",
    ):
        assert send("GET", tampered).status_code == 403, tampered
    assert send("DELETE", link).status_code == 403
    brief = stack.store.s3.generate_presigned_url("get_object", place, ExpiresIn=1)
    time.sleep(1.1)
    expired = send("GET", brief)
    assert (expired.status_code, "expired" in expired.text) == (403, True)


def test_a_link_to_upload_works_from_a_page_and_does_nothing_else(team, place):
    ticket = team.api.post("/uploads", json={"key": "mine.txt", "content_type": "text/plain"}).json()
    url, headers, page = ticket["url"], ticket["headers"], {"Origin": "http://localhost:3000"}
    preflight = send("OPTIONS", url, headers=page | {"Access-Control-Request-Method": "PUT"})
    assert preflight.is_success and "PUT" in preflight.headers["Access-Control-Allow-Methods"]
    copy = {"x-amz-copy-source": "{Bucket}/{Key}".format(**place)}
    for added in (copy, LIST_TABLES, {"Authorization": "Bearer Credential=a/b/c/lambda/"}):
        assert send("PUT", url, headers=headers | added, content=b"{}").status_code == 403
    assert send("PUT", url, headers=headers | page, content=b"mine").is_success
    assert team.read("mine.txt") == b"mine"


def test_a_links_body_cannot_call_another_service(stack, place):
    link = stack.store.s3.generate_presigned_url("put_object", place)
    refused = send("PUT", link, data={"Action": "CreateUser", "UserName": "guest"})
    assert (refused.status_code, "S3 alone" in refused.text) == (403, True)


def test_a_command_that_has_only_the_address_says_how_to_name_the_stack(stack, postroom):
    assert "--state" in postroom("doctor", "--endpoint", stack.emulator.url, code=1).stderr


def test_a_state_keeps_its_key_and_one_without_gets_a_new_one(tmp_path):
    log, data = tmp_path / "log", tmp_path / "data"
    with ministack(log, data) as first:
        client(first, "s3").create_bucket(Bucket="kept")
    with ministack(log, data) as second:
        assert second.key == first.key == AccessKey(**json.loads((data / "key.json").read_text()))
    (data / "key.json").unlink()
    with ministack(log, data) as third:
        assert set(astuple(third.key)).isdisjoint(astuple(first.key))
        assert send("POST", f"{third.url}/_ministack/reset").status_code == 403
        assert [each["Name"] for each in client(third, "s3").list_buckets()["Buckets"]] == ["kept"]
