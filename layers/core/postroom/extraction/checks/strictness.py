"""Who gave an answer, and how strictly it is to be judged."""

from dataclasses import dataclass
from typing import Literal

Reader = Literal["einvoice", "model", "builtin", "own", "asserted"]
CheckName = Literal["schema", "sums", "grounding", "rows"]
EVERY_CHECK: tuple[CheckName, ...] = ("schema", "sums", "grounding", "rows")


@dataclass(frozen=True, slots=True)
class Standards:
    grounding: Literal["refuse", "warn", "off"] = "refuse"
    require_operands: bool = True
    locale: str | None = None
