"""`postroom init`"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.terminal import print_json, say
from postroom.errors import NotFound, PostroomError

if TYPE_CHECKING:
    from postroom.repository.store import Store


def init(
    team: Annotated[
        str, typer.Option(help="Its name, and the first part of its keys in the bucket.")
    ] = "team",
    name: Annotated[str, typer.Option(help="The owner's name.")] = "Owner",
    stage: Annotated[str | None, typer.Option(help="By default the one in ./cdk.json, or dev.")] = None,
    profile: Annotated[str | None, typer.Option(help="An AWS profile.")] = None,
    region: Annotated[str | None, typer.Option(help="The stack's AWS region.")] = None,
    endpoint: Annotated[str | None, typer.Option(metavar="URL", help="An emulator instead of AWS.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """After a deploy: make a team, its owner, a token and the example trigger, with your AWS credentials.

    Run again, it leaves the team as it is and gives its first owner a new token.
    """
    from botocore.exceptions import BotoCoreError, ClientError

    from postroom.cli.client import Client
    from postroom.cli.connection import Connection, save_connection
    from postroom.repository.bootstrap import EXAMPLE_PREFIX

    try:
        store, api_url, writers = _find_stack(
            f"postroom-{stage or _usual_stage(endpoint)}", profile, region, endpoint
        )
        connection = Connection(api_url, _set_up(store, team, name, writers))
    except (BotoCoreError, ClientError) as error:
        raise PostroomError(f"cannot set the team up with these AWS credentials: {error}") from None
    config = save_connection(connection, team)
    link, inbox = Client(connection).sign_in_link(), f"s3://{store.bucket}/{team}/{EXAMPLE_PREFIX}"
    if as_json:
        print_json({"team": team, "api_url": api_url, "config": str(config), "inbox": inbox, "console": link})
        return
    say(f"The team {team} is ready, and the owner's token is in {config}.")
    say(f"  Console   {link} (works once, for ten minutes)")
    say(f"  Inbox     {inbox}")
    say("  Try       postroom put invoice.pdf --wait")


def _usual_stage(endpoint: str | None) -> str:
    if endpoint:
        return "local"
    try:
        return str(json.loads(Path("cdk.json").read_bytes())["context"]["stage"])
    except (OSError, ValueError, KeyError, TypeError):
        return "dev"


def _find_stack(
    stack: str, profile: str | None, region: str | None, endpoint: str | None
) -> tuple["Store", str, Sequence[tuple[str, str]]]:
    """With the API's address, and the id and name by which S3 knows the caller."""
    import boto3
    from botocore.exceptions import ClientError

    from postroom.local.emulator import running_emulator
    from postroom.local.stack import DIRECT_WRITERS
    from postroom.repository.store import Store

    emulator = running_emulator(endpoint) if endpoint else None
    session = emulator.session() if emulator else boto3.Session(profile_name=profile, region_name=region)
    url = emulator.url if emulator else None
    try:
        [described] = session.client("cloudformation", endpoint_url=url).describe_stacks(StackName=stack)[
            "Stacks"
        ]
    except ClientError as error:
        if error.response["Error"]["Code"] != "ValidationError":
            raise
        raise NotFound(
            f"there is no stack {stack} in {session.region_name}; deploy it, or give --stage"
        ) from None
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described.get("Outputs", [])}
    if "ApiUrl" not in outputs:
        raise NotFound(f"the stack {stack} is not ready: it is {described['StackStatus']}")
    store = Store.from_outputs(outputs, session, url)
    if emulator:
        return store, emulator.api_url(outputs["ApiUrl"]), [(id, "Direct uploads") for id in DIRECT_WRITERS]
    caller = store.client("sts").get_caller_identity()
    return store, outputs["ApiUrl"], [(caller["UserId"], caller["Arn"])]


def _set_up(store: "Store", team: str, name: str, writers: Sequence[tuple[str, str]]) -> str:
    from postroom.repository import bootstrap
    from postroom.repository.items import Team

    is_new = store.table.get(Team.at(team)) is None
    owner = bootstrap.create_team(store, team, name)
    if is_new:
        bootstrap.create_example_trigger(store, owner)
    for principal_id, label in writers:
        bootstrap.register_identity(store, owner, principal_id, label)
    return bootstrap.create_token(store, owner, "postroom init")
