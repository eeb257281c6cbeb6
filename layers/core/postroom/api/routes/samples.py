"""What a kind is made from: pointing at a sample's values, and trying the kind on it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Request
from postroom.catalogue import lookups, texts
from postroom.errors import NotFound
from postroom.kinds import trials
from postroom.kinds.drafts import KindDraft
from postroom.kinds.fields import FieldType

Edge = Annotated[float, Field(allow_inf_nan=False)]


class Pointing(Request):
    page: Annotated[int, Field(ge=1)] | None = None
    box: Annotated[list[Edge], Field(min_length=4, max_length=4)] | None = Field(
        None, description="Left, top, right and bottom, as a page's words have them."
    )
    quote: str = Field("", max_length=2000, description="Instead of a box: a value or a label, as printed.")


class SuggestedColumn(Answer):
    value: str = Field(description="As it is printed.")
    label: str = Field(description="Empty if it has none.")
    type: FieldType


class SuggestedField(SuggestedColumn):
    columns: list[SuggestedColumn] = Field(description="If the place is in a table.")


class NewTrial(KindDraft):
    kind_id: Id | None = Field(None, description="The kind that the draft edits.")


class TriedValue(Answer):
    name: str
    required: bool
    value: Any = Field(description="Null if it was not found.")
    place: dict[str, Any] | None = Field(description="Where it stands, as in a document's evidence.")
    notes: list[str] = Field(description="Why it was not found, or what is doubtful.")


class KindTrial(Answer):
    id: str
    status: Literal["reading", "read", "held", "failed"] = Field(
        "reading", description="`held` if the document would wait for a person."
    )
    reader: str | None = None
    tokens: int = 0
    json_schema: dict[str, Any] | None = Field(None, description="What the draft would be saved as.")
    values: list[TriedValue] = []
    notes: list[str] = Field([], description="What concerns no one field.")


@route("POST", "/documents/<id>/suggestions")
def suggest_field(call: Call, id: str, body: Pointing) -> SuggestedField:
    """The value at a place in a document, with its label and type

    Nothing is stored. A 404 says that nothing is printed there.
    """
    from postroom.invoices.pointing import pointed_at

    document = lookups.get_document(call.store, call.who, id)
    text = texts.text_of(call.store, document, str(document.version_id))
    if not (pointed := pointed_at(text, body.page, body.box, body.quote)):
        raise NotFound(
            f"“{body.quote[:100]}” is not in the document" if body.quote else "nothing is printed there"
        )
    return SuggestedField.model_validate(pointed)


@route("POST", "/documents/<id>/trials", 201)
def begin_trial(call: Call, id: str, body: NewTrial) -> KindTrial:
    """Read a document as a kind that is not saved yet

    It leaves no run, record, output or lesson. A model's tokens count against the budget.
    """
    return KindTrial(id=trials.begin(call.store, call.who, id, body.kind_id, body))


@route("GET", "/documents/<id>/trials/<trial_id>")
def get_trial(call: Call, id: str, trial_id: str) -> KindTrial:
    """What a trial read, field by field; ask again while it is `reading`"""
    return KindTrial(id=trial_id, **trials.result_of(call.store, call.who, id, trial_id))
