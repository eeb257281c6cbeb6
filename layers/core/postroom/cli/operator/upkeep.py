"""`postroom doctor`, `reindex` and `replay`, for whoever operates the stack."""

import time
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.flag_groups import with_groups
from postroom.cli.operator.deployed import Deployed, StackFlags, operated
from postroom.cli.options import JsonFlag
from postroom.cli.terminal import complain, print_json, print_table, say
from postroom.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from postroom.operations.doctor import Finding
    from postroom.operations.replay import Missed

SHOWN = 20
READING_PAUSE = 30  # seconds, for the documents that a rebuild has sent to OCR


@with_groups
def doctor(
    team: Annotated[str | None, typer.Option(help="Only this team.")] = None,
    feed: Annotated[
        bool, typer.Option("--feed", help="Give the missed versions to the trigger function.")
    ] = False,
    writer: Annotated[
        str,
        typer.Option(
            metavar="IAM_ID", help="With --feed: the registered identity that direct uploads count as."
        ),
    ] = "",
    grace: Annotated[int, typer.Option(min=0, metavar="SECONDS", help="Leave out younger versions.")] = 300,
    *,
    where: StackFlags,
    as_json: JsonFlag = False,
    model: Annotated[
        bool, typer.Option("--model", help="Instead: have the model read and translate a sample invoice.")
    ] = False,
) -> None:
    """Check a deployment, and find S3 versions whose event was never handled. Exits 1 if there is a problem."""
    from postroom.operations.doctor import examine

    if writer and not feed:
        raise typer.BadParameter("it goes with --feed", param_hint="--writer")
    if model:
        if team or feed:
            raise typer.BadParameter("it goes with neither --team nor --feed", param_hint="--model")
        return _try_model(where, as_json)
    with operated(where) as stack:
        teams = _teams(stack, team)
        findings, missed = examine(stack.store, stack.outputs, teams), []
        for name in teams:
            its_findings, its_missed = _events(stack, name, timedelta(seconds=grace), feed, writer)
            findings += its_findings
            missed += its_missed
    return _conclude(stack.name, findings, missed, as_json)


def _try_model(where: StackFlags, as_json: bool) -> None:
    """Tries the model of the stack that the flags name, or else this shell's model, or else the usual stack's."""
    from postroom.cli.operator import model_trial
    from postroom.cli.remote.client import Client
    from postroom.inference import Inference

    inference, named = Inference.from_environment(), any(vars(where).values())
    if inference.configured and not named:
        return _conclude("this machine", model_trial.here(inference), [], as_json)
    try:
        client = Client()
    except InvalidInput as error:
        raise error if named else InvalidInput(f"POSTROOM_MODEL is not set, and there is {error}") from None
    if named:
        with operated(where) as stack:
            if stack.api_url.rstrip("/") != client.url:
                raise InvalidInput(
                    f"the token is for {client.url}, not for {stack.name}; "
                    f"set POSTROOM_API_URL={stack.api_url} and POSTROOM_TOKEN"
                )
    return _conclude(client.url, model_trial.on_stack(client), [], as_json)


def _conclude(name: str, findings: list["Finding"], missed: list["Missed"], as_json: bool) -> None:
    if as_json:
        print_json(
            {"stack": name, "findings": list(map(asdict, findings)), "missed": list(map(asdict, missed))}
        )
    else:
        _show(name, findings, missed)
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(1)


def _events(
    stack: Deployed, team: str, grace: timedelta, feed: bool, writer: str
) -> tuple[list["Finding"], list["Missed"]]:
    from postroom.operations import replay
    from postroom.operations.doctor import Finding
    from postroom.storage.items import Identity

    check, findings = f"{team}: events", []
    missed = list(replay.missed_versions(stack.store, team, grace))
    advice = "run `postroom replay`, then `postroom doctor --feed`"
    if missed and feed:
        if writer and not stack.store.table.get(Identity.at(team, Identity.id_of(writer))):
            raise InvalidInput(f"{writer} is not an identity of the team {team}; register it, or give --team")
        errors = replay.feed(stack.store, stack.outputs, missed, writer)
        fed, missed = len(missed), list(replay.missed_versions(stack.store, team, grace))
        if fed > len(missed):
            findings.append(
                Finding(check, "note", f"missed versions that are now handled: {fed - len(missed)}")
            )
        advice = "S3 does not keep who wrote a direct upload, so say it with --writer"
        if errors:
            advice = f"the trigger function failed with {errors[0]}"
    if missed:
        findings.append(
            Finding(check, "problem", f"versions whose event was never handled: {len(missed)}; {advice}")
        )
    return findings or [Finding(check, "ok")], missed


def _show(name: str, findings: list["Finding"], missed: list["Missed"]) -> None:
    print_table([name, "", ""], ((each.check, each.level, each.detail) for each in findings))
    if missed:
        say("")
        rows = (
            (f"{each.team}/{each.key}", each.version_id, f"{each.written_at:%Y-%m-%d %H:%M}")
            for each in missed[:SHOWN]
        )
        print_table(["Missed", "Version", "Written (UTC)"], rows)
    if len(missed) > SHOWN:
        say(f"and {len(missed) - SHOWN:,} more, which --json lists")


@with_groups
def reindex(
    team: Annotated[str | None, typer.Option(help="Only this team.")] = None, *, where: StackFlags
) -> None:
    """Empty the search index and build it again. If this is stopped, the stack goes on by itself."""
    from postroom.search.indexer import start_afresh
    from postroom.storage import functions

    with operated(where) as stack:
        for name in _teams(stack, team):
            start_afresh(stack.store, name)
            while not functions.call(stack.store, "search", {"action": "build", "team": name})["complete"]:
                say(f"{name}: still building")
                time.sleep(READING_PAUSE)
            say(f"{name}: the index is rebuilt")


def _teams(stack: Deployed, only: str | None) -> list[str]:
    from postroom.teams.roster import team_names

    teams = team_names(stack.store)
    if only and only not in teams:
        raise NotFound(f"{stack.name} has no team {only}; it has {', '.join(teams) or 'none'}")
    return [only] if only else teams


@with_groups
def replay(where: StackFlags, as_json: JsonFlag = False) -> None:
    """Give the events in the failure queue to the trigger function again. Nothing runs twice."""
    from postroom.operations.replay import replay

    handled, failed = 0, []
    with operated(where) as stack:
        for message in replay(stack.store, stack.outputs):
            if message.error:
                failed.append(asdict(message))
                complain(f"message {message.message_id} stays in the queue: {message.error}")
            else:
                handled += 1
    if as_json:
        print_json({"stack": stack.name, "replayed": handled, "failed": failed})
    else:
        say(f"{stack.name}: {handled} replayed, {len(failed)} left in the failure queue")
    if failed:
        raise typer.Exit(1)
