"""`postroom policy`"""

from typing import Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, group, show_fields
from postroom.cli.remote.records import money
from postroom.cli.terminal import print_json

ADDRESS = ("street", "postcode", "town", "country")
COLUMNS: Columns = {
    "Company": "name",
    "Other names": "other_names",
    "VAT id": "vat_id",
    "IBAN": "iban",
    "BIC": "bic",
    "Address": lambda policy: ", ".join(filter(None, map(policy.get, ADDRESS))),
    "Approval above": lambda policy: money(policy["approval_above"], policy["currency"]) or "none is needed",
    "Retention, years": "retention_years",
    "Consultant number": lambda policy: str(policy.get("consultant_number", "")),
    "Client number": lambda policy: str(policy.get("client_number", "")),
    "Fiscal year starts": "fiscal_year_start",
    "Account length": "account_length",
    "Tracking category": "tracking_category",
}

app = group("Who the company is, what needs approval, and how long records are kept.")


def _flag(help: str) -> Any:
    return typer.Option(help=help)


@app.command()
def show(as_json: JsonFlag = False) -> None:
    """The policy."""
    _show(connect().get("/policy"), as_json)


@app.command("set")
def change(
    name: Annotated[str | None, _flag("The company's. With it, invoices to others are flagged.")] = None,
    other_name: Annotated[list[str] | None, _flag("Another that invoices may address. Repeat it.")] = None,
    vat_id: Annotated[str | None, _flag("The company's.")] = None,
    iban: Annotated[str | None, _flag("The account that it pays from.")] = None,
    bic: Annotated[str | None, _flag("Of its bank.")] = None,
    street: Annotated[str | None, _flag("The company's, with its number.")] = None,
    postcode: Annotated[str | None, _flag("The company's.")] = None,
    town: Annotated[str | None, _flag("With --country, what a transfer beyond the EEA needs.")] = None,
    country: Annotated[str | None, _flag("Two letters, such as DE.")] = None,
    approval_above: Annotated[str | None, _flag("An amount, such as 5000.")] = None,
    currency: Annotated[str | None, _flag("That of --approval-above.")] = None,
    retention_years: Annotated[int | None, _flag("How long an accepted document cannot be deleted.")] = None,
    consultant_number: Annotated[str | None, _flag("DATEV's Beraternummer.")] = None,
    client_number: Annotated[str | None, _flag("DATEV's Mandantennummer.")] = None,
    fiscal_year_start: Annotated[str | None, _flag("Its month and day, such as 07-01.")] = None,
    account_length: Annotated[str | None, _flag("DATEV's Sachkontenlänge, from 4 to 8.")] = None,
    tracking_category: Annotated[str | None, _flag("The one in Xero that holds cost centres.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Change what is named. An empty value removes it."""
    others = other_name and [each for each in other_name if each]
    company = _named(name=name, other_names=others, vat_id=vat_id, iban=iban, bic=bic)
    company |= _named(street=street, postcode=postcode, town=town, country=country)
    changes = _named(approval_above=approval_above, currency=currency, retention_years=retention_years)
    ledger = _named(consultant_number=consultant_number, client_number=client_number)
    ledger |= _named(fiscal_year_start=fiscal_year_start, account_length=account_length)
    ledger |= _named(tracking_category=tracking_category)
    _show(connect().patch("/policy", {"company": company, "ledger": ledger, **changes}), as_json)


def _named(**values: object) -> dict[str, object]:
    return {name: None if value == "" else value for name, value in values.items() if value is not None}


def _show(policy: Any, as_json: bool) -> None:
    if as_json:
        print_json(policy)
    else:
        show_fields(policy | policy["company"] | policy["ledger"], COLUMNS)
