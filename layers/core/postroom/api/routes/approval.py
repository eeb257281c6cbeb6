"""Why a record waits for approval, and for whom."""

from decimal import Decimal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer
from postroom.payables import approval
from postroom.records import queries


class Excess(Answer):
    amount: Decimal = Field(description="The highest of any revision, in that currency.")
    currency: str
    limit: Decimal
    limit_currency: str = Field(description="An amount in another currency is always above the limit.")


class Approval(Answer):
    excess: Excess | None = Field(description="Null unless the record is awaiting approval.")
    approvers: list[str] = Field(description="The admins and owners who neither uploaded nor corrected it.")


@route("GET", "/records/<id>/approval")
def get_approval(call: Call, id: str) -> Approval:
    """Why it is awaiting approval, and the names of those who can give that"""
    record = queries.get_record(call.store, call.who, id)
    if record.status != "awaiting_approval":
        return Approval(excess=None, approvers=[])
    names = sorted(member.name for member in approval.approvers(call.store, record))
    return Approval(excess=Excess.model_validate(approval.excess_of(record)), approvers=names)
