"""Titan's embeddings on a loopback port, as strict about its request and its quota as Bedrock is."""

import json
import threading
import time
from contextlib import contextmanager

from tests.scripted_json import json_server
from tests.small_embedder import TOPICS

MODEL = "amazon.titan-embed-text-v2:0"


class Titan:
    def __init__(self, clock):
        self.quota, self.refused = 60, set()  # requests in any minute; words that it answers with a 400
        self.embedded, self.throttled = [], 0
        self.is_answering = threading.Event()
        self.is_answering.set()
        self._clock, self._times = clock, []

    def answer(self, path, headers, body):
        self.is_answering.wait()
        if "/bedrock/aws4_request" not in headers["Authorization"]:
            return 403, {"__type": "AccessDeniedException"}
        words = (text := json.loads(body).get("inputText", "")).lower().split()
        if path != f"/model/{MODEL.replace(':', '%3A')}/invoke" or not words or self.refused & set(words):
            return 400, {"__type": "ValidationException"}
        if sum(at > self._clock() - 60 for at in self._times) >= self.quota:
            self.throttled += 1
            return 429, {"__type": "ThrottlingException", "message": "Too many requests"}
        self._times.append(self._clock())
        self.embedded.append(text)
        return 200, {"embedding": [sum(word in topic.split() for word in words) for topic in TOPICS]}


@contextmanager
def titan_server(clock=time.monotonic):
    """Its `environment` points a function at it."""
    titan = Titan(clock)
    with json_server(titan.answer) as url:
        titan.environment = {
            "POSTROOM_EMBEDDING_MODEL": f"bedrock:{MODEL}",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": url,
        }
        try:
            yield titan
        finally:
            titan.is_answering.set()
