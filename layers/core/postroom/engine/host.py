"""What the step wrapper needs from the place where it runs: a local folder, or a team's share of the stack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from postroom.engine.entity import Enrichment, File, Output, Part
from postroom.engine.manifest import Published, StepRecord
from postroom.engine.outcome import Outcome
from postroom.formats.text import Text
from postroom.inference import Inference, Usage
from postroom.translation.memory import TranslationMemory

# A node as it is stored: its fields, with `id`, `kind` and `produced_by` (the step; None for a person's).
NodeRow = Mapping[str, Any]


@dataclass(frozen=True)
class Scope:
    """The run that a module is part of."""

    run_id: str
    workflow: str
    team: str
    principal: str
    source: File
    document_id: str


class Host(Protocol):
    """One run's view of the world. Every read and write is confined to that run's team and principal.

    Methods may be called from several threads, and again after a crash, with the same effect as once.
    """

    @property
    def scope(self) -> Scope: ...

    @property
    def inference(self) -> Inference: ...

    @property
    def memory(self) -> TranslationMemory: ...

    def authorize(self) -> None:
        """Raise unless the run may go on: it is not cancelled, and its principal may still read the source."""

    def read_source(self) -> bytes: ...

    def read_file(self, path: str) -> bytes:
        """Another document, such as a template. One run always sees the same version. Raises `NotFound`."""

    def private_id(self, path: str) -> str | None:
        """The id of the document at `path`, or None if the whole team can read it."""

    def put(self, name: str, outcomes: Mapping[str, Outcome]) -> bool:
        """Hold results for later stages. The first write of a name wins: False if that was another."""

    def get(self, name: str) -> Mapping[str, Outcome] | None: ...

    def keep(self, name: str, content: bytes) -> None:
        """Keep a rejected answer with the run's records."""

    def save_text(self, text: Text) -> None:
        """Keep the source's text, for search and for whoever asks for it."""

    def publish(self, step: str, output: Output) -> Published: ...

    def page_ranges(self) -> str:
        """How a person has divided the source's pages. Empty if nobody has."""

    def divide(self, step: str, parts: Sequence[Part], /) -> list[Published]:
        """Publish the source's parts, in place of those that it had."""

    def save_nodes(self, rows: Sequence[NodeRow]) -> None: ...

    def load_nodes(self, kind: str) -> Sequence[NodeRow]: ...

    def save_enrichments(self, step: str, enrichments: Sequence[Enrichment]) -> None: ...

    def load_enrichments(self, subject: str) -> Sequence[Enrichment]: ...

    def admit_model_call(self) -> None:
        """Raise `LimitExceeded` if the run has reached its token ceiling."""

    def meter(self, model: str, usage: Usage) -> None:
        """Count one model reply's usage. Unlike the other methods, a repeated call counts again."""

    def record(self, records: Sequence[StepRecord]) -> None:
        """Keep these records. A try at a stage ends with this call."""
