"""The sums that a schema declares in `x-checks`."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from postroom.errors import Problem
from postroom.extraction.schema_walker import Path, Schema, Walker, is_number, json_path

# What rounding to the cent can add to a sum, for each amount in it.
CENT = Decimal("0.01")


class Check(BaseModel):
    """One sum, or alternatives of which one must hold.

    A term is a path such as `tax` or `line_items[].amount`. With `-` before it, it is subtracted, and with
    `?` after it, it counts as zero when absent.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    when: str | None = None
    unless: str | None = None
    sum: list[str] = []
    equals: str = ""
    tolerance: Decimal = Field(Decimal(0), ge=0)
    rounded: bool = False
    any_of: list["Check"] = Field([], alias="anyOf")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if bool(self.sum) != bool(self.equals) or bool(self.sum) == bool(self.any_of):
            raise ValueError('a check has "sum" and "equals", or else "anyOf"')
        if self.any_of and self.tolerance:
            raise ValueError('"tolerance" belongs beside "sum"')
        if any(each.any_of or each.when or each.unless or each.rounded for each in self.any_of):
            raise ValueError('an alternative has only "sum", "equals" and "tolerance"')
        return self

    @property
    def alternatives(self) -> list["Check"]:
        return [each.model_copy(update={"rounded": self.rounded}) for each in self.any_of] or [self]


def steps_of(term: str) -> list[str | int]:
    """Parses a term: `line_items[].amount` gives `["line_items", 0, "amount"]`, where 0 is every item."""
    names = term.removeprefix("-").removesuffix("?").replace("[]", ".[]").split(".")
    return [0 if name == "[]" else name for name in names]


class Tally(NamedTuple):
    """One sum, worked out on an answer."""

    check: Check
    path: Path  # of the object that declares it
    operands: dict[Path, Decimal]  # with their signs
    stated: Decimal
    missing: list[Path]

    @property
    def result(self) -> Path:
        return (*self.path, *steps_of(self.check.equals))

    @property
    def computed(self) -> Decimal:
        return sum(self.operands.values(), Decimal(0))

    def holds(self, slack: Decimal = Decimal(0)) -> bool:
        allowed = max(self.check.tolerance, slack * len(self.operands))
        # Lines may have more decimals than the sum that is printed under them.
        half_digit = min(CENT, Decimal(1).scaleb(int(self.stated.as_tuple().exponent))) / 2
        return not self.missing and abs(self.computed - self.stated) <= allowed + half_digit

    def holds_as_printed(self, is_printed: Callable[[Path], bool]) -> bool:
        """Whether it holds, or is out only by how the issuer rounded amounts that are all printed."""
        may_be_out = self.check.rounded and len(self.operands) > 1
        return self.holds() or (
            may_be_out and self.holds(CENT / 2) and all(map(is_printed, (*self.operands, self.result)))
        )

    @property
    def adds_nothing(self) -> bool:
        """Whether every term but one plain field is absent."""
        return len(self.check.sum) > 1 and [len(path) - len(self.path) for path in self.operands] == [1]

    def mismatch(self) -> Problem:
        used = {path[len(self.path)] for path in self.operands}
        terms = (term.removesuffix("?") for term in self.check.sum if steps_of(term)[0] in used)
        spelled = " + ".join(terms).replace("+ -", "- ") or "its sum"
        return Problem(json_path(self.result), f"is {self.stated}, but {spelled} comes to {self.computed}")


def tallies(data: Any, schema: Schema) -> Iterator[list[Tally]]:
    """The alternatives of each check that applies."""
    for field in Walker(schema).objects(data):
        for check in map(Check.model_validate, field.each("x-checks")):
            if _applies(check, field.value):
                yield [_tally(each, field.value, field.path) for each in check.alternatives]


def sum_problems(
    data: Any,
    schema: Schema,
    *,
    require_operands: bool = True,
    slack: Decimal = Decimal(0),
    is_printed: Callable[[Path], bool] = lambda _: False,
) -> list[Problem]:
    """Reports sums that fail, or lack an operand if `require_operands`. `slack` is allowed for each operand."""
    problems = []
    for alternatives in tallies(data, schema):
        if any(tally.holds(slack) or tally.holds_as_printed(is_printed) for tally in alternatives):
            continue
        if complete := [tally for tally in alternatives if not tally.missing]:
            if require_operands or not complete[0].adds_nothing:
                problems.append(complete[0].mismatch())
        elif require_operands:
            tally = alternatives[0]
            cause = f"missing, so the sum for {json_path(tally.result)} cannot be checked"
            problems += (Problem(json_path(path), cause) for path in tally.missing)
    return list(dict.fromkeys(problems))


def _applies(check: Check, value: dict[str, Any]) -> bool:
    def present(term: str) -> bool:
        return any(found is not None for _, found in _reach(value, steps_of(term), ()))

    return (not check.when or present(check.when)) and not (check.unless and present(check.unless))


def _tally(check: Check, value: dict[str, Any], path: Path) -> Tally:
    operands, missing = {}, []
    for term in check.sum:
        for place, found in _reach(value, steps_of(term), path):
            if is_number(found):
                operands[place] = Decimal(-found if term.startswith("-") else found)
            elif not term.endswith("?"):
                missing.append(place)
    place, stated = next(_reach(value, steps_of(check.equals), path))
    if is_number(stated):
        return Tally(check, path, operands, Decimal(stated), missing)
    return Tally(check, path, operands, Decimal(0), [*missing, place])


def _reach(value: Any, steps: list[str | int], path: Path) -> Iterator[tuple[Path, Any]]:
    """Each value that the steps lead to, or None with the place at which they end early."""
    if not steps:
        yield path, value
    elif isinstance(steps[0], int) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _reach(item, steps[1:], (*path, index))
    elif isinstance(value, dict):
        yield from _reach(value.get(steps[0]), steps[1:], (*path, steps[0]))
    else:
        yield path, None
