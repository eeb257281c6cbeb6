"""Amazon's Titan and Cohere's embedding models, on Bedrock."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from postroom.inference.embedder import Vector, unit
from postroom.inference.models import BEDROCK
from postroom.inference.types import ModelBusy, ModelRefused, NoModel

COHERE_BATCH, COHERE_CHARACTERS, TITAN_CHARACTERS = 96, 2_048, 8_000
AT_ONCE = 4
TIMEOUT_SECONDS = 20


class BedrockEmbedder:
    def __init__(self, name: str, *, retrying: bool) -> None:
        self.identity, self._id = name, name.removeprefix(BEDROCK)
        if "titan-embed-text" not in name and "cohere.embed" not in name:
            raise NoModel(f"{name} is neither amazon.titan-embed-text… nor cohere.embed…")
        self.texts_a_request = 1 if "titan" in self._id else COHERE_BATCH
        self._tries = 4 if retrying else 1

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        texts = [text.strip() or "." for text in texts]  # both refuse an empty one
        client = self._client
        if "titan" in self._id:
            with ThreadPoolExecutor(AT_ONCE) as pool:
                replies = pool.map(
                    lambda text: self._ask(client, {"inputText": text[:TITAN_CHARACTERS]}), texts
                )
                return [unit(reply["embedding"]) for reply in replies]
        asked = {"input_type": "search_query" if query else "search_document", "embedding_types": ["float"]}
        vectors = []
        for start in range(0, len(texts), COHERE_BATCH):
            batch = [text[:COHERE_CHARACTERS] for text in texts[start : start + COHERE_BATCH]]
            vectors += self._ask(client, asked | {"texts": batch})["embeddings"]["float"]
        return list(map(unit, vectors))

    def _ask(self, client: Any, body: dict[str, Any]) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

        try:
            return json.load(client.invoke_model(modelId=self._id, body=json.dumps(body))["body"])
        except NoCredentialsError:
            raise NoModel(f"{self.identity} needs AWS credentials") from None
        except BotoCoreError as error:
            raise ModelBusy(f"Bedrock could not be reached: {type(error).__name__}") from None
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            code = error.response["Error"]["Code"]
            failure = ModelBusy if status in (408, 429) or status >= 500 else ModelRefused
            raise failure(f"Bedrock answered {code} for {self._id}") from None

    @cached_property
    def _client(self) -> Any:
        import boto3
        from botocore.config import Config
        from botocore.exceptions import NoRegionError

        try:
            config = Config(
                retries={"mode": "standard", "total_max_attempts": self._tries},
                connect_timeout=TIMEOUT_SECONDS,
                read_timeout=TIMEOUT_SECONDS,
            )
            return boto3.Session().client("bedrock-runtime", config=config)
        except NoRegionError:
            raise NoModel(f"{self.identity} needs a region") from None
