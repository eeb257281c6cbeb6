"""Holding a model's new answer against its refused one, so that asking again cannot make the result worse."""

import re
from collections.abc import Iterator
from typing import Any

from postroom.errors import LastingProblem, Problem, Rejected
from postroom.extraction.checks.conformance import schema_problems, shown
from postroom.extraction.checks.details import Details
from postroom.extraction.checks.misreadings import is_code
from postroom.extraction.checks.verdict import Verdict
from postroom.extraction.merge import comparable
from postroom.extraction.schema_walker import Schema, is_number, json_path

Data = dict[str, Any]

_ACCOUNT = re.compile(r"[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11}")
_MASKED = re.compile(r"[*•]|[Xx]{3}")


class SecondAnswer:
    def __init__(self, on_earlier: Verdict) -> None:
        self._verdict, self._review, self._judge = on_earlier, on_earlier.review, on_earlier.on
        self._earlier: Data = on_earlier.review.data
        self._details = Details(self._earlier, self._review.schema)
        self.reasons = self._verdict.every_refusal()

    def joined(self, later: Any) -> Data:
        """The later answer, with what it dropped put back to be judged; the earlier, if that has fewer faults.

        Raises `Rejected` if a value that matters has changed without cause.
        """
        if not isinstance(later, dict):
            return self._earlier
        dropped = (name for name in self._earlier if name not in later and not self._may_go(name, later))
        data = later | {name: self._earlier[name] for name in dropped}
        verdict = self._judge(data)
        if faults := verdict.every_refusal():
            return self._earlier if len(faults) > len(self.reasons) > 0 else data
        if changes := list(self._changes(data, verdict)):
            raise Rejected(changes, data)
        return data

    def _may_go(self, name: str, later: Data) -> bool:
        field, layout = self._details.at((name,)), self._review.finder.layout
        if name in self._details.at(()).each("required"):
            return False
        if field.says("format") == "iban":
            # What OCR or the model got wrong in it, a person can put right. Without it they would not look.
            is_account = _ACCOUNT.match(str(field.value).upper()) and not _MASKED.search(str(field.value))
            is_printed = "IBAN" in layout.string or _ACCOUNT.search(layout.string)
            return self._was_refused(name) and not (is_account and is_printed)
        if self._breaks_schema(name) or self._spoils_a_sum(name, later):
            return True
        # On a scan, OCR may have missed what the model saw.
        is_disproved = not layout.scanned or (name,) in self._review.found.places or field.says("x-terms")
        is_result = any(each.path == json_path((name,)) for each in self._verdict.refusals("sums"))
        return self._was_refused(name) and bool(is_disproved) and not is_result

    def _spoils_a_sum(self, name: str, later: Data) -> bool:
        """Whether the sums hold only without it, as with a discount that was counted twice."""
        if self._judge(later).refusals("sums"):
            return False
        broken = self._judge(later | {name: self._earlier[name]}).refusals("sums")
        # Leaving out the result of a sum mends nothing.
        is_result = any(each.path == json_path((name,)) for each in broken)
        return bool(broken) and (not is_result or bool(self._details.holder_of((name,))))

    def _changes(self, data: Data, verdict: Verdict) -> Iterator[Problem]:
        review = verdict.review
        proven = {path for proof in review.proofs for path in (*proof.operands, proof.result)}
        refigured = self._verdict.refusals("sums") or any(
            self._was_refused(str(path[0])) for path in proven if path[0] in self._earlier
        )
        for name, was in self._earlier.items():
            now, path = data.get(name, was), (name,)
            if isinstance(was, list | dict) or _agree(was, now) or self._details.holder_of(path):
                continue
            if self._breaks_schema(name) or (is_number(now) and path in proven and refigured):
                continue
            # On a scan the new value may be a copy of OCR's mistake.
            if not self._was_refused(name) or (path in review.found.places and not review.is_legible(path)):
                yield LastingProblem(json_path(path), f"the model gave {shown(was)}, and then {shown(now)}")

    def _was_refused(self, name: str) -> bool:
        return any(self._details.path_of(each)[:1] == (name,) for each in self.reasons)

    def _breaks_schema(self, name: str) -> bool:
        return any(self._details.path_of(each)[:1] == (name,) for each in self._verdict.refusals("schema"))


def joined_for_chunk(earlier: Any, later: Any, schema: Schema) -> Any:
    """A chunk's later answer, with what it dropped put back. Only the whole document can judge those values."""
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    details = Details(earlier, schema)
    misshapen = {details.path_of(each) for each in schema_problems(earlier, schema, check_ibans=False)}
    return {name: value for name, value in earlier.items() if (name,) not in misshapen} | later


def _agree(one: Any, other: Any) -> bool:
    """Whether they are one value. A name may be given shorter or longer."""
    if isinstance(one, str) and isinstance(other, str):
        shorter, longer = sorted(map(comparable, (one, other)), key=len)
        return shorter.replace(" ", "") == longer.replace(" ", "") or (
            not is_code(longer) and f" {shorter} " in f" {longer} "
        )
    return bool(one == other)
