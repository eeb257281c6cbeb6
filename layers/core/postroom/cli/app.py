"""The table of commands. Each imports what it needs when it is called, so that all of them start quickly."""

import typer

from postroom.cli.local import evaluate, explain, render, run, stack, text
from postroom.cli.operator import backups, upkeep

app = typer.Typer(
    name="postroom",
    help="Documents in; data, filled forms and translations out. Exactly once, never quietly wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ON_THIS_MACHINE = "On this machine"
app.command(rich_help_panel=ON_THIS_MACHINE)(run.run)
app.command(rich_help_panel=ON_THIS_MACHINE)(explain.explain)
app.command(rich_help_panel=ON_THIS_MACHINE)(text.text)
app.command("eval", rich_help_panel=ON_THIS_MACHINE)(evaluate.evaluate)
app.command(rich_help_panel=ON_THIS_MACHINE)(render.render)

THE_STACK = "The stack"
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
