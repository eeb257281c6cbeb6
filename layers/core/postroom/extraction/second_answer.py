"""Holding a model's new answer against its refused one, so that asking again cannot make the result worse."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from postroom.errors import LastingProblem, Problem, Rejected
from postroom.extraction.checks.conformance import schema_problems, shown
from postroom.extraction.checks.details import Details
from postroom.extraction.checks.verdict import Verdict
from postroom.extraction.merge import comparable
from postroom.extraction.schema_walker import Field, Path, Schema, is_number, json_path, outside_lists
from postroom.patterns import lazy_pattern

Data = dict[str, Any]

_ACCOUNT = lazy_pattern(r"[A-Z]{2} ?\d\d(?:[\s-]?[A-Z\d]){11}")
_MASKED = lazy_pattern(r"[*•]|X{3}")


class SecondAnswer:
    def __init__(self, on_earlier: Verdict) -> None:
        self._verdict, self._review, self._details = on_earlier, on_earlier.review, on_earlier.details
        self.reasons = on_earlier.every_refusal()
        self._refused = self._paths_of(self.reasons)
        self._misshapen = self._paths_of(on_earlier.refusals("schema"))
        # One wrong amount puts in question all that are added up with it.
        self._refigured = any(map(on_earlier.is_in_sums, self._refused - {()}))

    def joined(self, later: Any) -> Data:
        """The later answer, with what it dropped put back to be judged; the earlier, if that has fewer faults.

        Raises `Rejected` if a value that matters has changed without cause.
        """
        earlier: Data = self._review.data
        if not isinstance(later, dict):
            return earlier
        data = later
        for field in _values(self._details, ()):
            if self._stands(field, _at(later, field.path), later):
                data = _with(data, field.path, field.value)
        verdict = self._verdict.on(data)
        if faults := verdict.every_refusal():
            return earlier if len(faults) > len(self.reasons) > 0 else data
        changed = (field for field in _values(self._details, ()) if not self._may_change(field, verdict))
        if problems := [_change(field, _at(data, field.path)) for field in changed]:
            raise Rejected(problems, data)
        return data

    def _stands(self, field: Field, now: Any, later: Data) -> bool:
        """Whether the earlier value is used in place of the later one."""
        if now is None:
            return not self._may_go(field, later)
        # A long list is never worded twice alike, and one that passed cannot get better.
        is_kept = isinstance(field.value, list) and self.reasons and field.path not in self._verdict.doubted
        return bool(is_kept) and not self._is_in_question(field)

    def _may_go(self, field: Field, later: Data) -> bool:
        path, layout = field.path, self._review.finder.layout
        is_printed = path in self._review.found.places
        if path[-1] in self._details.at(path[:-1]).each("required"):
            return False
        if field.says("format") == "iban":
            # What OCR or the model got wrong in it, a person can put right. Without it they would not look.
            given = str(field.value).upper()
            is_none = is_printed and (_MASKED.search(given) or not _ACCOUNT.search(given))
            has_one = "IBAN" in layout.string or _ACCOUNT.search(layout.string)
            return path in self._refused and bool(is_none or not has_one)
        if path in self._misshapen or self._spoils_a_sum(field, later):
            return True
        # On a scan, OCR may have missed what the model saw.
        is_disproved = not layout.scanned or is_printed or bool(field.says("x-terms"))
        is_result = path in self._paths_of(self._verdict.refusals("sums"))
        return path in self._refused and is_disproved and not is_result and not self._is_miscopied(field)

    def _is_miscopied(self, field: Field) -> bool:
        """Whether the document has such a value after all: the second reader finds one, or one is a digit away."""
        review = self._review
        if review.opinion.of(field.path) is not None:
            return True
        given = f"{field.value:.2f}" if is_number(field.value) else str(field.value)
        used = {review.finder.layout.quote(each) for each in review.found.places.values()}
        cells = (cell for unit in review.text.units for cell in unit.cells if cell not in used)
        days = set(map(str, review.finder.dates)) - set(review.found.values.values())
        return any(_digits_apart(given, each) == 1 for each in (*cells, *days))

    def _spoils_a_sum(self, field: Field, later: Data) -> bool:
        """Whether the sums hold only without it, as with a discount that was counted twice."""
        if not self._verdict.is_in_sums(field.path) or self._verdict.on(later).refusals("sums"):
            return False
        broken = self._verdict.on(_with(later, field.path, field.value)).refusals("sums")
        # Leaving out the result of a sum mends nothing.
        is_result = any(each.path == json_path(field.path) for each in broken)
        return bool(broken) and (not is_result or bool(self._details.holder_of(field.path)))

    def _may_change(self, field: Field, verdict: Verdict) -> bool:
        review, path = verdict.review, field.path
        now = _at(review.data, path)
        if (
            now is None
            or isinstance(now, list | dict)
            or _agree(field.value, now)
            or self._details.holder_of(path)
        ):
            return True
        if not self._is_in_question(field) or not _agree(review.opinion.of(path) or now, now):
            return False
        if field.says("format") == "iban" and _ACCOUNT.search(str(field.value).upper()):
            is_mended = SequenceMatcher(None, str(field.value).replace(" ", ""), str(now)).ratio() > 0.8
            return is_mended or review.opinion.of(path) == now
        # On a scan the new value may be a copy of OCR's mistake, unless a sum proves it.
        is_proven = path in self._misshapen or (is_number(now) and verdict.is_in_sums(path))
        return is_proven or path not in review.found.places or review.is_legible(path)

    def _is_in_question(self, field: Field) -> bool:
        is_term = self._refigured and self._verdict.is_in_sums(field.path)
        return field.path in self._refused or is_term or not self.reasons

    def _paths_of(self, problems: list[Problem]) -> set[Path]:
        """The values that the problems are about. A list stands for its items."""
        return {outside_lists(self._details.path_of(each)) for each in problems}


def joined_for_chunk(earlier: Any, later: Any, schema: Schema) -> Any:
    """A chunk's later lists, with the earlier single values unless those broke the schema.

    What it dropped is put back, since only the whole document can judge that.
    """
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    details = Details(earlier, schema)

    def sound(*, check_ibans: bool) -> Data:
        problems = schema_problems(earlier, schema, check_ibans=check_ibans)
        misshapen = {details.path_of(each)[:1] for each in problems}
        return {name: value for name, value in earlier.items() if (name,) not in misshapen}

    singles = {
        name: value for name, value in sound(check_ibans=True).items() if not isinstance(value, list | dict)
    }
    return sound(check_ibans=False) | later | singles


def _values(details: Details, path: Path) -> Iterator[Field]:
    """The members of an object, and of the objects in it. A list counts as one value."""
    for name, value in details.at(path).value.items():
        yield from _values(details, (*path, name)) if isinstance(value, dict) else [details.at((*path, name))]


def _at(data: Any, path: Path) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def _with(data: Any, path: Path, value: Any) -> Any:
    own = data if isinstance(data, dict) else {}
    return own | {path[0]: _with(own.get(path[0]), path[1:], value)} if path else value


def _change(field: Field, now: Any) -> Problem:
    return LastingProblem(
        json_path(field.path), f"the model gave {shown(field.value)}, and then {shown(now)}"
    )


def _digits_apart(one: str, other: str) -> int | None:
    """In how many digits they differ; None unless both have as many, and at least three."""
    ours, theirs = (re.sub(r"\D", "", each) for each in (one, other))
    return sum(map(str.__ne__, ours, theirs)) if len(ours) == len(theirs) > 2 else None


def _agree(one: Any, other: Any) -> bool:
    """Whether they are one value. A name may gain or lose a short ending, such as its legal form."""
    if not (isinstance(one, str) and isinstance(other, str)):
        return bool(one == other)
    shorter, longer = sorted(map(comparable, (one, other)), key=len)
    has_ending = re.fullmatch(rf"{re.escape(shorter)},? \D{{1,14}}", longer) and 2 * len(shorter) > len(
        longer
    )
    return bool(has_ending) or shorter.replace(" ", "") == longer.replace(" ", "")
