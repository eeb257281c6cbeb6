"""What a bank's statement says, in whichever format it came."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True, slots=True)
class Line:
    """One movement of money. What the bank does not say is empty."""

    day: str  # of booking
    amount: Decimal  # negative if it left the account
    currency: str
    name: str = ""  # these two are the other party's
    iban: str = ""
    text: str = ""  # the references and words that came with it
    end_to_end_id: str = ""
    file_ids: tuple[str, ...] = ()  # the message's and the batch's id, of the file that ordered it
    count: int = 0  # of the transfers that it stands for, if it is a batch's one line
    bank_ref: str = ""
    is_return: bool = False  # it undoes an earlier movement
    return_reason: str = ""
    instructed: tuple[Decimal, str] | None = None  # the unsigned amount and currency before a change or a fee


@dataclass(frozen=True, slots=True)
class Entry:
    """One booking. It has several lines if the bank lists a batch's transfers, and they add up to it."""

    lines: tuple[Line, ...]
    is_booked: bool = True


@dataclass(frozen=True, slots=True)
class Statement:
    format: Literal["camt.052", "camt.053", "camt.054", "MT940"]
    account: str  # an IBAN, or what the bank gives in its place
    entries: tuple[Entry, ...]
    first_day: str = ""  # these two span the days of which it lists every booking
    last_day: str = ""
    warnings: tuple[str, ...] = ()
