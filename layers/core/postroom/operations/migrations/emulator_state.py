"""Opens a local stack's folder from a release that saved the emulator's state only at a clean stop."""

import time
from pathlib import Path


def set_aside_unsaved(data: Path) -> Path | None:
    """Moves away objects that a power cut left without their buckets and table. Gives where they now are."""
    objects = data / "s3"
    if (data / "services/cloudformation.json").exists() or not any(map(Path.is_file, objects.rglob("*"))):
        return None
    return objects.rename(data / f"unsaved-s3-{time.strftime('%Y%m%d-%H%M%S')}")
