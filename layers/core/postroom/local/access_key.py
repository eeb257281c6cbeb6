"""The key that requests to an emulator are signed with. `ministack_guard.py` checks it."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from postroom.local.state_folder import write_privately


@dataclass(frozen=True)
class AccessKey:
    """By default the dummy that LocalStack takes. The fields have the names that they have in `stack.json`."""

    access_key_id: str = "test"
    secret_access_key: str = field(default="test", repr=False)

    @classmethod
    def random(cls) -> Self:
        return cls(f"LOCAL{secrets.token_hex(8).upper()}", secrets.token_hex(20))

    @classmethod
    def kept_in(cls, file: Path) -> Self:
        """The same at each start, so that links and scripts outlast a restart. The first start makes it."""
        with suppress(FileNotFoundError, ValueError):
            saved = json.loads(file.read_bytes())
            return cls(saved["access_key_id"], saved["secret_access_key"])
        key = cls.random()
        write_privately(file, json.dumps(asdict(key)))
        return key

    @classmethod
    def described_in(cls, description: Mapping[str, Any]) -> Self:
        return cls(**{each.name: description[each.name] for each in fields(cls) if each.name in description})

    @property
    def environment(self) -> dict[str, str]:
        return {"AWS_ACCESS_KEY_ID": self.access_key_id, "AWS_SECRET_ACCESS_KEY": self.secret_access_key}
