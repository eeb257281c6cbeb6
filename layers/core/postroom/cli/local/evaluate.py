"""`postroom eval`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from postroom import jsondata
from postroom.cli import options
from postroom.cli.flag_groups import with_groups
from postroom.cli.local.team_flags import TeamFlags
from postroom.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from postroom.workflows.evaluation import Evaluation


@with_groups
def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Documents, each with its NAME.truth.json.")],
    workflow: options.WorkflowFlag = "process-upload",
    schema: options.SchemaFlag = None,
    settings: options.SetFlag = None,
    as_json: options.JsonFlag = False,
    *,
    team: TeamFlags,
) -> None:
    """Score extraction on a folder of labelled documents."""
    from postroom.engine.folder_host import read_local
    from postroom.workflows import evaluation

    chosen = options.workflow_class(workflow)
    configured = chosen.configure(options.gather_options(chosen, options.Flags(schema, settings=settings)))
    configured.check(lambda path: read_local(Path(path)))
    result = evaluation.evaluate(configured, folder, team.records())
    if as_json:
        print_json(
            {"answered": result.answered, "tokens": result.tokens, "fields": result.fields} | asdict(result)
        )
    else:
        _report(result)


def _report(result: "Evaluation") -> None:
    from postroom.workflows.evaluation import VERDICTS

    for document in result.documents:
        if document.reason:
            say(f"refused  {document.file}: {document.reason}")
        for name, mark in document.fields.items():
            if mark.verdict == "wrong":
                got, expected = jsondata.dumps(mark.got), jsondata.dumps(mark.expected)
                say(f"wrong    {document.file}: {name} is {got[:200]}, labelled {expected[:200]}")
    print_table(["field", *VERDICTS], ([name, *counts.values()] for name, counts in result.fields.items()))
    answered = f"{result.answered} of {len(result.documents)} documents answered"
    say(f"{answered}, {result.tokens:,} tokens, {result.seconds:.1f} s")
