"""Finding the API and a token: in the environment, in the file that `init` writes, or from `postroom local`."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from postroom.errors import InvalidInput

FORMAT_VERSION = 1
LOCAL_STACK = Path(".postroom/stack.json")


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
    for path in (config_path(), LOCAL_STACK):
        if path.is_file():
            saved = _read(path)
            return Connection(saved.api_url, token or saved.token)
    raise InvalidInput(
        "no stack to talk to: start `postroom local` in this folder, run `postroom init` after a deploy, "
        "or set POSTROOM_API_URL and POSTROOM_TOKEN"
    )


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
