"""The table of the commands that start, deploy and keep a stack."""

import typer

from postroom.cli.local import stack
from postroom.cli.operator import backups, upkeep

THE_STACK = "The stack"


def add_stack_commands(app: typer.Typer) -> None:
    app.command(rich_help_panel=THE_STACK)(stack.demo)
    app.command(rich_help_panel=THE_STACK)(stack.local)
    app.command(rich_help_panel=THE_STACK, context_settings=stack.PASSED_ON)(stack.deploy)
    app.command(rich_help_panel=THE_STACK, context_settings=stack.PASSED_ON)(stack.cdk)
    app.command(rich_help_panel=THE_STACK)(upkeep.doctor)
    app.command(rich_help_panel=THE_STACK)(upkeep.replay)
    app.command(rich_help_panel=THE_STACK)(upkeep.reindex)
    app.command(rich_help_panel=THE_STACK)(backups.backup)
    app.command(rich_help_panel=THE_STACK)(backups.restore)
    app.command(rich_help_panel=THE_STACK)(backups.erase)
