"""The e-invoice reader and the built-in reader, as extraction calls them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial

from postroom.errors import Problem, Rejected
from postroom.extraction.checks.conformance import schema_problems, without_nulls
from postroom.extraction.checks.opinion import Opinion
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import Standards
from postroom.extraction.checks.sums import sum_problems
from postroom.extraction.checks.verdict import Verdict
from postroom.extraction.chunks import Excerpt, split
from postroom.extraction.merge import normalize
from postroom.extraction.roles import INVOICE, as_invoice, roles_of
from postroom.extraction.rule_readers import Data, Lane, ModelHelp, Placed, RuleReader
from postroom.extraction.schema import annotated, first_foreign_field, project
from postroom.extraction.schema_walker import Walker
from postroom.formats.facts import Facts
from postroom.formats.text import Text
from postroom.inference import ModelFailed
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import compact, name_words
from postroom.invoices.knowledge.lessons import PAYABLE, kind_of
from postroom.invoices.payment_doubts import overpaying, payment_doubts
from postroom.invoices.payment_references import structured
from postroom.invoices.reader import Findings, examine, read_invoice
from postroom.splitting.document_classes import NOT_TO_PAY, classify

_TO_PAY_BY = ("party", "amount")


class PageReader(RuleReader):
    """Reads an invoice's pages, and a team's own properties by their labels."""

    @staticmethod
    def obstacle(schema: Data, shipped: Data, facts: Facts, has_model: bool) -> str | None:
        foreign, own = first_foreign_field(schema, shipped), _own_properties(schema, shipped)
        has_labels = own.isdisjoint(schema.get("required", ())) or not (
            facts.format == "xml" and facts.has_einvoice
        )
        # A model reads a team's own properties better than their labels can.
        if foreign and own and has_labels and not has_model:
            from postroom.invoices.labelled_fields import first_needing_a_model

            foreign = first_needing_a_model(schema, own)
        return foreign and f"only a model can read {foreign}"

    def faults(self, lane: Lane, has_model: bool) -> list[Problem]:
        try:
            data = self._answer(lane, self._found(lane))
        except Rejected as rejection:
            return list(rejection.problems)
        standards, annotations = Standards(locale=self.locale), annotated(lane.json_schema, self.shipped)
        review = Review(data, lane.json_schema, self.text, "builtin", standards, annotations=annotations)
        review.opinion = Opinion.settling(data, data.settled)
        return Verdict(review).every_refusal()

    def identity(self, lane: Lane) -> tuple[str, str]:
        found, required = self._found(lane), Walker(lane.json_schema).root().each("required")
        is_whole = found.unread.union(found.fields).issuperset(required)
        parts = as_invoice(found.fields, roles_of(lane.json_schema))
        number = compact(str(parts.get("invoice_number", ""))) if is_whole else ""
        return "".join(name_words(str(parts.get("vendor", "")))[:1]), number

    @property
    def opinion(self) -> Opinion:
        from postroom.invoices.open_questions import ReadersOpinion

        return ReadersOpinion(self.text, lambda: self.findings)

    def complete(self, lane: Lane, data: Data) -> Data:
        walker = Walker(lane.json_schema)
        found: Data = {}
        if "due_date" not in data and walker.child(walker.root(), "due_date").says("x-terms"):
            found |= self._due_by_terms(data)
        if "iban" in data and "payment_reference" not in data:
            found |= _fitted(self._checked_reference(data["iban"]), lane)
        completed: Data = normalize(data | found, lane.json_schema) if found else data
        return completed

    def _due_by_terms(self, data: Data) -> Data:
        ours, day = self.findings.fields, self.findings.day_by_terms
        is_sure = day and (ours.get("due_date"), ours["date"]) == (day, data.get("date"))
        return {"due_date": day} if is_sure and not is_credit(data) else {}

    def _checked_reference(self, iban: str) -> Data:
        printed = self.findings.fields.get("payment_reference", "")
        found = structured(printed, iban) if iban == self.findings.fields.get("iban") else None
        return {"payment_reference": printed} if found and found.is_valid else {}

    def compare(self, lane: Lane, data: Data) -> None:
        from postroom.invoices.second_opinion import disagreements

        given = as_invoice(data, roles_of(lane.json_schema)) if lane.json_schema.get("x-payable") else data
        if {"vendor", "total"} <= given.keys() and self._is_invoice(lane, self.findings):
            self._flag(lane, [*disagreements(given, self.findings), *payment_doubts(given)])
        self.flag_what_is_lost(lane, data, lambda: self.findings.fields)

    def _flag(self, lane: Lane, doubts: Iterable[Doubt]) -> None:
        roles = roles_of(lane.json_schema) if lane.json_schema.get("x-payable") else {}
        names = {INVOICE[part]: name for part, name in roles.items()}
        for each in doubts:
            field = names.get(each.field, each.field)
            self.report.flag(each.code, each.message, holds=each.holds, field=field, lane=lane.name)

    def flag_what_is_lost(self, lane: Lane, data: Data, whole: Callable[[], Data]) -> None:
        """A payable schema may have no field for a credit note, or for what was paid. All would then be paid."""
        schema = lane.json_schema
        lacking = self.shipped["properties"].keys() - Walker(schema).root().each("properties")
        if schema.get("x-payable") and lacking:
            self._flag(lane, overpaying(as_invoice(data, roles_of(schema)), whole(), lacking))

    def _is_invoice(self, lane: Lane, found: Findings) -> bool:
        """Whether an invoice's doubts apply. A contract may have a vendor, a total and a payment reference too."""
        schema = lane.json_schema
        return found.is_invoice or bool(schema.get("x-payable")) or not _is_own(schema, self.shipped)

    @cached_property
    def findings(self) -> Findings:
        return self._examined(PAYABLE)

    def _examined(self, kind: str) -> Findings:
        if not self.recall:
            return examine(self.text, self.locale)
        from postroom.invoices.knowledge.team import TeamKnowledge

        return examine(self.text, self.locale, partial(TeamKnowledge, recall=self.recall, kind=kind))

    def read(self, lane: Lane, model: ModelHelp | None = None) -> Placed:
        found = self._found(lane)
        if found.knowledge and found.knowledge.is_taught:
            self.report.note(lane.named("taught"), True)
        if self._is_invoice(lane, found):
            self._flag(lane, [*found.doubts, *payment_doubts(found.fields)])
        self.flag_what_is_lost(lane, _fitted(found.fields, lane), lambda: self.findings.fields)
        data = self._answer(lane, found)
        for name, by in data.settled.items():
            message = f"The page leaves {name} open. {data[name]} was settled by {by}."
            self.report.flag("settled", message, holds=False, field=name, lane=lane.name)
        self._say_what_is_left_out(lane, found)
        return data

    def _found(self, lane: Lane) -> Findings:
        schema = lane.json_schema
        kind = kind_of(str(schema.get("title", "")), bool(schema.get("x-payable")))
        found = self.findings if kind == PAYABLE or not self.recall else self._examined(kind)
        if not _is_own(schema, self.shipped):
            return found
        from postroom.invoices.custom_schema import for_schema

        return for_schema(found, schema, self.shipped)

    def _answer(self, lane: Lane, found: Findings) -> Placed:
        # A receipt need have no number, and a team's own property may be absent.
        optional = {"invoice_number", "currency"} | (found.problems.keys() - self.shipped["properties"])
        is_own = _is_own(lane.json_schema, self.shipped)
        if is_own and not found.is_invoice:
            optional |= found.problems.keys()
        if is_own and not lane.json_schema.get("x-payable"):
            optional -= found.unread
        elif is_own and "x-record" in lane.json_schema:
            optional -= {name for part, name in roles_of(lane.json_schema).items() if part in _TO_PAY_BY}
        data = Placed(_fitted(found.fields, lane))
        data.places, data.settled = (
            found.evidence(),
            {name: by for name, by in found.settled.items() if name in data},
        )
        data.suggestions = _fitted(found.suggestions, lane)
        optional = optional if data else set()  # nothing at all is no answer
        try:
            found.answer(spared=optional - set(Walker(lane.json_schema).root().each("required")))
        except Rejected as rejection:
            other = not (is_own or found.is_invoice) and NOT_TO_PAY.get(classify(self.text))
            # Nothing is missing from it, and a model would find no invoice either.
            whole = [Problem("", f"no invoice was read from it, as it is {other}")]
            raise Rejected(
                whole if other else rejection.problems,
                _fitted(found.fields | found.guesses, lane),
                data.places,
            ) from None
        return data

    def _say_what_is_left_out(self, lane: Lane, found: Findings) -> None:
        for name in sorted(found.problems.keys() - self.shipped["properties"].keys()):
            self.report.warn(lane.about(f"$.{name} was left out: {found.problems[name]}"))

    def with_own_fields(self, lane: Lane, data: Data) -> Data:
        """An e-invoice's data, with what the pages label of the lane's other properties."""
        if not first_foreign_field(lane.json_schema, self.shipped):
            return data
        found = self._found(lane)
        self._say_what_is_left_out(lane, found)
        own = {name: value for name, value in found.fields.items() if name not in self.shipped["properties"]}
        return own | data


class XmlReader(RuleReader):
    """Reads an e-invoice's XML, and compares it with the pages that it comes with."""

    @staticmethod
    def obstacle(schema: Data, shipped: Data, facts: Facts, has_model: bool) -> str | None:
        is_invoice = _own_properties(schema, shipped).isdisjoint(schema.get("required", ()))
        missing = (
            None if is_invoice and facts.has_einvoice is not False else "the document has no e-invoice XML"
        )
        return PageReader.obstacle(schema, shipped, facts, has_model) or missing

    def faults(self, lane: Lane, has_model: bool) -> list[Problem]:
        from postroom.invoices.einvoice import read_einvoice

        try:
            data = _fitted(read_einvoice(self.xml() or b"").data, lane)
        except Rejected as rejection:
            return list(rejection.problems)
        # Sums that fail are no reason to turn to the page: the XML is the invoice, and it is wrong.
        problems = schema_problems(data, lane.json_schema, check_ibans=False)
        lines_follow = has_model and "line_items" not in data
        return [each for each in problems if not (lines_follow and each.path == "$.line_items")]

    def read(self, lane: Lane, model: ModelHelp | None = None) -> Data:
        data = self._checked()
        wants_lines = "line_items" in _fitted({"line_items": [{}]}, lane) and "line_items" not in data
        if wants_lines and model and self.text.format != "xml":
            data |= self._lines_from_pages(lane, data, model)
        pages = PageReader(**vars(self))
        fitted = _fitted(pages.with_own_fields(lane, data), lane)
        pages.flag_what_is_lost(lane, fitted, lambda: data)
        return fitted

    def _checked(self) -> Data:
        """The XML's data. Raises `Rejected` if its figures contradict each other."""
        from postroom.invoices.einvoice import NET_SUMS, read_einvoice
        from postroom.invoices.einvoice.page_check import differences

        read = read_einvoice(self.xml() or b"")
        for sums in (self.shipped, {} if read.has_gross_lines else NET_SUMS):
            if problems := sum_problems(read.data, sums, require_operands=False, slack=read.slack):
                raise Rejected(problems, read.data)
        doubts = [*read.doubts, *payment_doubts(read.data)]
        # Only the minimal profiles, which have no lines, may leave out the tax or payment that explains a sum.
        if "line_items" in read.data:
            for problem in sum_problems(read.data, self.shipped, slack=read.slack):
                field = problem.path.removeprefix("$.")
                if not any(doubt.field == field for doubt in read.doubts):
                    message = f"The e-invoice leaves a sum unexplained: {field} {problem.message}."
                    doubts.append(Doubt("sums", message, field))
        doubts += differences(read, self.text, self.locale, self._printed)
        for doubt in doubts:
            self.report.flag(doubt.code, doubt.message, field=doubt.field)
        for remark in read.remarks:
            self.report.warn(remark)
        return read.data

    def _printed(self, pages: Text) -> Data:
        try:
            return read_invoice(pages, self.locale)
        except Rejected:
            return {}

    def _lines_from_pages(self, lane: Lane, header: Data, model: ModelHelp) -> Data:
        """For the minimal profiles. The XML stands without them, so a refused answer costs only the lines."""
        from postroom.invoices.einvoice.missing_lines import read_missing_lines

        reader, excerpts = model.reader(), Excerpt(self.text).cut(split(self.text))
        for _ in range(model.attempts):
            try:
                lines = read_missing_lines(reader, excerpts, header, self.shipped, self.text, model.standards)
            except Rejected as rejection:
                reader = replace(reader, rejection=rejection.problems)
            except ModelFailed as failure:
                self.report.warn(
                    lane.about(f"the e-invoice XML has no lines, and the model read none: {failure}")
                )
                return {}
            else:
                self.report.note(lane.named("lines_reader"), "model")
                return {"line_items": lines}
        cause = Rejected(reader.rejection[:3])
        self.report.warn(
            lane.about(f"the e-invoice XML has no lines, and those that the model read were refused: {cause}")
        )
        return {}


def _is_own(schema: Data, shipped: Data) -> bool:
    """Whether it is more than a choice among an invoice's fields."""
    if first_foreign_field(schema, shipped):
        return True
    fields = schema.get("properties", {}).values()
    has_labels = any(isinstance(each, dict) and "x-labels" in each for each in fields)
    return not schema.get("x-payable") and (has_labels or "x-record" in schema)


def _own_properties(schema: Data, shipped: Data) -> set[str]:
    return set(Walker(schema).root().each("properties")) - set(shipped["properties"])


def _fitted(data: Data, lane: Lane) -> Data:
    fitted: Data = without_nulls(project(data, lane.json_schema), lane.json_schema)
    return fitted
