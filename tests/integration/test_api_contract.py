"""The API keeps to its OpenAPI document, whatever it is sent."""

import gzip
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from functions.api.handler import handler
from postroom.storage.items import Run
from tests.api_caller import Caller, serving
from tests.integration.office import FIELDS
from tests.integration.pipeline import CONTEXT, sample

EXAMPLES = 6


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not JSON"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b'{"name": NaN}', 400, "not JSON"),
        (b"[]", 400, "JSON object"),
        (b"", 400, "name: Field required"),
        (b'{"name": "a\\u0000"}', 400, "NUL"),
        (b'{"\\ud800": 1}', 400, "surrogate"),
        (b'{"name": 1e999999999}', 400, "digits"),
        (b'{"name": 1e99999999999999999999999}', 400, "not JSON"),
        (b'{"name": ' + b"9" * 5000 + b"}", 400, "digits"),
        (b'{"name": ' + b"[" * 100 + b"]" * 100 + b"}", 400, "nested"),
        (b"[" * 1_000_000, 400, "nested"),
        (b" " * 3_000_000, 413, "over 2,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_is_refused_with_the_cause(olive, body, status, cause):
    reply = olive.send("POST", "/members", body)
    assert (reply.status, set(reply.json)) == (status, {"code", "message"})
    assert cause in reply.json["message"]


def test_the_body_is_json_whatever_it_is_declared_to_be(olive):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert olive.send("POST", "/members/", {"name": "Mia"}, form).json["name"] == "Mia"


def test_a_fault_of_ours_tells_and_logs_nothing_of_its_cause(olive, store, monkeypatch, caplog):
    secret = "salary review"

    def fail(*_):
        raise RuntimeError(secret)

    monkeypatch.setattr(store.table, "page", fail)
    reply = olive.send("GET", "/documents")
    logged = str([vars(record) for record in caplog.records])
    assert (reply.status, reply.json["code"]) == (500, "internal")
    assert "RuntimeError" in logged and secret not in f"{reply.json}{logged}"


def test_a_long_answer_is_compressed_for_a_client_that_asks(olive):
    reply = olive.send("GET", "/openapi.json", headers={"Accept-Encoding": "gzip"})
    assert json.loads(gzip.decompress(reply.content))["info"]["title"] == "Postroom"


@pytest.mark.parametrize(
    ("name", "status", "field"), [("api-list-documents", 200, "items"), ("api-create-upload", 201, "url")]
)
def test_the_handler_answers_the_sample_events(pipeline, olive, name, status, field):
    event = sample(name)
    event["headers"]["authorization"] = f"Bearer {olive.token}"
    reply = handler(event, CONTEXT)
    assert reply["statusCode"] == status and field in json.loads(reply["body"])


@pytest.fixture
def ids(olive, pipeline, store):
    """Two of everything that is listed, and the id of one by the path before it."""
    triggers = [olive.post("/triggers", workflow="loud", prefix=prefix) for prefix in ("inbox/", "other/")]
    documents = [olive.upload(key) for key in ("inbox/a.txt", "inbox/a.txt", "inbox/b.txt")]
    olive.post("/runs", document_id=documents[0], fields=FIELDS)
    pipeline.settle()
    members = [olive.add(name) for name in ("Mia", "Ben")]
    for member in members:
        grant = olive.post(f"/documents/{documents[0]}/grants", member_id=member.id)
        term = olive.post("/glossary", source=member.id, target="b")
        entry = olive.post(
            "/memory", source=f"Hi {member.get('/me')['name']}", translation="Hoi", locale="nl"
        )
    kinds = [
        olive.post("/kinds", name=name, fields=[{"name": "a", "title": "A"}]) for name in ("Pass", "Permit")
    ]
    hook = olive.post("/webhooks", url="https://example.com/")["id"]  # nothing here runs the sender
    return {
        "records": f"{documents[0]}-main",
        "webhooks": hook,
        "deliveries": olive.post(f"/webhooks/{hook}/test")["id"],
        "documents": documents[0],
        "grants": grant["id"],
        "triggers": triggers[0]["id"],
        "runs": next(store.table.all(Run.of("acme"))).id,
        "members": members[0].id,
        "tokens": members[0].get("/me")["token_id"],
        "identities": olive.post("/identities", principal_id="AIDAMIA")["id"],
        "glossary": term["id"],
        "memory": entry["id"],
        "workflows": "process-upload",
        "kinds": kinds[0]["id"],
    }


def test_every_list_pages(olive, ids):
    document = olive.get("/openapi.json")
    paged = set()
    for path, operations in document["paths"].items():
        answer = str(operations.get("get", {}).get("responses", {}).get("200"))
        if "/Page_" in answer or "/Triggers" in answer or "/Kinds" in answer:
            target = path.removeprefix("/api").replace("{id}", ids.get(path.split("/")[2], ""))
            query = {"prefix": "inbox/"} if target == "/browse" else {}
            whole = olive.get(target, **query)
            assert (whole["next"], olive.items(target, limit=1, **query)) == (None, whole["items"]), path
            paged |= {path} if olive.get(target, limit=1, **query)["next"] else set()
    assert len(paged) >= 14


@pytest.mark.slow
def test_generated_requests_get_no_5xx_only_documented_answers_and_no_scan(olive, store, pipeline, ids):
    import schemathesis  # here, since it takes a second to import

    answered = []
    with serving(store) as url:
        schema = schemathesis.openapi.from_dict(
            json.loads(Caller(store, None).send("GET", "/openapi.json").content)
        )
        checks = schemathesis.checks.CHECKS.get_by_names(
            [
                "not_a_server_error",
                "status_code_conformance",
                "content_type_conformance",
                "response_schema_conformance",
            ]
        )
        operations = [each.ok() for each in schema.get_all_operations()]
        # What is deleted is no longer there to be asked about.
        for operation in sorted(operations, key=lambda each: (each.method == "delete", -len(each.path))):
            modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

            @settings(max_examples=EXAMPLES)
            @given(case=st.one_of(modes), real=st.sampled_from([True, True, False]))
            def ask(case, real):
                if real:
                    aim_at(case, ids)
                headers = {"Authorization": f"Bearer {olive.token}"}
                options = {"allow_redirects": False, "proxies": {"no_proxy": "*"}}
                answered.append(
                    case.call_and_validate(url, headers=headers, checks=checks, **options).status_code
                )

            ask()
    assert {200, 201, 204, 302, 400, 404} <= set(answered)
    assert pipeline.calls["Query"] and not pipeline.calls["Scan"]


def aim_at(case, ids):
    """Random ids would find nothing, and so try little."""
    parts = case.path.split("/")
    for before, part in pairwise(parts):
        if part.startswith("{") and before in ids:
            case.path_parameters[part.strip("{}")] = ids[before]
    if isinstance(case.body, dict):
        for name, kind in (("document_id", "documents"), ("member_id", "members"), ("workflow", "workflows")):
            if name in case.body:
                case.body[name] = ids[kind]
    if isinstance(case.query, dict):
        case.query.pop("cursor", None)


def test_every_model_that_the_document_refers_to_is_in_it(olive):
    reply = olive.send("GET", "/openapi.json")
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', reply.content.decode()))
    assert named and named <= reply.json["components"]["schemas"].keys()
