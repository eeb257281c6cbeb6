from decimal import Decimal

import pytest

from postroom.errors import Rejected
from postroom.inference import (
    Image,
    Inference,
    ModelBusy,
    ModelRefused,
    NoModel,
    ReplyCutShort,
    SpendCapReached,
    Usage,
)
from tests.scripted_model import HttpError, Stopped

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
    model.script("I am sorry")
    with pytest.raises(Rejected, match="not JSON") as caught:
        model.inference.structured("Read.", "Total", SCHEMA)
    assert caught.value.answer == "I am sorry"


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (HttpError(403), ModelRefused, "403"),
        (HttpError(429), ModelBusy, "429"),
        (HttpError(529), ModelBusy, "529"),
        (HttpError(429, "enforced_spend_limit_reached"), SpendCapReached, "spend cap"),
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
    with pytest.raises(NoModel, match="POSTROOM_MODEL_FAST"):
        inference.complete("Read.", "Total", profile="fast")


def test_bedrock_needs_no_key(model, monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "REGION": "us-east-1"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    model.script("hello")
    assert Inference({"": "bedrock:some-model"}, base_url=model.url).complete("Greet.", "hi") == "hello"
    assert model.requests[0]["path"] == "/model/some-model/invoke"
    assert "/bedrock/aws4_request" in model.requests[0]["key"]
