"""Speech to text, through any server that speaks `/v1/audio/transcriptions`."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from postroom.inference.types import ModelBusy, ModelRefused

URL_VARIABLE = "POSTROOM_TRANSCRIPTION_URL"
MODEL_VARIABLE = "POSTROOM_TRANSCRIPTION_MODEL"
KEY_VARIABLE = "POSTROOM_TRANSCRIPTION_KEY"
DEFAULT_MODEL = "whisper-1"
TIMEOUT_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Speech:
    start: float  # in seconds
    end: float
    text: str


@dataclass(frozen=True)
class Transcriber:
    url: str  # up to /v1
    model: str = DEFAULT_MODEL
    key: Callable[[], str] = str

    @classmethod
    def from_environment(cls, key: Callable[[], str] | None = None) -> Self | None:
        url, model = os.getenv(URL_VARIABLE, "").strip(), os.getenv(MODEL_VARIABLE) or DEFAULT_MODEL
        return cls(url, model, key or (lambda: os.getenv(KEY_VARIABLE, ""))) if url else None

    def transcribe(self, recording: bytes, format: str) -> list[Speech]:
        import urllib3

        key = self.key()
        try:
            reply = urllib3.request(
                "POST",
                f"{self.url.rstrip('/').removesuffix('/v1')}/v1/audio/transcriptions",
                # Servers tell the format by the file's name.
                fields={
                    "model": self.model,
                    "response_format": "verbose_json",
                    "file": (f"recording.{format}", recording),
                },
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=TIMEOUT_SECONDS,
                retries=False,
            )
        except urllib3.exceptions.HTTPError:
            raise ModelBusy("the transcription server cannot be reached") from None
        if reply.status != 200:
            failure = ModelBusy if reply.status in (408, 429) or reply.status >= 500 else ModelRefused
            raise failure(f"the transcription server answered {reply.status}")
        try:
            segments = json.loads(reply.data)["segments"]
            return [
                Speech(float(each["start"]), float(each["end"]), each["text"].strip()) for each in segments
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelRefused(f"{self.model} gave no timed segments; use a model that gives them") from None
