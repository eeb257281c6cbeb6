"""The commands that need no stack. Each imports what it needs when it is called, so that all start quickly."""

import typer

from postroom.cli.local import evaluate, explain, render, run, text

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
