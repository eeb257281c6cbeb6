"""The console shows what the API and the runs say, so that names no command, variable, permission or key."""

import ast
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest

from postroom.cli.hints import HINTS
from postroom.cli.terminal import complain
from postroom.teams.access import ROLES, Principal, refusal

SOURCE = Path(__file__).parents[2] / "layers/core/postroom"
# What only a command prints, and two files that are written for other readers.
NOT_FOR_THE_CONSOLE = (
    "cli/",
    "local/",
    "operations/",
    "teams/bootstrap.py",
    "workflows/reference.py",
    "invoices/ledgers/notes.py",
)
COMMAND_OR_VARIABLE = (
    r"postroom [a-z]|aws (s3|sts)|pip install|cdk\.json|\s--[a-z]|(POSTROOM|ANTHROPIC|AWS)_[A-Z]"
)
JARGON = re.compile(
    rf"{COMMAND_OR_VARIABLE}|_VARIABLE\}}|\b(files|workflows|team|books|tokens):[a-z]|\{{[\w.]+\.key\}}"
)


def prose_in(node):
    """The strings of several words, as they are written. Those that document the code or the API are left out."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or (isinstance(node, ast.keyword) and node.arg == "description"):
        return
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        if re.search(r"[a-z]{2} [a-z]", text := ast.unparse(node)):
            yield text
        return
    for child in ast.iter_child_nodes(node):
        yield from prose_in(child)


@cache
def messages():
    paths = (each for each in SOURCE.rglob("*.py"))
    shown = (
        each for each in paths if not each.relative_to(SOURCE).as_posix().startswith(NOT_FOR_THE_CONSOLE)
    )
    return [text for path in shown for text in prose_in(ast.parse(path.read_text()))]


def test_no_message_names_a_command_a_variable_a_permission_or_a_key():
    assert len(messages()) > 500
    assert [each for each in messages() if JARGON.search(each)] == []


def test_nor_does_the_console_itself():
    scripts = [each for each in (SOURCE / "console/static").rglob("*.js") if each.name != "messages.js"]
    assert (
        scripts and [each.name for each in scripts if re.search(COMMAND_OR_VARIABLE, each.read_text())] == []
    )


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_a_role_is_refused_in_words(role):
    for action in ROLES["owner"] - ROLES[role]:
        said = str(refusal(Principal("acme", "mia", role), action, None, datetime.now(UTC)))
        assert said.startswith(f"the role {role} may not ") and not JARGON.search(said)


def test_the_command_adds_what_to_type(capsys):
    complain("no model configured to translate 'Total' to fr")
    assert capsys.readouterr().err.endswith("to fr (set POSTROOM_MODEL)\n")
    assert [words for words in HINTS if not any(words in each.replace("\\", "") for each in messages())] == []
