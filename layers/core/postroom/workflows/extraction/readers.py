"""The readers that need no model, and the choice of a reader for a lane."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from postroom.engine import Facts, Problem, Rejected, RuntimeContext
from postroom.extraction.checks.conformance import schema_problems, without_nulls
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.standards import Reader, Standards
from postroom.extraction.checks.sums import sum_problems
from postroom.extraction.schema import annotated, first_foreign_field, project
from postroom.extraction.schema_walker import Walker
from postroom.formats.text import Text
from postroom.inference import ModelFailed, NoModel
from postroom.splitting.document_classes import NOT_TO_PAY, classify
from postroom.workflows.extraction.lanes import Lane, load_schema

if TYPE_CHECKING:
    from postroom.invoices.reader import Findings


class Placed(dict[str, Any]):
    """Fields, with the places from which they were read."""

    places: list[dict[str, Any]]


@dataclass
class InvoiceReaders:
    """Both give the shipped `invoice` shape, from which a lane takes the fields that it declares."""

    ctx: RuntimeContext
    text: Text
    locale: str | None
    invoice: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        self.invoice = load_schema("invoice", self.ctx.files.read)

    @cached_property
    def xml(self) -> bytes | None:
        from postroom.formats.readers import einvoice_xml

        source = self.ctx.scope.source
        return None if self.ctx.facts.has_einvoice is False else einvoice_xml(self.ctx.files.read(source))

    def choose(self, lane: Lane, readers: Sequence[Reader]) -> list[Reader]:
        """The first reader that applies and answers, then those after it.

        The model and the last reader are not tried here: their refusal is the lane's.
        """
        facts = Facts(
            format=self.text.format, has_einvoice=bool(self.xml), has_model=self.ctx.inference.configured
        )
        found = applicable(lane, readers, facts, self.invoice)
        while (
            len(found) > 1 and found[0] not in ("model", "own") and (problems := self._faults(found[0], lane))
        ):
            cause = Rejected(problems[:3])
            if found.pop(0) == "einvoice":
                self.ctx.warn(lane.about(f"the e-invoice XML was passed over for another reader: {cause}"))
            else:
                self.ctx.note(lane.named("builtin_refused"), str(cause)[:500])
        return found

    def take_over(self, lane: Lane, successors: Sequence[Reader], failure: ModelFailed) -> tuple[Reader, Any]:
        """The first successor that answers, with its answer. If none does, the model's failure stands."""
        for reader in successors:
            if reader != "own" and not self._faults(reader, lane):
                self.ctx.warn(lane.about(f"the reader {reader} took over from the model: {failure}"))
                self.ctx.note(lane.named("reader"), reader)
                return reader, self.builtin(lane) if reader == "builtin" else fitted(self.einvoice(), lane)
        raise failure

    def einvoice(self) -> dict[str, Any]:
        """Raises `Rejected` if the XML's figures contradict each other."""
        from postroom.invoices.einvoice import NET_SUMS, Doubt, read_einvoice
        from postroom.invoices.einvoice.page_check import differences

        read = read_einvoice(self.xml or b"")
        for sums in (self.invoice, NET_SUMS):
            if problems := sum_problems(read.data, sums, require_operands=False, slack=read.slack):
                raise Rejected(problems, read.data)
        doubts = list(read.doubts)
        # Only the minimal profiles, which have no lines, may leave out the tax or payment that explains a sum.
        if "line_items" in read.data:
            for problem in sum_problems(read.data, self.invoice, slack=read.slack):
                field = problem.path.removeprefix("$.")
                if not any(doubt.field == field for doubt in read.doubts):
                    message = f"The e-invoice leaves a sum unexplained: {field} {problem.message}."
                    doubts.append(Doubt("sums", message, field))
        doubts += differences(read, self.text, self.locale, self._printed)
        for doubt in doubts:
            self.ctx.flag(doubt.code, doubt.message, field=doubt.field)
        for remark in read.remarks:
            self.ctx.warn(remark)
        return read.data

    @cached_property
    def findings(self) -> "Findings":
        from postroom.invoices.reader import Lesson, examine

        lessons = self.ctx.records.lessons
        return examine(self.text, self.locale, lambda vendors: [Lesson(**each) for each in lessons(vendors)])

    def builtin(self, lane: Lane) -> "Placed":
        """Raises `Rejected`, with all that was read."""
        found = self._found(lane)
        if found.taught:
            self.ctx.note(lane.named("taught"), True)
        for doubt in found.doubts:
            self.ctx.flag(doubt.code, doubt.message, holds=doubt.holds, field=doubt.field, lane=lane.name)
        data = self._answer(lane, found)
        self._say_what_is_left_out(lane, found)
        return data

    def _found(self, lane: Lane) -> "Findings":
        from postroom.invoices.reader.cells import Layout
        from postroom.invoices.reader.own_schema import for_schema

        if not first_foreign_field(lane.json_schema, self.invoice):
            return self.findings
        return for_schema(self.findings, Layout(self.text, self.locale), lane.json_schema, self.invoice)

    def _answer(self, lane: Lane, found: "Findings") -> "Placed":
        # A receipt need have no number, and a team's own property may be absent.
        optional = {
            "invoice_number",
            "currency",
            *(found.problems.keys() - self.invoice["properties"].keys()),
        }
        if "document_type" in self.findings.problems and found is not self.findings:
            optional |= found.problems.keys()
        data = Placed(fitted(found.fields, lane))
        data.places = found.evidence()
        optional = optional if data else set()  # nothing at all is no answer
        try:
            found.answer(spared=optional - set(Walker(lane.json_schema).root().each("required")))
        except Rejected as rejection:
            other = (
                found is self.findings
                and "document_type" in found.problems
                and NOT_TO_PAY.get(classify(self.text))
            )
            # Nothing is missing from it, and a model would find no invoice either.
            whole = [Problem("", f"no invoice was read from it, as it is {other}")]
            raise Rejected(whole if other else rejection.problems, dict(data), data.places) from None
        return data

    def _say_what_is_left_out(self, lane: Lane, found: "Findings") -> None:
        for name in sorted(found.problems.keys() - self.invoice["properties"].keys()):
            self.ctx.warn(lane.about(f"$.{name} was left out: {found.problems[name]}"))

    def with_own_fields(self, lane: Lane, data: dict[str, Any]) -> dict[str, Any]:
        """An e-invoice's data, with what the pages label of the lane's other properties."""
        if not first_foreign_field(lane.json_schema, self.invoice):
            return data
        found = self._found(lane)
        self._say_what_is_left_out(lane, found)
        return {
            name: value for name, value in found.fields.items() if name not in self.invoice["properties"]
        } | data

    def second_opinion(self, lane: Lane, data: dict[str, Any]) -> None:
        from postroom.invoices.reader.second_opinion import disagreements

        for doubt in disagreements(data, self.findings):
            self.ctx.flag(doubt.code, doubt.message, field=doubt.field, lane=lane.name)

    def _printed(self, pages: Text) -> dict[str, Any]:
        from postroom.invoices.reader import read_invoice

        try:
            return read_invoice(pages, self.locale)
        except Rejected:
            return {}

    def _faults(self, reader: Reader, lane: Lane) -> list[Problem]:
        from postroom.invoices.einvoice import read_einvoice

        try:
            data = (
                self._answer(lane, self._found(lane))
                if reader == "builtin"
                else read_einvoice(self.xml or b"").data
            )
        except Rejected as rejection:
            return list(rejection.problems)
        data = fitted(data, lane)
        if reader == "builtin":
            standards = Standards(locale=self.locale)
            annotations = annotated(lane.json_schema, self.invoice)
            return Review(data, lane.json_schema, self.text, reader, standards, annotations=annotations).all()
        # Sums that fail are no reason to turn to the page: the XML is the invoice, and it is wrong.
        problems = schema_problems(data, lane.json_schema, check_ibans=False)
        lines_follow = self.ctx.inference.configured and "line_items" not in data
        return [each for each in problems if not (lines_follow and each.path == "$.line_items")]


def applicable(lane: Lane, readers: Sequence[Reader], facts: Facts, invoice: dict[str, Any]) -> list[Reader]:
    """The readers that can fill the lane, in order; raises if none can. Runs and EXPLAIN both ask this.

    What the facts leave open is taken to be favourable.
    """
    from postroom.invoices.reader.labelled_fields import first_needing_a_model

    foreign = first_foreign_field(lane.json_schema, invoice)
    own = set(Walker(lane.json_schema).root().each("properties")) - invoice["properties"].keys()
    has_model = "model" in readers and facts.has_model is not False
    # A model reads a team's own properties better than their labels can.
    is_invoice = not own & set(lane.json_schema.get("required", ()))
    has_labels = is_invoice or not (facts.format == "xml" and facts.has_einvoice)
    if foreign and own and has_labels and not has_model:
        foreign = first_needing_a_model(lane.json_schema, own)
    applies = {
        "einvoice": not foreign and is_invoice and facts.has_einvoice is not False,
        "model": has_model,
        "builtin": not foreign,
        "own": True,
    }
    found = [reader for reader in readers if applies.get(reader)]
    if "einvoice" in found and facts.format == "xml":
        # A file that is only XML has no page for another reader to turn to.
        return found[: found.index("einvoice") + 1] if found[0] == "model" else ["einvoice"]
    if found:
        return found
    cause = f"only a model can read {foreign}" if foreign else "the document has no e-invoice XML"
    if "model" in readers:
        raise NoModel(lane.about(f"no model configured: set POSTROOM_MODEL, since {cause}"))
    raise Rejected([Problem("", lane.about(f"none of extract.readers applies: {cause}"))])


def fitted(data: dict[str, Any], lane: Lane) -> Any:
    return without_nulls(project(data, lane.json_schema), lane.json_schema)
