"""The choice of a reader for a lane."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from postroom.engine import Facts, Problem, Rejected, RuntimeContext
from postroom.extraction.checks.strictness import Reader
from postroom.extraction.rule_readers import REGISTERED, RuleReader, registered
from postroom.formats.text import Text
from postroom.inference import ModelFailed, NoModel
from postroom.workflows.extraction.lanes import Lane, load_schema


class Readers(dict[str, RuleReader]):
    """The registered readers for one document, by name. Each is made when it is first asked for."""

    def __init__(self, ctx: RuntimeContext, text: Text, locale: str | None) -> None:
        self.ctx, self.text, self.locale = ctx, text, locale
        self.shipped, self.xml = load_schema("invoice", ctx.files.read), cache(lambda: _xml(ctx))

    def __missing__(self, name: str) -> RuleReader:
        reader = registered(name)(
            self.ctx, self.text, self.locale, self.shipped, self.xml, self.ctx.records.recall
        )
        return self.setdefault(name, reader)

    def choose(self, lane: Lane, readers: Sequence[Reader]) -> list[Reader]:
        """The first reader that applies and answers, then those after it.

        The model and the last reader are not tried here: their refusal is the lane's.
        """
        facts = Facts(
            format=self.text.format, has_einvoice=bool(self.xml()), has_model=self.ctx.inference.configured
        )
        found = applicable(lane, readers, facts, self.shipped)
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
                return reader, self[reader].read(lane)
        raise failure

    def _faults(self, reader: Reader, lane: Lane) -> list[Problem]:
        return self[reader].faults(lane, self.ctx.inference.configured)


def _xml(ctx: RuntimeContext) -> bytes | None:
    from postroom.formats.readers import einvoice_xml

    return None if ctx.facts.has_einvoice is False else einvoice_xml(ctx.files.read(ctx.scope.source))


def applicable(lane: Lane, readers: Sequence[Reader], facts: Facts, shipped: dict[str, Any]) -> list[Reader]:
    """The readers that can fill the lane, in order; raises if none can. Runs and EXPLAIN both ask this."""
    has_model = "model" in readers and facts.has_model is not False
    obstacles = {
        name: registered(name).obstacle(lane.json_schema, shipped, facts, has_model) for name in REGISTERED
    }
    found = [name for name in readers if (has_model if name == "model" else not obstacles.get(name))]
    if "einvoice" in found and facts.format == "xml":
        # A file that is only XML has no page for another reader to turn to.
        return found[: found.index("einvoice") + 1] if found[0] == "model" else ["einvoice"]
    if found:
        return found
    cause = next(filter(None, obstacles.values()), "extract.readers names no other")
    if "model" in readers:
        raise NoModel(lane.about(f"no model configured, and {cause}"))
    raise Rejected([Problem("", lane.about(f"none of extract.readers applies: {cause}"))])
