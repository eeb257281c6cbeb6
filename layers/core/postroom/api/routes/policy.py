"""The team's policy."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Label, Name, Request
from postroom.invoices.identity import checked_bic, checked_country, checked_iban
from postroom.operations import sweeper
from postroom.teams import policy

Currency = Annotated[
    str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^\s*[A-Za-z]{3}\s*$")
]


class Company(Request):
    name: Label | None = Field(None, description="With it, invoices to others are flagged.")
    other_names: list[Name] | None = Field(
        None, max_length=50, description="Others that invoices may address."
    )
    vat_id: Label | None = None
    iban: Annotated[Label, AfterValidator(checked_iban)] | None = Field(
        None, description="What it pays from."
    )
    bic: Annotated[Label, AfterValidator(checked_bic)] | None = None
    street: Label | None = Field(
        None, description="With its number. A transfer beyond the EEA carries the address."
    )
    postcode: Label | None = None
    town: Label | None = None
    country: Annotated[Label, AfterValidator(checked_country)] | None = Field(
        None, description="Such as `DE`."
    )


def _checked_day(text: str) -> str:
    try:
        return f"{date.fromisoformat(f'2001-{text}'):%m-%d}"  # not a leap year
    except ValueError:
        raise ValueError("expected a month and a day, such as 07-01") from None


class Ledger(Request):
    consultant_number: int | None = Field(None, ge=1001, le=9_999_999, description="DATEV's Beraternummer.")
    client_number: int | None = Field(None, ge=1, le=99_999, description="DATEV's Mandantennummer.")
    fiscal_year_start: Annotated[Label, AfterValidator(_checked_day)] | None = Field(
        None, description="As MM-DD; by default `01-01`."
    )
    account_length: int | None = Field(None, ge=4, le=8, description="DATEV's Sachkontenlänge.")
    tracking_category: Label | None = Field(
        None, description="Xero's, for cost centres; by default `Cost centre`."
    )


class PolicyChange(Request):
    company: Company | None = None
    ledger: Ledger | None = None
    currency: Currency = Field("EUR", description="That of `approval_above`.")
    approval_above: Annotated[Decimal, Field(ge=0, le=10**15)] | None = Field(
        None,
        description="A record of more than this, or in another currency, needs a second person's approval.",
    )
    retention_years: Annotated[int, Field(ge=0, le=100, strict=True)] | None = None


class Policy(Answer):
    company: dict[str, str | list[str]]
    ledger: dict[str, int | str]
    currency: str
    approval_above: Decimal | None
    retention_years: int | None
    restored_from: datetime | None = Field(
        description="A backup's time. Nothing is paid until an admin resumes payments."
    )


@route("GET", "/policy")
def get_policy(call: Call) -> Policy:
    """Who the company is, what needs approval, and how long records are kept"""
    return Policy.model_validate(policy.get_policy(call.store, call.who))


@route("PATCH", "/policy")
def change_policy(call: Call, body: PolicyChange) -> Policy:
    """Change what is named; null removes it. It applies to every record that is not yet paid"""
    changed = policy.change_policy(call.store, call.who, body.model_dump(exclude_unset=True))
    sweeper.catch_up(call.store, call.who.team)
    return Policy.model_validate(changed)
