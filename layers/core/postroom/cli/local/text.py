"""`postroom text`"""

from pathlib import Path
from typing import Annotated

import typer

from postroom.cli.terminal import complain, say


def text(file: Annotated[Path, typer.Argument(metavar="FILE", help="Any document.")]) -> None:
    """Print a document's text, with a table row on each line."""
    from postroom.engine.folder_host import read_local
    from postroom.formats.readers import read
    from postroom.inference import Inference

    document = read(read_local(file), Inference.from_environment())
    for warning in document.warnings:
        complain(warning, "warning")
    say(document)
