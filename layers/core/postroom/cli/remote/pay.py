"""`postroom pay`"""

import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote import dry_runs
from postroom.cli.remote.common import Columns, connect, show_list
from postroom.cli.remote.payments import TRANSFER, OutFlag, save_file, show_payment
from postroom.cli.remote.records import find_record, money
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import Conflict, InvalidInput, NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

DAY = ["%Y-%m-%d"]
IN_A_FILE, AT_A_TIME = 500, 5000  # as the API takes them
PLANNED: Columns = {"Document": "key", "Due": "due_date", **TRANSFER}
_KINDS = {
    "first": "the first account of",
    "changed": "a CHANGED account of",
    "typed": "an account that was TYPED for",
}


def pay(
    records: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECORD]...", help="Ids or keys. With none, all that can be paid."),
    ] = None,
    due_by: Annotated[
        datetime | None, typer.Option(formats=DAY, help="Leave out those that are due after this day.")
    ] = None,
    on: Annotated[datetime | None, typer.Option(formats=DAY, help="When the bank is to pay.")] = None,
    confirm_accounts: Annotated[
        list[str] | None,
        typer.Option(
            "--confirm-accounts",
            "--confirm-account",
            metavar="IBAN,...",
            help="Accounts that you have checked, or `first` for all that are a vendor's first. A terminal asks.",
        ),
    ] = None,
    out: OutFlag = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show it. The next `pay` pays what was shown, or refuses.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put ready records into SEPA files for the bank, 500 to a file."""
    client = connect()
    place = dry_runs.place_for(client.url, client.get("/me")["id"])
    last_day = due_by.date().isoformat() if due_by else "~"
    asked = [records or [], last_day]
    shown = None if dry_run else dry_runs.recall(place)
    found = _chosen(client, records, last_day)
    chosen, is_fixed, day = list(found), bool(records), on.date().isoformat() if on else None
    if shown and shown.asked == asked:
        if count := len(set(chosen) - shown.revisions.keys() - set(shown.left_out)):
            complain(
                f"{count} more became ready after the dry run, and are left for the next time", "warning"
            )
        chosen, is_fixed, day = list(shown.revisions), True, day or shown.day
    preview = _preview(client, chosen, day, whole=is_fixed and not dry_run)
    if dry_run:
        _show(preview, found, as_json)
        lines = _as_shown(preview["transfers"])
        left_out = [id for id in chosen if id not in lines["revisions"]]
        dry_runs.remember(place, dry_runs.DryRun(asked, day, left_out, **lines))
        return
    files = _in_files(preview["transfers"])
    targets = _targets(out, len(files))
    _require_as_shown(preview, shown)
    confirmed = _confirmed(preview, confirm_accounts or [])
    made = []
    for transfers, target in zip(files, targets, strict=True):
        body = {"record_ids": [each["record_id"] for each in transfers], **_as_shown(transfers)}
        made.append(
            client.post(
                "/payments", **body, execution_date=preview["execution_date"], confirm_accounts=confirmed
            )
        )
        place.unlink(missing_ok=True)
        if not as_json:
            show_payment(made[-1])
        save_file(client, made[-1], target)
    for warning in dict.fromkeys(each for payment in made for each in payment["warnings"]):
        complain(warning, "warning")
    if as_json:
        print_json(made if len(made) > 1 else made[0])


def _chosen(client: "Client", named: list[str] | None, last_day: str) -> dict[str, Any]:
    found = [find_record(client, each) for each in named] if named else _ready(client)
    due = [each for each in found if str(each["fields"].get("due_date", "")) <= last_day]
    if len(due) > AT_A_TIME:
        complain(
            f"{AT_A_TIME:,} of {len(due):,} are looked at, oldest first; pay again for the others", "warning"
        )
    return {each["id"]: each for each in due[:AT_A_TIME]}


def _ready(client: "Client") -> list[Any]:
    """Those that might be paid. The preview has the last word, since it knows what is paid together."""
    ready = list(client.items("/records", status="ready", lane="main", sort="date", whole=True))
    for status in ("needs_review", "awaiting_approval"):
        if count := sum(1 for _ in client.items("/records", status=status, lane="main")):
            complain(f"{count} more are left out; see `postroom records --status {status}`", "warning")
    for kind, count in Counter(each["kind"] for each in ready if not each["payable"]).items():
        complain(
            f'{count} of the kind {kind!r} are left out: that schema does not say "x-payable": true', "note"
        )
    return sorted((each for each in ready if each["payable"]), key=lambda each: bool(each["not_payable"]))


def _preview(client: "Client", ids: list[str], day: str | None, *, whole: bool) -> Any:
    """With `whole`, a record that cannot be paid is a refusal. Otherwise it is left out, with a warning."""
    if not ids:
        raise NotFound("no record is ready to be paid")
    preview = client.post("/payments/preview", record_ids=ids, execution_date=day)
    if whole and preview["left_out"]:
        reasons = "; ".join(f"{each['key']}: {each['reason']}" for each in preview["left_out"][:10])
        raise Conflict(f"no file was made. {reasons}. `postroom pay --dry-run` shows what can be paid now")
    others = [each for each in preview["unconfirmed"] if not (each["can_confirm"] or whole)]
    for each in others:
        complain(
            f"{_about(each)} takes another admin's confirmation, so its invoices are left out", "warning"
        )
    if theirs := {id for each in others for id in each["record_ids"]}:
        return _preview(client, [id for id in ids if id not in theirs], day, whole=whole)
    for each in preview["left_out"]:
        complain(f"{each['key']} is left out: {each['reason']}", "warning")
    if not preview["total"]:
        raise NotFound("no record is ready to be paid")
    return preview


def _show(preview: Any, records: dict[str, Any], as_json: bool) -> None:
    show_list([records[each["record_id"]] | each for each in preview["transfers"]], PLANNED, as_json, "")
    if not as_json:
        count = len(_in_files(preview["transfers"]))
        say(
            f"{money(preview['total'], 'EUR')} on {preview['execution_date']}, in {count} file{'s' * (count > 1)}."
        )
    for each in preview["unconfirmed"]:
        complain(f"{_about(each)} is not confirmed yet", "note")
    for each in filter(None, [preview["hindrance"], *preview["warnings"]]):
        complain(each, "warning")


def _as_shown(transfers: list[Any]) -> dict[str, Any]:
    return {
        f"{name}s": {each["record_id"]: each[name] for each in transfers} for name in ("revision", "check")
    }


def _require_as_shown(preview: Any, shown: dry_runs.DryRun | None) -> None:
    if preview["hindrance"]:
        raise Conflict(preview["hindrance"])
    changed = [
        each["key"]
        for each in preview["transfers"]
        if shown and (id := each["record_id"]) in shown.revisions
        if (shown.revisions[id], shown.checks[id]) != (each["revision"], each["check"])
    ]
    if changed:
        raise Conflict(
            f"no file was made: {', '.join(changed[:10])} changed after the dry run. Look at it again with --dry-run"
        )


def _confirmed(preview: Any, typed: list[str]) -> list[str]:
    named = {each.replace(" ", "").upper() for value in typed for each in value.split(",")}
    accounts = preview["unconfirmed"]
    doubted = [each for each in accounts if each["kind"] != "first" or "FIRST" not in named]
    missing = [each for each in doubted if each["iban"] not in named]
    if missing and sys.stdin.isatty():
        for each in missing:
            complain(_about(each), "to confirm")
        typer.confirm(
            "Have you checked that each account is the one that its vendor gave?", abort=True, err=True
        )
    elif missing:
        listed = "".join(f"\n  {_about(each)}" for each in missing)
        raise Conflict(f"no file was made. Check these, and name them with --confirm-accounts:{listed}")
    return [each["iban"] for each in accounts]


def _about(account: Any) -> str:
    before = f", which had {', '.join(account['known_accounts'])}" if account["known_accounts"] else ""
    holder = f"; held by {account['payee']}" if account["payee"] else ""
    return f"{account['iban']} ({_KINDS[account['kind']]} {account['name']}{before}{holder})"


def _in_files(transfers: list[Any]) -> list[list[Any]]:
    """An invoice that credit notes cover makes no file by itself, and waits for its vendor's next one."""
    files = (transfers[start : start + IN_A_FILE] for start in range(0, len(transfers), IN_A_FILE))
    return [each for each in files if any(transfer["amount"] for transfer in each)]


def _targets(out: Path | None, count: int) -> list[Path | None]:
    targets = [
        out and out.with_stem(f"{out.stem}-{number}" if number > 1 else out.stem)
        for number in range(1, count + 1)
    ]
    if taken := next((each for each in targets if each and each.exists()), None):
        raise InvalidInput(
            f"{taken} exists, and may be a file that the bank has not had yet; choose another name"
        )
    return targets
