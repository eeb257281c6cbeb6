"""The table of the commands that talk to a deployed stack."""

from collections.abc import Callable

import typer

from postroom.cli.operator import init
from postroom.cli.remote import (
    documents,
    export,
    handovers,
    mail,
    paid,
    pay,
    payments,
    policy,
    records,
    retention,
    runs,
    search,
    share,
    split,
    statements,
    team,
    transfer,
    translations,
    triggers,
    vendors,
    webhooks,
)
from postroom.cli.stack_commands import THE_STACK

records.app.command("paid")(paid.paid)
records.app.command("open")(paid.open_items)

PANELS: dict[str, dict[str, typer.Typer | Callable[..., None]]] = {
    THE_STACK: {"init": init.init},
    "Documents": {
        "put": transfer.put,
        "get": transfer.get,
        "ls": documents.ls,
        "mail": mail.app,
        "search": search.search,
        "info": documents.info,
        "evidence": documents.evidence,
        "split": split.split,
        "rm": documents.rm,
        "trash": retention.trash,
        "hold": retention.hold,
        "purge": retention.purge,
        "share": share.share,
    },
    "The books": {
        "records": records.app,
        "export": export.export,
        "vendors": vendors.app,
        "pay": pay.pay,
        "payments": payments.app,
        "statements": statements.app,
        "handovers": handovers.app,
        "policy": policy.app,
    },
    "Processing": {
        "workflows": runs.workflows,
        "trigger": triggers.app,
        "runs": runs.app,
        "webhooks": webhooks.app,
        "glossary": translations.glossary,
        "memory": translations.memory,
    },
    "The team": {
        "whoami": team.whoami,
        "console": team.console,
        "usage": team.usage,
        "budget": team.budget,
        "audit": team.audit,
        "member": team.members,
        "domain": team.domains,
        "token": team.tokens,
        "identity": team.identities,
    },
}


def add_remote_commands(app: typer.Typer) -> None:
    for panel, commands in PANELS.items():
        for name, command in commands.items():
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
