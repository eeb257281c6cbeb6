"""What `postroom pay --dry-run` has shown, kept on this machine until `postroom pay` pays it."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from postroom.cli.remote.connection import config_path

BINDS_FOR_SECONDS = 24 * 3600


@dataclass(frozen=True)
class DryRun:
    asked: list[Any]  # the arguments that chose its records
    day: str | None
    left_out: list[str]
    revisions: dict[str, int]  # by record id
    checks: dict[str, str]


def place_for(api_url: str, member_id: str) -> Path:
    name = hashlib.sha256(f"{api_url} {member_id}".encode()).hexdigest()[:16]
    return config_path().with_name(f"dry-run-{name}.json")


def remember(place: Path, shown: DryRun) -> None:
    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    place.touch(mode=0o600)
    place.write_text(json.dumps(asdict(shown)))


def recall(place: Path) -> DryRun | None:
    is_recent = place.exists() and time.time() - place.stat().st_mtime < BINDS_FOR_SECONDS
    return DryRun(**json.loads(place.read_text())) if is_recent else None
