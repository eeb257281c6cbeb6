"""Labelled documents in folders, and the third of their layouts that is set aside."""

import hashlib
import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from postroom import jsondata
from postroom.formats.printed import fold
from postroom.formats.readers import read
from postroom.formats.text import Text
from postroom.invoices.reader.names import name_in

# Files whose names start alike share a layout.
_FAMILIES = (
    "bonmoulin",
    "einvoice-eu",
    "ferd-blue",
    "fxkit",
    "hotel-immo",
    "invoice-maker",
    "kimai",
    "mustang",
)


@dataclass(frozen=True)
class Sample:
    name: str
    text: Text
    truth: dict[str, Any]  # a field that is absent is not labelled
    locale: str | None
    is_invented: bool = True


@dataclass(frozen=True)
class Labelled:
    path: Path
    truth: dict[str, Any]

    @property
    def is_receipt(self) -> bool:
        return self.path.name.startswith("sroie-")

    @property
    def layout(self) -> str:
        """A till's layout is its shop's."""
        if self.is_receipt:
            return re.sub(r"\W", "", self.truth["vendor"].lower())[:10]
        name = self.path.name.split(".")[0]
        return next((family for family in _FAMILIES if name.startswith(family)), name)

    @property
    def is_set_aside(self) -> bool:
        return int(hashlib.sha256(self.layout.encode()).hexdigest(), 16) % 3 == 0


def labelled(folder: Path) -> Iterator[Labelled]:
    """Each `NAME.truth.json` with its document; `NAME.plain.pdf`, which has no XML, if there is one."""
    for truth in sorted(folder.rglob("*.truth.json")):
        files = set(truth.parent.glob(truth.name.replace(".truth.json", ".*"))) - {truth}
        yield Labelled(max(files, key=lambda file: len(file.name)), jsondata.loads(truth.read_bytes()))


def samples(folders: Iterable[Path], cache: Path | None) -> Iterator[tuple[Labelled, Sample]]:
    """OCR is slow, so `cache` keeps each document's text."""
    for each in (each for folder in folders for each in labelled(folder)):
        kept = cache / f"{each.path.name}.pickle" if cache else None
        text = pickle.loads(kept.read_bytes()) if kept and kept.exists() else read(each.path.read_bytes())
        if kept and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps(text))
        yield each, Sample(each.path.name, text, each.truth, "en-MY" if each.is_receipt else None, False)


def is_same(field: str, given: Any, true: Any) -> bool:
    """Names are compared without case, punctuation or legal form, and amounts without their sign."""
    if given is None or true is None:
        return given is true
    if field in ("vendor", "buyer"):
        one, other = (
            name.key if (name := name_in(each)) else re.sub(r"\W", "", fold(each)) for each in (given, true)
        )
        return one == other
    if isinstance(true, str):
        return str(given).replace(" ", "") == true.replace(" ", "")
    return bool(abs(given) == abs(true))
