"""What a module's `run` can reach. All of it is confined to the run's team and principal."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from postroom.engine.entity import File, Node, Output, Part
from postroom.engine.host import Host, Scope
from postroom.engine.manifest import Flag, Work
from postroom.engine.records import Records
from postroom.engine.vectors import Vectors
from postroom.errors import InvalidInput, Rejected
from postroom.formats.facts import Facts
from postroom.formats.text import Text
from postroom.inference import Image, Inference
from postroom.translation.memory import TranslationMemory

if TYPE_CHECKING:
    from postroom.formats.readers.embedded_pictures import EmbeddedPicture

N = TypeVar("N", bound=Node)
MAX_WARNING = 500


class Files:
    def __init__(self, host: Host, source: File) -> None:
        self._host, self._source = host, source
        self.uploads: list[Output] = []

    def read(self, file: File | str) -> bytes:
        """The source, or another document by its key (in process, by its path)."""
        key = file if isinstance(file, str) else file.key
        return self._host.read_source() if file == self._source else self._host.read_file(key)

    def open(self, file: File | str) -> BinaryIO:
        return io.BytesIO(self.read(file))

    def text(self, file: File | str) -> Text:
        """Its text, whatever its format. The source's is stored, and is what search finds it by."""
        from postroom.formats.readers import read

        text = read(self.read(file), self._host.inference)
        if file == self._source:
            self._host.save_text(text)
        return text

    def private_id(self, key: str) -> str | None:
        """The id of the document with this key, or None if the whole team can read it."""
        return self._host.private_id(key)

    def page_ranges(self) -> str:
        """How a person has divided the source's pages, as in `1-2, 3`. Empty if nobody has."""
        return self._host.page_ranges()

    def upload(self, suffix: str, content: bytes, media_type: str) -> None:
        """Adds an output, as returning an `Output` does. It is published beside the source if the answer passes."""
        self.uploads.append(Output(suffix=suffix, content=content, media_type=media_type))


class Database:
    """The stored tree of the run's source."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def find(self, kind: type[N], *, parent: Node | None = None) -> list[N]:
        rows = self._host.load_nodes(kind.kind)
        parent_id = parent.id if parent else None
        nodes = [
            kind.model_validate({name: row[name] for name in kind.model_fields if name in row})
            for row in rows
            if parent is None or row["parent_id"] == parent_id
        ]
        return sorted(nodes, key=lambda node: node.position)

    def evidence(self, subject: Node | None = None) -> dict[str, Any]:
        """The enrichments of a node, or of the source itself, by name."""
        return {each.name: each.value for each in self._host.load_enrichments(subject.id if subject else "")}


class Pdf:
    def __init__(self, files: Files) -> None:
        self._files = files

    def pages(self, file: File | str) -> Iterator[tuple[int, str]]:
        """Each page's number and text, through OCR where it needs that."""
        text = self._files.text(file)
        lines: dict[int, list[str]] = {page.number: [] for page in text.pages}
        for unit in text.units:
            lines.setdefault(unit.page or 1, []).append(unit.text)
        return ((number, "\n".join(its_lines)) for number, its_lines in lines.items())

    def render(self, file: File | str, page: int) -> Image:
        from postroom.formats.readers import page_image

        image = page_image(self._files.read(file), page)
        if image is None:
            raise InvalidInput(f"this file has no picture for page {page}")
        return image

    def images(self, file: File | str, page: int | None = None) -> Iterator["EmbeddedPicture"]:
        """The pictures on one page of a PDF, or all of a PDF, a Word file or a presentation."""
        from postroom.formats.readers import unwrapped
        from postroom.formats.readers.embedded_pictures import pictures_in

        return pictures_in(unwrapped(self._files.read(file)), page)


class RuntimeContext:
    def __init__(
        self,
        host: Host,
        scope: Scope,
        inference: Inference,
        facts: Facts,
        rejection: Rejected | None = None,
        so_far: Callable[[], Work] = Work,
    ) -> None:
        self.scope = scope
        self.facts = facts
        self.inference = inference
        self.files = Files(host, scope.source)
        self.db = Database(host)
        self.vectors = Vectors(self.db.find, inference)
        self.pdf = Pdf(self.files)
        self.memory: TranslationMemory = host.memory
        self.records: Records = getattr(host, "records", Records())
        # Why the previous attempt at this input was rejected.
        self.rejection = rejection
        self.said = Work()
        # Gives what the run's earlier steps have said.
        self.so_far = so_far
        # What the module and its validators work out once, for this attempt alone.
        self.shared: dict[str, Any] = {}

    def warn(self, message: str) -> None:
        """Adds a warning to the manifest. `postroom run` prints it."""
        self.said.warnings.append(message[:MAX_WARNING])

    def flag(self, code: str, message: str, *, holds: bool = True, field: str = "", lane: str = "") -> None:
        """Flags the document's record, and with `holds` holds it for a person. `postroom run` prints a warning."""
        self.said.flags.append(
            Flag(code=code, message=message[:MAX_WARNING], holds=holds, field=field, lane=lane)
        )

    def note(self, name: str, value: object) -> None:
        """A small fact for the manifest, such as `reader`."""
        self.said.notes[name] = value

    def divide(self, parts: Sequence[Part]) -> None:
        """Say which documents the source holds, in place of any earlier division. No parts means that it is one.

        Each part is published and gets a run like this one. If there are any, the steps that follow are skipped.
        """
        self.said.parts = len(parts)
        self.files.uploads += parts

    def excuse(self, entity_id: str) -> None:
        """Declare that an earlier step's rejection of this entity does not refuse the run."""
        self.said.excused.append(entity_id)
