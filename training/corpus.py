"""Labelled documents, and the third of their layouts that is set aside."""

import hashlib
import lzma
import pickle
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from postroom import jsondata
from postroom.formats.readers import read
from postroom.formats.text import Text
from postroom.invoices.identity import compact, name_words
from postroom.invoices.reader.names import name_in

HERE = Path(__file__).parent
# Files whose names start alike share a layout.
_FAMILIES = (
    "bizdocgen",
    "bonmoulin",
    "einvoice-eu",
    "fcc",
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
    locale: str | None = None

    @property
    def is_receipt(self) -> bool:
        return self.name.startswith("sroie-")

    @property
    def is_other_paper(self) -> bool:
        return self.truth.get("document_type") not in (None, "invoice", "credit_note")

    @property
    def layout_hash(self) -> int:
        """A till's layout is its shop's."""
        name = self.name.split(".")[0]
        layout = next((family for family in _FAMILIES if name.startswith(family)), name)
        layout = re.sub(r"\W", "", self.truth["vendor"].lower())[:10] if self.is_receipt else layout
        return int(hashlib.sha256(layout.encode()).hexdigest(), 16)

    @property
    def is_set_aside(self) -> bool:
        return self.layout_hash % 3 == 0

    def has(self, field: str, value: Any) -> bool:
        trues = (self.truth.get(field), *filter(None, [self.truth.get(f"{field}_also")]))
        return any(is_same(field, value, each) for each in trues)


def samples(folders: Iterable[Path], cache: Path | None) -> Iterator[Sample]:
    """Each `NAME.truth.json` with its document, or its `NAME.plain.pdf`. OCR is slow, so `cache` keeps the texts."""
    for truth in (each for folder in folders for each in sorted(folder.rglob("*.truth.json"))):
        files = set(truth.parent.glob(truth.name.replace(".truth.json", ".*"))) - {truth}
        path = max(files, key=lambda file: len(file.name))
        kept = cache / f"{path.name}.pickle" if cache else None
        text = pickle.loads(kept.read_bytes()) if kept and kept.exists() else read(path.read_bytes())
        if kept and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps(text))
        labels = jsondata.loads(truth.read_bytes()) | _other_name(path)
        yield Sample(path.name, text, labels, "en-MY" if path.name.startswith("sroie-") else None)


def _other_name(path: Path) -> dict[str, str]:
    """A hotel's bill is from its brand or its operator. The notes beside the folder may say that both are right."""
    notes = "".join(each.read_text("utf-8") for each in path.parents[1].glob("SOURCES.md"))
    note = re.search(rf"{re.escape(path.name)}`.*The vendor may also be given as (.*)\. \|", notes)
    return {"vendor_also": note[1]} if note else {}


def may_be_fitted_on(sample: Sample) -> bool:
    sources = tomllib.loads((HERE / "fitted_on.toml").read_text("utf-8"))["source"]
    return not sample.is_set_aside and sample.name.startswith(
        tuple(each for one in sources for each in one["files"])
    )


def written(path: Path = HERE / "written.jsonl.xz") -> Iterator[Sample]:
    """Invented documents that a model wrote and labelled, each in a layout of its own, as Postroom reads them."""
    adapter = TypeAdapter(Text)
    for each in map(jsondata.loads, lzma.decompress(path.read_bytes()).splitlines()):
        yield Sample(each["name"], adapter.validate_python(each["text"]), each["truth"])


def is_same(field: str, given: Any, true: Any) -> bool:
    """Names are compared without case, punctuation or legal form, and amounts without their sign."""
    if given is None or true is None:
        return given is true
    if field in ("vendor", "buyer"):
        one, other = (
            {"".join(name_words(each)), (name := name_in(each)) and name.key} - {None}
            for each in (given, true)
        )
        return bool(one & other)
    return compact(str(given)) == compact(true) if isinstance(true, str) else bool(abs(given) == abs(true))
