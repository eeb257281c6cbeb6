"""Calling another of the stack's functions, for work that needs its layers or its rights."""

import json
from collections.abc import Mapping
from typing import Any

from postroom.errors import PostroomError
from postroom.storage.store import Store


class FunctionFailed(PostroomError):
    code = "function_failed"


def call(store: Store, function: str, event: Mapping[str, Any]) -> Any:
    reply = _invoke(store, function, event, "RequestResponse")
    answer = json.loads(reply["Payload"].read() or "null")
    if reply.get("FunctionError"):
        raise FunctionFailed(f"the {function} function failed with {answer.get('errorMessage')}")
    return answer


def send(store: Store, function: str, event: Mapping[str, Any]) -> None:
    """Invokes the function without waiting. Lambda tries twice more if it fails."""
    _invoke(store, function, event, "Event")


def _invoke(store: Store, function: str, event: Mapping[str, Any], how: str) -> Any:
    # A stack's functions and state machines begin alike.
    name = store.state_machine_prefix.rpartition(":")[2] + function
    return store.client("lambda").invoke(FunctionName=name, InvocationType=how, Payload=json.dumps(event))
