"""A verdict for each value: a doubtful detail is left out, and any other problem refuses the answer."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from postroom.errors import LastingProblem, Problem
from postroom.extraction.checks.conformance import MISSING, schema_problems, shown
from postroom.extraction.checks.details import Details, without
from postroom.extraction.checks.opinion import Settled
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import EVERY_CHECK, CheckName
from postroom.extraction.checks.sums import Tally, tallies
from postroom.extraction.schema_walker import Path, is_in_list, json_path, outside_lists
from postroom.patterns import lazy_pattern

_IBAN_SHAPE = lazy_pattern(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")


class Remark(NamedTuple):
    """What a person is told of an answer that passes."""

    code: str
    message: str
    field: str
    holds: bool = False


class Verdict:
    def __init__(self, review: Review, checks: Sequence[CheckName] = EVERY_CHECK) -> None:
        self.review, self._checks = review, checks
        self._found: dict[CheckName, list[Problem]] = {}
        self._spared: dict[Path, bool] = {}

    def on(self, data: Any) -> "Verdict":
        """The verdict on another answer for the same document."""
        return Verdict(self.review.of(data), self._checks)

    def refusals(self, check: CheckName) -> list[Problem]:
        return [each for each in self._problems(check) if not self._left_out_for(check, each)]

    def every_refusal(self) -> list[Problem]:
        return list(dict.fromkeys(each for check in self._checks for each in self.refusals(check)))

    @property
    def refuses(self) -> bool:
        return any(map(self.refusals, self._checks))

    @cached_property
    def left_out(self) -> dict[Path, Problem]:
        """Each value that is not to be published, with its first problem. Empty if the answer is refused."""
        found: dict[Path, Problem] = {}
        for check in () if self.refuses else self._checks:
            for problem in self._problems(check):
                found.setdefault(self._left_out_for(check, problem) or (), problem)
        return found

    @property
    def published(self) -> Any:
        return without(self.review.data, self.left_out) if self.left_out else self.review.data

    @property
    def suggestions(self) -> dict[str, Any]:
        usable = (path for path in self.left_out if not self._is_misprinted_account(path))
        return {_spelt(path): self.details.at(path).value for path in usable}

    def evidence(self) -> list[dict[str, Any]]:
        """Where each published value stands."""
        places = self.review.evidence()
        paths = self.review.found.values if places else ()
        return [place for path, place in zip(paths, places, strict=True) if self._is_published(path)]

    def _is_published(self, path: Path) -> bool:
        return not any(path[: len(each)] == each for each in self.left_out)

    @cached_property
    def doubted(self) -> set[Path]:
        """The values and lists that have any problem, whether or not it refuses the answer."""
        problems = (each for check in self._checks for each in self._problems(check))
        return {outside_lists(self.details.path_of(each)) for each in problems}

    def is_in_sums(self, path: Path) -> bool:
        """Whether a sum rests on this value, or on one inside it."""
        return path in self._in_sums

    def remarks(self) -> Iterator[Remark]:
        for path, problem in self.left_out.items():
            if self._is_misprinted_account(path):
                printed = shown(self.details.at(path).value)
                message = (
                    f"The page prints the account {printed}, whose check digits are wrong. Ask the issuer."
                )
                yield Remark("misprinted_account", message, str(path[0]), holds=True)
            else:
                what = "It" if problem.path == json_path(path) else f"All of {json_path(path)}"
                message = f"{problem}. {what} was left out, and is kept as a suggestion."
                yield Remark("left_out", message, str(path[0]))
        if (
            self.review.reader == "model"
            and "grounding" in self._checks
            and self.review.standards.grounding != "off"
        ):
            for path, each in self.review.settled.items():
                message = f"The document prints no {_spelt(path)}. {each.value} was settled by {each.by}."
                yield Remark("settled", message, str(path[0]))
            yield from {each.field: each for each in self._open_dates()}.values()

    def _open_dates(self) -> Iterator[Remark]:
        """The dates whose order of day and month the document does not show."""
        review, found = self.review, self.review.found
        for path, place in found.places.items():
            value = str(found.values[path])
            if not (place.also and re.match(r"\d{4}-\d\d-\d\d", value) and self._is_published(path)):
                continue
            quote, order = review.finder.layout.quote(place), self._day_first
            is_day_first = int(re.split(r"\D", quote)[0] or 0) == int(value[8:10])
            if order and order.value == is_day_first:
                message = (
                    f"{json_path(path)}: the order of day and month in {quote} was settled by {order.by}."
                )
                yield Remark("settled", message, str(path[0]))
            else:
                holds = review.standards.grounding == "refuse" and not self.details.holder_of(path)
                message = (
                    f"{quote} may be {value[:10]} or {place.also[0]}. Check it, or set the option locale."
                )
                yield Remark("ambiguous", message, str(path[0]), holds)

    @cached_property
    def _day_first(self) -> Settled | None:
        return self.review.opinion.day_first(self.review.data)

    def _problems(self, check: CheckName) -> list[Problem]:
        if check not in self._found:
            self._found[check] = getattr(self.review, "shape" if check == "schema" else check)()
        return self._found[check]

    @cached_property
    def details(self) -> Details:
        return Details(self.review.data, self.review.schema)

    def _left_out_for(self, check: CheckName, problem: Problem) -> Path | None:
        """What to leave out so that the problem is gone; None if it refuses the answer."""
        if not self.review.was_read or check == "sums" or isinstance(problem, LastingProblem):
            return None
        path = self.details.path_of(problem)
        if check == "schema" and problem.message != MISSING:
            return path if self._is_misprinted_account(path) else None
        holder = self.details.holder_of(path)
        if not holder or not self._can_spare(holder):
            return None
        return holder if check == "schema" or not self.is_in_sums(holder) or self._stays_proven else None

    def _can_spare(self, holder: Path) -> bool:
        if holder not in self._spared:
            rest = schema_problems(without(self.review.data, [holder]), self.review.schema)
            self._spared[holder] = set(rest) <= set(schema_problems(self.review.data, self.review.schema))
        return self._spared[holder]

    def _is_misprinted_account(self, path: Path) -> bool:
        """Whether an IBAN that fails its check is printed just so. The answer is true, and the document is not."""
        field, review = self.details.at(path), self.review
        if field.says("format") != "iban" or not _IBAN_SHAPE.fullmatch(str(field.value).replace(" ", "")):
            return False
        return review.is_legible(path) and not is_in_list(path) and self._can_spare(path)

    @cached_property
    def _in_sums(self) -> set[Path]:
        sums = chain.from_iterable(tallies(self.review.data, self.review.schema))
        terms = {each for tally in sums for each in (*tally.operands, tally.result)}
        return {term[:length] for term in terms for length in range(1, len(term) + 1)}

    @cached_property
    def _stays_proven(self) -> bool:
        """Whether each amount that matters, and that doubtful details add up to, is borne out by what is sound."""
        review, details = self.review, self.details
        doubts = (
            each for check in ("grounding", "rows") if check in self._checks for each in self._problems(check)
        )
        paths = filter(self.is_in_sums, map(details.path_of, doubts))
        rest = review.of(without(review.data, set(filter(None, map(details.holder_of, paths)))))
        proven = {proof.result for proof in rest.proofs if self._proves(proof)}
        return not self._problems("sums") and all(
            proof.result in proven or review.opinion.of(proof.result) == proof.stated
            for proof in review.proofs
            if not proof.adds_nothing and not details.holder_of(proof.result)
        )

    def _proves(self, proof: Tally) -> bool:
        """Whether a sum says anything. It does not if one printed figure is both a term and the result."""
        places = self.review.found.places
        return not proof.adds_nothing and places.get(proof.result) not in map(places.get, proof.operands)


def _spelt(path: Path) -> str:
    return json_path(path).removeprefix("$.")
