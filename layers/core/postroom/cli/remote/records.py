"""`postroom records`"""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom import jsondata
from postroom.cli.flag_groups import with_groups
from postroom.cli.options import JsonFlag
from postroom.cli.remote import record_filters as filters
from postroom.cli.remote.common import (
    Columns,
    LimitFlag,
    connect,
    listing_group,
    report,
    show_fields,
    show_list,
)
from postroom.cli.terminal import print_json, say
from postroom.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

RecordArgument = Annotated[str, typer.Argument(metavar="RECORD", help="Its id, or its document's key.")]
RevisionFlag = Annotated[
    int | None,
    typer.Option(help="The revision that you have looked at. It is refused if there is a later one."),
]
COLUMNS: Columns = {
    "Document": "key",
    "Vendor": "party",
    "Number": "number",
    "Date": "date",
    "Amount": lambda record: money(record["amount"], record["currency"]),
    "Status": lambda record: record["status"].replace("_", " "),
    "Flags": lambda record: sorted({flag["code"] for flag in record["flags"] if not flag["accepted"]}),
}
NAMED_BY_VAT = {
    "unsplit": "In no sum, since their tax is not split by rate:",
    "drafts": "In no sum, since they have no current fields:",
    "to_check": "To check:",
}
PAID_BY = {"statement": "by a statement", "admin": "by an admin's word", "set_off": "by setting off"}
CODED_AT_ONCE = 100  # the API's limit

app = listing_group("What is known of each document: find, correct, accept, approve, code and dismiss.")


def money(amount: Any, currency: object) -> str:
    return "" if amount is None else f"{amount:,.2f} {currency or ''}".strip()


def find_record(client: "Client", name: str) -> Any:
    for record in client.items("/records", key=name, lane="main"):
        return record
    try:
        return client.get(f"/records/{name.replace('/', '')}")
    except NotFound:
        raise NotFound(f"there is no record {name!r}; `postroom records` lists them") from None


@app.command("list")
@with_groups
def list_records(
    prefix: filters.PrefixArgument = "",
    key: Annotated[str | None, typer.Option(help="One document's.")] = None,
    *,
    only: filters.Flags,
    limit: LimitFlag = 1000,
    as_json: JsonFlag = False,
) -> None:
    """The records, newest first."""
    records = list(islice(connect().items("/records", prefix=prefix, key=key, **only.query), limit + 1))
    columns = {**_columns_for(records), **({"Coding": _coding} if only.uncoded else {})}
    show_list(records[:limit], columns, as_json, "No records.")
    if len(records) > limit and not as_json:
        say("There are more; raise --limit.")


@app.command()
def show(record: RecordArgument, as_json: JsonFlag = False) -> None:
    """One record: its fields, its flags and its history."""
    client = connect()
    found = client.get(f"/records/{find_record(client, record)['id']}")
    if as_json:
        print_json(found)
        return
    books: Columns = {
        "Owed": lambda record: money(record["owed"], record["currency"]),
        "Paid": lambda record: (paid := record["paid"]) and f"{paid['date']}, {PAID_BY[paid['source']]}",
        "Coding": _coding,
    }
    more = {**(books if found["payable"] else {}), "Corrected by": "corrected_by_name"}
    show_fields(found, {"Id": "id", "Revision": "revision", **_columns_for([found]), **more})
    for flag in found["flags"]:
        say(f"  {flag['code']}{' (accepted)' if flag['accepted'] else ''}: {flag['message']}")
    say(jsondata.dumps(found["fields"], indent=2))
    for path, value in found["suggestions"].items():
        say(f"Suggested: {path}={jsondata.dumps(value)}")
    columns: Columns = {
        "When": lambda event: event["at"][:16].replace("T", " "),
        "Revision": "revision",
        "What": "action",
        "By": lambda event: event["member_name"] or event["reader"],
        "Changes": _changes,
    }
    show_list(client.items(f"/records/{found['id']}/history"), columns, False, "")


@app.command()
def totals(
    by: Annotated[str, typer.Option(help="vendor, month or tax_rate.")] = "vendor",
    vendor: filters.VendorFlag = None,
    since: filters.FromFlag = None,
    until: filters.ToFlag = None,
    status: filters.StatusFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """What the records add up to. Credit notes subtract."""
    found = connect().get(
        "/records/totals", by=by, **filters.Flags(vendor, since, until, status=status).query
    )
    if by == "tax_rate":
        _show_vat(found, as_json)
        return
    columns: Columns = {
        by.capitalize(): by,
        "Documents": "count",
        "Total": lambda total: money(total["total"], total["currency"]),
        "Of which held": lambda total: money(total["held"] or None, total["currency"]),
        "Still owed": lambda total: money(total["owed"], total["currency"]),
    }
    show_list(found["items"], columns, as_json, "No records.")


@app.command()
def correct(
    record: RecordArgument,
    changes: Annotated[
        list[str],
        typer.Argument(metavar="FIELD=VALUE...", help="Such as total=119.00. No value removes the field."),
    ],
    revision: RevisionFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Correct fields. The document's outputs are made again."""
    client = connect()
    found = client.get(f"/records/{find_record(client, record)['id']}")
    known = (found["json_schema"] or {}).get("properties", {})
    fields = dict(_change(each, known) for each in changes)
    _report(
        client.patch(
            f"/records/{found['id']}", {"revision": revision or found["revision"], "fields": fields}
        ),
        as_json,
    )


@app.command()
def code(
    records: Annotated[list[str], typer.Argument(metavar="RECORD...", help="Ids, or documents' keys.")],
    account: Annotated[str | None, typer.Option(help="In your ledger, such as 4930.")] = None,
    cost_centre: Annotated[str | None, typer.Option(help="With --account.")] = None,
    tax_key: Annotated[str | None, typer.Option(help="With --account.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Take what is suggested for each.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say which account records are booked to."""
    if confirm == (account is not None) or (confirm and (cost_centre or tax_key)):
        raise InvalidInput("give --account, perhaps with --cost-centre and --tax-key; or only --confirm")
    client = connect()
    ids = list(dict.fromkeys(find_record(client, each)["id"] for each in records))
    coding = None if confirm else {"account": account, "cost_centre": cost_centre, "tax_key": tax_key}
    outcome: dict[str, list[Any]] = {"coded": [], "unchanged": [], "left_out": []}
    try:
        for start in range(0, len(ids), CODED_AT_ONCE):
            done = client.post(
                "/records/coding", record_ids=ids[start : start + CODED_AT_ONCE], coding=coding
            )
            outcome = {name: outcome[name] + done[name] for name in outcome}
    finally:  # a later request may be refused, and what the earlier ones did stands
        if any(outcome.values()):
            _show_coded(outcome, as_json)
    if outcome["left_out"]:
        raise typer.Exit(1)


@app.command()
def uncode(record: RecordArgument, as_json: JsonFlag = False) -> None:
    """Remove a record's coding."""
    client = connect()
    found = client.delete(f"/records/{find_record(client, record)['id']}/coding")
    report(found, as_json, f"{found['key']}: {_coding(found) or 'not coded'}")


@app.command()
def accept(record: RecordArgument, revision: RevisionFlag = None, as_json: JsonFlag = False) -> None:
    """Overrule the flags that hold a record."""
    _decide(record, "accept", revision, as_json)


@app.command()
def approve(record: RecordArgument, revision: RevisionFlag = None, as_json: JsonFlag = False) -> None:
    """Approve a record for payment, as the second person."""
    _decide(record, "approve", revision, as_json)


@app.command()
def dismiss(
    record: RecordArgument,
    reason: Annotated[str, typer.Option(help="For its history.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Set a record aside: it needs no attention, is in no total, and cannot be paid."""
    _decide(record, "dismiss", None, as_json, reason=reason)


@app.command()
def reopen(record: RecordArgument, as_json: JsonFlag = False) -> None:
    """Undo a dismissal."""
    _decide(record, "reopen", None, as_json)


def _columns_for(records: list[Any]) -> Columns:
    """Other kinds than invoices show their kind, and only the parts that one of them has."""
    if all(each["payable"] for each in records):
        return COLUMNS
    parts = {"Party": "party", "Number": "number", "Date": "date", "Amount": COLUMNS["Amount"]}
    used = {
        name: how for name, how in parts.items() if any(name.lower() in each["roles"] for each in records)
    }
    return {"Document": "key", "Kind": "kind", **used, "Status": COLUMNS["Status"], "Flags": COLUMNS["Flags"]}


def _decide(record: str, action: str, revision: int | None, as_json: bool, **more: str) -> None:
    client = connect()
    found = find_record(client, record)
    _report(
        client.post(f"/records/{found['id']}/{action}", revision=revision or found["revision"], **more),
        as_json,
    )


def _report(record: Any, as_json: bool) -> None:
    holding = "".join(f"\n  {flag['message']}" for flag in record["flags"] if flag["holds"])
    status = record["status"].replace("_", " ")
    report(record, as_json, f"{record['key']}, revision {record['revision']}: {status}.{holding}")


def _show_vat(found: Any, as_json: bool) -> None:
    if as_json:
        print_json({name: found[name] for name in ("items", *NAMED_BY_VAT)})
        return
    rates: Columns = {
        "Rate": lambda total: f"{total['tax_rate']}%",
        "Documents": "count",
        "Base": lambda total: money(total["base"], total["currency"]),
        "Tax": lambda total: money(total["tax"], total["currency"]),
        "Of which held": lambda total: money(total["held"] or None, total["currency"]),
    }
    show_list(found["items"], rates, False, "No record has its tax split by rate.")
    named: Columns = {
        "Document": "key",
        "Total": lambda record: money(record["total"], record["currency"]),
        "Tax": lambda record: money(record["tax"], record["currency"]),
        "Why": "reason",
    }
    for name, heading in NAMED_BY_VAT.items():
        if found[name]:
            say(f"\n{heading}")
            show_list(found[name], named, False, "")


def _show_coded(outcome: dict[str, list[Any]], as_json: bool) -> None:
    lines = [f"{each['key']}: {_coding(each)}" for each in outcome["coded"]]
    lines += [f"{each['key']}: {_coding(each)}, as before" for each in outcome["unchanged"]]
    lines += [f"{each['key']} is left out: {each['reason']}" for each in outcome["left_out"]]
    report(outcome, as_json, "\n".join(lines))


def _coding(holder: Any) -> str:
    coding = holder["coding"] or {}
    names = [name for name in ("account", "cost_centre", "tax_key") if coding.get(name)]
    said = ", ".join(f"{name.replace('_', ' ')} {coding[name]}" for name in names)
    return f"{said} (suggested)" if coding.get("suggested") else said


def _changes(event: Any) -> list[str]:
    if event["action"] == "coded":
        return [_coding(event["detail"]) or "removed"]
    return [f"{each['field']}: {each['from']} → {each['to']}" for each in event["changes"][:5]]


def _change(typed: str, known: dict[str, Any]) -> tuple[str, Any]:
    """The schema says whether 007 is a text or a number."""
    name, equals, value = typed.partition("=")
    if not equals:
        raise InvalidInput(f"{typed!r} is not like total=119.00")
    if not value or known.get(name, {}).get("type") == "string":
        return name, value or None
    try:
        return name, jsondata.loads(value)
    except ValueError:
        return name, value
