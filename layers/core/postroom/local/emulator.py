"""Running ministack, an AWS emulator, on a loopback port."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import astuple, dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import botocore.session
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials

from postroom.errors import InvalidInput, PostroomError
from postroom.local import state_folder
from postroom.local.access_key import AccessKey
from postroom.local.cache import cached
from postroom.local.processes import kill_group, last_lines
from postroom.local.toolchain import uv

HERE = Path(__file__).parent
REGION = "us-east-1"
START_SECONDS = 180
STOP_SECONDS = 60
DUMMY_KEY = AccessKey()


@dataclass(frozen=True)
class Emulator:
    url: str
    key: AccessKey = DUMMY_KEY
    # ministack runs functions on this machine's Python; LocalStack runs them in Lambda's own image.
    is_ministack: bool = True
    process: "subprocess.Popen[bytes] | None" = None

    @property
    def environment(self) -> dict[str, str]:
        """What points an AWS client here, and away from every real profile and credential."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ENDPOINT_URL_S3": self.url,
            **self.key.environment,
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": urlsplit(self.url).hostname or "",
            "no_proxy": urlsplit(self.url).hostname or "",
        }

    def session(self) -> boto3.Session:
        """A boto3 session that reads no profile and uses no proxy. Its clients still need this `url`."""
        unset = {"profile": None, "config_file": os.devnull, "credentials_file": os.devnull}
        core = botocore.session.Session({name: (None, None, value, None) for name, value in unset.items()})
        core.set_default_client_config(Config(proxies={}))
        key_id, secret = astuple(self.key)
        return boto3.Session(key_id, secret, region_name=REGION, botocore_session=core)

    def api_url(self, deployed: str) -> str:
        """The API's URL on the emulator, by path, since names under `localhost` do not resolve everywhere."""
        api_id = (urlsplit(deployed).hostname or "").partition(".")[0]
        return f"{self.url}/_aws/execute-api/{api_id}" + ("" if self.is_ministack else "/%24default")


def running_emulator(url: str, key: AccessKey = DUMMY_KEY) -> Emulator:
    """The emulator that someone else started at `url`. Raises if none answers."""
    url = url.rstrip("/")
    if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
        raise InvalidInput(f"--endpoint takes a URL such as http://127.0.0.1:4566, not {url!r}")
    status = _status(f"{url}/_localstack/health", key)
    if status == 403:
        raise InvalidInput(
            f"the emulator at {url} takes only its own key; if `postroom local` started it, name it with --state DIR"
        )
    if status != 200:
        raise InvalidInput(f"no LocalStack or ministack answers at {url}")
    return Emulator(url, key, is_ministack=_status(f"{url}/_ministack/health", key) == 200)


@contextmanager
def ministack(log: Path, data: Path | None = None, *, enforce_iam: bool = False) -> Iterator[Emulator]:
    """Runs ministack until the block ends. With `data`, it keeps its state, its port and its key there."""
    python = _install()
    with (
        state_folder.opened(data) if data else nullcontext() as lock,
        log.open("wb") as output,
        tempfile.TemporaryDirectory(prefix="postroom-") as scratch,
    ):
        port = _port(data)
        key = AccessKey.kept_in(data / "key.json") if data else AccessKey.random()
        process = subprocess.Popen(
            [python, "-I", HERE / "patched_ministack.py"],
            env=_settings(port, Path(scratch), data) | key.environment | {"AUTH": str(enforce_iam)},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
            pass_fds=[lock] if lock else [],
        )
        try:
            emulator = Emulator(f"http://127.0.0.1:{port}", key, process=process)
            deadline = time.monotonic() + START_SECONDS
            while _status(f"{emulator.url}/_ministack/health", key) != 200:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise PostroomError(f"the emulator did not start:\n{last_lines(log.read_text())}")
                time.sleep(0.1)
            yield emulator
        finally:
            try:
                # Closing its input asks it to save its state and stop.
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=STOP_SECONDS if data else 0)
            finally:
                kill_group(process)


def _install() -> Path:
    """Installs ministack in its own environment, since it pins botocore. Gives that environment's Python."""
    pins = HERE / "emulator-requirements.txt"

    def install(folder: Path) -> None:
        what = "installing the emulator"
        uv(what, "venv", "--python", sys.executable, folder)
        uv(what, "pip", "install", "--python", folder, "--compile-bytecode", "--requirements", pins)

    return cached("ministack", [pins.read_bytes(), sys.version, sys.base_prefix], install) / "bin" / "python"


def _port(data: Path | None) -> int:
    """A free port: the one used last time if possible, so that saved links keep working."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", int((data / "port").read_text()) if data else 0))
        except (OSError, ValueError):
            probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
    if data:
        (data / "port").write_text(str(port))
    return port


def _settings(port: int, scratch: Path, data: Path | None) -> dict[str, str]:
    # Functions inherit the emulator's environment, so it gets only what reaching a model may take.
    passed = ("PATH", "LANG", "HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR")
    settings = {name: os.environ[name] for name in passed if name in os.environ} | {
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "MINISTACK_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "DOCKER_HOST": f"unix://{scratch}/no-docker",
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    if data:
        settings |= {"PERSIST_STATE": "1", "STATE_DIR": str(data / "services")}
        settings |= {"S3_PERSIST": "1", "S3_DATA_DIR": str(data / "s3")}
    return settings


def _status(url: str, key: AccessKey) -> int | None:
    """The status of a signed GET. None if nothing answers."""
    parts, request = urlsplit(url), AWSRequest("GET", url)
    try:
        SigV4Auth(Credentials(*astuple(key)), "sts", REGION).add_auth(request)
        connection = (HTTPSConnection if parts.scheme == "https" else HTTPConnection)(
            parts.netloc, timeout=10
        )
        connection.request(
            "GET", parts.path, headers={**dict(request.headers.items()), "Connection": "close"}
        )
        with connection.getresponse() as response:
            return response.status
    except (OSError, HTTPException, ValueError):
        return None
