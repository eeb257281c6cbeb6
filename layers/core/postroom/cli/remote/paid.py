"""`postroom records paid` and `postroom records open`"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote import record_filters as filters
from postroom.cli.remote.common import Columns, connect, report, show_list
from postroom.cli.remote.records import RecordArgument, find_record, money
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import AmountDiffers, Conflict, InvalidInput
from postroom.extraction.field_values import day_in

DateFlag = Annotated[
    str | None,
    typer.Option("--date", metavar="DATE", help="The day of payment, such as 2031-04-02. Else today."),
]
InFullFlag = Annotated[
    bool, typer.Option("--in-full", help="Nothing more is owed, though the amount is not what was.")
]
UndoFlag = Annotated[bool, typer.Option("--undo", help="It was not paid after all.")]
AGES = {
    "Not due": "not_due",
    "1-30 days": "days_1_30",
    "31-60": "days_31_60",
    "61-90": "days_61_90",
    "Over 90": "over_90",
    "Credits": "credits",
    "Owed": "owed",
}
ITEM: Columns = {
    "Document": "key",
    "Vendor": "vendor",
    "Number": "number",
    "Due": "due_date",
    "Days overdue": lambda item: item["days_overdue"] or None,
    "Owed": lambda item: money(item["owed"], item["currency"]),
    "Note": lambda item: _note(item),
}


def paid(
    record: RecordArgument,
    day: DateFlag = None,
    amount: Annotated[str | None, typer.Option(help="By default what was owed on that day.")] = None,
    in_full: InFullFlag = False,
    undo: UndoFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say that it was paid by card or in another way, or that a credit note was refunded."""
    client = connect()
    found = find_record(client, record)
    path = f"/records/{found['id']}/paid"
    if undo:
        found = client.delete(path)
        report(found, as_json, f"{found['key']}: {found['status'].replace('_', ' ')}.")
        return
    with advising("add --in-full if nothing more is owed"):
        found = client.post(
            path, date=day_or_today(day), amount=amount, in_full=in_full, revision=found["revision"]
        )
    how = money(abs(found["paid"]["amount"]), found["fields"].get("currency"))
    report(found, as_json, f"{found['key']}: {how} paid on {found['paid']['date']}.")


def open_items(
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="At the end of this day. Else today.")
    ] = None,
    vendor: filters.VendorFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """What is owed, by vendor, age and currency; what falls due soon; and discounts about to lapse."""
    client = connect()
    query = {"as_of": as_of and day_or_today(as_of), "vendor": vendor}
    found = client.get("/records/open", **query)
    while cursor := found.pop("next"):
        page = client.get("/records/open", **query, cursor=cursor)
        found |= {"items": found["items"] + page["items"], "next": page["next"]}
    if as_json:
        print_json(found)
        return
    show_list(found["items"], ITEM, False, f"Nothing was owed on {found['as_of']}.")
    if found["items"]:
        say("")
        sums: Columns = {
            title: lambda each, name=name: money(each[name] or None, "") for title, name in AGES.items()
        }
        heading: Columns = {"Vendor": lambda each: each["vendor"] or "All vendors", "Currency": "currency"}
        show_list([*found["vendors"], *found["totals"]], {**heading, **sums}, False, "")
    for title, name in [("Due within 7 days", "due_soon"), ("Discounts that end within 7 days", "lapsing")]:
        if amounts := [money(each[name], each["currency"]) for each in found["totals"] if each[name]]:
            say(f"{title}: {', '.join(amounts)}")
    for each in found["drafts"]:
        complain(f"{each['key']} is not counted, since it could not be read", "warning")


def day_or_today(typed: str | None) -> str:
    if not (day := day_in(typed.strip()) if typed else date.today()):
        raise InvalidInput(f"{typed!r} is no date like 2031-04-02, with the year first")
    return day.isoformat()


@contextmanager
def advising(remedy: str) -> Iterator[None]:
    try:
        yield
    except AmountDiffers as refusal:
        raise Conflict(f"{refusal}; {remedy}") from None


def _note(item: Any) -> list[str]:
    notes = {
        "in a payment file": item["scheduled"],
        "direct debit": item["direct_debit"],
        "needs review": item["status"] == "needs_review",
        "due soon": item["due_soon"],
        f"{money(item['discount'], '')} off until {item['discount_until']}": item["discount_until"],
    }
    return [note for note, applies in notes.items() if applies]
