import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.scripted_model import ScriptedModel

# Nothing inherited may point a test at a real account or model. Only the opt-in live test reads this.
INHERITED = {
    name: os.environ.pop(name)
    for name in list(os.environ)
    if name.startswith(("AWS_", "ANTHROPIC_", "POSTROOM_"))
}
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

gc.set_threshold(50_000)  # at Python's 700, collecting takes a tenth of the time

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--endpoint", metavar="URL", help="deploy the e2e tests' stack to this running emulator")
    parser.addoption(
        "--stack-state", metavar="DIR", help="use the stack of `python -m tests.e2e.harness DIR`"
    )


def pytest_collection_finish():
    """What was imported stays, so the garbage collector need not walk through it again and again."""
    gc.freeze()


@pytest.fixture
def model():
    """A scripted model server. `model.inference` talks to it."""
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def configured_model(model, monkeypatch):
    """The same server, named by the environment as a user would."""
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
    return model
