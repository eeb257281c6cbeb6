"""`postroom doctor --model` without a stack."""

import json
from decimal import Decimal

import pytest
import typer
from typer.testing import CliRunner

from postroom.cli.stack_commands import add_stack_commands
from tests.scripted_model import HttpError
from tests.scripted_translator import translator

READ = {
    "vendor": "Wrenfield Paper Mill Ltd",
    "invoice_number": "WP-1187",
    "date": "2026-03-14",
    "currency": "EUR",
    "line_items": [
        {"description": "Recycled envelopes", "quantity": 12, "amount": Decimal("54.00")},
        {"description": "Blotting paper", "quantity": 3, "amount": Decimal("24.75")},
    ],
    "subtotal": Decimal("78.75"),
    "tax": Decimal("15.75"),
    "total": Decimal("94.50"),
}


def doctor():
    add_stack_commands(app := typer.Typer())
    result = CliRunner().invoke(app, ["doctor", "--model", "--json"], catch_exceptions=False)
    findings = json.loads(result.stdout)["findings"]
    problems = {each["check"]: each["detail"] for each in findings if each["level"] == "problem"}
    assert result.exit_code == bool(problems)
    return problems, {each["check"]: each["detail"] for each in findings}


def test_it_says_what_worked_and_what_it_cost(configured_model):
    configured_model.script(translator(otherwise=READ))
    problems, said = doctor()
    assert (problems, list(said)) == ({}, ["model", "reading", "translating", "cost"])
    assert said["cost"] == "2 calls, 200 tokens in and 40 out: $0.00004"
    assert configured_model.refusals == []


@pytest.mark.parametrize(
    ("reply", "check", "advice"),
    [
        (HttpError(401), "model", "check the API key"),
        (HttpError(402), "model", "bill is unpaid"),
        (READ | {"total": 99}, "reading", "more capable model"),
        (translator(otherwise=READ | {"invoice_number": "Wrenfield"}), "reading", "more capable model"),
        (translator(lambda *_: None, otherwise=READ), "translating", "drops this segment"),
    ],
)
def test_it_says_what_to_mend(configured_model, reply, check, advice):
    configured_model.script(reply)
    problems, _ = doctor()
    assert list(problems) == [check]
    assert advice in problems[check]
