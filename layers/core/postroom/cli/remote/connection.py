"""Finding the API and a token: in the environment, in the file that `init` writes, or from `postroom local`."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from postroom.errors import InvalidInput
from postroom.local.discovery import description_here, description_in

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Connection:
    api_url: str
    token: str = field(repr=False)


def config_path() -> Path:
    if os.environ.get("POSTROOM_CONFIG"):
        return Path(os.environ["POSTROOM_CONFIG"])
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "postroom" / "config.json"


def find_connection() -> Connection:
    api_url, token = (os.environ.get(name, "").strip() for name in ("POSTROOM_API_URL", "POSTROOM_TOKEN"))
    if api_url:
        # A saved token is never sent to an address that it was not saved with.
        if not token:
            raise InvalidInput("POSTROOM_API_URL is set, so set POSTROOM_TOKEN too")
        return Connection(api_url, token)
    configured = config_path().is_file() and not os.getenv("POSTROOM_STATE")
    if path := config_path() if configured else local_description():
        saved = _read(path)
        return Connection(saved.api_url, token or saved.token)
    raise InvalidInput(
        "no stack to talk to: start `postroom local` in this folder, run `postroom init` after a deploy, "
        "or set POSTROOM_API_URL and POSTROOM_TOKEN"
    )


def local_description(state: Path | None = None) -> Path | None:
    """The `stack.json` of the local stack that is named, or else of the one that runs in this folder."""
    named = state or os.getenv("POSTROOM_STATE")
    return description_in(Path(named)) if named else description_here()


def save_connection(connection: Connection, team: str) -> Path:
    path = config_path()
    saved = {"format_version": FORMAT_VERSION, "team": team, **vars(connection)}
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.chmod(0o600)
    path.write_text(json.dumps(saved, indent=2) + "\n")
    return path


def _read(path: Path) -> Connection:
    try:
        saved = json.loads(path.read_bytes())
        return Connection(str(saved["api_url"]), str(saved["token"]))
    except (ValueError, KeyError, TypeError):
        raise InvalidInput(f"{path} must be JSON with an api_url and a token") from None
