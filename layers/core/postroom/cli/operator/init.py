"""`postroom init`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.flag_groups import with_groups
from postroom.cli.operator.deployed import Deployed, StackFlags, operated
from postroom.cli.options import JsonFlag
from postroom.cli.terminal import print_json, say

if TYPE_CHECKING:
    from postroom.storage.store import Store


@with_groups
def init(
    team: Annotated[
        str, typer.Option(help="Its name, and the first part of its keys in the bucket.")
    ] = "team",
    name: Annotated[str, typer.Option(help="The owner's name.")] = "Owner",
    member: Annotated[
        str | None,
        typer.Option(help="Only print a token for this member, by name or id, that no colleague has seen."),
    ] = None,
    as_link: Annotated[
        bool, typer.Option("--link", help="With --member: print an account link instead of a token.")
    ] = False,
    *,
    where: StackFlags,
    as_json: JsonFlag = False,
) -> None:
    """After a deploy: make a team, its owner, a token and the example trigger, with your AWS credentials.

    Run again, it leaves the team as it is and gives its first owner a new token.
    """
    from postroom.cli.remote.client import Client
    from postroom.cli.remote.connection import Connection, save_connection
    from postroom.teams import account_links
    from postroom.teams.bootstrap import EXAMPLE_PREFIX, create_token, member_named

    if as_link and not member:
        raise typer.BadParameter("say whose, with --member", param_hint="--link")
    with operated(where, local_by_default=bool(member)) as stack:
        store, api_url = stack.store, stack.api_url
        if member:
            found = member_named(store, team, member)
            if as_link:
                say(f"{api_url}/#link={account_links.create_as_operator(store, found)}")
            else:
                say(create_token(store, found, "postroom init"))
            return
        connection = Connection(api_url, _set_up(store, team, name, _caller(stack)))
    config = save_connection(connection, team)
    link, inbox = Client(connection).sign_in_link(), f"s3://{store.bucket}/{team}/{EXAMPLE_PREFIX}"
    if as_json:
        print_json({"team": team, "api_url": api_url, "config": str(config), "inbox": inbox, "console": link})
        return
    say(f"The team {team} is ready, and the owner's token is in {config}.")
    say(f"  Console   {link} (works once, for ten minutes)")
    say(f"  Inbox     {inbox}")
    say("  Try       postroom put invoice.pdf --wait")


def _caller(stack: Deployed) -> Sequence[tuple[str, str]]:
    """The ids by which S3 knows the caller, each with a name."""
    from postroom.local.stack import DIRECT_WRITERS

    if stack.emulator:
        return [(id, "Direct uploads") for id in DIRECT_WRITERS]
    caller = stack.store.client("sts").get_caller_identity()
    return [(caller["UserId"], caller["Arn"])]


def _set_up(store: "Store", team: str, name: str, writers: Sequence[tuple[str, str]]) -> str:
    from postroom.storage.items import Team
    from postroom.teams import bootstrap

    is_new = store.table.get(Team.at(team)) is None
    owner = bootstrap.create_team(store, team, name)
    if is_new:
        bootstrap.create_example_trigger(store, owner)
    for principal_id, label in writers:
        bootstrap.register_identity(store, owner, principal_id, label)
    return bootstrap.create_token(store, owner, "postroom init")
