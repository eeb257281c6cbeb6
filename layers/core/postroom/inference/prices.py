"""What tokens cost. Prices are data: `POSTROOM_PRICES` holds JSON that adds to the shipped table or replaces rows."""

import os
import re
from decimal import Decimal
from importlib.resources import files

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from postroom.errors import InvalidInput


class Price(BaseModel):
    """Dollars for a million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)

    def of(self, input_tokens: int, output_tokens: int) -> Decimal:
        return (self.input * input_tokens + self.output * output_tokens) / 1_000_000


def configured_prices() -> dict[str, Price]:
    table = TypeAdapter(dict[str, Price])
    shipped = table.validate_json(files(__package__).joinpath("prices.json").read_bytes())
    try:
        return shipped | table.validate_json(os.environ.get("POSTROOM_PRICES") or "{}")
    except ValidationError:
        example = '{"MODEL": {"input": 3, "output": 15}}'
        raise InvalidInput(
            f"the prices of models must be JSON such as {example}, in dollars a million tokens"
        ) from None


def price_of(model: str) -> Price | None:
    """A model's price, by the longest listed name that its id contains, so dated and Bedrock ids match too."""
    prices = configured_prices()
    names = [name for name in prices if re.search(rf"{re.escape(name)}(?!-?\d{{1,2}}\b)", model)]
    return prices[max(names, key=len)] if names else None
