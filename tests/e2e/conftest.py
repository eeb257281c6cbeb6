"""One stack for all of these tests, started as a user would start it. Each test gets a team of its own."""

import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.e2e.browser import Visitor, chromium
from tests.e2e.harness import POSTROOM, Stack, postroom_local, scripted_environment
from tests.identity_provider import identity_provider
from tests.scripted_model import HttpError, ScriptedModel
from tests.scripted_translator import translator


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """All here but the main paths are slow. One worker takes all that share the stack, so it is deployed once."""
    for item in (each for each in items if each.path.is_relative_to(Path(__file__).parent)):
        if not item.get_closest_marker("main_path"):
            item.add_marker(pytest.mark.slow)
        if "deployed" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("stack"))


@pytest.fixture(scope="session")
def provider(pytestconfig):
    """The stack's sign-in provider."""
    port = 0
    if running := pytestconfig.getoption("--stack-state"):
        variables = Stack(Path(running)).function("api")["Environment"]["Variables"]
        port = urlsplit(variables["POSTROOM_SIGN_IN_ISSUER"]).port
    with identity_provider(port) as provider:
        yield provider


@pytest.fixture(scope="session")
def deployed(pytestconfig, tmp_path_factory, provider):
    if running := pytestconfig.getoption("--stack-state"):
        stack = Stack(Path(running))
        model_url = stack.function("doc_extract_fields")["Environment"]["Variables"]["ANTHROPIC_BASE_URL"]
        with ScriptedModel(urlsplit(model_url).port) as server:
            yield stack, server
        return
    endpoint = pytestconfig.getoption("--endpoint")
    arguments = ["--endpoint", endpoint] if endpoint else []
    with (
        ScriptedModel() as server,
        postroom_local(
            tmp_path_factory.mktemp("stack"),
            *arguments,
            env=scripted_environment(server) | provider.environment,
        ) as stack,
    ):
        yield stack, server


@pytest.fixture
def model(deployed):
    """The stack's model. Until a test scripts it, it translates and refuses everything else."""
    _, server = deployed
    server.script(translator(otherwise=HttpError(400, "nothing is scripted")))
    return server


@pytest.fixture
def stack(deployed, model):
    return deployed[0]


@pytest.fixture
def team(stack):
    """With an owner, a token and the example trigger on inbox/invoices/."""
    team = stack.new_team()
    with team.api:
        yield team


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, stack):
    """Opens a sign-in link, by default the team's owner's."""
    visitors = []

    def visit(team, member_id=None, **options):
        visitors.append(visitor := Visitor(browser, stack, **options))
        code = team.api.post("/sign-in-codes", json={"member_id": member_id}).json()["code"]
        visitor.link = f"{visitor.home}#code={code}"
        visitor.page.goto(visitor.link)
        expect(visitor.page.get_by_role("heading", name="Invoices", exact=True)).to_be_visible()
        return visitor

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def postroom(tmp_path):
    def run(*arguments, code=0, **variables):
        env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "config")} | variables
        done = subprocess.run([POSTROOM, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done

    return run
