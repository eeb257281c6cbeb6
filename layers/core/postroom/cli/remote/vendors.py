"""`postroom vendors`"""

import base64
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, listing_group, report, show_list
from postroom.cli.remote.records import money
from postroom.cli.terminal import complain
from postroom.errors import InvalidInput, LimitExceeded, NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

MAX_FILE_BYTES = 1_400_000  # in base64, what a request may hold
COLUMNS: Columns = {
    "Id": "id",
    "Name": "name",
    "Number": "number",
    "VAT id": "vat_ids",
    "Confirmed accounts": "accounts",
    "Only seen": "seen_accounts",
    "Invoices": "invoices",
    "Total": lambda vendor: [money(each["total"], each["currency"]) for each in vendor["totals"]],
}

app = listing_group("The companies that you pay, and their accounts.")


@app.command("list")
def list_vendors(as_json: JsonFlag = False) -> None:
    """The vendors, by name."""
    show_list(connect().items("/vendors"), COLUMNS, as_json, "No vendors.")


@app.command("import")
def import_vendors(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV or XLSX file.")],
    as_json: JsonFlag = False,
) -> None:
    """Add your accounting system's vendors, confirm their accounts, and withdraw their others."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise LimitExceeded(f"the file is over {MAX_FILE_BYTES:,} bytes; import it in parts")
    client, content = connect(), base64.b64encode(file.read_bytes()).decode()
    counts: Counter[str] = Counter()
    start: int | None = 0
    while start is not None:
        done = client.post("/vendors/import", content=content, start=start)
        counts.update({name: done[name] for name in ("added", "updated", "unchanged")})
        start = done["next"]
    for warning in done["warnings"]:
        complain(warning, "warning")
    report(dict(counts), as_json, ", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")


@app.command("number")
def give_number(
    vendor: Annotated[str, typer.Argument(help="Its id or name.")],
    number: Annotated[str, typer.Argument(help="Such as 70001. An empty one removes it.")],
    as_json: JsonFlag = False,
) -> None:
    """Give a vendor its number in your accounting system, which DATEV needs."""
    client = connect()
    changed = client.patch(f"/vendors/{_find(client, vendor)['id']}", {"number": number})
    report(changed, as_json, f"{changed['name']} has the number {changed['number'] or 'none'}.")


@app.command()
def rename(
    vendor: Annotated[str, typer.Argument(help="Its id or name.")],
    name: Annotated[str, typer.Argument(help="An empty one brings back the name that it had by itself.")],
    as_json: JsonFlag = False,
) -> None:
    """Show a vendor under another name. Its invoices are recognised and paid as before."""
    client = connect()
    changed = client.patch(f"/vendors/{_find(client, vendor)['id']}", {"name": name.strip() or None})
    report(changed, as_json, f"It is called {changed['name']}.")


@app.command()
def withdraw(
    vendor: Annotated[str, typer.Argument(help="Its id or name.")], iban: str, as_json: JsonFlag = False
) -> None:
    """Take an account from a vendor, and hold its invoices that name it."""
    client = connect()
    changed = client.post(f"/vendors/{_find(client, vendor)['id']}/withdraw", iban=iban)
    report(changed, as_json, "It is withdrawn. Payment files that are made already stay as they are.")


@app.command()
def merge(
    keep: Annotated[str, typer.Argument(help="The vendor that stays: its id or name.")],
    other: Annotated[str, typer.Argument(help="The one that becomes part of it.")],
    as_json: JsonFlag = False,
) -> None:
    """Make two vendors one. Each one's confirmed accounts then count for both."""
    client = connect()
    merged = client.post(f"/vendors/{_find(client, keep)['id']}/merge", vendor_id=_find(client, other)["id"])
    report(merged, as_json, f"{merged['name']} has {merged['invoices']} invoices.")


def _find(client: "Client", name: str) -> Any:
    every, wanted = list(client.items("/vendors")), name.casefold()
    found = [each for each in every if wanted in (each["id"], each["name"].casefold())]
    found = found or [each for each in every if wanted in map(str.casefold, each["other_names"])]
    if len(found) > 1:
        raise InvalidInput(f"several vendors are called {name!r}; give an id")
    if not found:
        raise NotFound(f"there is no vendor {name!r}; `postroom vendors` lists them")
    return found[0]


@app.command()
def lessons(as_json: JsonFlag = False) -> None:
    """The vendors whose layout the built-in reader has learned from accepted records."""
    columns: Columns = {
        "Id": "id",
        "Vendor": "vendor",
        "Fields": "fields",
        "Learned": "learned_at",
        "Kind": "kind",
    }
    show_list(connect().items("/lessons"), columns, as_json, "Nothing has been learned.")


@app.command()
def forget(lesson: Annotated[str, typer.Argument(help="Its id.")]) -> None:
    """Forget what was learned of one vendor."""
    connect().delete(f"/lessons/{lesson}")
    complain("it is forgotten", "done")
