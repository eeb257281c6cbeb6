"""`postroom backup`, `restore` and `erase`, for whoever operates the stack."""

from pathlib import Path
from typing import Annotated

import typer

from postroom.cli.flag_groups import with_groups
from postroom.cli.operator.deployed import StackFlags, operated
from postroom.cli.terminal import complain, say
from postroom.errors import InvalidInput

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="The backup's folder.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]


@with_groups
def backup(folder: FolderArgument, where: StackFlags) -> None:
    """Copy the whole stack into a folder, while it runs. Run it again to fetch only what is new."""
    from postroom.operations.backup.snapshot import back_up

    with operated(where) as stack:
        made = back_up(stack.store, stack.name, folder)
    documents, objects = (made["counts"].get(name, 0) for name in ("documents", "objects"))
    say(
        f"{folder} holds {documents:,} documents of {stack.name}; {made['fetched']:,} of {objects:,} objects were new."
    )


@with_groups
def restore(folder: FolderArgument, yes: YesFlag = False, *, where: StackFlags) -> None:
    """Put a backup into a new stack, in place of that stack's teams."""
    from postroom.operations.backup import restorer
    from postroom.operations.replay import heal_now

    with operated(where) as stack:
        manifest = restorer.check(stack.store, folder)
        what = f"{manifest['counts'].get('documents', 0):,} documents, as of {manifest['began_at'][:16]} UTC"
        if not yes:
            typer.confirm(f"Restore {what}, into {stack.name}?", abort=True)
        restorer.restore(stack.store, folder, manifest)
        if left := heal_now(stack.store, stack.outputs):
            complain(
                f"{left} uploads had not been taken in at the time; `postroom doctor` lists them", "warning"
            )
        say(f"{stack.name} has {what}, and each was read back.")
        for team in manifest["teams"]:
            say(f"These have access to {team} again. Remove whoever has left since, and revoke old tokens:")
            say("\n".join(f"  {each}" for each in restorer.ways_in(stack.store, team)))
    say(
        "Nothing is paid until an admin has compared the records with the bank, and run `postroom payments resume`."
    )


@with_groups
def erase(
    document: Annotated[str | None, typer.Option(metavar="KEY", help="A deleted document's key.")] = None,
    member: Annotated[str | None, typer.Option(help="A former member's name or id.")] = None,
    team: Annotated[str | None, typer.Option(help="If the stack has several.")] = None,
    yes: YesFlag = False,
    *,
    where: StackFlags,
) -> None:
    """Remove a deleted document's or a former member's name from the runs, tombstones and audit log."""
    from postroom.operations import erasure
    from postroom.teams.roster import team_names

    if not (name := document or member) or (document and member):
        raise typer.BadParameter("give either --document or --member")
    with operated(where) as stack:
        teams = [each for each in team_names(stack.store) if team in (None, each)]
        if len(teams) != 1:
            raise InvalidInput(
                f"give --team: {stack.name} has {', '.join(team_names(stack.store)) or 'none'}"
            )
        if not yes:
            typer.confirm(f"Erase the name {name!r} for good?", abort=True)
        count = (erasure.erase_document if document else erasure.erase_member)(stack.store, teams[0], name)
    say(f"The name is erased from {count:,} rows. Backups keep it until they are made again.")
