"""Single values out of extracted fields, whose schema may be a user's own."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

Fields = Mapping[str, Any]


def number_in(fields: Fields, name: str) -> Decimal | None:
    value = fields.get(name)
    return Decimal(value) if isinstance(value, int | Decimal) and not isinstance(value, bool) else None


def text_in(fields: Fields, name: str) -> str:
    """The field as text; empty if it is absent, or is neither a string nor a whole number."""
    value = fields.get(name)
    return str(value).strip() if isinstance(value, str | int) else ""


def day_in(text: str) -> date | None:
    """The day that an ISO date names, unless it is none or centuries off."""
    with suppress(ValueError):
        if 1900 <= (day := date.fromisoformat(text)).year < 3000:
            return day
    return None


def folded(text: str) -> str:
    """The text without case, accents and punctuation, for comparing names."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.sub(r"[\W_]+", " ", plain.replace(".", "")).split())
