import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from types import SimpleNamespace

import pytest

from postroom.errors import Rejected
from postroom.inference import (
    Image,
    Inference,
    ModelBusy,
    ModelRefused,
    NoModel,
    RateLimited,
    ReplyCutShort,
    SpendCapReached,
    Usage,
    provider,
)
from postroom.inference.prices import price_of
from tests.scripted_model import HttpError, Stopped, Unenforced

SCHEMA = {"type": "object", "properties": {"total": {"type": ["number", "null"]}}}


class Tally:
    usage = Usage()

    def admit(self):
        pass

    def record(self, model, usage):
        self.usage += usage


def test_nothing_is_sent_without_a_model(model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "scripted")
    with pytest.raises(NoModel, match="no model configured"):
        Inference.from_environment().complete("Say hello.", "hello")
    assert model.requests == []


def test_a_structured_reply_keeps_its_decimals_and_the_instructions_are_cached(model):
    model.script('{"total": 0.10}')
    assert model.inference.structured("Read.", "Total 0.10", SCHEMA) == {"total": Decimal("0.10")}
    (request,) = model.requests
    assert request["output_config"]["format"]["schema"]["properties"].keys() == {"total"}
    assert request["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert '"total"' in request["system"][0]["text"]


def test_a_reply_that_is_not_json_is_rejected_and_kept(model):
    model.script(Unenforced("I am sorry"))
    with pytest.raises(Rejected, match="not JSON") as caught:
        model.inference.structured("Read.", "Total", SCHEMA)
    assert caught.value.answer == "I am sorry"


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (HttpError(403), ModelRefused, "403"),
        (HttpError(429), ModelBusy, "429"),
        (HttpError(529), ModelBusy, "529"),
        (HttpError(401), ModelRefused, "check the API key"),
        (HttpError(429, code="enforced_spend_limit_reached"), SpendCapReached, "spend cap"),
        (HttpError(429, code="contract_spend_limit_reached", retry_after=1), SpendCapReached, "spend cap"),
        (HttpError(400, "You have reached your specified API usage limits."), SpendCapReached, "400"),
        (
            HttpError(400, "You have reached your specified workspace API usage limits"),
            SpendCapReached,
            "400",
        ),
        (HttpError(400, "Your credit balance is too low to access the API"), SpendCapReached, "credit"),
        (HttpError(402), SpendCapReached, "402"),
        (HttpError(403, "Model access is denied due to INVALID_PAYMENT_INSTRUMENT"), SpendCapReached, "403"),
        (HttpError(429, "Too many tokens per day, please wait"), SpendCapReached, "per day"),
        (HttpError(400, "Input is too long for requested model."), ReplyCutShort, "too long"),
        (Stopped("max_tokens", "{"), ReplyCutShort, "max_tokens"),
        (Stopped("refusal"), ModelRefused, "refusal"),
        (Stopped("schema_enforcement_failed"), ModelRefused, "schema_enforcement_failed"),
    ],
)
def test_what_is_not_an_answer_is_named_and_the_sdk_does_not_retry(model, reply, error, words):
    model.script(reply)
    with pytest.raises(error, match=words):
        model.inference.complete("Read.", "Total")
    assert len(model.requests) == 1


def test_a_reply_cut_short_is_still_metered(model):
    model.script(Stopped("max_tokens"))
    tally = Tally()
    with pytest.raises(ReplyCutShort):
        model.inference.metered(tally).complete("Read.", "Total")
    assert tally.usage == Usage(1, 100, 20)


def test_a_profile_names_another_model(configured_model, monkeypatch):
    monkeypatch.setenv("POSTROOM_MODEL_CAREFUL", "claude-opus-5")
    configured_model.script("a cat")
    inference = Inference.from_environment()
    assert inference.describe(Image(b"png", "image/png"), profile="careful") == "a cat"
    assert configured_model.requests[0]["model"] == "claude-opus-5"
    with pytest.raises(NoModel, match="for the profile 'fast'"):
        inference.complete("Read.", "Total", profile="fast")


@pytest.fixture
def aws(monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "REGION": "us-east-1"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)


@pytest.mark.parametrize(
    ("name", "path", "thinks"),
    [
        ("claude-haiku-4-5-20251001", "/v1/messages", False),
        ("claude-opus-4-8", "/v1/messages", False),
        ("claude-opus-5-5", "/v1/messages", True),
        ("bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0", "/invoke", False),
        ("bedrock:global.anthropic.claude-opus-4-6-v1", "/invoke", False),
        ("bedrock:us.anthropic.claude-sonnet-4-6", "/invoke", False),
        ("bedrock:global.anthropic.claude-sonnet-5", "/invoke", True),
        ("bedrock:anthropic.claude-haiku-4-5", "/v1/messages", False),
        ("bedrock:anthropic.claude-haiku-5-5", "/v1/messages", True),
    ],
)
def test_each_model_is_asked_where_and_how_it_is_served_and_has_a_price(model, aws, name, path, thinks):
    model.script({"total": 1})
    inference = Inference({"": name}, lambda: "scripted", model.url)
    assert inference.structured("Read.", "Total 1", SCHEMA, max_tokens=50) == {"total": 1}
    (request,) = model.requests
    assert (request["path"].endswith(path), model.refusals) == (True, [])
    assert ("aws4_request" in request["key"]) == name.startswith("bedrock:")
    assert request["max_tokens"] == (4_050 if thinks else 50)
    assert request["output_config"].get("effort") == ("low" if thinks else None)
    assert price_of(name)


def test_a_later_model_does_not_borrow_an_earlier_ones_price():
    assert (price_of("claude-opus-5").input, price_of("claude-opus-5-5").input) == (5, 4)
    assert price_of("claude-opus-5-9") is None


def record(**properties):
    return {"type": "object", "properties": properties}


TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "data"),
    [
        (record(**dict.fromkeys("abcdefghijk", TEXT)), {"k": "x"}),
        (record(a={"type": "object", "additionalProperties": TEXT}), {"a": {"any": "x"}}),
        (record(a={"type": "object", "patternProperties": {"^n": TEXT}}), {"a": {"n1": "x"}}),
        (record(a={"type": "object"}), {"a": {"any": "x"}}),
        (record(a=TEXT) | {"additionalProperties": True}, {"a": "x", "b": "y"}),
        (record(a=TEXT) | {"anyOf": [record(b=TEXT)]}, {"a": "x", "b": "y"}),
        (record(a=TEXT) | {"if": record(), "then": record(b=TEXT)}, {"a": "x", "b": "y"}),
        ({"$ref": "#/$defs/n", "$defs": {"n": record(a={"$ref": "#/$defs/n"})}}, {"a": {"a": {}}}),
        (record(a=True, b={"enum": [[1]]}), {"a": 1, "b": [1]}),
    ],
    ids=["large", "map", "patterns", "free", "open", "anyOf", "if", "recursive", "untyped"],
)
def test_a_schema_beyond_structured_output_is_only_stated(model, schema, data):
    model.script(data)
    assert model.inference.structured("Read.", "Text", schema) == data
    assert (formats(model), model.refusals) == ([False], [])


def test_a_small_schema_is_enforced_through_its_references(model):
    model.script({"a": [{"b": "x", "stray": 1}]})
    schema = record(a={"type": "array", "items": {"$ref": "#/$defs/n"}}) | {"$defs": {"n": record(b=TEXT)}}
    assert model.inference.structured("Read.", "Text", schema) == {"a": [{"b": "x"}]}


def test_the_scripted_server_refuses_what_the_provider_does(model, aws, monkeypatch):
    monkeypatch.setattr("postroom.inference.structured_output._is_safe", lambda _: True)
    monkeypatch.setattr("postroom.inference.models.FIRST_BEDROCK_VERSION", "2026-10-21")
    model.script({"a": {"any": "x"}})
    assert model.inference.structured("Read.", "Text", record(a={"type": "object"})) == {"a": {}}
    model.inference.structured("Read.", "Text", record(**dict.fromkeys("abcdefghijk", TEXT)))
    assert model.refusals == ["Schema is too complex for compilation."]
    old = Inference({"": "bedrock:us.anthropic.claude-sonnet-4-6"}, base_url=model.url)
    with pytest.raises(ModelRefused, match="Invalid API version"):
        old.complete("Greet.", "hi")


def formats(model):
    return ["format" in request["output_config"] for request in model.requests]


@pytest.mark.parametrize("said", ["Schema is too complex for compilation.", "Grammar compilation timed out."])
def test_a_refused_schema_is_left_out_from_then_on(model, said):
    model.script(HttpError(400, said), {"total": 1})
    for inference in (model.inference, Inference(model.inference.models, lambda: "scripted", model.url)):
        assert inference.structured("Read.", "Total 1", SCHEMA | {"title": said}) == {"total": 1}
    assert formats(model) == [True, False, False]


@pytest.mark.parametrize(("failures", "asked"), [(1, [True, True]), (2, [True, True, False])])
def test_failed_enforcement_is_asked_again_and_then_done_without(model, failures, asked):
    model.script(*[Stopped("schema_enforcement_failed")] * failures, {"total": 1})
    tally = Tally()
    assert model.inference.metered(tally).structured("Read.", "Total 1", SCHEMA) == {"total": 1}
    assert (formats(model), tally.usage.calls) == (asked, len(asked))


@pytest.mark.parametrize(
    "reply", ['```\n{"total": 1}\n```', 'Here it is:\n```json\n{"total": 1}\n```\nDone.']
)
def test_json_in_a_code_block_is_taken(model, reply):
    model.script(Unenforced(reply))
    assert model.inference.structured("Read.", "Total 1", SCHEMA) == {"total": 1}


@pytest.fixture
def slept(monkeypatch):
    """The client's clock, which moves only when it sleeps."""
    waits = []
    monkeypatch.setattr(provider, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: sum(waits)))
    return waits


def test_retry_after_is_waited_out_with_jitter(model, slept):
    model.script(*[HttpError(429, retry_after=10)] * 3, "hello")
    assert model.inference.complete("Greet.", "hi") == "hello"
    assert len(set(slept)) == 3
    assert all(10 <= wait <= 13 for wait in slept)


def test_a_long_retry_after_is_left_to_the_engine_and_nothing_is_sent_before_it_ends(model, slept):
    model.script(HttpError(429, retry_after=3600))
    for _ in range(2):
        with pytest.raises(RateLimited):
            model.inference.complete("Greet.", "hi")
    assert (slept, len(model.requests)) == ([], 1)


def test_many_requests_at_once_all_pass_a_low_rate_limit(model):
    served = []

    def five_at_a_time(_):
        if len(served) >= 5 and time.monotonic() - served[-5] < 0.1:
            return HttpError(429, retry_after=0.1)
        served.append(time.monotonic())
        return "hello"

    model.script(five_at_a_time)
    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(lambda _: model.inference.complete("Greet.", "hi"), range(30))) == {"hello"}
