"""The shapes that many routes share."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, WithJsonSchema

T = TypeVar("T")


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("expected a time between 1970 and 9998")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Role = Literal["owner", "admin", "member", "auditor", "viewer"]
Visibility = Literal["private", "team", "shared"]
Capability = Literal["view", "edit", "manage"]
RunStatus = Literal["queued", "running", "succeeded", "refused", "failed", "cancelled"]

Id = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Key = Annotated[str, StringConstraints(max_length=1024)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Address = Annotated[str, StringConstraints(min_length=1, max_length=500)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Count = Annotated[int, Field(ge=0, le=10**15, strict=True)]
Dollars = Annotated[Decimal, Field(ge=0, le=10**9), WithJsonSchema({"type": "number", "minimum": 0})]


class Request(BaseModel):
    """A misspelt field is refused: ignoring `visibilty` would show a private document to the team."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class Answer(BaseModel):
    # Pydantic would document a Decimal as a string only, and we write it as a number.
    model_config = ConfigDict(from_attributes=True, defer_build=True, json_schema_mode_override="validation")


class Page(Answer, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The `cursor` of the next page. A short or empty page can have one.")


class Error(Answer):
    code: str
    message: str
