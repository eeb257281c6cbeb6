"""`postroom statements`"""

import base64
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, LimitFlag, connect, listing_group, report, show_list
from postroom.cli.remote.paid import InFullFlag, advising
from postroom.cli.remote.records import find_record, money
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import InvalidInput
from postroom.formats import limits

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

PART_BYTES = 1_400_000  # in base64, it fits a request
MAX_NAMED = 10  # of a line's records
LineArgument = Annotated[str, typer.Argument(metavar="LINE", help="Its id.")]
STATEMENT: Columns = {
    "Imported": "created_at",
    "By": "created_by_name",
    "File": "name",
    "From": "first_day",
    "To": "last_day",
    "Entries": "entries",
    "Matched": "matched",
}

app = listing_group("Bank statements: import them, and decide on the lines that are in doubt.")


@app.command("list")
def list_statements(as_json: JsonFlag = False) -> None:
    """The files that were imported, newest first."""
    show_list(connect().items("/statements"), STATEMENT, as_json, "No statements.")


@app.command("import")
def import_statements(
    files: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="camt, MT940, or a ZIP of them.")
    ],
    resume: Annotated[
        bool,
        typer.Option("--resume", help="After a restore: no file waits at the bank, so let paying go on."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Mark what the bank has paid. The same or an overlapping statement changes nothing."""
    client, answers = connect(), []
    for file in files:
        answers.append(
            answer := client.post("/statements", **_sent(client, file), name=file.name[:200], resume=resume)
        )
        for each in answer["warnings"]:
            complain(each, "warning")
        if not as_json:
            say(f"{file.name}: {_summary(answer)}")
    if as_json:
        print_json(answers[0] if len(answers) == 1 else answers)
    elif any(each["waiting"] for each in answers):
        say("`postroom statements lines` shows what waits for you.")
    if restore := next((each["restore"] for each in reversed(answers) if each["restore"]), None):
        why = restore["still_open"] or "if no file made since the backup waits at the bank, add --resume"
        complain(
            *(
                ("payments can be made again", "done")
                if restore["resumed"]
                else (f"payments still wait: {why}", "warning")
            )
        )


@app.command()
def lines(
    state: Annotated[str, typer.Option(help="waiting, unmatched, matched or ignored.")] = "waiting",
    limit: LimitFlag = 200,
    as_json: JsonFlag = False,
) -> None:
    """The lines that wait for a person, with their candidates; or those in another state."""
    found = list(islice(connect().items("/statements/lines", state=state.lower()), limit + 1))
    if as_json:
        print_json(found[:limit])
        return
    for line in found[:limit]:
        say(_described(line))
    if not found or len(found) > limit:
        say("There are more; raise --limit." if found else f"No line is {state}.")


@app.command()
def match(
    line: Annotated[
        str | None, typer.Argument(help="Its id. With none, all open lines are tried again.")
    ] = None,
    records: Annotated[list[str] | None, typer.Argument(help="Their ids, or their documents' keys.")] = None,
    in_full: InFullFlag = False,
    in_part: Annotated[
        bool, typer.Option("--in-part", help="The rest of the invoice is still owed.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say which records a line is about."""
    client = connect()
    if not line:
        found = client.post("/statements/match")
        report(
            found,
            as_json,
            f"Lines that are matched now: {found['matched']}. New that wait: {found['waiting']}.",
        )
        return
    if not records:
        raise InvalidInput(
            "name the records after the line; `postroom statements lines` shows its candidates"
        )
    ids = [find_record(client, each)["id"] for each in records]
    with advising("add --in-full if nothing more is owed, or --in-part if the rest is"):
        found = client.post(
            f"/statements/lines/{line}/match", record_ids=ids, in_full=in_full, in_part=in_part
        )
    report(found, as_json, _described(found))


@app.command()
def ignore(
    line: LineArgument,
    as_json: JsonFlag = False,
) -> None:
    """Say that a line is about none of its candidates."""
    found = connect().post(f"/statements/lines/{line}/ignore")
    report(found, as_json, _described(found))


@app.command()
def reopen(line: LineArgument, as_json: JsonFlag = False) -> None:
    """Take up a line again that was ignored, or matched in part."""
    found = connect().post(f"/statements/lines/{line}/reopen")
    report(found, as_json, _described(found))


def _sent(client: "Client", file: Path) -> dict[str, object]:
    limits.BYTES.check(file.stat().st_size)
    with file.open("rb") as content:
        pieces = (base64.b64encode(each).decode() for each in iter(lambda: content.read(PART_BYTES), b""))
        if file.stat().st_size <= PART_BYTES:
            return {"content": next(pieces, "")}
        return {"parts": [client.post("/statements/parts", content=each)["id"] for each in pieces]}


def _summary(answer: Any) -> str:
    counts = {
        "waiting for you": answer["waiting"],
        "with no invoice": answer["unmatched"] - answer["waiting"] - answer["pending"],
        "pending at the bank": answer["pending"],
        "imported before": answer["known"],
    }
    said = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    earlier = answer["earlier_matched"]
    entries = f"{answer['entries']:,} {'entry' if answer['entries'] == 1 else 'entries'}"
    return (
        f"{entries}, {answer['matched']:,} matched{said}."
        + f" Earlier lines matched: {earlier:,}." * bool(earlier)
    )


def _described(line: Any) -> str:
    heading = [line["id"], money(line["amount"], line["currency"]), line["name"], line["iban"], line["state"]]
    rows = [line["text"], line["reason"]]
    for title, records in [("Matched", line["records"]), ("Perhaps", line["candidates"])]:
        rows += [
            f"{title}: {each['key']}, {each['vendor']} {each['number']}, {money(each['amount'], each['currency'])}, "
            f"{each['status'].replace('_', ' ')}"
            for each in records[:MAX_NAMED]
        ]
        rows += [f"and {len(records) - MAX_NAMED:,} more"] if len(records) > MAX_NAMED else []
    return "\n    ".join(filter(None, ["  ".join(filter(None, heading)), *rows]))
