"""A kind as a person describes it, with no JSON Schema."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from postroom.kinds.fields import FieldType

MAX_FIELDS = 200

Part = Literal["party", "number", "date", "amount"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class ColumnDraft(_Strict):
    name: str = Field(min_length=1, max_length=200, description="Its key in a record's data.")
    title: Words
    type: FieldType = "text"
    labels: list[Words] | None = Field(
        None,
        max_length=100,
        description="What documents print beside it, besides its title. An empty list says that they print nothing.",
    )
    required: bool = False


class FieldDraft(ColumnDraft):
    columns: list[ColumnDraft] = Field([], max_length=MAX_FIELDS, description="Of a `list`.")


class KindDraft(_Strict):
    name: Words
    fields: list[FieldDraft] = Field(max_length=MAX_FIELDS, description="One that is left out is removed.")
    roles: dict[Part, str] = Field({}, description="The `name` of the field that is each part.")
    folder: str | None = Field(
        None, max_length=1000, description="Null leaves it as it is, or makes no trigger."
    )
    template: str | None = Field(
        None, max_length=1024, description="Empty for none; null leaves it as it is."
    )
    languages: list[str] | None = Field(None, description="Null leaves them as they are.")
    uses_model: bool | None = Field(
        None, description="False reads by labels alone, even where a model is set up."
    )
