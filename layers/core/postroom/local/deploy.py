"""`cdk bootstrap` and `cdk deploy` of the real app, to an emulator."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

from postroom.errors import InvalidInput
from postroom.inference.client import BEDROCK, Inference
from postroom.inference.embedder import EMBEDDING_VARIABLE
from postroom.inference.prices import configured_prices
from postroom.inference.transcription import Transcriber
from postroom.local.cache import cached, fingerprint
from postroom.local.emulator import REGION, Emulator
from postroom.local.processes import run, started
from postroom.local.toolchain import APP, NO_TELEMETRY, PACKAGE, cdk_cli
from postroom.search.backends import OPENSEARCH_VARIABLE
from postroom.teams.provider import PREFIX as SIGN_IN
from postroom.workflows.registry import ENTRY_POINTS, LISTED_VARIABLE

STAGE = "local"
ACCOUNT = "000000000000"
# What cdk.json says of the code is used locally too. What it says of an account or a model is not.
SETTINGS_OF_THE_CODE = ("workflows", "requirements", "step_requirements")

Announce = Callable[[str], None]


def settings_from_environment() -> dict[str, Any]:
    """The stack's settings, from the variables that `postroom run` reads and from a cdk.json in this folder."""
    try:
        stated = json.loads(Path("cdk.json").read_bytes())["context"]["postroom"]
    except (FileNotFoundError, KeyError):
        stated = {}
    except ValueError as error:
        raise InvalidInput(f"cdk.json is not valid JSON: {error}") from None
    settings = {name: stated[name] for name in SETTINGS_OF_THE_CODE if stated.get(name)}
    if listed := [spec.strip() for spec in os.getenv(LISTED_VARIABLE, "").split(",") if spec.strip()]:
        settings["workflows"] = [*settings.get("workflows", []), *listed]
    if models := Inference.from_environment().models:
        url = os.getenv("ANTHROPIC_BASE_URL", "")
        if not url and any(model.startswith(BEDROCK) for model in models.values()):
            raise InvalidInput(
                "the local stack never uses AWS credentials, so it cannot call Bedrock, "
                "only a stand-in at ANTHROPIC_BASE_URL"
            )
        settings |= {"model": models.pop(""), "model_profiles": models, "model_url": url}
    if prices := os.getenv("POSTROOM_PRICES"):
        configured_prices()  # refuses what is not a table of prices
        settings["prices"] = json.loads(prices)
    if embedding_model := os.getenv(EMBEDDING_VARIABLE):
        if embedding_model.startswith(BEDROCK):
            raise InvalidInput("the local stack never uses AWS credentials, so it cannot embed on Bedrock")
        settings["embedding_model"] = embedding_model
    if transcriber := Transcriber.from_environment():
        settings["transcription"] = {"url": transcriber.url, "model": transcriber.model}
    if url := os.getenv(OPENSEARCH_VARIABLE, ""):
        settings["opensearch"] = {"url": url}
    if os.getenv(f"{SIGN_IN}ISSUER"):
        settings["sign_in"] = _sign_in_settings()
    return settings


def _sign_in_settings() -> dict[str, str]:
    for needed in (f"{SIGN_IN}CLIENT_ID", f"{SIGN_IN}CLIENT_SECRET"):
        if not os.getenv(needed):
            raise InvalidInput(f"{SIGN_IN}ISSUER is set, so {needed} must be too")
    given = {name: os.getenv(SIGN_IN + name.upper()) for name in ("issuer", "client_id", "name")}
    return {name: value for name, value in given.items() if value}


def deploy(emulator: Emulator, settings: Mapping[str, Any], announce: Announce) -> dict[str, str]:
    """Create or update the stack, and return its outputs."""
    announce("Fetching the CDK CLI")
    cdk = cdk_cli()
    with tempfile.TemporaryDirectory(prefix="postroom-") as name:
        scratch = Path(name)
        env = emulator.environment | NO_TELEMETRY | {"PATH": os.environ["PATH"], "TMPDIR": name}
        env |= {"HOME": name, "CDK_HOME": name, "NO_COLOR": "1", "CDK_S3_FORCE_PATH_STYLE": "true"}
        announce("Building the functions and synthesizing the stack")
        bootstrap = [*cdk, "bootstrap", f"aws://{ACCOUNT}/{REGION}"]
        with started("cdk bootstrap", bootstrap, env, scratch) as bootstrapped:
            assembly = _synthesize({**settings, "host_python": emulator.is_ministack}, scratch / "cdk.out")
            bootstrapped()
        announce("Deploying with cdk deploy")
        options = ["--require-approval", "never", "--method", "direct", "--outputs-file", "outputs.json"]
        run("cdk deploy", [*cdk, "deploy", "--app", _copy(assembly, scratch), *options], env, scratch)
        [outputs] = json.loads((scratch / "outputs.json").read_text()).values()
        return dict(outputs)


def _synthesize(settings: Mapping[str, Any], scratch: Path) -> Path:
    # Without staging, the assembly points at the zips in the cache instead of holding copies.
    context = json.dumps({"stage": STAGE, "postroom": settings, "aws:cdk:disable-asset-staging": True})

    def build(folder: Path) -> None:
        env = os.environ | {"CDK_OUTDIR": str(folder), "CDK_CONTEXT_JSON": context}
        run("synthesis", [sys.executable, APP / "app.py"], env)

    # A user's code may change in ways that we cannot see from here.
    if settings.keys() & set(SETTINGS_OF_THE_CODE) or entry_points(group=ENTRY_POINTS):
        build(scratch)
        return scratch
    pins = [path.read_bytes() for path in sorted(APP.glob("layers/*/requirements.txt"))]
    code = [fingerprint(PACKAGE, APP / "stacks", APP / "functions"), (APP / "app.py").read_bytes()]
    return cached("assembly", [context, sys.version, version("aws-cdk-lib"), *code, *pins], build)


def _copy(assembly: Path, scratch: Path) -> Path:
    """Copies the assembly for one deployment, since the CDK CLI writes a lock into it."""
    return Path(shutil.copytree(assembly, scratch / "assembly"))
