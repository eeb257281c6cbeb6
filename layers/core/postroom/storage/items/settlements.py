"""What a record's row keeps of the money that has moved for it."""

from decimal import Decimal
from typing import Literal, NotRequired, TypedDict


class Settlement(TypedDict):
    """How a record was paid."""

    day: str
    source: Literal["statement", "admin", "set_off"]  # the last: by credit notes, or as one, with no money
    amount: Decimal
    discount: Decimal
    credits: dict[str, Decimal]  # what it used of each credit note, by `ref`
    line_id: NotRequired[str]
    end_to_end_id: NotRequired[str]  # that line's, by which a direct debit's return is known
    whole_file: NotRequired[bool]  # the line or the word was for all of its payment file
    format: NotRequired[str]  # of that line's statement
    outside_file: NotRequired[bool]  # it seems not to be the transfer that its payment file has
    member_id: NotRequired[str]


class Return(TypedDict):
    """Money that came back."""

    day: str
    line_id: str  # empty if an admin says that the bank refused the transfer
    reason: str
    undone: Settlement | None  # None if the debit was not known


class Application(TypedDict):
    """What a paid invoice has used of a credit note, or what was refunded of it."""

    day: str
    amount: Decimal
    payment_id: str | None  # with one, the amount is a part of that payment's `set_off`


class FurtherDebit(TypedDict):
    day: str
    is_certain: bool  # it has the reference, party and amount of the payment, so one return undoes just one


class PartPayment(TypedDict):
    day: str
    amount: Decimal  # negative if it came back
