"""What a model's name says of where it is served and how it must be asked."""

import re
from dataclasses import dataclass
from typing import Any, Literal

BEDROCK = "bedrock:"
# The SDK sends a newer version, which Bedrock may refuse for models up to 4.6.
FIRST_BEDROCK_VERSION = "bedrock-2023-05-31"
# Thinking counts against `max_tokens`, so it gets this much on top of the answer's room.
THINKING_TOKENS = 4_000

Endpoint = Literal["anthropic", "bedrock-runtime", "bedrock-mantle"]


@dataclass(frozen=True, slots=True)
class Model:
    name: str  # as configured

    @property
    def id(self) -> str:
        return self.name.removeprefix(BEDROCK)

    @property
    def generation(self) -> tuple[int, int]:
        """The Claude version, or (0, 0) if the name has none, as in a profile's ARN or another maker's model."""
        found = re.search(r"claude-(?:[a-z]+-)?(\d{1,2})(?!\d)(?:-(\d{1,2})(?!\d))?", self.id)
        return (int(found[1]), int(found[2] or 0)) if found else (0, 0)

    @property
    def endpoint(self) -> Endpoint:
        """The API that serves the model. Profiles, ARNs, versioned ids and Sonnet 4.6 need bedrock-runtime."""
        if not self.name.startswith(BEDROCK):
            return "anthropic"
        plain = self.id.startswith("anthropic.") and not re.search(r"-v\d", self.id)
        return "bedrock-mantle" if plain and self.generation != (4, 6) else "bedrock-runtime"

    @property
    def thinking_tokens(self) -> int:
        """The tokens to add for thinking. From generation 5 models think by default, and some cannot stop."""
        return THINKING_TOKENS if self.generation >= (5, 0) else 0

    def parameters(self, answer_tokens: int) -> dict[str, Any]:
        parameters: dict[str, Any] = {"model": self.id, "max_tokens": answer_tokens + self.thinking_tokens}
        if self.thinking_tokens:
            # Copying and translating need little thought, and this is the least that all of them accept.
            parameters |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}
        if self.endpoint == "bedrock-runtime" and self.generation <= (4, 6):
            parameters["extra_body"] = {"anthropic_version": FIRST_BEDROCK_VERSION}
        return parameters
