"""The host of an in-process run: one local file in, and its output family in a folder."""

import hashlib
import os
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from postroom import jsondata
from postroom.engine.entity import Enrichment, File, Output, Part
from postroom.engine.host import NodeRow, Scope
from postroom.engine.manifest import FORMAT_VERSION, Manifest, Published, StepRecord, build_manifest
from postroom.engine.outcome import Outcome
from postroom.engine.records import Records
from postroom.errors import Conflict, InvalidInput, LimitExceeded, NotFound
from postroom.formats import limits
from postroom.formats.text import Text
from postroom.inference import Inference, Usage
from postroom.translation.memory import InProcessMemory, TranslationMemory

DEFAULT_TOKEN_CEILING = 1_000_000


def read_local(path: Path) -> bytes:
    try:
        limits.BYTES.check(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise NotFound(f"cannot read {path}: {error.strerror}") from None


def written_in(out: Path) -> set[str]:
    """The names of the files that earlier runs wrote in this folder, going by their manifests."""
    names: set[str] = set()
    for file in out.glob("*.manifest.json"):
        with suppress(OSError, ValueError):
            earlier = Manifest.model_validate_json(file.read_bytes())
            names |= {file.name, f"{earlier.source}.evidence.json", f"{earlier.source}.tree.json"}
            names |= {output.key for output in earlier.outputs}
            names |= {name for each in earlier.rejections for name in (each.answer, each.evidence) if name}
    return names


def _clear_division(out: Path, name: str, *, with_outputs: bool) -> None:
    """Removes the parts that an earlier run's manifest lists, so that the folder holds no invoice twice."""
    with suppress(OSError, ValueError):
        earlier = Manifest.model_validate_json((out / f"{name}.manifest.json").read_bytes())
        for output in earlier.outputs:
            if not output.key.startswith(f"{name}.") or Path(output.key).name != output.key:
                continue
            if output.is_part:
                _clear_division(out, output.key, with_outputs=True)
                for suffix in (
                    ".manifest.json",
                    ".evidence.json",
                    ".rejected.json",
                    ".rejected.evidence.json",
                ):
                    (out / f"{output.key}{suffix}").unlink(missing_ok=True)
            if output.is_part or with_outputs:
                (out / output.key).unlink(missing_ok=True)


class FolderHost:
    def __init__(
        self,
        source: Path,
        out: Path,
        workflow: str,
        inference: Inference,
        memory: TranslationMemory | None = None,
        token_ceiling: int = DEFAULT_TOKEN_CEILING,
        pages: str = "",
        records: Records | None = None,
    ) -> None:
        self.scope = Scope(
            run_id=secrets.token_hex(16),
            workflow=workflow,
            team="local",
            principal="local",
            source=File(key=source.name, title=source.name),
            document_id=str(source.resolve()),
        )
        self.inference, self.records = inference, records or Records()
        self.memory = memory or InProcessMemory()
        self._source, self._out, self._ceiling = source, out, token_ceiling
        self._pages = pages
        self._files: dict[Path, bytes] = {}
        self._held: dict[str, Mapping[str, Outcome]] = {}
        self._kept: dict[str, bytes] = {}
        self._published: dict[str, bytes] = {}
        self._nodes: dict[str, NodeRow] = {}
        self._enrichments: dict[str, Enrichment] = {}
        self._records: list[StepRecord] = []
        self._tokens = 0
        self._lock = threading.Lock()

    def authorize(self) -> None:
        """Does nothing: the file system has already decided what this user may read."""

    def read_source(self) -> bytes:
        return self.read_file(str(self._source))

    def read_file(self, path: str) -> bytes:
        file = Path(path)
        return self._files[file] if file in self._files else self._files.setdefault(file, read_local(file))

    def private_id(self, path: str) -> str | None:
        return None

    def put(self, name: str, outcomes: Mapping[str, Outcome]) -> bool:
        return self._held.setdefault(name, outcomes) is outcomes

    def get(self, name: str) -> Mapping[str, Outcome] | None:
        return self._held.get(name)

    def keep(self, name: str, content: bytes) -> None:
        self._kept[name] = content

    def save_text(self, text: Text) -> None:
        """Does nothing: the text is stored for search, and a folder has none."""

    def publish(self, step: str, output: Output) -> Published:
        # Batches and steps do not see each other's outputs.
        fingerprint = hashlib.sha256(output.content).digest()
        if self._published.setdefault(output.suffix, fingerprint) != fingerprint:
            key = self._source.name + output.suffix
            raise Conflict(f"the workflow gives two different outputs the key {key}, so one would be lost")
        return Published(key=self._write(output.suffix, output.content), media_type=output.media_type)

    def page_ranges(self) -> str:
        return self._pages

    def divide(self, step: str, parts: Sequence[Part]) -> list[Published]:
        _clear_division(self._out, self._source.name, with_outputs=bool(parts))
        return [
            self.publish(step, part).model_copy(update={"is_part": True, "is_whole": part.is_whole})
            for part in parts
        ]

    def save_nodes(self, rows: Sequence[NodeRow]) -> None:
        with self._lock:
            self._nodes.update((row["id"], row) for row in rows)

    def load_nodes(self, kind: str) -> Sequence[NodeRow]:
        with self._lock:
            return [row for row in self._nodes.values() if row["kind"] == kind]

    def save_enrichments(self, step: str, enrichments: Sequence[Enrichment]) -> None:
        with self._lock:
            for enrichment in enrichments:
                self._enrichments.setdefault(enrichment.id, enrichment)

    def load_enrichments(self, subject: str) -> Sequence[Enrichment]:
        with self._lock:
            return [each for each in self._enrichments.values() if each.subject == subject]

    def admit_model_call(self) -> None:
        if self._tokens >= self._ceiling:
            raise LimitExceeded(f"the run has reached its ceiling of {self._ceiling:,} tokens")

    def meter(self, model: str, usage: Usage) -> None:
        with self._lock:
            self._tokens += usage.tokens

    def record(self, records: Sequence[StepRecord]) -> None:
        self._records.extend(records)

    def close(self) -> Manifest:
        """Write the run's records beside its outputs. A file that could not even be probed leaves nothing."""
        manifest = build_manifest(self.scope.run_id, self.scope.workflow, self._source.name, self._records)
        if not manifest.steps:
            return manifest
        for number, rejection in enumerate((each for each in manifest.rejections if each.answer), start=1):
            stem = ".rejected" if number == 1 else f".rejected.{number}"
            rejection.answer = self._write_kept(f"{stem}.json", str(rejection.answer))
            if rejection.evidence:
                rejection.evidence = self._write_kept(f"{stem}.evidence.json", rejection.evidence)
        evidence = sorted(self._enrichments.values(), key=lambda each: (each.subject, each.name))
        nodes = sorted(self._nodes.values(), key=lambda row: (row["parent_id"] or "", row["position"]))
        for suffix, items in (
            (".evidence.json", [each.model_dump() for each in evidence]),
            (".tree.json", nodes),
        ):
            if items:
                self._write_json(suffix, {"format_version": FORMAT_VERSION, "items": items})
        self._write_json(".manifest.json", manifest.model_dump())
        return manifest

    def _write_kept(self, suffix: str, name: str) -> str:
        return self._write_json(suffix, jsondata.loads(self._kept[name]))

    def _write_json(self, suffix: str, value: object) -> str:
        return self._write(suffix, f"{jsondata.spread_out(value)}\n".encode(errors="backslashreplace"))

    def _write(self, suffix: str, content: bytes) -> str:
        """Writes a file beside the outputs, whole or not at all, and gives its name."""
        target = self._out / f"{self._source.name}{suffix}"
        partial = self._out / f".{os.getpid()}-{secrets.token_hex(4)}.partial"
        try:
            self._out.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(content)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise InvalidInput(f"cannot write {target}: {error.strerror}") from None
        return target.name
