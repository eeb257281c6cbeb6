"""`postroom handovers`, and the hand-over that `postroom export` makes."""

import base64
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, connect, listing_group, report, show_fields, show_list
from postroom.cli.remote.records import money
from postroom.cli.terminal import complain, print_json
from postroom.errors import InvalidInput, PostroomError

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

IdArgument = Annotated[str, typer.Argument(metavar="HANDOVER", help="Its id.")]
HANDOVER: Columns = {
    "Id": "id",
    "Format": "format",
    "Made": "created_at",
    "By": "created_by_name",
    "From": "since",
    "To": "until",
    "Records": "count",
    "Total": lambda handover: _totals(handover),
    "Status": "status",
}
RECORD: Columns = {
    "Date": "date",
    "Vendor": "vendor",
    "Number": "number",
    "Account": "account",
    "Total": lambda record: money(record["total"], record["currency"]),
}

app = listing_group("What was handed to the accountant: list, save again and take back.")


@app.command("list")
def list_handovers(as_json: JsonFlag = False) -> None:
    """The hand-overs, newest first. `postroom export --format datev` or `xero` makes one."""
    show_list(connect().items("/handovers"), HANDOVER, as_json, "Nothing has been handed over.")


@app.command()
def show(handover: IdArgument, as_json: JsonFlag = False) -> None:
    """One hand-over's records."""
    found = connect().get(f"/handovers/{handover}")
    if as_json:
        print_json(found)
    else:
        show_fields(found, HANDOVER)
        show_list(found["records"], RECORD, False, "")
        _warn(found)


@app.command()
def save(
    handover: IdArgument, out: Annotated[Path, typer.Option("--out", "-o", help="The ZIP file.")]
) -> None:
    """Save a hand-over's ZIP again."""
    with _writing(out) as file:
        _download(connect(), handover, file)
    complain(f"hand-over {handover} is in {_as_zip(out)}", "done")


@app.command("take-back")
def take_back(
    handover: IdArgument,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make the records of a hand-over that was never imported new again."""
    if not yes:
        question = "If it was imported, its records will be booked twice. Is it in no accountant's books?"
        typer.confirm(question, abort=True, err=True)
    taken = connect().post(f"/handovers/{handover}/cancel")
    report(
        taken, as_json, "Taken back. Its records go into the next hand-over, so delete any copy of its ZIP."
    )


def preview(format: str, only: Mapping[str, str], as_json: bool) -> None:
    planned = connect().get("/handovers/preview", format=format, **only)
    if as_json:
        print_json(planned)
    else:
        show_list(planned["records"], RECORD, False, "Nothing is new.")
        _warn(planned)
        complain(f"{_described(planned)} would be handed over", "done")


def hand_over(format: str, only: Mapping[str, str], out: Path, as_json: bool) -> None:
    client = connect()
    made = client.get("/handovers/preview", format=format, **only)
    if made["count"] or made["changed_count"]:
        with _writing(out) as file:
            made = client.post("/handovers", format=format, idempotency_key=secrets.token_hex(16), **only)
            try:
                _download(client, made["id"], file)
            except (PostroomError, OSError) as error:
                raise PostroomError(
                    f"it is handed over but not saved, so run {_saving(made['id'])}: {error}"
                ) from None
        said = f"hand-over {made['id']}, of {_described(made)}, is in {_as_zip(out)}"
    else:
        said = f"Nothing is new, so {out} was not written."
        if latest := made["previous_id"]:
            said += f" The latest hand-over is {latest}, and {_saving(latest)} gives it again."
    if as_json:
        print_json(made)
    else:
        _warn(made)
        complain(said, "done")


def _warn(contents: Any) -> None:
    warnings = [
        *contents["warnings"],
        *(
            f"{each['key']} is to be booked by hand. {each['by_hand']}"
            for each in contents["records"]
            if each["by_hand"]
        ),
        *(f"{each['key']}: {remark}" for each in contents["records"] for remark in each["remarks"]),
        *(f"{each['key']} is left out. {each['reason']}" for each in contents["left_out"]),
        *(
            f"{each['key']} has changed since hand-over {each['handover_id']}. {each['reason']}"
            + "".join(
                f" It {verb}: {each[name]}." for name, verb in [("was", "was"), ("now", "is")] if each[name]
            )
            for each in contents["changed"]
        ),
    ]
    if more := sum(contents[f"{name}_count"] - len(contents[name]) for name in ("left_out", "changed")):
        warnings.append(f"{more:,} more are left out or have changed. The notes in the ZIP name them all.")
    for warning in warnings:
        complain(warning, "warning")


def _totals(contents: Any) -> list[str]:
    return [money(each["total"], each["currency"]) for each in contents["totals"]]


def _described(contents: Any) -> str:
    count = contents["count"]
    return f"{count:,} record{'s' * (count != 1)}" + (f" ({', '.join(_totals(contents))})" if count else "")


def _saving(id: str) -> str:
    return f"`postroom handovers save {id} --out FILE.zip`"


def _as_zip(out: Path) -> str:
    return str(out) if out.suffix.lower() == ".zip" else f"{out}, which is a ZIP file despite its name"


def _download(client: "Client", id: str, file: IO[bytes]) -> None:
    found = client.get(f"/handovers/{id}/content", as_json=True)
    if "url" in found:
        client.fetch(found["url"], file)
    else:
        file.write(base64.b64decode(found["content"]))


@contextmanager
def _writing(out: Path) -> Iterator[IO[bytes]]:
    """A place that cannot be written fails before anything is handed over, and a failure leaves `out` as it was."""
    if out.is_dir():
        raise InvalidInput(f"{out} is a folder; name a file, such as {out / 'month.zip'}")
    partial = out.with_name(f".{out.name}.{secrets.token_hex(4)}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        partial.replace(out)
    except OSError as error:
        raise InvalidInput(f"cannot write {out}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
