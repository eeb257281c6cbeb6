"""One request through the anthropic SDK, and what its failure means. The SDK takes a second to import."""

import os
import random
import re
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from postroom.errors import PostroomError
from postroom.inference.models import Endpoint, Model
from postroom.inference.types import (
    ModelBusy,
    ModelRefused,
    NoModel,
    RateLimited,
    ReplyCutShort,
    SchemaRefused,
    SpendCapReached,
)
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from anthropic import Anthropic, AnthropicBedrock, AnthropicBedrockMantle, APIStatusError
    from anthropic.types import Message

    Client = Anthropic | AnthropicBedrock | AnthropicBedrockMantle

# Two attempts fit in one Lambda. The SDK's own retries would not, so the engine retries instead.
TIMEOUT_SECONDS = 400
# How long one request waits out `retry-after`. Past that the engine waits, which holds no Lambda.
PATIENCE_SECONDS = 90

# Besides any 402. The first is the code of a tier's or a contract's limit, and the last two are Bedrock's.
_NO_MORE_SPENDING = lazy_pattern(
    "spend_limit_reached|reached your specified .*usage limits|credit balance is too low"
    "|INVALID_PAYMENT_INSTRUMENT|too many tokens per day",
    re.IGNORECASE,
)
_TOO_LONG = lazy_pattern("(prompt|input) is too long", re.IGNORECASE)
_ABOUT_THE_SCHEMA = lazy_pattern(
    "schema|grammar|output_config|output.format|structured output", re.IGNORECASE
)


class Pace:
    """When each model may be asked again. Threads share it, so that one's `retry-after` holds back the rest."""

    def __init__(self) -> None:
        self._not_before: dict[str, float] = {}

    def send(self, model: Model, client: "Client", request: dict[str, Any]) -> "Message":
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            if (wait := self._not_before.get(model.name, 0) - time.monotonic()) > 0:
                if time.monotonic() + wait > deadline:
                    raise RateLimited(f"the model's rate limit is reached, for {wait:.0f} more seconds")
                # Those who were told the same moment must not all come back at it.
                time.sleep(wait * random.uniform(1, 1.3))
            try:
                return _send(model, client, request)
            except ModelBusy as busy:
                if not busy.retry_after:
                    raise
                self._not_before[model.name] = time.monotonic() + busy.retry_after
                if time.monotonic() + busy.retry_after > deadline:
                    raise


@lru_cache(maxsize=4)
def connect(endpoint: Endpoint, key: str | None, base_url: str | None) -> "Client":
    import anthropic

    options: dict[str, Any] = {"base_url": base_url, "max_retries": 0, "timeout": TIMEOUT_SECONDS}
    if endpoint == "anthropic":
        return anthropic.Anthropic(api_key=key, **options)
    kind = anthropic.AnthropicBedrock if endpoint == "bedrock-runtime" else anthropic.AnthropicBedrockMantle
    try:
        return kind(**options)
    except (ValueError, anthropic.AnthropicError) as error:
        raise NoModel(f"Bedrock cannot be called: {error}") from None


# A forked worker must not share its parent's connections.
os.register_at_fork(after_in_child=connect.cache_clear)


def _send(model: Model, client: "Client", request: dict[str, Any]) -> "Message":
    import anthropic

    try:
        message: Message = client.messages.create(**request)
    except anthropic.APIConnectionError as error:
        raise ModelBusy(f"the model could not be reached: {error}") from None
    except anthropic.APIStatusError as error:
        raise _meaning(model, error) from None
    except (TypeError, RuntimeError) as error:
        # The SDK's ways of saying that it found no credentials.
        if "authentication" in str(error):
            raise NoModel("the model has no key") from None
        if "AWS credentials" in str(error):
            raise NoModel("Bedrock needs AWS credentials") from None
        raise
    if not isinstance(message, anthropic.types.Message):
        raise ModelRefused("what answered is not a Messages API: check the model's address")
    return message


def _meaning(model: Model, error: "APIStatusError") -> PostroomError:
    status, whole = error.status_code, error.message
    # bedrock-runtime's errors have a shape of their own.
    said = error.api_message or (error.body.get("message") if isinstance(error.body, dict) else None)
    cause = f"the model answered {status}: {str(said or whole)[:500].rstrip('.')}"
    if status == 402 or _NO_MORE_SPENDING.search(whole):
        return SpendCapReached(f"the provider's spend cap is reached, or its bill is unpaid; {cause}")
    if status in (408, 409, 429) or status >= 500:
        stated = error.response.headers.get("retry-after", "")
        seconds = float(stated) if re.fullmatch(r"\d+(\.\d+)?", stated) else 0
        return (RateLimited if status == 429 else ModelBusy)(cause, retry_after=seconds)
    if status == 413 or _TOO_LONG.search(whole):
        return ReplyCutShort(cause)
    if status == 400 and _ABOUT_THE_SCHEMA.search(whole):
        return SchemaRefused(cause)
    remedy = _remedy(model, status)
    return ModelRefused(f"{cause}; {remedy}" if remedy else cause)


def _remedy(model: Model, status: int) -> str | None:
    if model.endpoint == "anthropic":
        return {
            401: "check the API key",
            403: f"let the key's workspace use {model.id}",
            404: f"check the model's id, {model.id}",
        }.get(status)
    return {
        401: "check the AWS credentials",
        403: f"check the rights to {model.endpoint}, and that the account has subscribed to {model.id}",
        404: f"check that {model.id} is offered in this region, and that the first-use form is sent",
    }.get(status)
