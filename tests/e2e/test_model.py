"""The model's path on the deployed stack, against a server that refuses what the provider refuses."""

import os
import subprocess

import pytest

from postroom import jsondata
from postroom.formats.readers import read
from postroom.runs import queue
from tests.e2e.harness import INBOX, POSTROOM
from tests.e2e.test_chain import ANSWER, PLAIN_PDF, with_family
from tests.scripted_model import MODEL, HttpError
from tests.scripted_translator import asked, translator
from tests.unit.test_model_trial import READ


@pytest.fixture
def use_model(stack):
    """Changes what a deploy with another `model` would change."""
    functions = [stack.function(name) for name in ("doc_extract_fields", "doc_translate")]

    def use(name):
        for function in functions:
            stack.client("lambda").update_function_configuration(
                FunctionName=function["FunctionName"],
                Environment={"Variables": function["Environment"]["Variables"] | {"POSTROOM_MODEL": name}},
            )

    yield use
    use(MODEL)


@pytest.mark.parametrize(
    ("name", "signed"),
    [
        (MODEL, "scripted"),
        ("bedrock:anthropic.claude-haiku-5-5", "/bedrock-mantle/aws4_request"),
        ("bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0", "/bedrock/aws4_request"),
    ],
    ids=["anthropic", "bedrock-mantle", "bedrock-runtime"],
)
def test_a_plain_pdf_becomes_its_form_and_translations(team, model, use_model, name, signed):
    use_model(name)
    model.script(translator(otherwise=ANSWER))
    team.put(key := f"{INBOX}plain.pdf", PLAIN_PDF)

    [run] = team.succeeded_runs()

    assert (run.reader, team.versions(), model.refusals) == ("model", with_family(key), [])
    assert jsondata.loads(team.read(f"{key}.extracted.json"))["total"] == ANSWER["total"]
    assert "«nl Ruled notebooks»" in str(read(team.read(f"{key}.form.nl.docx")))
    assert [bool(asked(each)) for each in model.requests if signed in each["key"]] == [False] + [True] * 3


def test_doctor_tries_the_stacks_model_and_leaves_nothing_behind(stack, team, model):
    def doctor():
        token = team.api.headers["Authorization"].removeprefix("Bearer ")
        env = os.environ | {"POSTROOM_API_URL": stack.api_url, "POSTROOM_TOKEN": token}
        command = [POSTROOM, "doctor", "--model", "--json", "--state", stack.state]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.stdout, done.stderr
        return done.returncode, {each["check"]: each for each in jsondata.loads(done.stdout)["findings"]}

    model.script(translator(otherwise=READ))
    code, found = doctor()
    assert (code, list(found)) == (0, ["model", "reading", "translating", "cost"])
    assert "$0.00004" in found["cost"]["detail"]

    model.script(HttpError(402))
    code, found = doctor()
    assert (code, "spend cap" in found["run"]["detail"]) == (1, True)
    assert (team.versions(), queue.budget(team.store, team.name).team.running) == ([], set())
